"""Applies the tables: a call is bound as in TF1, and passed on as it is taken now."""

import functools
import inspect
import itertools
from collections.abc import Callable, Iterator
from inspect import Parameter
from typing import Any, NamedTuple

import tensorflow as tf

from compatdata._once import one_result
from compatdata.recording import calls
from compatdata.recording.signatures import hide_wrapped
from compatdata.v1._drift.parameters import CHANGED, NEWER, OVERRIDDEN
from compatdata.v1._drift.values import ARGUMENTS, RESULTS

_ROWS = {*CHANGED, *NEWER, *ARGUMENTS, *RESULTS}
_METHODS = {name.partition(".")[2] for name in _ROWS if name.count(".") == 1}
_IGNORED, _REFUSED = "-", "!"


class _Old(NamedTuple):
    name: str
    new_name: str
    mark: str = ""
    default: object = Parameter.empty


def _parse(word: str) -> _Old:
    mark = word[0] if word[0] in (_IGNORED, _REFUSED) else ""
    names, _, default = word.removeprefix(mark).partition("=")
    old, _, new = names.partition(">")
    return _Old(old, new or old, mark, eval(default, {"tf": tf}) if default else Parameter.empty)


def _listed(row: str, names: list[str]) -> Iterator[_Old]:
    words = row.split()
    if words[:1] == ["..."]:
        earlier = names[: names.index(words[1])] if words[1] in names else []
        words = [*earlier, *words[1:]]
    elif names[:1] == ["self"]:
        words = ["self", *words]
    return map(_parse, words)


class _Adapter:
    def __init__(self, qualified_name: str, signature: inspect.Signature) -> None:
        self._title = qualified_name
        self._now = {
            n: p for n, p in signature.parameters.items() if p.kind == p.POSITIONAL_OR_KEYWORD
        }
        listed = list(_listed(CHANGED.get(qualified_name, ""), list(self._now)))
        taken, newer = {old.new_name for old in listed}, NEWER.get(qualified_name, "").split()
        rest = sorted((name for name in self._now if name not in taken), key=newer.__contains__)
        self._old = {old.name: old for old in (*listed, *(_Old(name, name) for name in rest))}
        self._others = [
            p for p in signature.parameters.values() if p.kind in (p.KEYWORD_ONLY, p.VAR_KEYWORD)
        ]

    def fits(self) -> bool:
        """Whether the table's row fits this function, and not another of the same name."""
        unexplained = [old for old in self._old.values() if old.default is Parameter.empty]
        return all(old.new_name in self._now for old in unexplained)

    def signature(self) -> inspect.Signature:
        parameters = []
        for old in self._old.values():
            default = (
                old.default
                if old.default is not Parameter.empty
                else self._now[old.new_name].default
            )
            parameters.append(Parameter(old.name, Parameter.POSITIONAL_OR_KEYWORD, default=default))
        return inspect.Signature([*parameters, *self._others])

    def call(
        self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if len(args) > len(self._old):
            raise TypeError(f"{self._title}() takes {len(self._old)} arguments, not {len(args)}.")
        given: dict[str, Any] = {}
        for name, value in (*zip(self._old, args, strict=False), *kwargs.items()):
            old = self._old.get(name, _Old(name, name))
            if old.new_name in given:
                raise TypeError(f"{self._title}() got multiple values for argument {name!r}")
            if old.mark == _REFUSED and value is not old.default:
                raise ValueError(self._refusal(old))
            is_unneeded = value is old.default and name not in self._now
            if not old.mark and not is_unneeded:
                given[old.new_name] = value
        for old in self._old.values():
            if old.default is not Parameter.empty and old.new_name in self._now:
                given.setdefault(old.new_name, old.default)
        for name, convert in ARGUMENTS.get(self._title, {}).items():
            if name in given:
                given[name] = convert(given[name])
        # Some decorators look for `self` or a tensor among the positional arguments.
        leading = list(itertools.takewhile(given.__contains__, self._now))
        named = {name: value for name, value in given.items() if name not in leading}
        result = function(*map(given.get, leading), **named)
        if self._title in RESULTS:
            RESULTS[self._title](result, given)
        return result

    def _refusal(self, old: _Old) -> str:
        if old.name == "_sentinel":
            return f"Only call `{self._title}` with named arguments (labels=..., logits=..., ...)"
        return f"{self._title}() no longer takes {old.name}. Leave it at {old.default!r}."


@one_result
def _adapter(function: Callable[..., Any], row: str) -> _Adapter | None:
    adapter = _Adapter(row, inspect.signature(function))
    return adapter if adapter.fits() else None


def _adapter_for(value: object, path: str = "") -> _Adapter | None:
    if not inspect.isfunction(value):
        return None
    module, name = (value.__module__ or "").rpartition(".")[2], value.__qualname__
    rows = [row for row in (path, f"{module}:{name}", name) if row in _ROWS]
    return _adapter(value, rows[0]) if rows else None


def with_tf1_parameters(value: Any, path: str = "") -> Any:
    """A function that takes TF1's parameters, and any newer ones after them."""
    adapter = _adapter_for(value, path)
    return value if adapter is None else _adapted(value, adapter)


@one_result
def _adapted(function: Callable[..., Any], adapter: _Adapter) -> Callable[..., Any]:
    @functools.wraps(function)
    def adapted(*args: Any, **kwargs: Any) -> Any:
        return adapter.call(function, args, kwargs)

    vars(adapted)["__signature__"] = adapter.signature()
    hide_wrapped(adapted)
    return adapted


def _method(original: type, name: str) -> Callable[..., Any]:
    # Looked up on each call, because tf-keras swaps the base classes of its layers as it goes.
    @functools.wraps(with_tf1_parameters(getattr(original, name)))
    def method(self: object, /, *args: Any, **kwargs: Any) -> Any:
        inherited = getattr(super(calls.twin(original), self), name).__func__
        return with_tf1_parameters(inherited)(self, *args, **kwargs)

    return method


def adapted_members(original: type) -> dict[str, Any]:
    """For the twin of this class."""
    found = {name: inspect.getattr_static(original, name, None) for name in _METHODS}
    drifted = [name for name, member in found.items() if _adapter_for(member)]
    if adapter := _adapter_for(found["__init__"]):

        def construct(*args: Any, **kwargs: Any) -> Any:
            return adapter.call(lambda _, *a, **k: original(*a, **k), (None, *args), kwargs)

        calls.constructors[original] = construct
    return {name: _method(original, name) for name in drifted}


def adapted_override(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    """A program's override is not given the arguments that its library has added since."""
    newer = OVERRIDDEN.get(name)
    if newer is None or newer in inspect.signature(method).parameters:
        return method

    @functools.wraps(method)
    def override(*args: Any, **kwargs: Any) -> Any:
        if kwargs.get(newer) is None:
            kwargs.pop(newer, None)
        return method(*args, **kwargs)

    return override
