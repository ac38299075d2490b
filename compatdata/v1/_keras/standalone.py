"""Where standalone Keras 2.2.4 differed from `tf.keras`. Importing this turns it on."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compatdata._tensorflow import companions, internals, patches
from compatdata.v1._keras import optimizers, standalone_losses

__all__ = ["__version__"]
__version__ = "2.2.4"

_backend = companions.keras_module("backend")


def _optimizer(get: Callable[..., Any], identifier: object, **options: Any) -> Any:
    return optimizers.by_name(identifier) or get(identifier, **options)


def _numbered_name(unique: Callable[..., str], name: str, *args: Any, **options: Any) -> str:
    # Number Keras layers from 1. tf.layers passes a namespace, and is left as it is.
    if not args and "namespace" not in options:
        options["zero_based"] = False
    return unique(name, *args, **options)


def _unbiased_average(
    original: Callable[..., Any], layer: Any, variable: Any, value: Any, momentum: Any, size: Any
) -> Any:
    if hasattr(layer, "scope_name"):  # A tf.layers layer, which keeps TensorFlow's behaviour.
        return original(layer, variable, value, momentum, size)
    known = set(tf.compat.v1.global_variables())
    value = tf.cast(value, variable.dtype.base_dtype)
    update = internals.assign_moving_average(variable, value, layer.momentum, zero_debias=True)
    for made in set(tf.compat.v1.global_variables()) - known:
        _backend.track_variable(made)
    return update


def _matched_ranks(
    match: Callable[..., Any], y_pred: Any, y_true: Any = None, sample_weight: Any = None
) -> Any:
    if y_true is not None and sample_weight is None and y_pred.shape.rank == 0:
        return y_pred, y_true
    return match(y_pred, y_true, sample_weight)


patches.redirect_on_both_sides("keras 2 losses", _matched_ranks)
patches.redirect_on_both_sides("keras 2 optimizers", _optimizer)
patches.redirect_on_both_sides("keras 2 names", _numbered_name)
patches.redirect_on_both_sides("keras 2 moving averages", _unbiased_average)
patches.redirect_on_both_sides("keras 2 hinge labels", lambda _, labels: labels)
# This gives the same names the sign that they had in tf.keras, so it must come first.
companions.prepare("tf_keras")
for _module in ("losses", "metrics"):
    for _name in ("cosine", "cosine_proximity"):
        patches.put(f"{_module}.{_name}", standalone_losses.cosine_proximity)
