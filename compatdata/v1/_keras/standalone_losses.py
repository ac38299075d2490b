"""The losses and metrics whose values in standalone Keras 2.2.4 were not those of `tf.keras`."""

from typing import Any

import tensorflow as tf

from compatdata._tensorflow import companions

_metrics = companions.keras_module("metrics")


def cosine_proximity(y_true: Any, y_pred: Any) -> tf.Tensor:
    true, predicted = (tf.math.l2_normalize(y, axis=-1) for y in (y_true, y_pred))
    return -tf.reduce_sum(true * predicted, axis=-1)


def top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> tf.Tensor:
    return tf.reduce_mean(_metrics.top_k_categorical_accuracy(y_true, y_pred, k), axis=-1)


def sparse_top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> tf.Tensor:
    return tf.reduce_mean(_metrics.sparse_top_k_categorical_accuracy(y_true, y_pred, k))
