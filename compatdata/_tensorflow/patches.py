"""Making the patches that the table lists. Callers give a row's name, never a private path."""

import contextlib
import functools
import importlib
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import tensorflow as tf

from compatdata import _libraries
from compatdata._once import once
from compatdata._tensorflow import internals, mode
from compatdata._tensorflow.patch_table import PATCHES

_thread = mode.thread


def _place(patch: str) -> tuple[object, str]:
    module, _, path = PATCHES[patch].target.partition(":")
    *owners, name = path.split(".")
    return functools.reduce(getattr, owners, importlib.import_module(module)), name


def current(patch: str) -> Any:
    return getattr(*_place(patch))


def put(patch: str, value: object) -> None:
    setattr(*_place(patch), value)


@contextlib.contextmanager
def replaced(patch: str, value: object) -> Iterator[None]:
    before = current(patch)
    put(patch, value)
    try:
        yield
    finally:
        put(patch, before)


def wrap(patch: str, replacement: Callable[..., Any]) -> None:
    """From now on the target calls `replacement(original, *args, **kwargs)`, from any code."""
    original = current(patch)

    @functools.wraps(original)
    def wrapped(*args: object, **kwargs: object) -> object:
        return replacement(original, *args, **kwargs)

    put(patch, wrapped)


def redirect(patch: str, replacement: Callable[..., object]) -> None:
    """While recording, the target calls `replacement(original, *args, **kwargs)` instead."""
    original = current(patch)

    @functools.wraps(original)
    def either(*args: object, **kwargs: object) -> object:
        if _thread.recording:
            return replacement(original, *args, **kwargs)
        return original(*args, **kwargs)

    put(patch, either)


def redirect_on_both_sides(patch: str, replacement: Callable[..., object]) -> None:
    """Like `redirect`, and also while the reference of a comparison has TF2 behaviour off."""
    original = current(patch)

    @functools.wraps(original)
    def either(*args: object, **kwargs: object) -> object:
        if _thread.recording or not tf.__internal__.tf2.enabled():
            return replacement(original, *args, **kwargs)
        return original(*args, **kwargs)

    put(patch, either)


class _WhenRecording:
    """Stands in for a module's boolean switch."""

    def __init__(self, recording: bool, otherwise: bool) -> None:
        self._recording, self._otherwise = recording, otherwise

    def __bool__(self) -> bool:
        return self._recording if _thread.recording else self._otherwise


class _Tf2Flag:
    """Stands in for the native flag behind `tf2.enabled()`, which many modules import by name."""

    def __init__(self) -> None:
        flag = current("tf2 flag")
        self.enable, self._is_enabled = flag.enable, flag.is_enabled

    def is_enabled(self) -> bool:
        return not _thread.recording and self._is_enabled()


def redirect_sessions(make_session: Callable[..., object]) -> None:
    def new(cls: type, *args: object, **kwargs: object) -> object:
        return make_session(*args, **kwargs) if _thread.recording else object.__new__(cls)

    put("new session", staticmethod(new))


def choose_tensor_class(legacy_class: type, is_legacy: Callable[[tf.Graph], bool]) -> None:
    plain = current("new tensor")

    def new(
        cls: type, op: tf.Operation, index: int, dtype: tf.DType, unique_id: int | None = None
    ) -> tf.Tensor:
        if cls is not legacy_class and not is_legacy(op.graph):
            return plain(cls, op, index, dtype, unique_id)
        unique_id = internals.next_tensor_id() if unique_id is None else unique_id
        return internals.new_tensor(legacy_class, op, index, tf.as_dtype(dtype), unique_id)

    put("new tensor", staticmethod(new))


@once
def treat_eager_tensors_as_tf1(legacy_shape: Callable[[tf.TensorShape], tf.TensorShape]) -> None:
    plain_shape, plain_hash = current("eager shape").fget, current("eager hash")

    def is_legacy() -> bool:
        return _thread.recording or mode.settings.eager

    def shape(tensor: tf.Tensor) -> tf.TensorShape:
        found = plain_shape(tensor)
        return legacy_shape(tf.TensorShape(found)) if is_legacy() else found

    put("eager shape", property(shape))
    put("eager hash", lambda tensor: id(tensor) if is_legacy() else plain_hash(tensor))


def _uses_control_flow_v2(_: object, graph: tf.Graph) -> bool:
    in_tf2_function = graph.building_function and not hasattr(graph, "_captured")
    return mode.settings.control_flow_v2 or in_tf2_function


class _ControlFlowUtil(ModuleType):
    """TF1 programs, and TensorFlow's test helpers, also set this module's switch directly."""

    @property
    def ENABLE_CONTROL_FLOW_V2(self) -> bool:
        own = vars(self)["ENABLE_CONTROL_FLOW_V2"]
        return mode.settings.control_flow_v2 if _thread.recording else own

    @ENABLE_CONTROL_FLOW_V2.setter
    def ENABLE_CONTROL_FLOW_V2(self, value: bool) -> None:
        if _thread.recording:
            mode.settings.control_flow_v2 = value
        else:
            vars(self)["ENABLE_CONTROL_FLOW_V2"] = value


def record_as_tf1() -> None:
    """Make a recording build the graph that TF1 would."""
    # Create the process's default strategy now: created while recording, it would be TF1's.
    # `get_strategy` would make a Graph too. That seeds TensorFlow's C++ random generator, so
    # forked workers would share their random numbers and their step ids.
    internals.default_strategy()
    put("tf2 flag", _Tf2Flag())
    if current("shape switch"):
        put("shape switch", _WhenRecording(False, True))
    redirect("control flow", _uses_control_flow_v2)
    put("control flow switch", _ControlFlowUtil)
    redirect("resource variables", lambda _: mode.settings.resource_variables)
    redirect("should use", lambda _, value, **options: value)
    put("deprecation notices", _WhenRecording(False, current("deprecation notices")))


_left_alone = map(internals.DoNotConvert, ("compatdata", *_libraries.COMPANIONS))
put("autograph rules", (*_left_alone, *current("autograph rules")))
