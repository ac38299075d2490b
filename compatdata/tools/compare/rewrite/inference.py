"""The second pass over a rewrite that does not train: a pipeline alone, or inference."""

from collections.abc import Sequence
from typing import Any, NoReturn

from compatdata.tools.compare.findings import FORWARD, INPUT, LOSS, Departure
from compatdata.tools.compare.recording import Place, Run, Value
from compatdata.tools.compare.rewrite.activations import Match
from compatdata.tools.compare.rewrite.follower import Follower
from compatdata.tools.compare.rewrite.trace import ELEMENT_OPS, Computed
from compatdata.tools.compare.rewrite.watcher import Tracked

_MODEL_OPS = ("MatMul", "BatchMatMulV2", "Conv2D", "Einsum", "DepthwiseConv2dNative")
# A rewrite may go on for ever, where the original's recording was cut.
_ELEMENTS_FOR_A_RUN = 8


class Inference(Follower):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # For each kind of run in the original, the trace position of its last matched batch.
        self._last_taken: dict[int, int] = {}

    def on_write(self, tracked: Tracked) -> None:
        if tracked in self.paired and not self.calls:
            self.restart(self.paired[tracked])

    def on_update(self, optimizer: Any, gradients: Any) -> NoReturn:
        self.give_up("The rewrite trains, and the original does not. Give both the same arguments.")

    def on_op(self, kind: str, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        super().on_op(kind, inputs, outputs)
        has_enough = len(self.trace.batches) > _ELEMENTS_FOR_A_RUN * len(self.recording.runs)
        if self.trace.is_full or (has_enough and self.recording.is_cut):
            self.finish()

    def _is_element(self, run: Run, value: Value) -> bool:
        return self.recording.graphs[run.graph][value.node].op in ELEMENT_OPS

    def _take_elements(self, run: Run, match: Match, left: list[list[Computed]]) -> None:
        """Match the run's batch to the rewrite's first unmatched batch with the same values."""
        values = [value for value in run.values if self._is_element(run, value)]
        if not values or not self.trace.batches:
            return
        counterparts = [set(match.counterparts_of(value)) for value in values]
        matching = [batch for batch in left if all(c.intersection(batch) for c in counterparts)]
        found = next(iter(matching), None)
        if found is None:
            lost = next((v for v, c in zip(values, counterparts, strict=True) if not c), values[0])
            if (
                match.has_cleared_layers
                and lost.node in match.cleared
                and lost.node not in match.counterparts
            ):
                return  # The rewrite prepares in its pipeline what the original did after it.
            match.values[lost.node] = lost
            departure = match.other_input(lost.node)
            if all(counterparts):
                departure.what = "the rewrite has this batch fewer times, or with other parts"
            self.depart(departure, match)
        earlier = self._last_taken.get(run.graph, -1)
        later = [batch for batch in matching if batch[0].order > earlier]
        if not later:
            place = self.recording.graphs[run.graph][values[0].node].place
            self.depart(
                Departure(INPUT, "the batches come in another order", place, found[0].place)
            )
        left.remove(later[0])
        self._last_taken[run.graph] = later[0][0].order
        self.found.compared["batches"] += 1

    def _check(self, run: Run, match: Match) -> None:
        nodes = self.recording.graphs[run.graph]
        lost = [node for node in match.missing if match.values[node].is_fetched]
        is_checked = not match.has_cleared_layers or any(map(match.has_counterpart, lost))
        if not is_checked:
            if lost:
                self.found.notes.append(
                    f"Not compared: {nodes[lost[0]].name}, which the rewrite does not compute "
                    "with TensorFlow."
                )
            return
        if departure := match.departure():
            departure.stage = FORWARD if departure.stage == LOSS else departure.stage
        else:
            departure = match.other_input(match.missing[0])
            is_model = any(node.op in _MODEL_OPS for node in nodes)
            departure.stage = FORWARD if is_model else INPUT
            departure.what = departure.what.removeprefix("the input ")
        if (
            departure.stage == INPUT
            and not self.trace.batches
            and not match.counterparts
            and "size" in departure.what
        ):
            self.give_up(
                f"The programs cannot be lined up: {departure.what}. Give them one batch size."
            )
        self.depart((departure.stage == FORWARD and self.other_start()) or departure, match)

    def finish(self) -> NoReturn:
        with self.quiet():
            left = list(self.trace.batches)
            for number, run in enumerate(self.recording.runs):
                self.steps_made = number
                match = self.match(run)
                self._take_elements(run, match, left)
                self._check(run, match)
                self.found.compared["runs"] += bool(match.counterparts)
                self.found.compared["activations"] += len(match.counterparts)
                if not self.steps_made:
                    self.found.rows = match.rows(None)
            if not self.found.compared["activations"] and not self.found.compared["batches"]:
                self.give_up("The rewrite computes none of the original's values with TensorFlow.")
            self._require_no_more(left)
            self.steps_made = 0
            if departure := self.other_start():
                self.depart(departure)
            self.require_same_shuffles()
            self.conclude()

    def _require_no_more(self, left: list[list[Computed]]) -> None:
        last = max(self._last_taken.values(), default=None)
        extra = [batch for batch in left if last is not None and batch[0].order > last]
        if extra and not self.recording.is_cut:
            taken = self.found.compared["batches"]
            legacy: Place = self.recording.runs[-1].place
            counts = [f"{count} batches" for count in (taken, taken + len(extra))]
            self.depart(
                Departure(INPUT, "the rewrite's data goes on", legacy, extra[0][0].place, counts)
            )
