"""Letting a class with its own metaclass extend a twin, as it could extend TF1's class.

Python refuses two unrelated metaclasses, and asks nobody first. So the ways to make a class are
patched to derive one from both. Only what would have failed changes.
"""

from collections.abc import Callable, Iterable
from typing import Any

from compatdata._once import one_result
from compatdata._tensorflow import patches
from compatdata.recording.calls import TwinType, twin_type


def _joined(stated: Any, bases: Iterable[Any]) -> type | None:
    """A metaclass that covers ours and the program's, if one is needed."""
    kinds = [type(base) for base in bases if isinstance(base, type)]
    if not any(issubclass(kind, TwinType) for kind in kinds) or not isinstance(stated, type):
        return None
    kinds.insert(0, stated)
    if any(all(issubclass(kind, other) for other in kinds) for kind in kinds):
        return None
    covered = {base for kind in kinds for base in kind.__mro__[1:]}
    return _derived(tuple(kind for kind in dict.fromkeys(kinds) if kind not in covered))


@one_result
def _derived(kinds: tuple[type, ...]) -> type:
    """The program's own come first, so that its hooks see the call as it was made."""
    ordered = tuple(sorted(kinds, key=lambda kind: issubclass(kind, TwinType)))
    return twin_type(type(ordered[0].__name__, ordered, {"__module__": ordered[0].__module__}))


def _class_statement(
    plain: Callable[..., type], body: Any, name: str, /, *bases: Any, **options: Any
) -> type:
    if joined := _joined(options.get("metaclass", type), bases):
        options["metaclass"] = joined
    return plain(body, name, *bases, **options)


def _with_metaclass(plain: Callable[..., type], meta: type, *bases: type) -> type:
    return plain(_joined(meta, bases) or meta, *bases)


def _add_metaclass(plain: Callable[..., Any], metaclass: type) -> Callable[[type], type]:
    return lambda cls: plain(_joined(metaclass, cls.__bases__) or metaclass)(cls)


def allow_own() -> None:
    patches.wrap("class statement", _class_statement)
    patches.wrap("six.with_metaclass", _with_metaclass)
    patches.wrap("six.add_metaclass", _add_metaclass)
