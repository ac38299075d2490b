"""Comparing every Session.run of two sides, and the variables that their Sessions end with."""

import decimal
import itertools
from collections.abc import Iterator
from typing import Any

from compatdata.testing._differences import Comparison
from compatdata.testing._probe import log
from compatdata.testing._probe.encoding import Entry
from compatdata.tools.codebase import sources
from compatdata.tools.progress import counted
from compatdata.tools.sides.program import Program, Protection
from compatdata.tools.sides.side import Side
from compatdata.tools.sides.stage import Stage, on_stage
from compatdata.tools.sides.verdict import DIFFERENT, SAME, CannotCompare, Verdict
from compatdata.tools.verify import SIDE_PROCESS, diagnosis


def _runs_with_feeds(side: Side) -> Iterator[tuple[list[Entry], Any]]:
    feeds: list[Entry] = []
    for kind, content in side.records(log.FEEDS, log.RUN):
        if kind == log.FEEDS:
            feeds = content
        else:
            yield feeds, content


def _is_text(entry: Entry) -> bool:
    return entry[2] == "array" and entry[3][0] == "string"


class _Judge:
    def __init__(self, reference: Side, ours: Side, rtol: float, atol: float) -> None:
        self._reference, self._ours = reference, ours
        self.comparison, self.variables = Comparison(rtol, atol), 0
        self.other_feeds: str | None = None
        self.ours_has_ended = False
        self.unmatched: set[str] = set()
        # The first difference that is small enough to be rounding.
        self.rounding: str | None = None

    def _is_final(self, difference: str | None) -> bool:
        """Whether to stop here. Rounding differences continue, to find the tolerance needed."""
        if difference and self.comparison.is_only_rounding:
            self.rounding = self.rounding or difference
            return False
        return bool(difference)

    def first_difference(self, total: int) -> str | None:
        pairs = itertools.zip_longest(
            *map(_runs_with_feeds, (self._reference, self._ours)), fillvalue=([], None)
        )
        for (wanted, expected), (fed, actual) in counted(pairs, "compatdata", "run", total):
            difference = self.comparison.compare_runs(expected, actual)
            if actual and not self.other_feeds:
                self._compare_feeds(wanted, fed, actual[0], with_text=bool(difference))
            if self._is_final(difference):
                self.ours_has_ended = actual is None
                return difference
        self.ours_has_ended = True
        return None

    def _compare_feeds(
        self, wanted: list[Entry], fed: list[Entry], line: str, *, with_text: bool
    ) -> None:
        # A text is mostly a checkpoint's path, which may hold the time and do no harm.
        kept = ([e for e in feeds if with_text or not _is_text(e)] for feeds in (wanted, fed))
        fresh = Comparison(self.comparison.rtol, self.comparison.atol)
        if found := fresh.compare_entries(next(kept), next(kept), "feed"):
            self.other_feeds = (
                f"Run {self.comparison.runs}, at {line}, was fed other values\n{found}"
            )

    def difference_in_variables(self) -> str | None:
        endings = (side.records(log.VARIABLES) for side in (self._reference, self._ours))
        tensors = self.comparison.tensors
        for (_, (_, expected)), (_, (line, actual)) in zip(*endings, strict=False):
            self.unmatched |= expected.keys() ^ actual.keys()
            for name in filter(actual.__contains__, expected):
                found = self.comparison.compare_entries(
                    [expected[name]], [actual[name]], "variable"
                )
                place = f", at {line}" if ":" in line else ""
                report = found and f"A variable differs when its Session ends{place}\n{found}"
                if self._is_final(report):
                    return report
        self.variables, self.comparison.tensors = self.comparison.tensors - tensors, tensors
        return None

    def about_rounding(self) -> str:
        if self.comparison.is_only_rounding:
            upwards = decimal.Context(prec=1, rounding=decimal.ROUND_UP)
            atol = float(upwards.create_decimal_from_float(self.comparison.needed_atol))
            return (
                "Every difference is of the size of rounding, as when kernels add in another "
                f"order.\nThe tolerance --atol {atol:g} would pass."
            )
        first = (self.rounding or "").splitlines()[0]
        return (
            f"It began at the size of rounding, and may have grown from that. {first}.\n"
            "Compare fewer runs with --max-runs."
        )


def _left_out(ours: Side, unmatched: set[str]) -> Iterator[str]:
    if count := sum(ours.remarks[log.THREAD_RUNS]):
        yield f"Not compared: {count} runs on other threads, whose order is a race."
    if settled := diagnosis.unordered(ours, is_settled=True):
        name = min(settled)
        more = f" and {len(settled) - 1} more" if len(settled) > 1 else ""
        yield (
            f"The run at {settled[name]} reads and writes {name}{more} with no order between "
            "them. Both sides were made to read first; in real use that is a race."
        )
    raced = set(ours.remarks[log.RACED])
    for names, why in (raced, "other threads change"), (unmatched - raced, "only one side has"):
        if names:
            yield f"Not compared: {len(names)} variables that {why}, such as {min(names)}."


def verify_runs(
    program: Program, protection: Protection, tf1_python: str | None, rtol: float, atol: float
) -> Verdict:
    """Compare the drop-in with `tf.compat.v1`, or with real TF1."""
    if tf1_python and sources.is_notebook(program.script):
        raise CannotCompare("--reference takes a script. Export the notebook as one first.")
    scripts = [] if program.is_module else [program.script]
    return on_stage(lambda s: _verify_on(s, program, tf1_python, rtol, atol), protection, scripts)


def _verify_on(
    stage: Stage, program: Program, tf1_python: str | None, rtol: float, atol: float
) -> Verdict:
    reference, ours = (Side(title, stage, SIDE_PROCESS) for title in ("reference", "compatdata"))
    side, advice = ("tf1", "") if tf1_python else ("compat.v1", diagnosis.IF_IT_RUNS_ON_TF1)
    total = reference.run_to_the_end(side, program, advice, python=tf1_python)
    if not total:
        raise CannotCompare(f"{program.script} made no Session.run on its main thread.")
    # Stopping a script halfway would leave its real files half written.
    writes_for_real = bool(
        not stage.is_isolated or stage.isolation.places.shared or reference.remarks[log.WROTE]
    )
    judge = _Judge(reference, ours, rtol, atol)
    with ours.started("drop-in", program, reference_log=str(reference.log), tolerance=(rtol, atol)):
        difference = judge.first_difference(total)
        failure = ours.failure() if judge.ours_has_ended else None
        if writes_for_real:
            ours.finish(most_runs=2 * total)
    difference = difference or (None if failure else judge.difference_in_variables())
    for side_that_ran in (reference, ours):
        side_that_ran.finish()
    notes, found = ours.notes(), judge.comparison
    compared = {"runs": found.runs, "tensors": found.tensors, "variables": judge.variables}
    known = stage.isolation.as_the_user_knows_it
    if difference or failure or judge.rounding:
        parts = [difference or judge.rounding, failure]
        if difference and not failure:
            parts.append(diagnosis.cause(reference, ours, judge.other_feeds, bool(tf1_python)))
        if judge.rounding and not failure:
            parts.append(judge.about_rounding())
        text = known("\n".join(filter(None, parts)))
        return Verdict(DIFFERENT, text, compared, found.largest_error, notes)
    if not found.tensors and not judge.variables:
        raise CannotCompare(f"{program.script} fetched no value. Fetch a loss or a variable.")
    message = (
        f"{found.runs} runs and {found.tensors} tensors compared; largest error "
        f"{found.largest_error:.3g} (rtol {rtol:g}, atol {atol:g})."
    )
    if judge.variables:
        message += f" That covers the last values of {judge.variables} variables too."
    stopped = ["Stopped there, as --max-runs asks."] * (found.runs == program.max_runs)
    notes = [*stopped, *map(known, _left_out(ours, judge.unmatched)), *notes]
    return Verdict(SAME, message, compared, found.largest_error, notes)
