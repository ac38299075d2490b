"""Stored graphs that hold ops which went with contrib."""

import pkgutil
from typing import NamedTuple, TypeAlias

import tensorflow as tf

from compatdata._once import one_result
from compatdata._tensorflow import internals, mode
from compatdata.graph.program import NodeDef, data_inputs, redefine
from compatdata.v1 import _history

GraphDef: TypeAlias = tf.compat.v1.GraphDef


class _StandIn(NamedTuple):
    source: str
    # The rank of each input, or None if unknown.
    ranks: tuple[int | None, ...]


_STAND_INS = {
    "GatherTree": _StandIn("compatdata.v1._contrib.seq2seq.beam_paths:gather_tree", (3, 3, 1, 0)),
    "Resampler": _StandIn("compatdata.v1._contrib.resampler.bilinear:resampler", (4, None)),
    "ResamplerGrad": _StandIn(
        "compatdata.v1._contrib.resampler.bilinear:gradients", (4, None, None)
    ),
}


@one_result
def _function(op: str, dtype: tf.DType) -> tf.types.experimental.ConcreteFunction:
    source, ranks = _STAND_INS[op]
    specs = [tf.TensorSpec(None if rank is None else [None] * rank, dtype) for rank in ranks]
    with mode.eager():
        return tf.function(pkgutil.resolve_name(source), autograph=False).get_concrete_function(
            *specs
        )


def _call_stand_in(node: NodeDef, graph_def: GraphDef) -> None:
    """The node keeps its name and its outputs, so whatever reads it is unchanged."""
    dtype = tf.as_dtype(node.attr["T"].type)
    function, library = _function(node.op, dtype), graph_def.library.function
    known = {definition.signature.name for definition in library}
    needed = [*function.graph.as_graph_def().library.function, function.function_def]
    library.extend(each for each in needed if each.signature.name not in known)
    inputs, shapes = data_inputs(node), node.attr.get("_output_shapes")
    called = tf.compat.v1.AttrValue(func={"name": function.name})
    types = {"Tin": [dtype] * len(inputs), "Tout": [dtype] * len(function.outputs)}
    redefine(
        node,
        "PartitionedCall",
        inputs,
        f=called,
        **types,
        **({"_output_shapes": shapes} if shapes else {}),
    )


def replaced(graph_def: GraphDef) -> GraphDef:
    ops = {node.op for node in graph_def.node}.intersection(_history.CONTRIB_OPS)
    # A project may have compiled the op itself.
    missing = sorted(op for op in ops if internals.op_definition(op) is None)
    for op in missing:
        if op not in _STAND_INS:
            raise tf.errors.NotFoundError(
                None,
                None,
                f"Op type not registered {op!r}. It was part of tf.contrib."
                f"{_history.CONTRIB_OPS[op]}, whose ops TensorFlow 2 lacks. Build the graph "
                "from its code, or load a build of the op with tf.load_op_library first.",
            )
    if not missing:
        return graph_def
    copy = GraphDef()
    copy.CopyFrom(graph_def)
    for node in copy.node:
        if node.op in missing:
            _call_stand_in(node, copy)
    return copy
