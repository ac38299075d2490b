"""`--report`: one HTML page with each tensor's error, which needs no other file."""

import html
import math
import string
from collections.abc import Sequence
from importlib import resources

from compatdata.tools.compare.findings import Row
from compatdata.tools.compare.outcome import Outcome
from compatdata.tools.compare.recording import Place

MARK = '<meta name="generator" content="compatdata compare">'

# The chart spans these powers of ten.
_LOWEST, _HIGHEST = -8, 1
# The rows past these are left out.
_MAX_ROWS = 3000


def _place(place: Place) -> str:
    if not place.file:
        return ""
    return f"<b>{html.escape(place.file)}:{place.line}</b> <code>{html.escape(place.source)}</code>"


def _row(row: Row, is_marked: bool) -> str:
    if row.error is None or not math.isfinite(row.error):
        bar, figure = "", "no counterpart" if row.error is None else "not finite"
    else:
        power = min(max(math.log10(row.error or 1e-99), _LOWEST), _HIGHEST)
        width = 100 * (power - _LOWEST) / (_HIGHEST - _LOWEST)
        bar, figure = f'<div style="width:{max(width, 0.6):.1f}%"></div>', f"{row.error:.1e}"
    mark = "<strong>first departure</strong>" if is_marked else ""
    cells = [
        f"<td>{row.stage}</td>",
        f"<td>{html.escape(row.name)} {mark}</td>",
        f'<td class="bar">{bar}</td><td class="figure">{figure}</td>',
        *(f'<td class="place">{_place(place)}</td>' for place in (row.legacy, row.rewrite)),
    ]
    opening = '<tr class="departure">' if is_marked else "<tr>"
    return f"{opening}{''.join(cells)}</tr>"


def page(outcome: Outcome, rows: Sequence[Row]) -> str:
    rows = list(rows)
    marked = next((row for row in rows if row.is_departure), None)
    if outcome.stage and outcome.legacy and outcome.rewrite:
        if marked is None:
            marked = Row(outcome.stage, "", None, outcome.legacy)
            rows.insert(0, marked)
        marked.legacy, marked.rewrite = outcome.legacy, outcome.rewrite
    shown = [row for number, row in enumerate(rows) if number < _MAX_ROWS or row is marked]
    template = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    return string.Template(template).substitute(
        mark=MARK,
        verdict=outcome.verdict.upper(),
        kind="different" if outcome.stage else "same",
        message=html.escape(outcome.message),
        notes="".join(f"<li>{html.escape(note)}</li>" for note in outcome.notes),
        which="the step that departs" if outcome.stage else "one step",
        ticks="".join(f"<span>1e{power}</span>" for power in range(_LOWEST, _HIGHEST, 3)),
        rows="\n".join(_row(row, row is marked) for row in shown),
    )
