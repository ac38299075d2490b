"""Feeding a `tf.distribute` strategy from a native iterator."""

from typing import Any

import tensorflow as tf


def per_replica(strategy: tf.distribute.Strategy, batch: Any) -> Any:
    """Deal a global batch out to the strategy's replicas, as an argument for `strategy.run`.

    Each replica gets one run of rows, and a short batch may leave some with none. With several
    workers each must read the same batches, so seed any shuffle.
    """
    for part in tf.nest.flatten(batch):
        if part.shape.rank == 0:
            raise ValueError("per_replica needs a batch to split, but got a scalar. Use batch().")

    def share(context: tf.distribute.experimental.ValueContext) -> Any:
        replica, replicas = context.replica_id_in_sync_group, context.num_replicas_in_sync
        return tf.nest.map_structure(lambda part: _rows(part, replica, replicas), batch)

    return strategy.experimental_distribute_values_from_function(share)


def _rows(part: Any, replica: int, replicas: int) -> Any:
    # A static size keeps the share's size static, which a TPU needs.
    size = part.shape[0] if part.shape.rank and part.shape[0] else tf.shape(part, tf.int64)[0]
    start, stop = size * replica // replicas, size * (replica + 1) // replicas
    if not isinstance(part, tf.SparseTensor):
        return part[start:stop]
    others = part.dense_shape[1:]
    corner, extent = tf.concat([[start], 0 * others], 0), tf.concat([[stop - start], others], 0)
    return tf.sparse.slice(part, corner, extent)
