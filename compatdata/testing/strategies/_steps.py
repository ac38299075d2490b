"""Transformations that apply to a dataset of any structure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from hypothesis import strategies as st


def _whole(parts: tuple[Any, ...]) -> Any:
    return parts if len(parts) > 1 else parts[0]


def _checksum(tf: Any, element: Any) -> Any:
    first = tf.nest.flatten(element)[0]
    first = getattr(first, "flat_values", getattr(first, "values", first))
    numbers = tf.strings.length(first) if first.dtype == tf.string else first
    return tf.reduce_sum(tf.cast(numbers, tf.int64))


def _map(tf: Any, dataset: Any, amount: int, parallel: bool) -> Any:
    def add(part: Any) -> Any:
        return part + amount if isinstance(part, tf.Tensor) and part.dtype != tf.string else part

    return dataset.map(
        lambda *parts: tf.nest.map_structure(add, _whole(parts)), 2 if parallel else None
    )


def _interleave(tf: Any, dataset: Any, cycle_length: int, block_length: int) -> Any:
    def copies(*parts: Any) -> Any:
        return tf.data.Dataset.from_tensors(_whole(parts)).repeat(_checksum(tf, parts) % 3)

    return dataset.interleave(copies, cycle_length, block_length)


def _padded_batch(tf: Any, dataset: Any, size: int, drop_remainder: bool) -> Any:
    shapes = tf.nest.map_structure(lambda spec: spec.shape, dataset.element_spec)
    return dataset.padded_batch(size, shapes, drop_remainder=drop_remainder)


_sizes, _counts, _flags = st.integers(1, 4), st.integers(0, 5), st.booleans()

# Each name, with how to apply it and a strategy for each of its arguments.
_STEPS: dict[str, tuple[Callable[..., Any], Sequence[st.SearchStrategy[Any]]]] = {
    "batch": (lambda tf, data, size, drop: data.batch(size, drop), [_sizes, _flags]),
    "padded_batch": (_padded_batch, [_sizes, _flags]),
    "repeat": (lambda tf, data, count: data.repeat(count), [st.integers(0, 3)]),
    "repeat_forever": (lambda tf, data, limit: data.repeat().take(limit), [st.integers(0, 12)]),
    "shuffle": (
        lambda tf, data, size, seed, again: data.shuffle(size, seed, again),
        [st.integers(1, 8), st.integers(0, 99), _flags],
    ),
    "map": (_map, [_counts, _flags]),
    "filter": (
        lambda tf, data, n: data.filter(lambda *parts: _checksum(tf, parts) % n > 0),
        [_sizes],
    ),
    "take": (lambda tf, data, count: data.take(count), [_counts]),
    "skip": (lambda tf, data, count: data.skip(count), [_counts]),
    "zip": (lambda tf, data, lag: tf.data.Dataset.zip((data, data.skip(lag))), [st.integers(0, 1)]),
    "interleave": (_interleave, [_sizes, _sizes]),
    "cache": (lambda tf, data: data.cache(), []),
    "prefetch": (lambda tf, data, size: data.prefetch(size), [_sizes]),
}
NAMES = tuple(_STEPS)


@dataclass(frozen=True)
class Step:
    """One transformation."""

    name: str
    arguments: tuple[Any, ...] = ()

    def apply(self, tf: Any, dataset: Any) -> Any:
        return _STEPS[self.name][0](tf, dataset, *self.arguments)


def steps(names: Sequence[str] = NAMES) -> st.SearchStrategy[Step]:
    """Transformations of these names. Shuffles are seeded."""
    if unknown := set(names) - set(NAMES):
        raise ValueError(f"Unknown steps {sorted(unknown)}; there are {NAMES}.")
    return st.one_of([st.builds(Step, st.just(n), st.tuples(*_STEPS[n][1])) for n in names])
