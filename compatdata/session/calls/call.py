"""A call of `Session.run` as the user wrote it, resolved once against the graph."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from compatdata._tensorflow import internals
from compatdata.iterators.feeds import cast_feed, check_shape, feed_tensor
from compatdata.session.calls.fetches import Fetch
from compatdata.session.engine.plan import Signature


class _Feed:
    """One fed tensor."""

    def __init__(self, key: Any, graph: tf.Graph) -> None:
        try:
            self.tensor = graph.as_graph_element(key, allow_tensor=True, allow_operation=False)
        except (TypeError, ValueError, KeyError, AttributeError) as problem:
            raise TypeError(f"Cannot interpret feed_dict key as Tensor: {problem}") from None
        if not graph.is_feedable(self.tensor):
            raise ValueError(
                f"Tensor {self.tensor.name} may not be fed: its value was used while building the "
                "graph, or it lies inside a while_loop. Feed a placeholder instead."
            )
        self.name, self.dtype = self.tensor.name, self.tensor.dtype.base_dtype
        self._numpy_dtype = np.dtype(self.dtype.as_numpy_dtype)
        self._accepted_shape: tuple[int, ...] | None = None
        self._last_text: tuple[bytes | None, Any, Any] = (None, None, None)

    def cast(self, value: Any) -> np.ndarray:
        if type(value) is bytes and value is (last := self._last_text)[0]:
            return last[1].copy()
        if type(value) is not np.ndarray or value.dtype != self._numpy_dtype:
            value = cast_feed(value, self.dtype, self.name)
        if value.shape != self._accepted_shape:
            check_shape(value.shape, self.tensor.shape, self.name)
            self._accepted_shape = value.shape
        return value

    def as_tensor(self, array: np.ndarray, kept: bool) -> tf.Tensor:
        if array.ndim or array.dtype.kind != "O" or type(text := array.item()) is not bytes:
            return feed_tensor(array, self.dtype, self.name, kept=kept)
        last = self._last_text  # A handle is fed again and again, and is slow to convert.
        if last[0] is not text:
            tensor = feed_tensor(array, self.dtype, self.name, kept=kept)
            last = self._last_text = (text, array.copy(), tensor)
        return last[2]


def _components(key: Any, value: Any) -> Any:
    """Eager sparse and ragged tensors as the value objects that TF1 was fed."""
    if isinstance(value, tf.SparseTensor):
        return value.indices, value.values, value.dense_shape
    if isinstance(key, tf.SparseTensor) and len(value) == 2 and key.shape.is_fully_defined():
        return *value, key.shape.as_list()
    return value


class Call:
    """Maps a call's values to a plan's feeds, and the plan's results back to its leaves."""

    def __init__(self, leaves: Sequence[Any], keys: Sequence[Any], graph: tf.Graph) -> None:
        if graph.version == 0:
            raise RuntimeError(
                "The Session graph is empty. Add operations to the graph before calling run()."
            )
        # Calls are looked up by the ids of these, so they must stay alive.
        self._leaves, self._keys = leaves, keys
        rows = [
            next(row for row in internals.SESSION_EXPANSIONS if isinstance(key, row[0]))
            for key in keys
        ]
        self._expanders = None if all(row[0] is object for row in rows) else [r[2] for r in rows]
        self._feeds = [
            _Feed(part, graph) for key, row in zip(keys, rows, strict=True) for part in row[3](key)
        ]
        self._fetches = [Fetch(leaf, graph) for leaf in leaves]

        # A tensor that is fed twice, by itself and by name, takes the later value.
        feed_of = {feed.tensor: index for index, feed in enumerate(self._feeds)}
        elements = {element for fetch in self._fetches for element in fetch.elements}
        targets = {element for element in elements if isinstance(element, tf.Operation)}
        self.signature = Signature(
            fetched=_by_name(elements - targets - feed_of.keys()),
            targets=_by_name(targets),
            fed=_by_name(feed_of),
            variables=frozenset(f.elements[0] for f in self._fetches if f.is_variable),
        )
        self._used_feeds = [(feed_of[t], self._feeds[feed_of[t]]) for t in self.signature.fed]

        # For each fetched element, its index in [*results, *feeds, None].
        fetched = self.signature.fetched
        place = {tensor: index for index, tensor in enumerate(fetched)}
        place.update({tensor: len(fetched) + index for tensor, index in feed_of.items()})
        self._places = [[place.get(e, -1) for e in fetch.elements] for fetch in self._fetches]
        all_plain = all(fetch.is_plain for fetch in self._fetches)
        self._only_places = [places[0] for places in self._places] if all_plain else None
        self._leaves_are_results = self._only_places == list(range(len(fetched)))

    def cast(self, values: Collection[Any]) -> list[np.ndarray]:
        if self._expanders is not None:
            values = [
                part
                for expand, key, value in zip(self._expanders, self._keys, values, strict=True)
                for _, part in expand(key, _components(key, value))
            ]
            if len(values) != len(self._feeds):
                raise ValueError("A sparse feed must be a triple: (indices, values, dense_shape).")
        return [feed.cast(value) for feed, value in zip(self._feeds, values, strict=True)]

    def tensors(self, arrays: Sequence[np.ndarray], *, kept: bool) -> list[tf.Tensor]:
        """The feeds in the signature's order."""
        return [feed.as_tensor(arrays[index], kept) for index, feed in self._used_feeds]

    def by_tensor(self, arrays: Sequence[np.ndarray]) -> dict[tf.Tensor, np.ndarray]:
        return {feed.tensor: arrays[index] for index, feed in self._used_feeds}

    def leaf_parts(self, results: Sequence[Any], arrays: Sequence[Any]) -> list[tuple[Any, list]]:
        """For each leaf, its tensors' values and the function that makes them one value."""
        values = [*results, *arrays, None]
        return [
            (fetch.combine, [values[place] for place in places])
            for fetch, places in zip(self._fetches, self._places, strict=True)
        ]

    def leaf_values(self, results: list[Any], arrays: Sequence[Any]) -> list[Any]:
        if self._leaves_are_results:
            return results
        if self._only_places is None:
            return [combine(parts) for combine, parts in self.leaf_parts(results, arrays)]
        values = [*results, *arrays, None]
        return [values[place] for place in self._only_places]


def _by_name(elements: Any) -> tuple[Any, ...]:
    return tuple(sorted(elements, key=lambda element: element.name))


def split_feed_dict(feed_dict: Any) -> tuple[list[Any], list[Any]]:
    """Keys and values, with a tuple of keys matched to its values."""
    if not feed_dict:
        return [], []
    if not hasattr(feed_dict, "items"):
        raise TypeError(f"feed_dict must be a dict of tensors to values, not {type(feed_dict)}.")
    for key in feed_dict:
        if isinstance(key, tuple):
            feed_dict = internals.flatten_dict_items(feed_dict)
            break
    return list(feed_dict), list(feed_dict.values())
