"""Describing what the script's expressions evaluate to."""

import functools
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from compatdata.graph import pruning
from compatdata.tools.port.analysis.facts import Value
from compatdata.tools.sides.noise import is_pinned

v1 = tf.compat.v1
_MAX_ITEMS, _MAX_DEPTH = 500, 3
_CLASSES = {
    "variable": tf.Variable,
    "tensor": (tf.Tensor, tf.IndexedSlices, tf.SparseTensor),
    "op": tf.Operation,
    "dataset": tf.data.Dataset,
    "optimizer": v1.train.Optimizer,
}
_CLASS_NAMES = {
    **{"Session": "session", "InteractiveSession": "session"},
    **{"Iterator": "iterator", "Saver": "saver", "FileWriter": "writer"},
}
_CHANGING = (*pruning.PLACEHOLDER_OPS, *pruning.VARIABLE_OPS, *pruning.DRAW_OPS)


# Each graph is known by the number of the first call that the script made under it.
graph_numbers: weakref.WeakKeyDictionary[tf.Graph, int] = weakref.WeakKeyDictionary()


def name_of(variable: tf.Operation) -> str:
    return f"{graph_numbers.get(variable.graph)}:{variable.name}"


def ancestors(ops: Iterable[tf.Operation]) -> set[tf.Operation]:
    return set(pruning.needed_ops(list(ops), set(), frozenset()))


@functools.lru_cache(maxsize=8)
def starting_ops(graph: tf.Graph, version: int) -> set[tf.Operation]:
    variables = graph.get_collection("variables") + graph.get_collection("local_variables")
    return ancestors(variable.initializer for variable in variables)


def is_a_start(tensor: tf.Tensor) -> bool:
    """Whether the tensor feeds into a variable's initial value."""
    return tensor.op in starting_ops(tensor.graph, tensor.graph.version)


@functools.lru_cache(maxsize=8)
def _dependents(graph: tf.Graph, version: int) -> tuple[set[tf.Operation], set[tf.Operation]]:
    """The ops that can differ from run to run, and those that follow a trainable variable."""
    live: set[tf.Operation] = set()
    starts = starting_ops(graph, version)
    learned = {variable.op for variable in graph.get_collection("trainable_variables")}
    for op in graph.get_operations():
        sources = [*(tensor.op for tensor in op.inputs), *op.control_inputs]
        draws = is_random(op)
        changes = (
            op.type in _CHANGING or op.type == "PlaceholderWithDefault" or "Summary" in op.type
        )
        is_python = op.type == "PyFunc" and not draws
        if changes or is_python or (draws and op not in starts) or not live.isdisjoint(sources):
            live.add(op)
        if not learned.isdisjoint(sources):
            learned.add(op)
    return live, learned


def is_random(op: tf.Operation) -> bool:
    return is_pinned(op) or op.type.startswith(("Random", "TruncatedNormal", "Multinomial"))


def is_live(op: tf.Operation) -> bool:
    return op in _dependents(op.graph, op.graph.version)[0]


def _entries(value: object) -> Iterator[tuple[object, object]]:
    if isinstance(value, dict | list | tuple) and len(value) <= _MAX_ITEMS:
        yield from value.items() if isinstance(value, dict) else enumerate(value)


class Seen:
    """A value as it was. It is described later, when the graph shows what it was for."""

    def __init__(self, value: Any, depth: int = 0) -> None:
        kinds = (kind for kind, classes in _CLASSES.items() if isinstance(value, classes))
        name = type(value).__name__
        self.kind = next(kinds, _CLASS_NAMES.get(name, "callable" if callable(value) else name))
        self._value = value if self.kind in ("variable", "tensor") else None
        self._dtype = str(getattr(getattr(value, "dtype", None), "name", "")).removesuffix("_ref")
        self._shape = value.shape if isinstance(value, np.ndarray) else None
        entries = _entries(value) if depth < _MAX_DEPTH else ()
        self._items = [(key, Seen(item, depth + 1)) for key, item in entries]

    def described(self) -> Value:
        items = [(key, item.described()) for key, item in self._items]
        found = Value(
            self.kind,
            self._dtype,
            self._shape,
            is_live=any(item.is_live for _, item in items),
            is_learned=any(item.is_learned for _, item in items),
            variables=tuple(
                (f"[{key!r}]{path}", name) for key, item in items for path, name in item.variables
            ),
            items=tuple(item for _, item in items),
        )
        if self._value is None or (tf.is_tensor(self._value) and not hasattr(self._value, "op")):
            return found
        op, shape = self._value.op, getattr(self._value, "shape", tf.TensorShape(None))
        found = found._replace(shape=None if shape.rank is None else tuple(shape.as_list()))
        if self.kind == "variable":
            return found._replace(variables=(("", name_of(op)),), is_learned=self._value.trainable)
        learned = _dependents(op.graph, op.graph.version)[1]
        return found._replace(is_live=is_live(op), is_learned=op in learned, op=op.name)
