"""Recorded ops that stand for a TF2 object, which supplies their value when a Session asks."""

from collections.abc import Callable

import tensorflow as tf

Supplier = Callable[[], tf.Tensor]


def attach(op: tf.Operation, supply: Supplier) -> None:
    """For a placeholder this supplies its value, and for an iterator its first dataset."""
    op.graph._compatdata_suppliers = {**_suppliers(op), op.name: supply}


def supplier(op: tf.Operation) -> Supplier | None:
    return _suppliers(op).get(op.name)


def _suppliers(op: tf.Operation) -> dict[str, Supplier]:
    return getattr(op.graph, "_compatdata_suppliers", {})
