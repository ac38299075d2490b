"""Where a generated pipeline's elements come from."""

import collections
import functools
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st

Pair = collections.namedtuple("Pair", ["number", "text"])


@functools.cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="compatdata-sources-")


def _file(kind: str, values: Sequence[int], write: Callable[[str], None]) -> str:
    path = os.path.join(_folder().name, hashlib.sha1(f"{kind}{values}".encode()).hexdigest())
    if not os.path.exists(path):
        write(path)
    return path


def _text_file(kind: str, values: Sequence[int], lines: list[str]) -> str:
    def write(path: str) -> None:
        with open(path, "w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)

    return _file(kind, values, write)


def _rows(values: Sequence[int]) -> list[list[int]]:
    return [[value] * (value % 3) for value in values]


def _nested(tf: Any, values: Sequence[int]) -> Any:
    numbers = np.array(values, np.int32)
    texts = tf.constant([f"é{value}" for value in values], tf.string)
    wide = np.outer(numbers, [0.5, -1.0]).astype(np.float32)
    return tf.data.Dataset.from_tensor_slices({"pair": Pair(numbers, texts), "more": (wide,)})


def _generator(tf: Any, values: Sequence[int]) -> Any:
    def generate() -> Iterator[Any]:
        yield from zip(values, _rows(values), strict=True)

    return tf.data.Dataset.from_generator(generate, (tf.int64, tf.float32), ([], [None]))


def _text(tf: Any, values: Sequence[int]) -> Any:
    return tf.data.TextLineDataset(_text_file("text", values, ["x" * value for value in values]))


def _csv(tf: Any, values: Sequence[int]) -> Any:
    lines = ["n,half,label", *(f'{value},{value / 2 or ""},"a,{value}"' for value in values)]
    defaults = [tf.int64, [-1.0], tf.string]
    return tf.data.experimental.CsvDataset(_text_file("csv", values, lines), defaults, header=True)


def _tfrecord(tf: Any, values: Sequence[int]) -> Any:
    def write(path: str) -> None:
        with tf.io.TFRecordWriter(path) as writer:
            for value, row in zip(values, _rows(values), strict=True):
                example = tf.train.Example()
                example.features.feature["n"].int64_list.value.append(value)
                example.features.feature["row"].int64_list.value.extend(row)
                writer.write(example.SerializeToString())

    features = {"n": tf.io.FixedLenFeature([], tf.int64), "row": tf.io.VarLenFeature(tf.int64)}
    records = tf.data.TFRecordDataset(_file("tfrecord", values, write))
    return records.map(lambda record: tf.io.parse_single_example(record, features))


def _sparse(tf: Any, values: Sequence[int]) -> Any:
    indices = np.array([[row, value % 4] for row, value in enumerate(values)], np.int64)
    matrix = tf.SparseTensor(indices.reshape(-1, 2), np.array(values, np.int64), [len(values), 4])
    return tf.data.Dataset.from_tensor_slices(matrix)


def _ragged(tf: Any, values: Sequence[int]) -> Any:
    numbers = tf.data.Dataset.from_tensor_slices(np.array(values, np.int64))
    return numbers.map(lambda value: (value, tf.ragged.range([value % 3, 2])))


_BUILDERS: dict[str, Callable[[Any, Sequence[int]], Any]] = {
    "slices": lambda tf, values: tf.data.Dataset.from_tensor_slices(np.array(values, np.int64)),
    "range": lambda tf, values: tf.data.Dataset.range(len(values)),
    "nested": _nested,
    "generator": _generator,
    "text": _text,
    "csv": _csv,
    "tfrecord": _tfrecord,
    "sparse": _sparse,
    "ragged": _ragged,
}
KINDS = (*_BUILDERS, "placeholder")


@dataclass(frozen=True)
class Source:
    """A dataset with one element for each of `values`. A "placeholder" source is fed them."""

    kind: str
    values: tuple[int, ...]

    @property
    def is_dense(self) -> bool:
        return self.kind not in ("tfrecord", "sparse", "ragged")

    def build(self, tf: Any, feed: Callable[[np.ndarray], Any]) -> Any:
        """`feed` gives the tensor through which an array will be fed."""
        if self.kind == "placeholder":
            return tf.data.Dataset.from_tensor_slices(feed(np.array(self.values, np.int64)))
        return _BUILDERS[self.kind](tf, self.values)


def sources(kinds: Sequence[str] = KINDS, *, max_size: int = 7) -> st.SearchStrategy[Source]:
    """Sources of these kinds, empty and short ones included."""
    if unknown := set(kinds) - set(KINDS):
        raise ValueError(f"Unknown kinds of source {sorted(unknown)}; there are {KINDS}.")
    values = st.lists(st.integers(0, 20), max_size=max_size).map(tuple)
    return st.builds(Source, st.sampled_from(kinds), values)
