"""Shape helpers that `tensorflow.python.framework.tensor_shape` used to have."""

from compatdata.recording import TensorShape


def scalar() -> TensorShape:
    return TensorShape([])


def vector(length: int | None) -> TensorShape:
    return TensorShape([length])


def matrix(rows: int | None, cols: int | None) -> TensorShape:
    return TensorShape([rows, cols])
