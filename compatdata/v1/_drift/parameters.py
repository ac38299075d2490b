"""Functions whose parameters have changed, by the qualified name that they have today.

Where that would mean two things, a row has the module's name before it, or is a path in TF1.
"""

# Parameters that have been put between TF1's. They move to the end.
NEWER = {
    **{f"Conv{rank}D.__init__": "groups" for rank in (1, 2, 3)},
    **dict.fromkeys(["Conv3DTranspose.__init__", "DepthwiseConv2D.__init__"], "dilation_rate"),
    **{f"{kind}Crossentropy.__init__": "axis" for kind in ("Binary", "Categorical")},
    "SparseCategoricalCrossentropy.__init__": "ignore_class",
    "SensitivityAtSpecificity.__init__": "class_id",
    "SpecificityAtSensitivity.__init__": "class_id",
    "ConvLSTM2D.__init__": "return_state",
    "DNNLinearCombinedEstimator.__init__": "batch_norm",
    "DirectoryIterator.__init__": "keep_aspect_ratio",
    "ImageDataGenerator.__init__": "interpolation_order",
    "ImageDataGenerator.flow": "ignore_class_split",
    "NumpyArrayIterator.__init__": "ignore_class_split",
    **dict.fromkeys(["model_to_dot", "plot_model"], "show_dtype"),
    "MutableHashTable.lookup": "dynamic_default_values",
    "adjust_jpeg_quality": "dct_method",
    "matmul": "output_type grad_a grad_b",
    "numpy_function": "stateful",
    "top_k": "index_type",
    **dict.fromkeys(
        "gather_nd scatter_nd tensor_scatter_add tensor_scatter_sub".split(), "bad_indices_policy"
    ),
}

# Methods that programs override, each with the argument that its caller now adds.
OVERRIDDEN = {"_moments": "mask"}

_NORMALIZATION = "center=True scale=True beta_initializer='zeros' gamma_initializer='ones'"
_PENALTIES = (
    "beta_regularizer=None gamma_regularizer=None beta_constraint=None gamma_constraint=None"
)
_OPTIONS = "options=tf.distribute.experimental.CommunicationOptions()"

# TF1's parameters in order, as far as the last one that has changed.
#   ... name   today's parameters, up to and with that one
#   name=1     TF1's default; if the parameter has gone, it is passed on only when given
#   old>new    renamed
#   -name=1    gone, and had no effect that is still needed
#   !name=1    refused unless it is left at its default
CHANGED = {
    **dict.fromkeys(["compat.v2.shape", "compat.v2.size"], "input out_type=tf.int32"),
    # TensorFlow.
    "AllReduceCrossDeviceOps.__init__": (
        "... num_packs -agg_small_grads_max_bytes=0 -agg_small_grads_max_group=10"
    ),
    "DatasetV2.interleave": "map_func cycle_length=-1 block_length=1",
    "DatasetV2.shuffle": "... seed reshuffle_each_iteration=None",
    "SlurmClusterResolver.__init__": "jobs port_base gpus_per_node=1 gpus_per_task=1",
    "create_rng_state": "seed algorithm>alg",
    "function": "... autograph experimental_autograph_options experimental_relax_shapes=False "
    "experimental_compile",
    "set_logical_device_configuration": "device virtual_devices>logical_devices",
    "run_in_graph_and_eager_modes": "func config use_gpu -reset_test=True",
    "set_loop_options": "parallel_iterations -back_prop=True",
    **dict.fromkeys(["shape", "size"], "input name out_type=tf.int32"),
    **{
        f"{kind}.{method}_implementation": f"... {last} {_OPTIONS}"
        for kind in ("CrossDeviceOps", "ReductionToOneDevice", "AllReduceCrossDeviceOps")
        for method, last in [
            ("reduce", "destinations"),
            ("batch_reduce", "value_destination_pairs"),
        ]
    },
    # Still older code put the logits first, so TF1 took these two by name only.
    **{
        f"{kind}_cross_entropy_with_logits": "!_sentinel=None labels logits"
        for kind in ("sigmoid", "softmax", "sparse_softmax")
    },
    "TensorFlowTestCase.assertProtoEquals": "expected_message_maybe_ascii message>validate_message",
    "TensorFlowTestCase.assertShapeEqual": "np_array>input_a tf_tensor>input_b",
    **{
        f"TensorFlowTestCase.{name}": "graph config use_gpu=False"
        for name in ("session", "cached_session", "test_session")
    },
    # contrib.
    **{
        f"contrib.framework.{name}": "checkpoint_dir>ckpt_dir_or_file"
        for name in ("init_from_checkpoint", "list_variables", "load_variable")
    },
    "contrib.framework.load_checkpoint": "filepattern>ckpt_dir_or_file",
    "visualize_embeddings": "summary_writer>logdir",
    **dict.fromkeys(
        ["assert_shallow_structure", "flatten_up_to", "flatten_with_tuple_paths_up_to"],
        "... expand_composites !check_subtrees_length=True",
    ),
    # Keras.
    "Input": "... dtype sparse=False tensor ragged=False",
    "InputLayer.__init__": "... input_tensor sparse=False name ragged=False",
    "Layer.add_loss": "losses inputs=None",
    "Layer.add_metric": "value aggregation=None name",
    "Layer.add_update": "updates -inputs=None",
    "base_layer:Layer.add_weight": "... constraint partitioner=None",
    "Model.compile": "... loss_weights sample_weight_mode=None weighted_metrics "
    "target_tensors=None distribute=None",
    "Model.evaluate": "... batch_size verbose=1",
    "Model.fit": "... epochs verbose=1 callbacks validation_split validation_data shuffle "
    "class_weight sample_weight initial_epoch steps_per_epoch validation_steps validation_freq "
    "max_queue_size workers use_multiprocessing",
    "Model.predict": "... batch_size verbose=0",
    "Model.load_weights": "filepath by_name",
    "Model.save": "... overwrite include_optimizer=True save_format signatures=None",
    "save_model": "... overwrite include_optimizer=True save_format signatures=None",
    "BatchNormalization.__init__": f"axis=-1 momentum=0.99 epsilon=0.001 {_NORMALIZATION} "
    f"moving_mean_initializer='zeros' moving_variance_initializer='ones' {_PENALTIES} renorm=False "
    "renorm_clipping=None renorm_momentum=0.99 fused=None trainable=True virtual_batch_size=None "
    "adjustment=None name=None",
    "LayerNormalization.__init__": "... gamma_constraint trainable=True name=None",
    **{
        f"{name}.__init__": "... recurrent_dropout implementation=1"
        for name in ("GRU", "GRUCell", "LSTM", "LSTMCell")
    },
    "LinearModel.__init__": "... use_bias kernel_initializer='glorot_uniform'",
    "KLDivergence.__init__": "reduction name='kullback_leibler_divergence'",
    "LogCosh.__init__": "reduction name='logcosh'",
    "L1.__init__": "l>l1",
    "L2.__init__": "l>l2",
    "BatchFromFilesMixin.set_processing_attrs": "... interpolation keep_aspect_ratio=False",
    "GeneratorEnqueuer.__init__": "sequence>generator",
    "Tokenizer.__init__": "... oov_token document_count=0",
    "one_hot": "text>input_text",
    "text_to_word_sequence": "text>input_text",
}
