"""A counter on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

# A terminal's line is redrawn; a log gets a new line now and then.
_TERMINAL_SECONDS, _LOG_SECONDS = 0.1, 30.0


class Progress:
    def __init__(self, label: str, total: int | None = None) -> None:
        self._label, self._of_total = label, f" of {total}" if total else ""
        self._on_terminal = sys.stderr.isatty()
        self._shown_at = time.monotonic()

    def __enter__(self) -> "Progress":
        if self._on_terminal:
            self._show(0)
        return self

    def __exit__(self, *exception: Any) -> None:
        if self._on_terminal:
            print("\r\033[K", end="", file=sys.stderr, flush=True)

    def count(self, items: Iterable[T]) -> Iterator[T]:
        pause = _TERMINAL_SECONDS if self._on_terminal else _LOG_SECONDS
        for done, item in enumerate(items, 1):
            if time.monotonic() - self._shown_at > pause:
                self._show(done)
            yield item

    def _show(self, done: int) -> None:
        text = f"{self._label} {done}{self._of_total}"
        print(
            f"\r{text}" if self._on_terminal else f"{text}\n", end="", file=sys.stderr, flush=True
        )
        self._shown_at = time.monotonic()
