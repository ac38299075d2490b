"""The bounded caches that let each signature be lowered once."""

import traceback
import warnings
from collections import Counter, OrderedDict
from collections.abc import Collection, Sequence
from typing import Any

from compatdata._tensorflow import mode
from compatdata.session import errors
from compatdata.session.calls.call import Call
from compatdata.session.engine.plan import Engine, Plan, Signature

MAX_PLANS = 256
# One line that lowers this many signatures, on a graph that grew each time, is adding ops.
GROWTH_WARNING_AFTER = 32


class PlanCache:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._graph = engine.state.graph
        self._calls: OrderedDict[tuple[Any, ...], tuple[Call, Plan]] = OrderedDict()
        self._plans: OrderedDict[Signature, Plan] = OrderedDict()
        self._graph_version = 0
        self._growth: Counter[tuple[str, int]] | None = Counter()

    def known(self, leaves: Sequence[Any], feed_dict: object) -> tuple[Call, Plan] | None:
        """The cached call and plan, or None. Nested fetches or feed keys always give None."""
        if feed_dict is not None and type(feed_dict) is not dict:
            return None
        key = (len(leaves), *map(id, leaves), *map(id, feed_dict or ()))
        try:
            self._calls.move_to_end(key)
            return self._calls[key]
        except KeyError:
            return None

    def resolve(
        self, leaves: Sequence[Any], keys: Sequence[Any], values: Collection[Any]
    ) -> tuple[Call, Plan]:
        """Find or build the call and plan. If the plan fails, a bad feed value is raised first."""
        key = (len(leaves), *map(id, leaves), *map(id, keys))
        try:
            self._calls.move_to_end(key)
            return self._calls[key]
        except KeyError:
            pass
        with self._engine.lock, mode.recording():
            call = Call(leaves, keys, self._graph)
            try:
                found = self._calls[key] = (call, self.plan(call.signature))
            except Exception:
                call.cast(values)  # TF1 rejects a bad feed before it misses another.
                raise
            _trim(self._calls)
            return found

    def plan(self, signature: Signature) -> Plan:
        with self._engine.lock, mode.recording():
            if signature not in self._plans:
                self._plans[signature] = Plan(self._engine, signature)
                _trim(self._plans)
                self._notice_growth()
            self._plans.move_to_end(signature)
            return self._plans[signature]

    def _notice_growth(self) -> None:
        grew, self._graph_version = self._graph.version > self._graph_version, self._graph.version
        if not grew or self._growth is None:
            return
        frames = errors.user_frames(traceback.extract_stack())
        if not frames:
            return
        line = (frames[-1].filename, frames[-1].lineno or 0)
        self._growth[line] += 1
        if self._growth[line] == GROWTH_WARNING_AFTER:
            self._growth = None
            warnings.warn_explicit(
                "This loop adds ops to the graph on every step, so each run is compiled anew. "
                "Build the ops once, before the loop, and feed what changes.",
                RuntimeWarning,
                *line,
            )

    def clear(self) -> None:
        self._calls.clear()
        self._plans.clear()


def _trim(cache: OrderedDict[Any, Any]) -> None:
    if len(cache) > MAX_PLANS:
        cache.popitem(last=False)
