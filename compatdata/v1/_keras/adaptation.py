"""Brings tf-keras back to TF 1.15's Keras. The namespace imports this with tf-keras."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compatdata._tensorflow import companions, patches
from compatdata.recording import calls
from compatdata.v1._keras import images, members


def _stored_function(load: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    try:
        return load(*args, **kwargs)
    except (EOFError, SystemError, TypeError, ValueError) as problem:
        raise ValueError(
            "This model holds a Lambda layer as the bytecode of an older Python, which this one "
            "cannot read. Build the model with its own code, then call load_weights() on the file."
        ) from problem


def _softmax(plain: Callable[..., tf.Tensor], x: Any, axis: int = -1) -> tf.Tensor:
    x = tf.convert_to_tensor(x)
    return plain(x, axis) if (x.shape.rank or 0) > 1 else tf.nn.softmax(x, axis)


def _reshaped(plain: Callable[..., tf.Tensor], layer: Any, inputs: Any) -> tf.Tensor:
    inputs = tf.convert_to_tensor(inputs)
    if inputs.shape.rank is None:
        return tf.reshape(inputs, (tf.shape(inputs)[0], *layer.target_shape))
    return plain(layer, inputs)


def _new_loss(
    initialize: Callable[..., None], loss: Any, fn: Any, *args: Any, **kwargs: Any
) -> None:
    initialize(loss, calls.unrecorded(fn), *args, **kwargs)


_keras = companions.keras_module
calls.former_subclasses.update(
    {
        _keras("initializers.initializers").Initializer: (tf.compat.v1.zeros_initializer.__base__,),
        _keras("regularizers").L1L2: (_keras("regularizers").L1, _keras("regularizers").L2),
        _keras("layers").Conv2D: (_keras("layers").DepthwiseConv2D,),
    }
)
calls.member_makers.append(members.missing_members)
patches.redirect("affine transform", lambda _, *a, **k: images.apply_affine_transform(*a, **k))
patches.redirect("keras softmax", _softmax)
patches.redirect("keras reshape", _reshaped)
patches.redirect("loss function", _new_loss)
patches.redirect("stored lambda", _stored_function)
