"""Every change that compatdata makes to another library or to Python, and why."""

from typing import NamedTuple


class Patch(NamedTuple):
    target: str  # "module:attribute", where the attribute may be a class's.
    reason: str
    # Most patches change nothing unless a legacy call is running on the thread.
    acts_outside_legacy_code: bool = False


_TF, _KERAS = "tensorflow.python", "tf_keras.src"

DIMENSION_OPERATORS = "add sub rsub mul floordiv rfloordiv mod rmod lt le gt ge eq ne".split()

_RANDOM, _STATELESS = f"{_TF}.ops.gen_random_ops", f"{_TF}.ops.gen_stateless_random_ops_v2"
_SAME_NUMBERS = "Both sides of a check get the same random numbers."
_SAME_ORDER = "Neither side of a check shuffles; what they would shuffle is compared."
_TRAINING = "A check follows the program's training."
_ROUNDING = "A port's check rounds as TF1 did, or two right runs would drift apart."

# These are made only in the processes of `compare` and `port`, or for one assertion of `testing`.
_WHILE_CHECKING = {
    name: Patch(target, reason)
    for reason, targets in {
        _SAME_NUMBERS: {
            "op seed": f"{_TF}.framework.random_seed:get_seed",
            "stateful uniform": f"{_RANDOM}:random_uniform",
            "stateful normal": f"{_RANDOM}:random_standard_normal",
            "stateful truncated": f"{_RANDOM}:truncated_normal",
            "stateful integers": f"{_RANDOM}:random_uniform_int",
            "stateful classes": f"{_RANDOM}:multinomial",
            "stateless uniform": f"{_STATELESS}:stateless_random_uniform_v2",
            "stateless normal": f"{_STATELESS}:stateless_random_normal_v2",
            "stateless truncated": f"{_STATELESS}:stateless_truncated_normal_v2",
            "stateless integers": f"{_STATELESS}:stateless_random_uniform_int_v2",
            "stateless classes": f"{_TF}.ops.gen_stateless_random_ops:stateless_multinomial",
            "sampled classes": f"{_TF}.ops.gen_candidate_sampling_ops:"
            "log_uniform_candidate_sampler",
            "keras seed": "keras.src.backend.tensorflow.random:draw_seed",
            "keras seeding": "keras.utils:set_random_seed",
        },
        _SAME_ORDER: {
            "dataset shuffle": f"{_TF}.data.ops.shuffle_op:_shuffle",
            "shuffle and repeat": f"{_TF}.data.experimental.ops.shuffle_ops:"
            "_ShuffleAndRepeatDataset",
            "stateful shuffle": f"{_RANDOM}:random_shuffle",
            "stateless shuffle": f"{_STATELESS}:stateless_shuffle",
            "shuffling queue": f"{_TF}.ops.data_flow_ops:RandomShuffleQueue",
        },
        _TRAINING: {
            "gradients": f"{_TF}.ops.gradients_util:_GradientsHelper",
            "tf1 optimizer": f"{_TF}.training.optimizer:Optimizer.apply_gradients",
            "tf1 keras optimizer": f"{_KERAS}.optimizers.legacy.optimizer_v2:"
            "OptimizerV2._distributed_apply",
            "resource variable": f"{_TF}.ops.resource_variable_ops:BaseResourceVariable.__init__",
            "function call": f"{_TF}.eager.polymorphic_function.polymorphic_function:"
            "Function.__call__",
            "autograph call": f"{_TF}.autograph.impl.api:converted_call",
            "tape": "tensorflow:GradientTape.__enter__",
            "tape's end": "tensorflow:GradientTape.__exit__",
            "tape's gradient": "tensorflow:GradientTape.gradient",
            "keras variable": "keras:Variable.__init__",
            "deferred keras variable": "keras:Variable._deferred_initialize",
            "new layer": "keras:Layer._initialize_tracker",
            "new optimizer": "keras:Optimizer.__init__",
            "python call": f"{_TF}.ops.script_ops:py_func_common",
            "layer call": "keras:Layer.__call__",
            "keras optimizer": "keras:Optimizer.apply",
            "keras update": "keras:Optimizer._backend_update_step",
        },
        _ROUNDING: {
            "adam's step": "keras.optimizers:Adam.update_step",
            "batch moments": "keras.layers:BatchNormalization._moments",
        },
    }.items()
    for name, target in targets.items()
}

PATCHES = {
    # Making a recording build the graph that TF1 would.
    "tf2 flag": Patch(
        f"{_TF}.tf2:_pywrap_tf2",
        "Otherwise shuffles share state and tf.layers ignores the graph seed.",
    ),
    "shape switch": Patch(
        f"{_TF}.framework.tensor_shape:_TENSORSHAPE_V2_OVERRIDE",
        "Shapes reach users' own layers from inside Keras, and must hold Dimensions there.",
    ),
    "control flow": Patch(
        f"{_TF}.ops.control_flow_util:EnableControlFlowV2",
        "Switch and Merge keep the graph flat, so lowering reaches the random ops in a branch.",
    ),
    "control flow switch": Patch(
        f"{_TF}.ops.control_flow_util:__class__",
        "Its ENABLE_CONTROL_FLOW_V2 is TF1's own while recording.",
    ),
    **{
        name: Patch(
            f"{_TF}.eager.context:Context.{method}",
            "A recording's functions wait for the runtime, and do not start it.",
        )
        for name, method in [
            ("start of the runtime", "ensure_initialized"),
            ("add function", "add_c_function"),
            ("has function", "has_function"),
            ("native function", "get_c_function"),
            ("function definition", "get_function_def"),
            ("remove function", "remove_function"),
            ("scope of functions", "function_scope_id"),
        ]
    },
    "resource variables": Patch(
        f"{_TF}.ops.resource_variables_toggle:resource_variables_enabled",
        "Legacy code depends on the ordering that ref variables give.",
    ),
    "should use": Patch(
        f"{_TF}.util.tf_should_use:_add_should_use_warning",
        "TensorArray.write and others return a proxy, which cannot be made to record.",
    ),
    "deprecation notices": Patch(
        f"{_TF}.util.deprecation:_PRINT_DEPRECATION_WARNINGS",
        "They would blame our wrappers' lines, for APIs that were chosen on purpose.",
    ),
    "new graph": Patch(
        f"{_TF}.framework.ops:Graph.__init__",
        "Graphs are also born inside TensorFlow: the default graph, Keras's clear_session.",
    ),
    "new tensor": Patch(
        f"{_TF}.framework.ops:SymbolicTensor.__new__",
        "A tensor cannot change class, so a legacy one is born with the class that records.",
    ),
    "new session": Patch(
        f"{_TF}.client.session:Session.__new__",
        "MonitoredSession, Supervisor, Keras and tf.test build their own Session.",
    ),
    "server": Patch(
        f"{_TF}.training.server_lib:Server.__init__",
        "Warns once that a server is open to the network.",
    ),
    "dimension": Patch(
        f"{_TF}.framework.tensor_shape:Dimension.__init__", "TF1 took `28 / 2` for a dimension."
    ),
    **{
        f"dimension {name}": Patch(
            f"{_TF}.framework.tensor_shape:Dimension.__{name}__",
            "A program's `shape[1] * 2.0` is not a legacy call, and TF1 took the float.",
        )
        for name in DIMENSION_OPERATORS
    },
    "py_func": Patch(
        f"{_TF}.ops.script_ops:py_func_common",
        "NumPy 2 gives some of a py_func's results another width than the one declared.",
    ),
    "py_function": Patch(
        f"{_TF}.ops.script_ops:EagerFunc.__init__",
        "Its body runs on another thread, where legacy calls must be eager.",
    ),
    "looper thread": Patch(
        f"{_TF}.training.coordinator:LooperThread.__init__",
        "Supervisor's threads save checkpoints, which takes graph mode.",
    ),
    "replica thread": Patch(
        f"{_TF}.distribute.mirrored_run:_MirroredReplicaThread.__init__",
        "MirroredStrategy builds each replica's graph on a thread of its own.",
    ),
    "eager shape": Patch(
        f"{_TF}.framework.ops:_EagerTensorBase.shape",
        "Dimensions in a py_function; after tf.enable_eager_execution(), in all code.",
        acts_outside_legacy_code=True,
    ),
    "eager hash": Patch(
        f"{_TF}.framework.ops:_EagerTensorBase.__hash__",
        "Tensors as keys in a py_function; after tf.enable_eager_execution(), in all code.",
        acts_outside_legacy_code=True,
    ),
    "variable hash": Patch(
        f"{_TF}.ops.variables:Variable.__hash__",
        "In eager mode, a creator or a getter is given a variable that has not been adopted yet.",
    ),
    **{
        name: Patch(
            target,
            "A class with its own metaclass can extend one of the drop-in's. Only failures change.",
            acts_outside_legacy_code=True,
        )
        for name, target in [
            ("class statement", "builtins:__build_class__"),
            ("six.with_metaclass", "six:with_metaclass"),
            ("six.add_metaclass", "six:add_metaclass"),
        ]
    },
    "autograph rules": Patch(
        f"{_TF}.autograph.core.config:CONVERSION_RULES",
        "AutoGraph would rewrite our own source. In TF1 it left Keras and contrib alone too.",
        acts_outside_legacy_code=True,
    ),
    # Drift in TensorFlow.
    "initialized value": Patch(
        f"{_TF}.ops.variables:Variable.initialized_value", "Resource variables have lost it."
    ),
    "regularizer": Patch(
        f"{_TF}.ops.variable_scope:_VariableStore._get_single_variable",
        "TF1 called a regularizer once, and collected the tensor that it returned.",
    ),
    "stored graph": Patch(
        f"{_TF}.framework.importer:_ProcessGraphDefParam",
        "Some shapes that TF1 stored no longer agree with those inferred, and some ops have gone.",
    ),
    "restore": Patch(
        f"{_TF}.training.saver:Saver.restore", "A missing folder was a NotFoundError in TF1."
    ),
    "reduced shape": Patch(
        f"{_TF}.ops.math_ops:reduced_shape", "A reduction over int64 axes has lost its gradient."
    ),
    "mirrored strategy": Patch(
        f"{_TF}.distribute.mirrored_strategy:MirroredStrategyV1.__init__",
        "With no GPU, TF1 made one replica, and not one for each CPU device.",
    ),
    "proto comparison": Patch(
        f"{_TF}.util.protobuf.compare:assertProtoEqual",
        "Its rounding of numbers fails on today's protobuf, whose fields are rounded already.",
    ),
    # tf.data.
    "one-shot iterator": Patch(
        f"{_TF}.data.ops.dataset_ops:DatasetV1._make_one_shot_iterator",
        "The real one builds a tf.compat.v1.data.Iterator.",
    ),
    "initializable iterator": Patch(
        f"{_TF}.data.ops.dataset_ops:DatasetV1._make_initializable_iterator",
        "The real one builds a tf.compat.v1.data.Iterator.",
    ),
    "eager iterator": Patch(
        f"{_TF}.data.ops.dataset_ops:DatasetV2.__iter__", "TF1's eager mode did not read ahead."
    ),
    "eager shuffle": Patch(
        f"{_TF}.data.ops.shuffle_op:_ShuffleDataset.__init__",
        "In TF1's eager mode, an unseeded shuffle that is not redone kept its order.",
    ),
    "from_generator": Patch(
        f"{_TF}.data.ops.from_generator_op:_from_generator",
        "TF1 cast what a generator yields; TF2 refuses.",
    ),
    "map": Patch(
        f"{_TF}.data.ops.structured_function:StructuredFunctionWrapper.__init__",
        "TF1 refused a map function that forgets to return.",
    ),
    "parallel map": Patch(
        f"{_TF}.data.ops.map_op:_ParallelMapDataset.__init__",
        "TF1 took an int32 tensor for num_parallel_calls.",
    ),
    "interleave": Patch(
        f"{_TF}.data.ops.interleave_op:_interleave",
        "TF1's default cycle had a place for each core, whatever num_parallel_calls was.",
    ),
    "csv files": Patch(
        f"{_TF}.data.experimental.ops.readers:_get_file_names",
        "Files that are matched already, and their tidied copies, keep their names and order.",
    ),
    # contrib.
    "block lstm gradient": Patch(
        f"{_TF}.framework.ops:_gradient_registry",
        "TensorFlow kept LSTMBlockCell and its backward kernel, but not the link between them.",
        acts_outside_legacy_code=True,
    ),
    "slim's imports": Patch(
        "tf_slim:*",
        "tf-slim reads names from private modules that have lost them. Only failures change.",
        acts_outside_legacy_code=True,
    ),
    # Estimator.
    "estimator's imports": Patch(
        "tensorflow_estimator:*",
        "It needs Keras 2, and modules that TensorFlow has dropped. Only failures change.",
        acts_outside_legacy_code=True,
    ),
    "tpu estimator": Patch(
        "tensorflow_estimator.python.estimator.tpu.tpu_estimator:TPUEstimator.__init__",
        "Refuses use_tpu=True before anything looks for a TPU.",
    ),
    # Keras.
    "cell scope": Patch(
        f"{_KERAS}.layers.rnn.base_rnn:backend",
        "TF1 named an RNN layer's weights `lstm/kernel`, not `lstm/lstm_cell/kernel`.",
    ),
    "metric names": Patch(
        f"{_KERAS}.engine.compile_utils:MetricsContainer._get_metric_object",
        "In eager mode, tf-keras names a metric as it was asked for. TF1 had one name for each.",
    ),
    "masked loss": Patch(
        f"{_KERAS}.utils.losses_utils:apply_valid_mask",
        "TF1 averaged over all time steps; tf-keras does over those that are not masked.",
    ),
    "loss function": Patch(
        f"{_KERAS}.losses:LossFunctionWrapper.__init__",
        "Keras compares the loss with its own functions, to choose what 'accuracy' means.",
    ),
    "affine transform": Patch(
        f"{_KERAS}.preprocessing.image:apply_affine_transform",
        "Rows and columns have changed places, and the centre has moved by a pixel.",
    ),
    "stored lambda": Patch(
        f"{_KERAS}.utils.generic_utils:func_load", "Says why another Python's bytecode fails."
    ),
    "keras softmax": Patch(f"{_KERAS}.backend:softmax", "TF1's took an unknown rank, and arrays."),
    "keras reshape": Patch(
        f"{_KERAS}.layers.reshaping.reshape:Reshape.call", "TF1's took an unknown rank."
    ),
    "keras 2 optimizers": Patch(
        f"{_KERAS}.optimizers:get", "In standalone Keras, a name stood for the old optimizer."
    ),
    "keras 2 losses": Patch(
        f"{_KERAS}.utils.losses_utils:squeeze_or_expand_dimensions",
        "In standalone Keras, a model's output could be its own scalar loss.",
    ),
    "keras 2 hinge labels": Patch(
        f"{_KERAS}.losses:_maybe_convert_labels",
        "Standalone Keras did not turn labels of 0 into -1.",
    ),
    "keras 2 names": Patch(
        f"{_KERAS}.backend:unique_object_name", "Standalone Keras began with `dense_1`."
    ),
    "keras 2 moving averages": Patch(
        f"{_KERAS}.layers.normalization.batch_normalization:"
        "BatchNormalizationBase._assign_moving_average",
        "Standalone Keras 2.2.4 corrected them for their start.",
    ),
    "cosine loss": Patch(f"{_KERAS}.losses:cosine_similarity", "TF1 did not negate it."),
    **{
        f"losses.{name}": Patch(
            f"{_KERAS}.losses:{name}",
            "A model that was compiled or saved with this name looks it up here.",
            acts_outside_legacy_code=True,
        )
        for name in ("cosine", "cosine_proximity")
    },
    **{
        f"metrics.{name}": Patch(
            f"{_KERAS}.metrics:{name}",
            "In standalone Keras, this metric was negative.",
            acts_outside_legacy_code=True,
        )
        for name in ("cosine", "cosine_proximity")
    },
    **_WHILE_CHECKING,
    # The runner makes these itself, because it starts before TensorFlow is loaded.
    "import statement": Patch("builtins:__import__", "Gives the user's code the drop-in."),
    "import_module": Patch("importlib:import_module", "Gives the user's code the drop-in."),
    "spawned workers": Patch(
        "multiprocessing.spawn:get_preparation_data",
        "A spawned worker imports the program again, and needs the drop-in first.",
        acts_outside_legacy_code=True,
    ),
    "pillow's text sizes": Patch(
        "PIL:*",
        "Fonts and drawings pass between the program and its libraries. Only failures change.",
        acts_outside_legacy_code=True,
    ),
    **{
        f"ndarray.{name}": Patch(
            f"numpy:ndarray.{name}",
            "Written through ctypes. Arrays pass between the program and its libraries.",
            acts_outside_legacy_code=True,
        )
        for name in ("tostring", "__float__", "__int__")
    },
}
