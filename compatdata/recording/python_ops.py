"""Ops whose body is the user's Python code."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from compatdata._tensorflow import internals, mode, patches
from compatdata.recording.shapes import as_legacy_shape


def _module(function: Any) -> str:
    return getattr(function, "__module__", None) or ""


def new_py_function(initialize: Callable[..., None], op: Any, body: Any, *args: Any) -> None:
    def eager_body(*inputs: Any) -> Any:
        with mode.recording(), internals.eager_mode():
            return body(*inputs)

    # TF1 ran a generator in graph mode, where today's `from_generator` uses a py_function.
    if _module(body).endswith(".from_generator_op"):
        initialize(op, body, *args)
    else:
        patches.treat_eager_tensors_as_tf1(as_legacy_shape)
        initialize(op, eager_body, *args)


def _at_declared_width(value: Any, dtype: tf.DType) -> Any:
    """NumPy 2 changed how wide a result is: `float32s / np.sqrt(2)` used to stay float32."""
    if not isinstance(value, np.ndarray | np.generic) or value.dtype == dtype.as_numpy_dtype:
        return value
    if value.dtype.kind == "f" and dtype.is_floating:
        return value.astype(dtype.as_numpy_dtype)
    if value.dtype.kind in "iu" and dtype.is_integer:
        cast = value.astype(dtype.as_numpy_dtype)
        return cast if np.array_equal(cast, value) else value
    return value


def py_func(
    make_op: Callable[..., Any], body: Any, inputs: Any, types: Any, *args: Any, **kwargs: Any
) -> Any:
    if tf.executing_eagerly() or _module(body).startswith("tensorflow.") or not callable(body):
        return make_op(body, inputs, types, *args, **kwargs)
    declared = [tf.as_dtype(dtype) for dtype in tf.nest.flatten(types) if dtype is not None]

    @functools.wraps(body, updated=())
    def adapted(*arrays: Any) -> Any:
        result = body(*arrays)
        values = result if isinstance(result, list | tuple) else [result]
        if result is None or len(values) != len(declared):
            return result
        return list(map(_at_declared_width, values, declared))

    internals.keep_with_outermost_graph(adapted)
    return make_op(adapted, inputs, types, *args, **kwargs)
