"""Seeded random ops keep one stream in a Session, however many functions they are lowered into.

A kernel's own generator belongs to one function, so two signatures would repeat each other.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from compatdata._tensorflow import internals, runtime
from compatdata.session.function import Function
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
    """Shuffles and samplers have no twin: every signature calls one function that holds the op."""
    op = state.graph.get_operation_by_name(node.name)
    input_types = [tensor.dtype.base_dtype for tensor in op.inputs]
    output_types = [tensor.dtype for tensor in op.outputs]
    if node.name not in state.samplers:
        alone = Program()
        copy = NodeDef(name=node.name, op=node.op, attr=node.attr, device=runtime.CPU)
        copy.input[:] = [alone.add_argument(dtype) for dtype in input_types]
        alone.nodes[copy.name] = copy
        alone.results = [(tensor.name, tensor.dtype) for tensor in op.outputs]
        sampler = _through_numpy(state.function(alone), input_types)
        state.samplers[node.name] = (internals.register_python_function(sampler), sampler)
    token, _ = state.samplers[node.name]
    redefine(node, "PyFunc", data_inputs(node), token=token, Tin=input_types, Tout=output_types)


def _through_numpy(function: Function, input_types: list[tf.DType]) -> Callable[..., Any]:
    def sample(*values: Any) -> list[np.ndarray]:
        inputs = [
            runtime.to_tensor(np.asarray(value, dtype.as_numpy_dtype), dtype)
            for value, dtype in zip(values, input_types, strict=True)
        ]
        return [np.asarray(t.numpy(), t.dtype.as_numpy_dtype) for t in function(inputs)]

    return sample
