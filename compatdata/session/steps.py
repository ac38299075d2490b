"""`Session.run_steps`: many runs in one call, with their results stacked."""

import itertools
import operator
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from compatdata._tensorflow import internals, mode
from compatdata.session import errors
from compatdata.session import fetches as fetch_structures
from compatdata.session.cache import PlanCache
from compatdata.session.call import Call, split_feed_dict
from compatdata.session.compiled import Compiled
from compatdata.session.plan import Engine, Plan

# How much data is drawn ahead for one XLA call.
_MAX_STEPS_PER_CALL = 128
_MAX_BYTES_PER_CALL = 2**23

# The results of some consecutive steps: how many, and for each fetched tensor its stacked values.
Chunk = tuple[int, list[np.ndarray]]


class Steps:
    def __init__(self, engine: Engine, plans: PlanCache) -> None:
        self._engine, self._plans = engine, plans
        self._compiled: weakref.WeakKeyDictionary[Plan, dict[Any, Compiled]] = (
            weakref.WeakKeyDictionary()
        )

    def run(self, fetches: Any, n: int, feed_dict: Any, jit: bool, deadline: float | None) -> Any:
        if isinstance(n, bool) or not isinstance(n, int | np.integer):
            raise TypeError(f"n must be a whole number of steps, but is {n!r}.")
        if n < 0:
            raise ValueError(f"n must be zero or more, but is {n}.")
        keys, values = split_feed_dict(feed_dict)
        call, plan = self._plans.resolve(fetch_structures.flatten(fetches), keys, values)
        arrays = call.cast(values)
        feeds = call.tensors(arrays, kept=plan.keeps_feeds)
        chunks: list[Chunk] = []
        try:
            if jit and plan.ops:
                self._run_compiled(plan, feeds, operator.index(n), deadline, chunks)
            else:
                for _ in range(n):
                    chunks.append(_single(plan.run(feeds, deadline)))
        except (tf.errors.OpError, KeyboardInterrupt) as error:
            stopped: Any = error
            stopped.steps = sum(count for count, _ in chunks)
            stopped.results = _stacked(fetches, call, arrays, chunks)
            raise
        return _stacked(fetches, call, arrays, chunks)

    def _compiled_for(self, plan: Plan, feeds: list[tf.Tensor]) -> Compiled:
        flags = {
            tensor: bool(value)
            for tensor, value in zip(plan.signature.fed, feeds, strict=True)
            if value.dtype == tf.bool and value.shape.num_elements() == 1
        }
        with self._engine.lock, mode.recording():
            by_flags, key = self._compiled.setdefault(plan, {}), tuple(flags.items())
            if key not in by_flags:
                by_flags[key] = Compiled(self._engine, plan, flags)
            return by_flags[key]

    def _run_compiled(
        self, plan: Plan, feeds: list[tf.Tensor], n: int, deadline: Any, chunks: list[Chunk]
    ) -> None:
        compiled = self._compiled_for(plan, feeds)
        capacity = min(1 << max(n - 1, 0).bit_length(), _MAX_STEPS_PER_CALL)
        while n:
            compiled.mirrors.load()  # Before drawing, in case a variable is not initialised.
            elements: list[list[tf.Tensor]] = []
            try:
                self._draw(plan, compiled, feeds, min(n, capacity), deadline, elements)
            except tf.errors.OpError:
                self._compute(plan, compiled, feeds, elements, capacity, chunks)
                plan.run_without_data(feeds)
                raise
            except KeyboardInterrupt:
                self._compute(plan, compiled, feeds, elements, capacity, chunks)
                raise
            self._compute(plan, compiled, feeds, elements, capacity, chunks)
            n -= len(elements)

    def _draw(
        self,
        plan: Plan,
        compiled: Compiled,
        feeds: list[tf.Tensor],
        count: int,
        deadline: float | None,
        elements: list[list[tf.Tensor]],
    ) -> None:
        if compiled.max_steps is None:  # The first element shows how many fit in memory.
            elements.append(plan.draw_only(feeds, deadline))
            fitting = max(_MAX_BYTES_PER_CALL // max(_size(elements[0]), 1), 1)
            compiled.max_steps = fitting if compiled.can_draw_ahead else 1
        count = min(count, compiled.max_steps)
        may_block = self._engine.state.has_slow_source or deadline is not None
        if plan.draws and count > 1 and not elements and not may_block:
            compiled.bulk_draws.draw(feeds, count, elements)
        while len(elements) < count:
            elements.append(plan.draw_only(feeds, deadline))

    def _compute(
        self,
        plan: Plan,
        compiled: Compiled,
        feeds: list[tf.Tensor],
        elements: list[list[tf.Tensor]],
        capacity: int,
        chunks: list[Chunk],
    ) -> None:
        done = 0
        try:
            for _, group in itertools.groupby(elements, _shapes):
                same = list(group)
                results = compiled.run(
                    feeds, same, min(capacity, compiled.max_steps or 1) if len(same) > 1 else 1
                )
                chunks.append((len(same), results))
                done += len(same)
        except (tf.errors.OpError, ValueError) as problem:
            failure = problem
        else:
            return
        finally:
            compiled.mirrors.store()
        # XLA refused these shapes. The elements are drawn already, so they get ordinary runs.
        chunks.extend(_single(plan.compute(feeds, element)) for element in elements[done:])
        message = f"jit_compile=True failed; use jit_compile=False. {failure}"
        message = message.partition("\nThe op is created at")[0]  # XLA's trace runs through us.
        error = tf.errors.InvalidArgumentError(None, None, message)
        raise errors.located(error, self._engine.state.graph) from None


def _shapes(element: list[tf.Tensor]) -> list[tuple[int, ...]]:
    return [internals.shape_of(tensor) for tensor in element]


def _size(element: list[tf.Tensor]) -> int:
    return sum(tensor.shape.num_elements() * tensor.dtype.size for tensor in element)


def _single(results: list[tf.Tensor]) -> Chunk:
    return 1, [np.asarray(t.numpy(), t.dtype.as_numpy_dtype)[np.newaxis] for t in results]


def _objects(values: Iterator[Any]) -> np.ndarray:
    return np.fromiter(values, object)


def _joined(parts: Sequence[np.ndarray], tensor: tf.Tensor) -> np.ndarray:
    """Values that differ in shape, as a short last batch does, become an array of arrays."""
    if not parts:
        shape = tensor.shape.as_list() if tensor.shape.is_fully_defined() else []
        return np.empty([0, *shape], tensor.dtype.base_dtype.as_numpy_dtype)
    if len({part.shape[1:] for part in parts}) == 1:
        return np.concatenate(parts)
    return _objects(itertools.chain.from_iterable(parts))


def _stacked(fetches: Any, call: Call, arrays: list[np.ndarray], chunks: list[Chunk]) -> Any:
    steps = sum(count for count, _ in chunks)
    results = [
        _joined([values[index] for _, values in chunks], tensor)
        for index, tensor in enumerate(call.signature.fetched)
    ]
    fed = [np.broadcast_to(array, (steps, *array.shape)) for array in arrays]
    leaves = [
        parts[0] if len(parts) == 1 else _objects(map(combine, map(list, zip(*parts, strict=True))))
        for combine, parts in call.leaf_parts(results, fed)
    ]
    return fetch_structures.fill(fetches, iter(leaves))
