"""`tf.keras`, and standalone Keras 2.2 as `tf.legacy_keras`, from tf-keras."""

from typing import Any

from compatdata.v1._table import KERAS, Only, Table

VERSION = "2.2.4-tf"

_SOURCE = "tf_keras.src"
_PACKAGES = ("keras", "python.keras", "legacy_keras")
_BACKEND = (f"{KERAS}.backend", f"{_SOURCE}.backend")
_SAVING = (f"{KERAS}.models", f"{_SOURCE}.saving.legacy.hdf5_format")
_ENGINE = Only(f"{KERAS}.layers", "Input InputLayer InputSpec Layer")
_NETWORK = (_ENGINE, Only(KERAS, "Model"), f"{_SOURCE}.engine.base_layer")

# Keras has regrouped its private modules. The public API has the classes that TF1 meant.
_PRIVATE_MODULES = {
    **{
        name: (f"{KERAS}.{name}", f"{_SOURCE}.{name}")
        for name in (
            "activations callbacks constraints initializers layers losses metrics models "
            "regularizers utils"
        ).split()
    },
    **{
        f"layers.{name}": (f"{KERAS}.layers",)
        for name in (
            "advanced_activations convolutional convolutional_recurrent core cudnn_recurrent "
            "dense_attention embeddings local merge noise normalization pooling recurrent wrappers"
        ).split()
    },
    **{
        f"utils.{name}": (f"{_SOURCE}.utils.{name}", f"{KERAS}.utils")
        for name in "data_utils generic_utils io_utils layer_utils np_utils vis_utils".split()
    },
    "optimizers": (
        f"{_SOURCE}.optimizers.optimizer_v1",
        "._keras.optimizers",
        f"{KERAS}.optimizers",
    ),
    "engine": (f"{_SOURCE}.engine", _ENGINE, Only(KERAS, "Model")),
    "engine.base_layer": (f"{_SOURCE}.engine.base_layer", _ENGINE),
    "engine.network": _NETWORK,
    "engine.saving": _SAVING,
    "engine.topology": (*_NETWORK, *_SAVING),
    "utils.multi_gpu_utils": (),
}
_TF_KERAS_MODULES = {
    "layers.normalization_v2": ("tf_keras.layers",),
    "layers.recurrent_v2": ("tf_keras.layers",),
    "optimizer_v2": (f"{_SOURCE}.optimizers.legacy",),
    "optimizer_v2.learning_rate_schedule": (f"{KERAS}.optimizers.schedules",),
}
_STANDALONE_MODULES = {
    **dict.fromkeys(["backend", "backend.common", "backend.tensorflow_backend"], _BACKEND),
    "models": (f"{KERAS}.models", Only(KERAS, "Input"), f"{_SOURCE}.models"),
    "objectives": (f"{KERAS}.losses",),
}

_PRIVATE_ALIASES = {
    **dict.fromkeys(
        ["engine.Network", "engine.network.Network", "engine.topology.Network"], f"{KERAS}:Model"
    ),
    **dict.fromkeys(
        ["engine.get_source_inputs", "engine.topology.get_source_inputs"],
        f"{KERAS}.utils:get_source_inputs",
    ),
}
_ALIASES = {
    **dict.fromkeys(
        "losses.cosine losses.cosine_proximity losses.cosine_similarity metrics.cosine "
        "metrics.cosine_proximity".split(),
        f"{_SOURCE}.losses:cosine_similarity",
    ),
    **dict.fromkeys(
        ["utils.get_custom_objects", "utils.generic_utils.get_custom_objects"],
        "._keras.custom_objects:get_custom_objects",
    ),
    "backend.softmax": f"{_SOURCE}.backend:softmax",
    "preprocessing.image.apply_affine_transform": "._keras.images:apply_affine_transform",
    **{
        f"{module}.{name}": f"{_SOURCE}.saving.legacy.serialization:{name}"
        for module in ("utils", "utils.generic_utils")
        for name in ("deserialize_keras_object", "serialize_keras_object")
    },
}
_STANDALONE_ALIASES = {
    **{
        f"{module}.{name}": "._keras.standalone_losses:cosine_proximity"
        for module in ("losses", "metrics", "objectives")
        for name in ("cosine", "cosine_proximity")
    },
    **{
        f"metrics.{name}": f"._keras.standalone_losses:{name}"
        for name in ("top_k_categorical_accuracy", "sparse_top_k_categorical_accuracy")
    },
    **{
        f"{module}.{old}{rank}D": f"{KERAS}.layers:Conv{rank}DTranspose"
        for module in ("layers", "layers.convolutional")
        for old in ("Deconv", "Deconvolution")
        for rank in (2, 3)
    },
    # The backend's own imports, which programs reached through it.
    **{
        f"{module}.{name}": f"compatdata.v1{path}"
        for module in ("backend", "backend.tensorflow_backend")
        for name, path in {
            "tf": "",
            "tf_ops": ".python.framework.ops",
            "moving_averages": ".python.training.moving_averages",
            "device_lib": ".python.client.device_lib",
            "ctc": ".python.ops.ctc_ops",
            **{
                f"{n}_ops": f".python.ops.{n}_ops"
                for n in ("control_flow", "tensor_array", "functional")
            },
        }.items()
    },
}

_MULTI_GPU = "tf.distribute.MirroredStrategy"
_LEFT_OUT = {
    "utils.HDF5Matrix": "h5py, with tf.data.Dataset.from_generator",
    "utils.convert_all_kernels_in_model": "",
    "utils.multi_gpu_model": _MULTI_GPU,
}


def _under(packages: tuple[str, ...], table: dict[str, Any]) -> dict[str, Any]:
    return {f"{package}.{path}": row for package in packages for path, row in table.items()}


NAMES = Table(
    modules={
        "compat.v2.keras": ("tf_keras",),
        "keras": (KERAS,),
        "keras.layers": (f"{KERAS}.layers",),
        "python.keras": (KERAS, _SOURCE),
        "legacy_keras": ("._keras.standalone", KERAS, _SOURCE),
        **_under(_PACKAGES[1:], _PRIVATE_MODULES),
        **_under(("python.keras",), _TF_KERAS_MODULES),
        **_under(("legacy_keras",), _STANDALONE_MODULES),
    },
    loaded_with={"legacy_keras": "._keras.standalone"},
    aliases={
        **_under(_PACKAGES, _ALIASES),
        **_under(_PACKAGES[:2], {"__version__": "._keras:VERSION"}),
        **_under(_PACKAGES[1:], _PRIVATE_ALIASES),
        **_under(("legacy_keras",), _STANDALONE_ALIASES),
    },
    left_out_modules={
        **_under(_PACKAGES, {"wrappers": "SciKeras"}),
        "keras.mixed_precision.experimental": "keras.mixed_precision",
    },
    left_out_names={
        "keras.experimental.LinearCosineDecay": "keras.optimizers.schedules",
        "keras.experimental.NoisyLinearCosineDecay": "keras.optimizers.schedules",
        "keras.experimental.PeepholeLSTMCell": "",
        "keras.experimental.export_saved_model": "Model.export",
        "keras.experimental.load_from_saved_model": "tf.saved_model.load",
        "keras.experimental.terminate_keras_multiprocessing_pools": "",
        **_under(_PACKAGES, _LEFT_OUT),
        **_under(_PACKAGES[1:], {"utils.multi_gpu_utils.multi_gpu_model": _MULTI_GPU}),
    },
)
