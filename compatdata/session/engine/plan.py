"""One signature of fetches and feeds, lowered and ready to run."""

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import tensorflow as tf

from compatdata._tensorflow import internals, mode
from compatdata.graph import pruning
from compatdata.session import errors
from compatdata.session.engine import draws
from compatdata.session.engine.function import Function
from compatdata.session.engine.iterators import Iterators
from compatdata.session.engine.lowering import Lowering, require_feeds
from compatdata.session.engine.runs import Runs
from compatdata.session.engine.state import State
from compatdata.session.engine.waiting import Waiter

# After these, the runtime still holds what it was fed.
_KEEPING_OPS = ("MakeIterator", "AssignVariableOp", "QueueEnqueue", "Stage", "MapStage", "Ordered")


class Signature(NamedTuple):
    fetched: tuple[tf.Tensor, ...]
    targets: tuple[tf.Operation, ...]
    fed: tuple[tf.Tensor, ...]
    # Of the fetched tensors, those that stand for a variable.
    variables: frozenset[tf.Tensor] = frozenset()
    # Ops that an earlier part of a partial run has run.
    done: frozenset[tf.Operation] = frozenset()

    def needed_ops(self) -> list[tf.Operation]:
        roots = [*self.targets, *(tensor.op for tensor in self.fetched)]
        return pruning.needed_ops(roots, set(self.fed), self.done)


class Engine:
    """The parts of a Session that its plans share."""

    def __init__(self, graph: tf.Graph, config: tf.compat.v1.ConfigProto) -> None:
        self.state = State(graph, config)
        self.iterators = Iterators(self.state)
        self.runs = Runs()
        self.waiter = Waiter(self.runs)
        self.lock = threading.RLock()
        # Held while a function runs get_next itself, which bypasses the iterators' own locks.
        self.drawing_inside = threading.RLock()

    def lowering(
        self,
        signature: Signature,
        ops: Sequence[tf.Operation],
        drawn: Collection[tf.Tensor] = (),
    ) -> Lowering:
        lowering = Lowering(self.state, self.iterators, ops, [*signature.fed, *drawn], set(drawn))
        for tensor in signature.fetched:
            lowering.fetch(tensor, after_writes=tensor in signature.variables)
        lowering.require(signature.targets)
        return lowering

    def release(self) -> None:
        draws.thread_holders.discard(self)
        self.waiter.close()
        self.iterators.release()
        self.state.release()


class _Lowered(NamedTuple):
    function: Function
    suppliers: Sequence[Callable[[], tf.Tensor]]
    # The names of the get_next nodes inside the function.
    draws: Sequence[str]


class Plan:
    """Runs one signature as a function. If get_next cannot run inside, it is called first."""

    def __init__(self, engine: Engine, signature: Signature) -> None:
        self._engine, self.signature = engine, signature
        self._all_ops = signature.needed_ops()
        require_feeds(self._all_ops)
        if found := engine.state.placer.misplaced(self._all_ops):
            raise errors.misplaced(*found)
        leading = pruning.leading_draws(self._all_ops, set(signature.fed))
        self.draws = [draws.Draw(op, signature.fed, engine.iterators) for op in leading]
        self._restarted = [
            draws.Source(op, signature.fed, engine.iterators)
            for op in pruning.restarted_iterators(self._all_ops, set(signature.fed))
        ]
        self.drawn = [tensor for draw in self.draws for tensor in draw.outputs]
        self.ops = self._all_ops
        if leading:
            self.ops = signature._replace(done=signature.done.union(leading)).needed_ops()
        types = {op.type for op in self.ops}
        self.keeps_feeds = any(op_type.startswith(_KEEPING_OPS) for op_type in types)
        self._can_wait = any(map(pruning.can_wait, types))
        self._writes = any(map(pruning.writes_a_variable, self.ops))
        self._in_branches = pruning.after_a_switch(signature.fetched, self.ops, signature.fed)
        self._whole: _Lowered | None = None
        if not self.ops:
            picks = [draws.index_of(self.drawn, tensor) for tensor in signature.fetched]
            self._picks = None if picks == list(range(len(self.drawn))) else picks
        elif self.draws and not self._can_wait and engine.state.may_draw_inside():
            self._whole = self._lower(draws_inside=True)
        else:
            self._after_draws = self._lower(draws_inside=False)
        if self._can_wait or engine.state.has_opaque_source:
            draws.thread_holders.add(engine)

    @functools.cached_property
    def _after_draws(self) -> _Lowered:
        with self._engine.lock, mode.recording():
            return self._lower(draws_inside=False)

    def _lower(self, *, draws_inside: bool) -> _Lowered:
        lowering = self._engine.lowering(self.signature, self.ops, self.drawn)
        for tensor in self._in_branches:
            lowering.fetch_rank(tensor)
        program, first = lowering.finish(), len(self.signature.fed)
        state = self._engine.state
        names = draws.put_inside(program, self.draws, first, state) if draws_inside else []
        return _Lowered(state.function(program), lowering.suppliers, names)

    def run(self, feeds: list[tf.Tensor], deadline: float | None = None) -> list[tf.Tensor]:
        engine = self._engine
        if engine.waiter.abandoned:
            engine.waiter.settle(deadline)
        if not self.draws:
            results = self.compute(feeds, [], deadline)
            for source in self._restarted:
                source.find(feeds)[1].restart()
            return results
        if not (
            self._whole is None
            or deadline is not None
            or engine.state.has_slow_source
            or draws.thread_holders
            or draws.inner_turn.locked()
        ):
            # Only `with` releases a lock wherever Ctrl-C arrives.
            with draws.inner_turn, engine.drawing_inside:
                if len(engine.runs.active) == 1:
                    return self._run_whole(self._whole, feeds)
        if deadline is None:
            return self.compute(feeds, self.draw(feeds))
        # Restart the time-out after get_next, or a late element would be read and then lost.
        allowed, drawn = deadline - time.monotonic(), self.draw(feeds, deadline)
        return self.compute(feeds, drawn, time.monotonic() + allowed)

    def _run_whole(self, whole: _Lowered, feeds: list[tf.Tensor]) -> list[tf.Tensor]:
        # Loops, because a comprehension costs a call before Python 3.12.
        iterators = []
        try:
            for draw in self.draws:
                iterators.append(draw.source.find(feeds)[0].resource)
        except tf.errors.OpError:  # A bad handle: let the earlier get_next ops run first.
            return self.compute(feeds, self.draw(feeds))
        arguments = feeds.copy()
        for supply in whole.suppliers:
            arguments.append(supply())
        arguments += iterators
        waiter = self._engine.waiter
        try:
            results = whole.function(arguments, waiter.closing_function)
        except tf.errors.OpError as error:
            waiter.renew()
            pairs = zip(whole.draws, self.draws, strict=True)
            failed = next((d.op for name, d in pairs if errors.names(error, name)), None)
            if failed is not None:
                self.run_without_data(feeds)
            raise errors.located(error, self._engine.state.graph, failed) from None
        return self._computed(results) if self._in_branches else results

    def compute(
        self, feeds: list[tf.Tensor], drawn: list[tf.Tensor], deadline: float | None = None
    ) -> list[tf.Tensor]:
        if not self.ops:
            return drawn if self._picks is None else [drawn[index] for index in self._picks]
        function, suppliers, _ = self._after_draws
        arguments = feeds + drawn
        for supply in suppliers:
            arguments.append(supply())
        try:
            if self._can_wait or deadline is not None:
                call = functools.partial(function, arguments)
                results = self._engine.waiter.call(call, deadline, cancel=True, writes=self._writes)
            else:
                results = function(arguments)
        except tf.errors.OpError as error:
            raise errors.located(error, self._engine.state.graph) from None
        return self._computed(results) if self._in_branches else results

    def _computed(self, results: list[tf.Tensor]) -> list[tf.Tensor]:
        for tensor in reversed(self._in_branches):
            # The runtime returns an empty vector for whatever it did not compute, even a rank.
            if internals.shape_of(results.pop()):
                raise errors.not_computed(tensor)
        return results

    def draw(self, feeds: list[tf.Tensor], deadline: float | None = None) -> list[tf.Tensor]:
        try:
            return self.draw_only(feeds, deadline)
        except tf.errors.OpError:
            self.run_without_data(feeds)
            raise

    def draw_only(self, feeds: list[tf.Tensor], deadline: float | None = None) -> list[tf.Tensor]:
        engine = self._engine
        if len(engine.runs.active) > 1:
            with engine.drawing_inside:
                pass  # Wait for any function that is already running get_next.
        if engine.state.has_slow_source or deadline is not None:
            try:
                return draws.wait_for_all(self.draws, feeds, engine.waiter, deadline)
            except (tf.errors.DeadlineExceededError, KeyboardInterrupt):
                # Only `wait_for_all` can return the element that was kept.
                engine.state.has_slow_source = True
                raise
        drawn = []
        for draw in self.draws:
            drawn += draw(feeds, engine.waiter.closing)
        return drawn

    def run_without_data(self, feeds: list[tf.Tensor]) -> None:
        """TF1 ran what did not need the element even when there was none."""
        with contextlib.suppress(tf.errors.OpError):
            if self._without_data is not None:
                self._without_data.run(feeds)

    @functools.cached_property
    def _without_data(self) -> "Plan | None":
        fed, done = self.signature.fed, self.signature.done
        effects = pruning.effects_needing_no_data(self._all_ops, set(fed))
        if not effects:
            return None
        with self._engine.lock:
            return Plan(self._engine, Signature((), tuple(effects), fed, done=done))
