"""The forward pass of one kind of run, as a graph of tensors.

A tensor is *data* if it depends on an input, and *learned* if it depends on a variable. A *layer*
is an op that brings a variable's values to data.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from compatdata._tensorflow import internals
from compatdata.graph import pruning
from compatdata.tools.compare import samples, walks
from compatdata.tools.compare.recording import Node, Place, Value
from compatdata.tools.sides.noise import is_pinned

ELEMENT_OPS = (
    *("IteratorGetNext", "IteratorGetNextSync"),
    *("QueueDequeueV2", "QueueDequeueManyV2", "QueueDequeueUpToV2"),
)
_SHAPE_ONLY = ("Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike")
_ARRAY_READS = ("TensorArrayGatherV3", "TensorArrayReadV3", "TensorArrayConcatV3")
# A smaller constant is a setting, and not the data of a program that has no other.
_MIN_CONSTANT_DATA = 5


def _parents(tensor: tf.Tensor, fed: Collection[tf.Tensor]) -> list[tf.Tensor]:
    op = tensor.op
    is_source = tensor in fed or op.type in (*_SHAPE_ONLY, *ELEMENT_OPS) or is_pinned(op)
    return [] if is_source else list(op.inputs)


def _can_be_fetched(tensor: tf.Tensor) -> bool:
    op = tensor.op
    is_inside = internals.in_control_flow(op) and op.type != "Exit"
    is_handle = op.type.startswith("TensorArray") and op.type not in _ARRAY_READS
    is_branch = op.type in ("Switch", "RefSwitch") or len(internals.loop_frames(op)) > 1
    has_values = tensor.dtype not in (tf.resource, tf.variant)
    return has_values and op.graph.is_fetchable(op) and not (is_inside or is_handle or is_branch)


class Forward:
    def __init__(
        self,
        targets: Collection[tf.Tensor],
        feeds: Mapping[tf.Tensor, Any],
        place_of: Callable[[tf.Operation], Place],
    ) -> None:
        self._targets = targets
        reached = walks.reached(targets, lambda tensor: _parents(tensor, feeds))
        tensors = sorted(reached, key=lambda t: (internals.creation_order(t.op), t.value_index))
        children = defaultdict(list)
        for tensor in tensors:
            for parent in _parents(tensor, feeds):
                children[parent].append(tensor)
        inputs = {t for t in tensors if t.op.type in ELEMENT_OPS or np.ndim(feeds.get(t, 0))}
        noise = {tensor for tensor in tensors if is_pinned(tensor.op)}
        inputs = inputs or set(filter(_is_constant_data, tensors))
        variables = [t for t in tensors if t.op.type in pruning.VARIABLE_OPS and _has_floats(t.op)]
        data, learned = (
            walks.reached(each, children.__getitem__) for each in (inputs | noise, variables)
        )
        weights = {
            tensor for tensor in learned - data if tensor.shape.rank != 0 or _is_handle(tensor)
        }
        tensors = [tensor for tensor in tensors if tensor in data or tensor in learned]
        index = {tensor: number for number, tensor in enumerate(tensors)}
        self.ops = {tensor.op for tensor in reached}
        self.nodes = [
            Node(
                tensor.name.removesuffix(":0"),
                tensor.op.type,
                place_of(tensor.op),
                [index[parent] for parent in _parents(tensor, feeds) if parent in index],
                is_input=tensor in inputs,
                is_noise=tensor in noise,
                is_data=tensor in data,
                is_learned=tensor in learned,
                is_layer=tensor in data and not weights.isdisjoint(_parents(tensor, feeds)),
            )
            for tensor in tensors
        ]
        self.tensors = {
            tensor: index[tensor]
            for tensor in tensors
            if (
                tensor in targets
                or tensor in inputs
                or (tensor in data and tensor.dtype.is_floating)
            )
            and _can_be_fetched(tensor)
        }
        self.has_layers = any(node.is_layer for node in self.nodes)

    def values(self, arrays: Iterable[Any]) -> list[Value]:
        """Summarise `arrays`, the values of `self.tensors`, for the recording."""
        found = []
        for (tensor, node), value in zip(self.tensors.items(), arrays, strict=True):
            array = samples.as_array(value)
            if samples.can_be_sketched(array):
                is_one_hot = self.nodes[node].is_input and _is_one_hot(array)
                found.append(
                    Value(
                        node,
                        list(array.shape),
                        samples.sketch(array),
                        is_fetched=tensor in self._targets,
                        is_exact=array.dtype.kind != "f",
                        classes=samples.sketch(array.argmax(-1)) if is_one_hot else None,
                    )
                )
        return found


def _has_floats(variable: tf.Operation) -> bool:
    return variable.get_attr("dtype").is_floating


def _is_handle(tensor: tf.Tensor) -> bool:
    return tensor.dtype == tf.resource


def _is_constant_data(tensor: tf.Tensor) -> bool:
    return tensor.op.type == "Const" and tensor.shape.num_elements() >= _MIN_CONSTANT_DATA


def _is_one_hot(array: np.ndarray) -> bool:
    if array.ndim < 2 or array.dtype.kind not in "fiub":
        return False
    return bool(np.all((array == 0) | (array == 1)) and np.all(array.sum(-1) == 1))
