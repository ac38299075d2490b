"""`functools.cache` for several threads. It lets each of them run a function's first call."""

import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def one_result(function: F) -> F:
    """All threads get the first result. There is no lock, which an import could deadlock on."""
    results: dict[tuple[Hashable, ...], object] = {}

    @functools.wraps(function)
    def first(*args: Hashable) -> object:
        return results.setdefault(args, function(*args))

    return cast(F, functools.cache(first))


def once(function: F) -> F:
    """For a side effect, such as a patch. Other threads wait until it is done."""
    lock, cached = threading.RLock(), functools.cache(function)

    @functools.wraps(function)
    def locked(*args: Hashable) -> object:
        with lock:
            return cached(*args)

    return cast(F, locked)
