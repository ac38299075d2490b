"""`tf.estimator`, from tensorflow-estimator, and the parts of contrib that stand on it."""

from compatdata.v1._table import ESTIMATOR, KERAS_TRAINING, PYTHON, V1, Only, Table

_API = "tensorflow_estimator._api.v1.estimator"
_DISTRIBUTE = f"{PYTHON}.distribute"
_TREES = "TensorFlow Decision Forests"
_TPU = (
    Only(f"{_API}.tpu", "InputPipelineConfig RunConfig TPUConfig TPUEstimator TPUEstimatorSpec"),
    Only(f"{V1}.tpu", "CrossShardOptimizer bfloat16_scope core cross_replica_sum"),
)
_STOPPING = (
    "InMemoryEvaluatorHook make_early_stopping_hook stop_if_higher_hook stop_if_lower_hook "
    "stop_if_no_decrease_hook stop_if_no_increase_hook"
)

NAMES = Table(
    modules={
        "estimator": (_API,),
        "python.estimator": (ESTIMATOR,),
        "contrib.distribute": (
            "._estimator.distribute",
            Only(
                f"{V1}.distribute",
                "CrossDeviceOps OneDeviceStrategy ReplicaContext get_loss_reduction "
                "get_replica_context get_strategy has_strategy in_cross_replica_context",
            ),
            Only(f"{_DISTRIBUTE}.cross_device_ops", "AllReduceCrossDeviceOps"),
            Only(f"{_DISTRIBUTE}.distribute_config", "DistributeConfig"),
            Only(f"{_DISTRIBUTE}.distribute_coordinator", "run_standard_tensorflow_server"),
            Only(f"{_DISTRIBUTE}.distribute_lib", "get_cross_replica_context"),
        ),
        "contrib.estimator": (
            "._estimator.helpers",
            Only(_API, "add_metrics"),
            Only(
                f"{_API}.experimental",
                f"{_STOPPING} build_raw_supervised_input_receiver_fn call_logit_fn "
                "dnn_logit_fn_builder linear_logit_fn_builder",
            ),
        ),
        "contrib.predictor": ("._estimator.predictor",),
        "contrib.tpu": _TPU,
        **{f"python.tpu.{n}": (f"{ESTIMATOR}.tpu.{n}",) for n in ("tpu_config", "tpu_estimator")},
        "contrib.tpu.python": (),
        "contrib.tpu.python.tpu": (),
        "contrib.tpu.python.tpu.tpu_config": (f"{ESTIMATOR}.tpu.tpu_config",),
        "contrib.tpu.python.tpu.tpu_estimator": (f"{ESTIMATOR}.tpu.tpu_estimator",),
        "contrib.tpu.python.tpu.tpu_optimizer": (f"{PYTHON}.tpu.tpu_optimizer",),
    },
    aliases={
        "contrib.distribute.DistributionStrategy": f"{V1}.distribute:Strategy",
        "contrib.distribute.get_distribution_strategy": f"{V1}.distribute:get_strategy",
        "contrib.distribute.has_distribution_strategy": f"{V1}.distribute:has_strategy",
    },
    advice={
        "contrib.distribute": "tf.distribute",
        "contrib.estimator": KERAS_TRAINING,
        "contrib.predictor": "tf.saved_model.load",
        "contrib.tpu": "tf.distribute.TPUStrategy",
    },
    left_out_names={
        **{
            f"estimator.BoostedTrees{kind}": _TREES
            for kind in ("Classifier", "Estimator", "Regressor")
        },
        "estimator.tpu.experimental.EmbeddingConfigSpec": "tf.tpu.experimental.embedding",
    },
)
