"""Seeded random ops keep one stream in a Session, however many functions they are lowered into.

A kernel's own generator belongs to one function, so two signatures would repeat each other.
"""

import threading
from typing import Any

import numpy as np
import tensorflow as tf

from compatdata._tensorflow import internals, mode, runtime
from compatdata.iterators.cursor import Cursor, tf1_options
from compatdata.session.program import NodeDef, Program, data_inputs, redefine
from compatdata.session.state import State

PHILOX = 1

# These draw the same numbers as the originals, from a state held in a variable.
_TWINS = {
    "RandomUniform": "StatefulUniform",
    "RandomUniformInt": "StatefulUniformInt",
    "RandomStandardNormal": "StatefulStandardNormalV2",
    "TruncatedNormal": "StatefulTruncatedNormal",
}


def is_seeded(node: NodeDef) -> bool:
    attrs = node.attr
    if "seed2" not in attrs or "shared_name" in attrs:  # A shuffling queue is shared already.
        return False
    return bool(attrs["seed"].i or attrs["seed2"].i)


def keep_streams(program: Program, state: State) -> None:
    for node in [node for node in program.nodes.values() if is_seeded(node)]:
        if node.op in _TWINS:
            _draw_from_variable(node, program, state)
        else:
            _call_shared_kernel(node, state)


def _draw_from_variable(node: NodeDef, program: Program, state: State) -> None:
    beside = program.beside(node)
    stream = program.add("VarHandleOp", beside, **state.stream(node))
    program.nodes[stream].device = runtime.CPU
    redefine(
        node,
        _TWINS[node.op],
        [stream, program.add_constant(PHILOX, tf.int64, beside), *data_inputs(node)],
        dtype=node.attr["Tout" if node.op == "RandomUniformInt" else "dtype"],
        shape_dtype=node.attr["T"],
    )


def _call_shared_kernel(node: NodeDef, state: State) -> None:
    """Shuffles and samplers have no twin: every signature calls one object that holds the op."""
    op = state.graph.get_operation_by_name(node.name)
    input_types = [tensor.dtype.base_dtype for tensor in op.inputs]
    output_types = [tensor.dtype for tensor in op.outputs]
    if node.name not in state.samplers:
        with mode.eager(), tf.device(runtime.CPU):
            sampler = _Sampler(node, input_types, output_types)
        state.samplers[node.name] = (internals.register_python_function(sampler), sampler)
    token, _ = state.samplers[node.name]
    redefine(node, "PyFunc", data_inputs(node), token=token, Tin=input_types, Tout=output_types)


class _Sampler:
    """One op as the map of an endless dataset, which reads its inputs from variables.

    A dataset can have a thread of its own. A function would wait for the runtime's pool, all of
    which may be in the PyFuncs that are waiting for it.
    """

    def __init__(
        self, node: NodeDef, input_types: list[tf.DType], output_types: list[tf.DType]
    ) -> None:
        self._lock = threading.Lock()
        self._inputs = inputs = [
            tf.Variable(tf.zeros([], dtype), trainable=False, shape=tf.TensorShape(None))
            for dtype in input_types
        ]

        @tf.autograph.experimental.do_not_convert
        def sample(_: tf.Tensor) -> tuple[tf.Tensor, ...]:
            values = [variable.read_value() for variable in inputs]
            graph = tf.compat.v1.get_default_graph()
            return tuple(graph.create_op(node.op, values, attrs=dict(node.attr)).outputs)

        options = tf.data.Options()
        options.threading.private_threadpool_size = 1
        dataset = tf.data.Dataset.range(tf.int64.max).map(sample).with_options(options)
        self._cursor = Cursor(output_types, [spec.shape for spec in dataset.element_spec])
        self._cursor.start(internals.variant_of(dataset), tf1_options(autotune=False))

    def __call__(self, *values: Any) -> list[np.ndarray]:
        with self._lock:
            for variable, value in zip(self._inputs, values, strict=True):
                dtype = variable.dtype
                tensor = runtime.to_tensor(np.asarray(value, dtype.as_numpy_dtype), dtype)
                attrs = ("dtype", dtype.as_datatype_enum)
                runtime.execute("AssignVariableOp", [variable.handle, tensor], attrs, 0)
            try:
                results = self._cursor.draw()
            except tf.errors.InvalidArgumentError as error:
                raise ValueError(error.message) from None  # A PyFunc turns this one back.
        return [np.asarray(t.numpy(), t.dtype.as_numpy_dtype) for t in results]
