"""Where each TF1 name comes from, and which are not supported. docs/support.md is made from this.

Paths are TF1's, without the leading `tf.`. A source is a module, or "module:attribute"; one that
starts with a dot is in this package.
"""

from typing import NamedTuple

V1 = "tensorflow.compat.v1"
KERAS = "tf_keras.api._v1.keras"
LAYERS = f"{KERAS}.__internal__.legacy.layers"
CELLS = f"{KERAS}.__internal__.legacy.rnn_cell"
PYTHON = "tensorflow.python"


class Only(NamedTuple):
    """Some names of a source."""

    source: str
    names: str


_SLIM_LAYERS = tuple(
    f"tf_slim.layers.{name}"
    for name in "layers initializers regularizers normalization optimizers summaries".split()
)
_FRAMEWORK_OPS = ("tf_slim.ops.variables", "tf_slim.ops.arg_scope")

# Keras has regrouped its private modules. The public API has the classes that TF1 meant.
_KERAS_MODULES = {
    **{
        name: (f"{KERAS}.{name}", f"tf_keras.src.{name}")
        for name in (
            "activations callbacks constraints initializers layers losses metrics models "
            "optimizers regularizers utils"
        ).split()
    },
    **{
        f"layers.{name}": (f"{KERAS}.layers",)
        for name in (
            "advanced_activations convolutional convolutional_recurrent core cudnn_recurrent "
            "dense_attention embeddings local merge noise normalization pooling recurrent wrappers"
        ).split()
    },
    "layers.normalization_v2": ("tf_keras.layers",),
    "layers.recurrent_v2": ("tf_keras.layers",),
    "engine": ("tf_keras.src.engine", Only(f"{KERAS}.layers", "Input InputLayer InputSpec Layer")),
    "engine.base_layer": ("tf_keras.src.engine.base_layer", Only(f"{KERAS}.layers", "InputSpec")),
    "optimizer_v2": ("tf_keras.src.optimizers.legacy",),
    "optimizer_v2.learning_rate_schedule": (f"{KERAS}.optimizers.schedules",),
}

# Each namespace, with its sources in the order searched. One that is not listed here has the
# attribute or submodule of that name in its parent's sources.
MODULES: dict[str, tuple[str | Only, ...]] = {
    "": (V1,),
    "compat.v2": ("tensorflow.compat.v2",),
    "compat.v2.keras": ("tf_keras",),
    "keras": (KERAS,),
    "keras.layers": (f"{KERAS}.layers",),
    "layers": (LAYERS,),
    "nn.rnn_cell": (CELLS,),
    "core": ("tensorflow.core",),
    "tools": ("tensorflow.tools",),
    "python": (PYTHON, V1),
    "python.keras": (KERAS, "tf_keras.src"),
    **{f"python.keras.{path}": sources for path, sources in _KERAS_MODULES.items()},
    "python.layers": ("tf_keras.src.legacy_tf_layers", f"{PYTHON}.layers"),
    "python.layers.layers": (LAYERS,),
    "python.ops.rnn_cell": (CELLS,),
    "python.ops.rnn_cell_impl": (
        "tf_keras.src.layers.rnn.legacy_cells",
        CELLS,
        f"{PYTHON}.ops.rnn_cell_impl",
    ),
    # TensorFlow has moved names out of these modules; the public API still has them.
    "python.framework.ops": (f"{PYTHON}.framework.ops", V1),
    "python.ops.array_ops": (f"{PYTHON}.ops.array_ops", V1),
    "python.ops.control_flow_ops": (f"{PYTHON}.ops.control_flow_ops", V1),
    "python.ops.math_ops": (f"{PYTHON}.ops.math_ops", V1),
    "python.ops.nn": (f"{PYTHON}.ops.nn", f"{V1}.nn"),
    "python.ops.standard_ops": (f"{PYTHON}.ops.standard_ops", V1),
    "python.framework.graph_util_impl": (f"{PYTHON}.framework.graph_util_impl", f"{V1}.graph_util"),
    "python.ops.random_ops": (f"{PYTHON}.ops.random_ops", V1),
    "python.ops.resource_variable_ops": (
        f"{PYTHON}.ops.resource_variable_ops",
        f"{PYTHON}.ops.ref_variable",
    ),
    "python.ops.variable_scope": (f"{PYTHON}.ops.variable_scope", V1),
    "python.ops.variables": (
        Only(V1, "Variable"),
        f"{PYTHON}.ops.variables",
        f"{PYTHON}.ops.variable_v1",
        f"{PYTHON}.ops.ref_variable",
    ),
    "python.data.ops.dataset_ops": (
        Only(f"{V1}.data", "Dataset Options"),
        f"{PYTHON}.data.ops.dataset_ops",
    ),
    "python.framework.graph_util": (f"{V1}.graph_util",),
    "python.platform.app": (f"{V1}.app",),
    "python.pywrap_tensorflow": (Only(f"{V1}.train", "NewCheckpointReader"),),
    "pywrap_tensorflow": (Only(f"{V1}.train", "NewCheckpointReader"),),
    "python.training.training": (f"{V1}.train",),
    "python.training.training_ops": (f"{PYTHON}.ops.gen_training_ops",),
    "python.training.gen_training_ops": (f"{PYTHON}.ops.gen_training_ops",),
    "examples": (),
    "examples.tutorials": (),
    "examples.tutorials.mnist": (),
    "examples.tutorials.mnist.input_data": ("._contrib.mnist",),
    "contrib": (),
    "contrib.data": (
        "._contrib.data",
        Only(
            f"{V1}.data.experimental",
            "AUTOTUNE Counter CsvDataset Optional RandomDataset Reducer SqlDataset TFRecordWriter "
            "bucket_by_sequence_length choose_from_datasets copy_to_device dense_to_sparse_batch "
            "enumerate_dataset get_next_as_optional get_single_element group_by_reducer "
            "group_by_window ignore_errors make_batched_features_dataset make_csv_dataset "
            "make_saveable_from_iterator map_and_batch parallel_interleave parse_example_dataset "
            "prefetch_to_device rejection_resample sample_from_datasets scan shuffle_and_repeat "
            "unbatch unique",
        ),
        # These left contrib in TF 1.4.
        Only(
            f"{V1}.data",
            "Dataset FixedLengthRecordDataset Iterator TFRecordDataset TextLineDataset",
        ),
    ),
    "contrib.framework": (
        *_FRAMEWORK_OPS,
        Only(f"{V1}.train", "init_from_checkpoint list_variables load_checkpoint load_variable"),
        Only(
            V1,
            "TensorSpec argsort assert_same_float_dtype assert_scalar is_tensor sort "
            "convert_to_tensor_or_sparse_tensor",
        ),
        Only(f"{PYTHON}.framework.smart_cond", "smart_case smart_cond smart_constant_value"),
        Only(f"{PYTHON}.framework.ops", "get_name_scope prepend_name_scope strip_name_scope"),
        Only(f"{PYTHON}.util.deprecation", "deprecated deprecated_arg_values deprecated_args"),
    ),
    "contrib.framework.nest": (f"{PYTHON}.util.nest",),
    "contrib.framework.python": (),
    "contrib.framework.python.ops": _FRAMEWORK_OPS,
    "contrib.framework.python.ops.variables": ("tf_slim.ops.variables",),
    "contrib.layers": ("._contrib.layers", *_SLIM_LAYERS),
    "contrib.layers.python": (),
    "contrib.layers.python.layers": ("tf_slim.layers", "._contrib.layers"),
    "contrib.learn.python": (),
    "contrib.learn.python.learn": (),
    "contrib.learn.python.learn.datasets": (),
    "contrib.learn.python.learn.datasets.mnist": ("._contrib.mnist",),
    "contrib.lookup": (
        "._contrib.lookup",
        Only(
            f"{PYTHON}.ops.lookup_ops",
            "FastHashSpec HasherSpec IdTableWithHashBuckets InitializableLookupTableBase "
            "KeyValueTensorInitializer LookupInterface MutableHashTable StrongHashSpec "
            "TableInitializerBase TextFileIdTableInitializer TextFileIndex TextFileInitializer "
            "TextFileStringTableInitializer index_table_from_file index_to_string_table_from_file",
        ),
    ),
    "contrib.losses": ("tf_slim.losses",),
    "contrib.metrics": ("tf_slim.metrics", Only(V1, "confusion_matrix")),
    "contrib.rnn": (
        "._contrib.rnn",
        CELLS,
        Only("tf_keras.src.layers.rnn.legacy_cells", "LayerRNNCell"),
        Only(f"{V1}.nn", "static_bidirectional_rnn static_rnn static_state_saving_rnn"),
    ),
    "contrib.slim": ("tf_slim", "._contrib.layers"),
    "contrib.slim.nets": ("tf_slim.nets",),
    "contrib.slim.python": (),
    "contrib.slim.python.slim": ("tf_slim",),
    "contrib.staging": (Only(f"{PYTHON}.ops.data_flow_ops", "StagingArea"),),
    "contrib.tensorboard": (),
    "contrib.tensorboard.plugins": (),
    "contrib.tensorboard.plugins.projector": ("tensorboard.plugins.projector",),
    "contrib.training": (
        "._contrib.hparams",
        "tf_slim.training.training",
        "tf_slim.training.evaluation",
    ),
    "contrib.training.python": (),
    "contrib.training.python.training": ("tf_slim.training",),
    "contrib.training.python.training.hparam": ("._contrib.hparams",),
}

# Single names that TensorFlow no longer has at this path.
ALIASES = {
    "VERSION": "._namespace:TF1_VERSION",
    "version.VERSION": "._namespace:TF1_VERSION",
    "contrib.framework.nest.is_sequence": f"{PYTHON}.util.nest:is_nested",
    "python.util.nest.is_sequence": f"{PYTHON}.util.nest:is_nested",
    "python.data.util.nest.is_sequence": f"{PYTHON}.data.util.nest:is_nested",
    **{
        f"{keras}.{name}": "tf_keras.src.losses:cosine_similarity"
        for keras in ("keras", "python.keras")
        for name in (
            "losses.cosine losses.cosine_proximity losses.cosine_similarity metrics.cosine "
            "metrics.cosine_proximity"
        ).split()
    },
    "python.layers.base.InputSpec": f"{KERAS}.layers:InputSpec",
    "python.ops.control_flow_ops.division": "__future__:division",
    "python.framework.tensor_shape.scalar": "._shapes:scalar",
    "python.framework.tensor_shape.vector": "._shapes:vector",
    "python.framework.tensor_shape.matrix": "._shapes:matrix",
}

# Objects of `tf.compat.v1` that we stand in for, by whichever path they are reached.
REPLACEMENTS = {
    "Session": "compatdata.session:Session",
    "InteractiveSession": "compatdata.session:InteractiveSession",
    "TensorShape": "compatdata.recording:TensorShape",
    "data.Iterator": "._iterator:Iterator",
    "data.experimental.make_csv_dataset": "._csv:make_csv_dataset",
    "data.experimental.prefetch_to_device": "._datasets:prefetch_to_device",
    "disable_control_flow_v2": "._switches:already_so",
    "disable_eager_execution": "._switches:disable_eager_execution",
    "disable_resource_variables": "._switches:disable_resource_variables",
    "disable_tensor_equality": "._switches:already_so",
    "disable_v2_behavior": "._switches:disable_v2_behavior",
    "disable_v2_tensorshape": "._switches:already_so",
    "enable_eager_execution": "._switches:enable_eager_execution",
    "enable_resource_variables": "._switches:enable_resource_variables",
    "train.Int64List": "._features:Int64List",
}

# These build no ops, and either inspect their caller or run the user's whole program.
UNRECORDED = (
    *("app", "flags", "logging", "gfile", "io.gfile", "nest", "test.main"),
    *("python.platform", "python.util", "contrib.framework.nest"),
)

_ESTIMATOR = "a Keras model with Model.fit, or a tf.function training loop"
_TF2_ITSELF = "plain `import tensorflow as tf`, without the drop-in"

# What is left out, with its TF2 replacement if it has one. Any other name under `contrib` that
# no source has is left out too.
UNSUPPORTED_MODULES = {
    "estimator": _ESTIMATOR,
    "python.estimator": _ESTIMATOR,
    "contrib.estimator": _ESTIMATOR,
    "contrib.learn": _ESTIMATOR,
    "contrib.boosted_trees": "TensorFlow Decision Forests",
    "contrib.cluster_resolver": "tf.distribute.cluster_resolver",
    "contrib.crf": "",
    "contrib.cudnn_rnn": "keras.layers.LSTM and keras.layers.GRU",
    "contrib.distribute": "tf.distribute",
    "contrib.distributions": "tensorflow_probability.distributions",
    "contrib.eager": "TF2's own eager mode, with tf.GradientTape",
    "contrib.factorization": "",
    "contrib.ffmpeg": "tf.audio",
    "contrib.graph_editor": "",
    "contrib.image": "tf.image and Keras's preprocessing layers",
    "contrib.keras": "tf.keras",
    "contrib.legacy_seq2seq": "keras.layers.RNN and keras.layers.Attention",
    "contrib.memory_stats": "tf.config.experimental.get_memory_info",
    "contrib.model_pruning": "tensorflow_model_optimization",
    "contrib.nccl": "tf.distribute",
    "contrib.opt": "keras.optimizers",
    "contrib.predictor": "tf.saved_model.load",
    "contrib.quantize": "tensorflow_model_optimization",
    "contrib.receptive_field": "",
    "contrib.seq2seq": "keras.layers.RNN and keras.layers.Attention",
    "contrib.signal": "tf.signal",
    "contrib.summary": "tf.summary",
    "contrib.tensor_forest": "TensorFlow Decision Forests",
    "contrib.tpu": "tf.distribute.TPUStrategy",
    "keras.wrappers": "SciKeras",
    "python.keras.wrappers": "SciKeras",
    "python.debug": "tf.debugging",
}
UNSUPPORTED_NAMES = {
    "contrib.data.CheckpointInputPipelineHook": "tf.data.experimental.make_saveable_from_iterator",
    "contrib.data.LMDBDataset": "",
    "contrib.lookup.MutableDenseHashTable": "tf.lookup.experimental.DenseHashTable",
    "config.experimental_list_devices": "tf.config.list_logical_devices",
    "data.experimental.CheckpointInputPipelineHook": "tf.train.Checkpoint",
    "data.experimental.MapVectorizationOptions": "",
    "data.experimental.StatsAggregator": "tf.profiler",
    "data.experimental.StatsOptions": "tf.profiler",
    "data.experimental.bytes_produced_stats": "tf.profiler",
    "data.experimental.latency_stats": "tf.profiler",
    "enable_tensor_equality": _TF2_ITSELF,
    "enable_v2_behavior": _TF2_ITSELF,
    "enable_v2_tensorshape": _TF2_ITSELF,
    "get_session_handle": "a tf.Variable",
    "keras.experimental.LinearCosineDecay": "keras.optimizers.schedules",
    "keras.experimental.NoisyLinearCosineDecay": "keras.optimizers.schedules",
    "keras.experimental.PeepholeLSTMCell": "",
    "keras.experimental.export_saved_model": "Model.export",
    "keras.experimental.load_from_saved_model": "tf.saved_model.load",
    "keras.experimental.terminate_keras_multiprocessing_pools": "",
    **{
        f"{keras}.utils.{name}": advice
        for keras in ("keras", "python.keras")
        for name, advice in [
            ("HDF5Matrix", "h5py, with tf.data.Dataset.from_generator"),
            ("convert_all_kernels_in_model", ""),
            ("multi_gpu_model", "tf.distribute.MirroredStrategy"),
        ]
    },
    "train.Server": "tf.distribute",
}
LEFT_OUT = {**UNSUPPORTED_MODULES, **UNSUPPORTED_NAMES}
