"""Patches to tf-slim and tf-keras. Each is made when the drop-in first needs that library."""

import contextlib
import functools
import importlib
import sys
from types import ModuleType
from typing import Any

import tensorflow as tf

from compatdata._tensorflow import mode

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
    make_metric = metrics._get_metric_object

    def with_tf1_name(container: Any, metric: Any, *args: Any) -> Any:
        if mode.thread.recording and isinstance(metric, str):
            metric = _TF1_METRIC_NAMES.get(metric, metric)
        return make_metric(container, metric, *args)

    metrics._get_metric_object = with_tf1_name


@functools.cache
def keep_tf1_losses_in_keras() -> None:
    losses: Any = importlib.import_module("tf_keras.src.losses")
    masks: Any = importlib.import_module("tf_keras.src.utils.losses_utils")
    rescaling_mask, negated_cosine = masks.apply_valid_mask, losses.cosine_similarity

    def apply_mask(values: Any, weights: Any, mask: Any, reduction: Any) -> Any:
        """TF1 averaged over all time steps; tf-keras does over those that are not masked."""
        if mode.thread.recording:
            return masks.apply_mask(values, weights, mask)
        return rescaling_mask(values, weights, mask, reduction)

    @functools.wraps(negated_cosine)
    def cosine(*args: Any, **kwargs: Any) -> Any:
        value = negated_cosine(*args, **kwargs)
        return -value if mode.thread.recording else value

    masks.apply_valid_mask = apply_mask
    losses.cosine = losses.cosine_proximity = losses.cosine_similarity = cosine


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
