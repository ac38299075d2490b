"""From a syntax tree's positions, which count bytes, to places in the text."""

import ast
import itertools
import re
from typing import Any

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)?")


class Positions:
    def __init__(self, source: str) -> None:
        self._lines = _LINE.findall(source)
        self._starts = [0, *itertools.accumulate(map(len, self._lines))]

    def column(self, line: int, byte_offset: int) -> int:
        before = self._lines[line - 1].encode(errors="surrogatepass")[:byte_offset]
        return len(before.decode(errors="ignore"))

    def span(self, node: ast.AST) -> tuple[int, int]:
        placed: Any = node
        ends = (placed.lineno, placed.col_offset), (placed.end_lineno, placed.end_col_offset)
        start, end = (self._starts[line - 1] + self.column(line, offset) for line, offset in ends)
        return start, end
