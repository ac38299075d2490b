"""Wrapping functions and objects so that each call on them runs in TF1 graph mode.

A function gets a wrapper. An object has its class swapped for a "twin": a subclass of the same
name whose methods, properties and operators are recorded, and whose results are adopted in turn.
"""

import abc
import contextlib
import copyreg
import enum
import functools
import importlib
import inspect
import sys
import types
import unittest
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

import tensorflow as tf

from compatdata import _libraries
from compatdata._once import one_result
from compatdata._tensorflow import internals, mode
from compatdata.recording import families, signatures
from compatdata.recording.shapes import as_legacy_shape

F = TypeVar("F", bound=Callable[..., Any])

_thread = mode.thread
_OUR_ADAPTERS = ("compatdata.v1.", "compatdata._tensorflow.")
_FUNCTIONS = (types.FunctionType, types.MethodType, functools.partial)
# TF2 code shares TensorFlow's modules, so they must never record.
_NEVER_ADOPTED = (tf.Tensor, types.ModuleType)
_MAX_NESTING = 8
_set_class = vars(object)["__class__"].__set__

# Values, which build no ops and which TensorFlow compares by exact type.
_PLAIN = (
    *(BaseException, enum.Enum, tuple, list, dict),
    *(tf.Tensor, tf.Operation, tf.DType, tf.TensorShape, tf.compat.v1.Dimension, tf.TypeSpec),
    *(internals.SessionInterface, *internals.RUNTIME_CLASSES),
)
BINARY_OPERATORS = "add sub mul div truediv floordiv mod pow matmul and or xor".split()
_SPECIAL_METHODS = [
    *(f"__{side}{name}__" for name in BINARY_OPERATORS for side in ("", "r", "i")),
    *(f"__{name}__" for name in "lt le gt ge eq ne neg abs invert bool len iter next".split()),
    *(f"__{name}__" for name in "call enter exit getitem getattr setattr deepcopy repr".split()),
]

# Python finds these on the class, so they do not pass through `__getattribute__`.
_ENTRY_POINTS = ("__call__", "__enter__", "__exit__")

# Members that the twins of these classes, and of their subclasses, have besides.
extra_members: dict[type, dict[str, Any]] = {}
# Each of these is called with a class before its twin's further members are made.
preparations: list[Callable[[type], None]] = []
# Each of these gives a class's twin further members, such as methods with other parameters.
member_makers: list[Callable[[type], dict[str, Any]]] = []
# By class, a function that its twin calls in place of the original constructor.
constructors: dict[type, Callable[..., Any]] = {}
# Classes that extended these in TF1, and no longer do.
former_subclasses: dict[type, tuple[type, ...]] = {}
# Hooks, called with (name, method), that may wrap a method which a user's subclass overrides.
override_adapters: list[Callable[[str, Any], Any]] = []
# The parameters that a function did not have in TF1.
newer_parameters: list[Callable[[Any], list[str]]] = []


def recorded(function: F) -> F:
    """A function that runs `function` in TF1 graph mode and adopts its result."""
    if getattr(function, "_records", None) is function:
        return function

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if mode.tracing_tf2_function():
            return function(*args, **kwargs)
        outermost = not _thread.recording
        if outermost:
            mode.swap()
        try:
            return adopt(function(*args, **kwargs))
        except BaseException as error:
            error.__traceback__ = error.__traceback__.tb_next  # type: ignore[union-attr]
            raise
        finally:
            if outermost:
                mode.swap()

    wrapper._records = wrapper  # type: ignore[attr-defined]
    with contextlib.suppress(TypeError, ValueError):
        newer = [name for find in newer_parameters for name in find(inspect.unwrap(function))]
        signatures.show(wrapper, inspect.signature(function), newer)
    return cast(F, wrapper)


def unrecorded(function: Any) -> Any:
    """The function that `recorded` wrapped; anything else as it is."""
    is_wrapper = isinstance(function, types.FunctionType) and (
        vars(function).get("_records") is function
    )
    return function.__wrapped__ if is_wrapper else function


def _recorded_once(function: Any) -> Any:
    """One wrapper for each function, so that `tf.nn.relu is tf.nn.relu` and methods compare."""
    if isinstance(function, types.MethodType):
        return types.MethodType(_recorded_once(function.__func__), function.__self__)
    if isinstance(function, functools.partial):  # slim names variables after its `func`.
        partial = functools.partial(
            _recorded_once(function.func), *function.args, **function.keywords
        )
        vars(partial).update(vars(function))
        return partial
    if not isinstance(function, types.FunctionType):
        return recorded(function)
    wrapper = function.__dict__.get("_recorded_by")
    if wrapper is None or wrapper.__wrapped__ is not function:
        wrapper = function.__dict__["_recorded_by"] = recorded(function)
    return wrapper


def _is_library(module: str) -> bool:
    """Whether this module's own `tf` is the real one."""
    return _libraries.is_wrapped(module) or module.startswith(_OUR_ADAPTERS)


def _builds_ops(function: Any) -> bool:
    """Whether it is library code, also under a decorator such as `contextmanager`."""
    while isinstance(function, functools.partial | types.MethodType):
        function = function.func if isinstance(function, functools.partial) else function.__func__
    module = getattr(function, "__globals__", {}).get("__name__", "")
    if module == "contextlib" and hasattr(function, "__wrapped__"):
        return _builds_ops(function.__wrapped__)
    return _is_library(module)


def _runs_library_code(generator: types.GeneratorType) -> bool:
    frame = generator.gi_frame
    return frame is not None and _is_library(frame.f_globals.get("__name__", ""))


def _recorded_steps(
    generator: Generator[object, object, object],
) -> Generator[object, object, object]:
    """A generator's body runs after its call has returned, so each step is recorded by itself."""
    send, throw = recorded(generator.send), recorded(generator.throw)
    step: Callable[[], object] = functools.partial(send, None)
    while True:
        try:
            item = step()
        except StopIteration as end:
            return end.value
        try:
            step = functools.partial(send, (yield item))
        except BaseException as thrown:  # Includes GeneratorExit, from `close()`.
            step = functools.partial(throw, thrown)


def adopt(value: Any, _depth: int = 0) -> Any:
    """Make whatever the value holds record its calls. Objects and containers change in place."""
    kind: Any = type(value)
    if isinstance(kind, TwinType) or issubclass(kind, _NEVER_ADOPTED):
        return value
    if isinstance(value, list | tuple | dict):
        if _depth < _MAX_NESTING:
            for item in value.values() if isinstance(value, dict) else value:
                adopt(item, _depth + 1)
    elif kind is tf.TensorShape:
        as_legacy_shape(value)
    elif kind is types.GeneratorType:
        return _recorded_steps(value) if _depth == 0 and _runs_library_code(value) else value
    elif kind in _FUNCTIONS:
        return _recorded_once(value) if _depth == 0 and _builds_ops(value) else value
    elif isinstance(value, type):
        return twin(value) if _depth == 0 else value
    elif (replacement := twin(kind)) is not kind:
        # Some extension types refuse; none of those builds ops.
        with contextlib.suppress(TypeError):
            _set_class(value, replacement)
    return value


def handed_out(value: Any) -> Any:
    """Like `adopt`, for a name in the TF1 namespace: a function records, whoever defined it."""
    return _recorded_once(value) if type(value) in _FUNCTIONS else adopt(value)


@functools.cache
def _attribute_getter(plain: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
    """A twin's `__getattribute__`, given its original's."""
    recording = recorded(plain)

    def attribute(self: Any, name: str) -> Any:
        if _thread.recording or name[:2] == "__":
            return plain(self, name)
        # Private data leads into TensorFlow's machinery, which must not be adopted.
        value = (plain if name[0] == "_" else recording)(self, name)
        # A user's method counts too: its super() calls do not pass through here.
        is_own_method = isinstance(value, types.MethodType) and value.__self__ is self
        return _recorded_once(value) if is_own_method else value

    return attribute


class _Override:
    """A method of a program's own class. Read from the class, it is the function as written."""

    def __init__(self, function: Callable[..., Any], called: Callable[..., Any]) -> None:
        self._function, self._called = function, called

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self._function if instance is None else types.MethodType(self._called, instance)


class TwinType(abc.ABCMeta):
    """The class of twins, and of users' subclasses of them."""

    def __init__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any], **kwargs: Any):
        super().__init__(name, bases, members, **kwargs)
        for member, function in () if "_original" in members else members.items():
            if isinstance(function, types.FunctionType):
                called = recorded(function) if member in _ENTRY_POINTS else function
                for adapt in override_adapters:
                    called = adapt(member, called)
                if called is not function:
                    type.__setattr__(cls, member, _Override(function, called))

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return _construct(cls, *args, **kwargs)

    @property
    def __signature__(cls) -> inspect.Signature:
        """Python would otherwise show that of `__call__` above."""
        return signatures.plain(inspect.signature(types.MethodType(cls.__init__, cls)))  # type: ignore[misc]

    def __getattribute__(cls, name: str) -> Any:
        if name in families.RELATIVES and families.is_asked_by_the_program(sys._getframe(1)):
            return families.relative(cls, name, twin)
        value = super().__getattribute__(name)
        if name[:2] == "__" or name == "_original":
            return value
        # A class method records whoever wrote it, as its super() calls do not pass through here.
        is_library_function = isinstance(value, types.FunctionType) and _builds_ops(value)
        if is_library_function or isinstance(value, types.MethodType):
            return _recorded_once(value)
        return value

    def __instancecheck__(cls, instance: Any) -> bool:
        original = vars(cls).get("_original")
        if original is None:
            return super().__instancecheck__(instance)
        return isinstance(instance, (original, *former_subclasses.get(original, ())))

    def __subclasscheck__(cls, subclass: type) -> bool:
        original = vars(cls).get("_original")
        if original is None:
            return super().__subclasscheck__(subclass)
        # Not issubclass(): for an abstract class that asks each subclass, this one included.
        ancestors = getattr(subclass, "__mro__", ())
        return any(kind in ancestors for kind in (original, *former_subclasses.get(original, ())))


@recorded
def _construct(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
    original = vars(cls).get("_original")
    if original is None:
        return super(TwinType, cls).__call__(*args, **kwargs)
    return constructors.get(original, original)(*args, **kwargs)


def _pickle_class(cls: type) -> Any:
    original = vars(cls).get("_original")
    return cls.__qualname__ if original is None else (twin, (original,))


@one_result
def twin_type(metaclass: type) -> type:
    combined: type = metaclass if issubclass(metaclass, TwinType) else TwinType
    if not issubclass(combined, metaclass):
        combined = type(f"Twin{metaclass.__name__}", (TwinType, metaclass), {})
    copyreg.pickle(combined, _pickle_class)
    return combined


def _metaclass(original: type) -> type:
    """Python refuses two bases unless the metaclass of one covers the other's."""
    if issubclass(original, unittest.TestCase) and type(original) is type:
        return type(importlib.import_module("absl.testing.parameterized").TestCase)
    return type(original)


def _special_method(original: type, name: str) -> Callable[..., Any]:
    # Looked up on each call, because tf-keras swaps the base classes of its layers as it goes.
    @functools.wraps(getattr(original, name))
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(super(twin(original), self), name)(*args, **kwargs)

    return recorded(method)


def _needs_twin(cls: type) -> bool:
    if isinstance(cls, TwinType) or issubclass(cls, _PLAIN) or hasattr(cls, "DESCRIPTOR"):
        return False
    if issubclass(cls, contextlib.AbstractContextManager) and cls.__module__ == "contextlib":
        return True
    is_python_class = any(isinstance(m, types.FunctionType) for m in _own_members(cls).values())
    return is_python_class and any(_is_library(base.__module__) for base in cls.__mro__)


def _own_members(cls: type) -> dict[str, Any]:
    return {name: m for base in reversed(cls.__mro__[:-1]) for name, m in vars(base).items()}


@one_result
def twin(original: type) -> Any:
    """The recording subclass of a library class; any other class as it is."""
    if not _needs_twin(original):
        return original
    own = _own_members(original)
    members: dict[str, Any] = {
        name: _special_method(original, name)
        for name in _SPECIAL_METHODS
        if isinstance(own.get(name), types.FunctionType)
    }
    for prepare in preparations:
        prepare(original)
    for make in member_makers:
        members.update(make(original))
    for base, extras in extra_members.items():
        if issubclass(original, base):
            members.update(extras)
    members.setdefault("__hash__", original.__hash__)
    members.update(
        _original=original,
        __getattribute__=_attribute_getter(original.__getattribute__),
        __slots__=(),
        __module__=original.__module__,
        __qualname__=original.__qualname__,
        __doc__=original.__doc__,
    )
    return twin_type(_metaclass(original))(original.__name__, (original,), members)


def is_recorded(graph: tf.Graph) -> bool:
    return _thread.recording or isinstance(type(graph), TwinType)
