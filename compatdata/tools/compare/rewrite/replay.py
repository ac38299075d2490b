"""The second pass over a rewrite that trains, which holds each step to the original's."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

import keras
import tensorflow as tf

from compatdata.testing._probe import log
from compatdata.tools.compare.findings import (
    FORWARD,
    GRADIENT,
    INPUT,
    LOSS,
    STATE,
    UPDATE,
    Departure,
    Row,
)
from compatdata.tools.compare.legacy import traits
from compatdata.tools.compare.legacy.steps import STRESS
from compatdata.tools.compare.recording import Gradient, Place, Step, Update
from compatdata.tools.compare.rewrite import rates, unpaired, weights
from compatdata.tools.compare.rewrite.activations import Match
from compatdata.tools.compare.rewrite.follower import Follower
from compatdata.tools.compare.rewrite.frozen import Frozen
from compatdata.tools.compare.rewrite.survey import total
from compatdata.tools.compare.rewrite.watcher import Tracked
from compatdata.tools.compare.rewrite.weights import Paired

_LOSS_RTOL, _LOSS_ATOL = 1e-5, 1e-6


class _Loss(NamedTuple):
    value: float
    place: Place
    weights: set[Tracked]


class Replay(Follower):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._frozen = Frozen()
        self._seeds: dict[bytes, int] = {}
        # Each optimizer of the rewrite, with the original's first matching update and a line.
        self._optimizers: dict[int, tuple[Any, Update, Place]] = {}
        self._has_trained = False
        self._begin_step()

    def _begin_step(self) -> None:
        self._losses: list[_Loss] = []
        # The weights whose gradients have been compared, and those that have then been updated.
        self._checked: set[Paired] = set()
        self._updated: dict[Paired, tuple[Any, Place]] = {}
        self._settled: set[Paired] = set()
        self._step_match: Match | None = None
        self._is_complete = False

    @property
    def _step(self) -> Step:
        return self.recording.steps[self.steps_made]

    def _trained_now(self) -> list[Paired]:
        return [
            p for p in self.paired.values() if not self._step.applied.keys().isdisjoint(p.names)
        ]

    def _is_applied(self, tracked: Tracked) -> bool:
        """Whether both sides update the weight by an optimizer. If not, compare raw gradients."""
        has_optimizers = all(update.optimizer for update in self._step.updates)
        return has_optimizers and tracked.index in self.surveyed.applied

    def _is_stressed(self) -> bool:
        trained = [paired.tracked for paired in self._trained_now()]
        is_simple = all(
            self._is_applied(t) and self.surveyed.tapes.get(t.index) == 1 for t in trained
        )
        return bool(self._step.stressed) and is_simple

    def on_op(self, kind: str, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        is_on_gradients = self._losses and not (self._is_complete or self.open_tapes or self.calls)
        if not is_on_gradients:
            super().on_op(kind, inputs, outputs)
        self._frozen.on_op(kind, inputs, outputs, self.places.here())

    def on_python_call(self) -> None:
        self._frozen.on_python_call()

    @contextlib.contextmanager
    def around_function(self, function: Any, arguments: Any) -> Iterator[None]:
        with self._frozen.call(function, arguments):
            yield
        if self._frozen.found:
            first, now = self._frozen.found
            stage = UPDATE if now.is_after_gradients else INPUT if now.sketch.size > 3 else FORWARD
            what = f"a Python value given to {now.op} changes, but tf.function keeps its first"
            values = f"{now.sketch[0]:.6g}", f"{first.sketch[0]:.6g}, for good"
            self.depart(
                Departure(stage, what, self._step.forward.place, now.place, values, "traced")
            )

    def on_layer(self, layer: Any, args: Sequence[Any]) -> None:
        if isinstance(layer, keras.layers.BatchNormalization) and args and tf.is_tensor(args[0]):
            shape = args[0].shape
            for paired in self.paired.values() if not self._is_complete else ():
                if paired.tracked.layer is layer and paired.path.endswith("moving_variance"):
                    paired.normalised = math.prod(shape) // shape[layer.axis]

    def on_draw(self, result: tf.Tensor, seed: Any) -> None:
        if not self._is_watched() or self.variables.starting:
            return
        self.trace.noise_sizes.add(math.prod(result.shape))
        if seed is None:
            return
        with self.quiet():
            key = b"".join(part.numpy().tobytes() for part in seed)
        now = self.steps_made + self._is_complete
        is_again = self._seeds.setdefault(key, now) != now and now < len(self.recording.steps)
        if is_again and traits.STATELESS_NOISE not in self.evidence:
            place, layer = self.origin()
            what = "the rewrite draws the same random numbers as in an earlier step"
            values = "new numbers in each run", "the same seed again"
            stage = FORWARD if layer or "dropout" in place.source.lower() else INPUT
            self.depart(
                Departure(stage, what, self._step.forward.place, place, values, "fixed seed")
            )

    def on_write(self, tracked: Tracked) -> None:
        if not (paired := self.paired.get(tracked)):
            return
        if not (self._has_trained or self.calls or self.open_tapes):
            self.restart(paired)
        elif paired in self._checked and paired not in self._updated:
            self._updated[paired] = None, self.places.here()
            self._after_update()

    def on_tape(self) -> None:
        if self._is_complete:
            self._end_step()

    def on_gradients(self, loss: Any, gradients: dict[Tracked, Any]) -> dict[Tracked, Any]:
        self.on_tape()
        self._has_trained = True
        self._losses.append(_Loss(total(loss), self.places.here(), set(gradients)))
        if self._is_stressed():
            gradients = {tracked: _scaled(gradient) for tracked, gradient in gradients.items()}
        plain = {t: g for t, g in gradients.items() if not self._is_applied(t)}
        # A program may take gradients that it does not apply.
        plain = {t: g for t, g in plain.items() if t.index in self.surveyed.updated}
        if plain:
            self._require_same_step(plain)
            is_whole = all(self.surveyed.tapes[tracked.index] == 1 for tracked in plain)
            gradients = gradients | self._check(plain, self._step.raw if is_whole else {}, False)
        self._frozen.on_gradients(list(gradients.values()))
        return gradients

    def on_update(self, optimizer: Any, gradients: dict[Tracked, Any]) -> dict[Tracked, Any]:
        self.on_tape()
        self._require_same_step(gradients)
        if applied := {t: g for t, g in gradients.items() if self._is_applied(t)}:
            gradients = gradients | self._check(applied, self._step.applied, self._is_stressed())
        place = self.places.here()
        self._optimizers.setdefault(id(optimizer), (optimizer, self._update_for(gradients), place))
        self._updated.update(dict.fromkeys(self._paired(gradients), (optimizer, place)))
        return gradients

    def on_updated(self, optimizer: Any) -> None:
        if self._updated and not self._is_complete:
            self._after_update()

    def _paired(self, gradients: dict[Tracked, Any]) -> dict[Paired, Any]:
        return {self.paired[t]: gradient for t, gradient in gradients.items() if t in self.paired}

    def _update_for(self, gradients: dict[Tracked, Any]) -> Update:
        names = {name for paired in self._paired(gradients) for name in paired.names}
        return max(self._step.updates, key=lambda update: len(names.intersection(update.names)))

    def _check(
        self, gradients: dict[Tracked, Any], wanted: dict[str, Gradient], is_stressed: bool
    ) -> dict[Tracked, Any]:
        """Compare the step up to these gradients, and return the original's gradients instead."""
        update, own = self._update_for(gradients), self._paired(gradients)
        losses = [loss for loss in self._losses if not loss.weights.isdisjoint(gradients)]
        place = losses[-1].place if losses else self.places.here()
        match = self._step_match = self.match(self._step.forward)
        self.found.rows = []
        if not self.steps_made and (departure := unpaired.departure(self)):
            self.depart(match.input_departure() or departure, match)
        if departure := self.other_start():
            self.depart(departure, match)
        if update.loss is not None and len(losses) == 1:
            self._check_loss(losses[0], update, match)
        if extra := [p for p in own if not self._step.applied.keys() >= set(p.names)]:
            what = f"only the rewrite trains {', '.join(paired.path for paired in extra[:4])}"
            self.depart(Departure(GRADIENT, what, update.gradient_place, place), match)
        self._checked.update(own)
        own = {paired: g for paired, g in own.items() if wanted.keys() >= set(paired.names)}
        self._check_gradients(
            own, self._step.stressed if is_stressed else wanted, update, place, is_stressed
        )
        self.found.compared["activations"] += len(match.counterparts)
        scale = STRESS if is_stressed else 1
        return {p.tracked: p.with_legacy_values(g, wanted, scale) for p, g in own.items()}

    def _located(self, match: Match) -> Departure | None:
        departure = match.departure()
        if departure and departure.stage in (INPUT, FORWARD, LOSS):
            unpaired.require_sure_cause(self, departure, match)
        return departure

    def _check_loss(self, loss: _Loss, update: Update, match: Match) -> None:
        assert update.loss is not None
        if not math.isfinite(update.loss):
            self.give_up(f"The original's loss is {update.loss} at step {self.steps_made + 1}.")
        error = abs(loss.value - update.loss)
        agrees = error <= self.tolerance * (_LOSS_RTOL * abs(update.loss) + _LOSS_ATOL)
        row = Row(LOSS, "loss", error / (abs(update.loss) or 1), update.loss_place, loss.place)
        self.found.rows.append(row)
        self.found.compared["losses"] += 1
        if agrees:
            return
        values = f"{update.loss:.7g}", f"{loss.value:.7g}"
        departure = self._located(match)
        if departure is None or departure.stage == LOSS:
            legacy = departure.legacy if departure else update.loss_place
            rewrite = departure.rewrite if departure and departure.rewrite.file else loss.place
            what = "the model's outputs agree, but the loss does not"
            ops = {node.op for node in self.recording.graphs[self._step.forward.graph]}
            ratio = loss.value / (update.loss or 1)
            is_multiple = any(
                r > 1.5 and math.isclose(r, round(r), rel_tol=1e-4)
                for r in (ratio, 1 / (ratio or 1))
            )
            evidence = (
                "whole multiple" if is_multiple else "has a penalty" if "L2Loss" in ops else ""
            )
            departure, row.is_departure = (
                Departure(LOSS, what, legacy, rewrite, values, evidence),
                True,
            )
        else:
            departure.what += f". The rewrite's loss is {values[1]}, and the original's {values[0]}"
        self.depart(departure, match)

    def _check_gradients(
        self,
        own: dict[Paired, Any],
        wanted: dict[str, Gradient],
        update: Update,
        place: Place,
        is_stressed: bool,
    ) -> None:
        assert self._step_match
        found = list(weights.gradient_errors(own, wanted))
        rows = [
            Row(GRADIENT, p.path, error, p.legacy.place, p.tracked.place) for p, error, *_ in found
        ]
        self.found.rows += rows
        self.found.compared["gradients"] += len(found)
        # The last layer's first: a fault in the backward pass spreads towards the input.
        for row, (paired, error, allowed, theirs, ours) in reversed(
            list(zip(rows, found, strict=True))
        ):
            if not error <= self.tolerance * allowed:
                departure = self._located(self._step_match)
                if departure is None or (
                    departure.stage == LOSS and self.found.rows[0].stage == LOSS
                ):
                    what = f"the gradient of {paired.path} is off by {error:.2g} of its size"
                    what += f", when all gradients are scaled by {STRESS:g}" if is_stressed else ""
                    values = f"norm {theirs:.6g}", f"norm {ours:.6g}"
                    departure = Departure(GRADIENT, what, update.gradient_place, place, values)
                    row.is_departure = True
                self.depart(departure, self._step_match)

    def _require_same_step(self, gradients: dict[Tracked, Any]) -> None:
        """After a step's first update, further gradients must be for weights not yet updated."""
        left = set(self._trained_now()).difference(self._updated)
        if self._updated and not left.issuperset(self._paired(gradients)):
            self._depart_for_the_untrained()

    def _depart_for_the_untrained(self) -> NoReturn:
        left = [paired for paired in self._trained_now() if paired not in self._updated]
        what = f"only the original trains {', '.join(paired.path for paired in left[:4])}"
        update = self._update_for({paired.tracked: None for paired in left})
        place = self._losses[0].place if self._losses else Place()
        self.depart(Departure(GRADIENT, what, update.gradient_place, place), self._step_match)

    def _after_update(self) -> None:
        """Sync the weights that agree. Averages and clipped weights may agree by the next step."""
        if not self._updated.keys() >= set(self._trained_now()):
            return
        after = self.before | self._step.after
        for paired in self.paired.values():
            if paired.update_error(self.before, after, self.found.notes)[0] <= self.tolerance:
                paired.give(after)
                # The next step may move an average before its tape starts.
                if not paired.legacy.is_trained and self._step.later.keys().isdisjoint(
                    paired.names
                ):
                    self._settled.add(paired)
        self._is_complete = True
        self.new_trace()

    def _other_update(self, paired: Paired, changes: Sequence[float]) -> Departure:
        values = [f"moved by {change:.6g}" for change in changes]
        if paired not in self._updated:
            what = f"{paired.path} ends the step otherwise than {' + '.join(paired.names)}"
            return Departure(STATE, what, paired.legacy.place, paired.tracked.place, values)
        (optimizer, place), update = self._updated[paired], self._update_for({paired.tracked: None})
        settings = (
            {"learning_rate": float(optimizer.learning_rate), **vars(optimizer)}
            if optimizer
            else {}
        )
        numbers = [
            f"{k}={v:g}"
            for k, v in settings.items()
            if isinstance(v, float) and not k.startswith(("_", "ema"))
        ]
        values[0] += f", under {update.optimizer}" if update.optimizer else ""
        values[1] += (
            f", under {type(optimizer).__name__}({', '.join(numbers)})" if optimizer else ""
        )
        what = f"from the same gradients, {paired.path} is updated otherwise"
        return Departure(
            UPDATE, what, update.place, self.optimizer_places.get(id(optimizer), place), values
        )

    def _settle(self) -> None:
        after = self.before | self._step.after | self._step.later
        for paired in sorted(self.paired.values(), key=lambda paired: paired not in self._updated):
            if paired in self._settled:
                self.found.compared["updates"] += paired.names[0] in self._step.after
                continue
            error, *changes = paired.update_error(self.before, after, self.found.notes)
            agrees = error <= self.tolerance
            if paired in self._updated or changes[0] or not agrees:
                stage = UPDATE if paired in self._updated else STATE
                share = abs(changes[1] - changes[0]) / (abs(changes[0]) or 1)
                places = paired.legacy.place, paired.tracked.place
                self.found.rows.append(Row(stage, paired.path, share, *places, not agrees))
                self.found.compared["updates"] += 1
            if not agrees:
                unpaired.require_own_variable(self, paired, after)
                self.depart(self._other_update(paired, changes), self._step_match)
            paired.give(after)
        self.before = after

    def _check_evaluations(self) -> None:
        matches = [(run, self.match(run)) for run in self._step.evaluations]
        has_any = any(match.has_cleared_layers for _, match in matches)
        for run, match in matches:
            if match.has_cleared_layers:
                self.found.compared["evaluations"] += 1
                continue
            departure, nodes = match.departure(), self.recording.graphs[run.graph]
            first = next(
                node for node in match.missing if nodes[node].is_learned or nodes[node].is_input
            )
            is_run = any(computed.is_learned for computed in self.trace.all)
            is_other_data = departure and departure.stage == INPUT and has_any
            if departure and is_run and match.has_counterpart(first) and not is_other_data:
                departure.what = f"in the evaluation after this step, {departure.what}"
                self.found.rows = []
                self.depart(departure, match)
            self.found.notes.append(
                f"Not compared: the run at {run.place.file}:{run.place.line}, as the rewrite "
                "computed no such batch at that point."
            )

    def _end_step(self, *, goes_on: bool = True) -> None:
        self._settle()
        self._check_evaluations()
        self.log.write(log.RUN, None)
        self.found.compared["steps"] += 1
        if self.steps_made + 1 == len(self.recording.steps):
            if goes_on and not self.recording.is_cut:
                values = f"{self.steps_made + 1} steps", "more"
                place, what = self._step.forward.place, "the rewrite makes more training steps"
                self.depart(
                    Departure(
                        INPUT, what, place, self.places.here(), values, step=self.steps_made + 2
                    )
                )
            self._check_beyond_the_steps()
        if self.trace.is_full:
            self.new_trace()
        self.steps_made += 1
        self._begin_step()

    def _check_beyond_the_steps(self) -> NoReturn:
        self.require_same_shuffles()
        for optimizer, update, place in self._optimizers.values():
            place = self.optimizer_places.get(id(optimizer), place)
            if found := rates.departure(
                optimizer, update, place, self.job["script"], self.found.notes
            ):
                self.depart(found, self._step_match)
        self.found.notes += unpaired.notes(self)
        if self._step_match:
            self.found.rows = [*self._step_match.rows(None), *self.found.rows]
        self.conclude()

    def finish(self) -> NoReturn:
        with self.quiet():
            if not self._has_trained:
                self.give_up(
                    "The original trains, and the rewrite took no gradient with a tape. If it has "
                    "another mode, give it its own arguments with --rewrite-args."
                )
            if self._is_complete:
                self._end_step(goes_on=False)
            elif self._updated:
                self._depart_for_the_untrained()
            values = f"at least {len(self.recording.steps)} steps", f"{self.steps_made} steps"
            place = self._step.forward.place
            self.depart(
                Departure(INPUT, "the rewrite stops training early", place, Place(), values)
            )


def _scaled(gradient: Any) -> Any:
    if isinstance(gradient, tf.IndexedSlices):
        return tf.IndexedSlices(gradient.values * STRESS, gradient.indices, gradient.dense_shape)
    return gradient * STRESS
