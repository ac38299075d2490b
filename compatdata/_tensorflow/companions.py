"""Patches to tf-slim and tf-keras. Each is made when the drop-in first needs that library."""

import contextlib
import functools
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import tensorflow as tf

from compatdata._tensorflow import mode, patches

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


class _WithPublicNames:
    """A private module that falls back on `tf.compat.v1`. It changes only what used to fail."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if hasattr(self._module, name):
            return getattr(self._module, name)
        return getattr(tf.compat.v1, "Variable" if name == "variable" else name)


@functools.cache
def repair_slim() -> None:
    for name in ("tf_slim", "tf_slim.training.training", "tf_slim.losses.metric_learning"):
        importlib.import_module(name)
    for name, module in list(sys.modules.items()):
        if name.startswith("tf_slim."):
            for alias, value in list(vars(module).items()):
                if isinstance(value, ModuleType) and value.__name__ in _THINNED_MODULES:
                    setattr(module, alias, _WithPublicNames(value))
    # TensorFlow's own stub looks for this under a path that tf-keras does not have.
    normalization = importlib.import_module("tf_keras.src.legacy_tf_layers.normalization")
    vars(sys.modules["tf_slim.layers.layers"])["normalization_layers"] = normalization


class _BackendWithoutCellScope:
    """TF1 named an RNN layer's weights `lstm/kernel`, not `lstm/lstm_cell/kernel`."""

    def __init__(self, backend: ModuleType) -> None:
        self._backend = backend

    def __getattr__(self, name: str) -> Any:
        if name == "name_scope" and mode.thread.recording:
            return contextlib.nullcontext
        return getattr(self._backend, name)


@functools.cache
def keep_tf1_names_in_keras() -> None:
    base_rnn: Any = importlib.import_module("tf_keras.src.layers.rnn.base_rnn")
    base_rnn.backend = _BackendWithoutCellScope(base_rnn.backend)
    # In eager mode, tf-keras names a metric as it was asked for. TF1 had one name for each.
    metrics = importlib.import_module("tf_keras.src.engine.compile_utils").MetricsContainer
    patches.replace(metrics, "_get_metric_object", _metric_with_tf1_name)


def _metric_with_tf1_name(make: Callable[..., Any], container: Any, metric: Any, *args: Any) -> Any:
    if isinstance(metric, str):
        metric = _TF1_METRIC_NAMES.get(metric, metric)
    return make(container, metric, *args)


@functools.cache
def keep_tf1_losses_in_keras() -> None:
    losses: Any = importlib.import_module("tf_keras.src.losses")
    masks = importlib.import_module("tf_keras.src.utils.losses_utils")
    # TF1 averaged over all time steps; tf-keras does over those that are not masked.
    patches.replace(
        masks,
        "apply_valid_mask",
        lambda _, values, weights, mask, reduction: masks.apply_mask(values, weights, mask),
    )
    patches.replace(
        losses, "cosine_similarity", lambda negated, *args, **kwargs: -negated(*args, **kwargs)
    )
    losses.cosine = losses.cosine_proximity = losses.cosine_similarity


def legacy_cells() -> Any:
    """The module with TF1's base classes for RNN cells."""
    return importlib.import_module("tf_keras.src.layers.rnn.legacy_cells")


def prepare(module: str) -> None:
    """Patch the library that this module belongs to, if it is one of the two."""
    if module.startswith("tf_slim"):
        repair_slim()
    elif module.startswith("tf_keras"):
        keep_tf1_names_in_keras()
        keep_tf1_losses_in_keras()
