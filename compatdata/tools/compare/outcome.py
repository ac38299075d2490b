"""The verdict of `compare`, as text and as JSON."""

import dataclasses
from collections.abc import Mapping

from compatdata.tools.compare import causes
from compatdata.tools.compare.findings import Departure, Findings
from compatdata.tools.compare.recording import Place, Recording
from compatdata.tools.sides.verdict import DIFFERENT, SAME, Verdict


@dataclasses.dataclass
class Outcome(Verdict):
    stage: str | None = None
    step: int | None = None
    legacy: Place | None = None
    rewrite: Place | None = None
    legacy_value: str | None = None
    rewrite_value: str | None = None
    cause: str | None = None
    guide: str | None = None


def _different(departure: Departure, unit: str) -> Outcome:
    lines = [f"At {unit} {departure.step}, in stage {departure.stage}: {departure.what}."]
    for label, place, value in [
        ("legacy: ", departure.legacy, departure.values[0]),
        ("rewrite:", departure.rewrite, departure.values[1]),
    ]:
        lines += [f"  {label} {place}", *([f"{'':11}{value}"] if value else [])]
    cause = causes.find(departure)
    guide = cause and f"migration_guide.md#{cause.section}"
    if cause:
        lines.append(f"Likely cause: {cause.text} [{guide}]")
    return Outcome(
        DIFFERENT,
        "\n".join(lines),
        stage=departure.stage,
        step=departure.step,
        legacy=departure.legacy,
        rewrite=departure.rewrite,
        legacy_value=departure.values[0],
        rewrite_value=departure.values[1],
        cause=cause and cause.text,
        guide=guide,
    )


def _not_reached(recording: Recording) -> list[str]:
    notes = []
    if recording.is_cut:
        steps, runs = len(recording.steps), len(recording.runs)
        last = f"step {steps}" if steps else f"run {runs}"
        notes.append(f"Not reached: anything after {last}. --steps goes further.")
    if any(variable.size > recording.most_kept for variable in recording.variables):
        notes.append(
            f"Of a large variable, {recording.most_kept:,} values were compared, and its whole "
            "gradient by two totals."
        )
    return [*notes, "Not compared: metrics, summaries, printed lines and saved files."]


def of(found: Findings, recording: Recording, by_order: Mapping[str, str]) -> Outcome:
    compared = {name: count for name, count in found.compared.items() if count}
    if found.departure:
        outcome = _different(found.departure, "step" if recording.steps else "run")
    else:
        ordered = sorted(compared, key=lambda name: name not in ("steps", "runs"))
        counts = ", ".join(f"{name}: {compared[name]:,}" for name in ordered)
        outcome = Outcome(SAME, f"no stage departs. Compared {counts}.")
        outcome.notes = [*found.notes, *recording.notes, *_not_reached(recording)]
    if by_order:
        pairs = ", ".join(f"{weight} = {variable}" for weight, variable in by_order.items())
        outcome.notes.append(f"Only their order paired: {pairs}.")
    outcome.compared = compared
    return outcome
