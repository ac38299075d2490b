"""Patches to tf-slim and tf-keras, each made when the drop-in first needs that library."""

import contextlib
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import tensorflow as tf

from compatdata._once import once
from compatdata._tensorflow import estimator, mode, patches

# tf-slim 1.1 reads names from these private modules that have since moved elsewhere.
_THINNED_MODULES = {
    f"tensorflow.python.{name}"
    for name in ("framework.ops", "ops.array_ops", "ops.control_flow_ops", "ops.variable_scope")
}
_TF1_METRIC_NAMES = {
    "accuracy": "acc",
    "crossentropy": "ce",
    "mae": "mean_absolute_error",
    "mape": "mean_absolute_percentage_error",
    "mse": "mean_squared_error",
    "msle": "mean_squared_logarithmic_error",
}


class _WithPublicNames(ModuleType):
    """A private module that falls back on `tf.compat.v1`. It changes only what used to fail."""

    def __init__(self, module: ModuleType) -> None:
        super().__init__(module.__name__)
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if hasattr(self._module, name):
            return getattr(self._module, name)
        return getattr(tf.compat.v1, "Variable" if name == "variable" else name)


@once
def repair_slim() -> None:
    for name in ("tf_slim", "tf_slim.training.training", "tf_slim.losses.metric_learning"):
        importlib.import_module(name)
    for name, module in list(sys.modules.items()):
        if name.startswith("tf_slim."):
            for alias, value in list(vars(module).items()):
                if isinstance(value, ModuleType) and value.__name__ in _THINNED_MODULES:
                    setattr(module, alias, _WithPublicNames(value))
    # TensorFlow's stub looks for this module under a path that tf-keras does not have.
    normalization = importlib.import_module("tf_keras.src.legacy_tf_layers.normalization")
    vars(sys.modules["tf_slim.layers.layers"])["normalization_layers"] = normalization


class _BackendWithoutCellScope:
    def __init__(self, backend: ModuleType) -> None:
        self._backend = backend

    def __getattr__(self, name: str) -> Any:
        if name == "name_scope" and mode.thread.recording:
            return contextlib.nullcontext
        return getattr(self._backend, name)


def _metric_with_tf1_name(
    make: Callable[..., object], container: object, metric: object, *args: object
) -> object:
    if isinstance(metric, str):
        metric = _TF1_METRIC_NAMES.get(metric, metric)
    return make(container, metric, *args)


@once
def patch_keras() -> None:
    patches.put("cell scope", _BackendWithoutCellScope(patches.current("cell scope")))
    patches.redirect("metric names", _metric_with_tf1_name)
    mask = importlib.import_module("tf_keras.src.utils.losses_utils").apply_mask
    patches.redirect("masked loss", lambda _, *arguments: mask(*arguments[:3]))
    patches.redirect("cosine loss", lambda negated, *args, **kwargs: -negated(*args, **kwargs))
    for name in ("losses.cosine", "losses.cosine_proximity"):
        patches.put(name, patches.current("cosine loss"))


def keras_module(path: str) -> ModuleType:
    return importlib.import_module(f"tf_keras.src.{path}")


def prepare(module: str) -> None:
    """Patch the library that this module belongs to, if it is one of those."""
    if module.startswith(("tf_keras", estimator.PACKAGE)):
        estimator.make_importable()  # model_to_estimator imports it.
        patch_keras()
    elif module.startswith("tf_slim"):
        repair_slim()
