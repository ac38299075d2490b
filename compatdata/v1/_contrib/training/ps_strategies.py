"""Ways for `replica_device_setter` to choose a variable's parameter server."""

import hashlib
from collections.abc import Callable

import tensorflow as tf

__all__ = ["GreedyLoadBalancingStrategy", "RandomStrategy", "byte_size_load_fn"]

# Today these types have a size of 0.
_TF1_SIZES = {tf.resource: 1, tf.string: 8}


class RandomStrategy:
    """Chooses by a hash of the op's name, so that every worker makes the same choice."""

    def __init__(self, num_ps_tasks: int, seed: int = 0) -> None:
        self._task_count, self._seed = num_ps_tasks, seed

    def __call__(self, op: tf.Operation) -> int:
        digest = hashlib.md5(f"{op.name}_{self._seed}".encode(), usedforsecurity=False)
        return int(digest.hexdigest(), 16) % self._task_count


class GreedyLoadBalancingStrategy:
    """Chooses the first of the tasks that have the least load so far."""

    def __init__(self, num_tasks: int, load_fn: Callable[[tf.Operation], float]) -> None:
        self._loads, self._load_of = [0.0] * num_tasks, load_fn

    def __call__(self, op: tf.Operation) -> int:
        task = self._loads.index(min(self._loads))
        self._loads[task] += self._load_of(op)
        return task


def byte_size_load_fn(op: tf.Operation) -> int:
    """The bytes of the op's one output. As in TF1, a resource variable's handle counts as 1."""
    if len(op.outputs) != 1:
        raise ValueError(f"Op {op.name} must have a single output, and has {len(op.outputs)}.")
    (output,) = op.outputs
    shape = output.shape
    if not shape.is_fully_defined():
        shape = tf.TensorShape(op.get_attr("shape"))
    shape.assert_is_fully_defined()
    return shape.num_elements() * _TF1_SIZES.get(output.dtype.base_dtype, output.dtype.size)
