"""Every patch to TensorFlow. Each leaves it as it was unless legacy code is running."""

import functools
from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.python import tf2
from tensorflow.python.autograph.core import config as autograph_config
from tensorflow.python.client import session
from tensorflow.python.data.ops import dataset_ops, from_generator_op, map_op
from tensorflow.python.framework import ops, tensor_shape
from tensorflow.python.ops import control_flow_util, resource_variables_toggle, script_ops
from tensorflow.python.training import coordinator
from tensorflow.python.util import deprecation, tf_should_use

from compatdata._tensorflow import mode

_thread = mode.thread

# What higher layers may stand in for while recording, and why they need to.
_REDIRECTS: dict[str, tuple[Any, str]] = {
    # Graphs are also born inside TensorFlow: the default graph, Keras's clear_session.
    "new graph": (ops.Graph, "__init__"),
    # The real ones build a tf.compat.v1.data.Iterator.
    "one-shot iterator": (dataset_ops.DatasetV1, "_make_one_shot_iterator"),
    "initializable iterator": (dataset_ops.DatasetV1, "_make_initializable_iterator"),
    # TF1 cast what a generator yields; TF2 refuses.
    "from_generator": (from_generator_op, "_from_generator"),
    # TF1 took an int32 tensor for num_parallel_calls.
    "parallel map": (map_op._ParallelMapDataset, "__init__"),
    # TF1 took `28 / 2` for a dimension.
    "dimension": (tf.compat.v1.Dimension, "__init__"),
    # NumPy 2 gives some of a py_func's results another width than the one declared.
    "py_func": (script_ops, "py_func_common"),
    # A py_function's body runs on another thread, where legacy calls must be eager.
    "py_function": (script_ops.EagerFunc, "__init__"),
    # Supervisor's threads save checkpoints, which takes graph mode.
    "looper thread": (coordinator.LooperThread, "__init__"),
}

_OPERATORS = [
    f"__{side}{name}__"
    for name in "add sub mul div truediv floordiv mod pow matmul and or xor".split()
    for side in ("", "r")
] + [f"__{name}__" for name in "lt le gt ge neg abs invert getitem iter bool".split()]


class _WhenRecording:
    """Stands in for a module's boolean switch."""

    def __init__(self, recording: bool, otherwise: bool) -> None:
        self._recording, self._otherwise = recording, otherwise

    def __bool__(self) -> bool:
        return self._recording if _thread.recording else self._otherwise


class _Tf2Flag:
    """Stands in for the native flag behind `tf2.enabled()`, which many modules import by name."""

    def __init__(self, flag: Any) -> None:
        self.enable, self._is_enabled = flag.enable, flag.is_enabled

    def is_enabled(self) -> bool:
        return not _thread.recording and self._is_enabled()


def replace(owner: Any, name: str, replacement: Callable[..., Any]) -> None:
    """While recording, `owner.name` calls `replacement(original, *args, **kwargs)` instead."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def either(*args: Any, **kwargs: Any) -> Any:
        if _thread.recording:
            return replacement(original, *args, **kwargs)
        return original(*args, **kwargs)

    setattr(owner, name, either)


def redirect(what: str, replacement: Callable[..., Any]) -> None:
    """`replace`, for higher layers, which do not name TensorFlow's private parts."""
    replace(*_REDIRECTS[what], replacement)


def redirect_sessions(make_session: Callable[..., Any]) -> None:
    """MonitoredSession, Supervisor, Keras and tf.test build their own Session: give them ours."""

    def new(cls: type, *args: Any, **kwargs: Any) -> Any:
        return make_session(*args, **kwargs) if _thread.recording else object.__new__(cls)

    session.Session.__new__ = staticmethod(new)


def record_tensor_operators(
    is_recorded: Callable[[tf.Tensor], bool],
    record: Callable[[Callable[..., Any]], Callable[..., Any]],
    legacy_shape: Callable[[tf.TensorShape], tf.TensorShape],
) -> None:
    """Tensors cannot change class, so their operators, shape and hash check whose they are."""

    def patch(name: str) -> None:
        def plain(tensor: tf.Tensor, *args: Any, **kwargs: Any) -> Any:
            return getattr(tf.Tensor, name)(tensor, *args, **kwargs)

        recorded = record(plain)

        def operator(tensor: tf.Tensor, *args: Any, **kwargs: Any) -> Any:
            return (recorded if is_recorded(tensor) else plain)(tensor, *args, **kwargs)

        setattr(ops.SymbolicTensor, name, operator)

    for name in (*_OPERATORS, "set_shape"):
        if hasattr(tf.Tensor, name):
            patch(name)

    plain_shape, plain_hash = tf.Tensor.shape.fget, tf.Tensor.__hash__

    def shape(tensor: tf.Tensor) -> tf.TensorShape:
        found = plain_shape(tensor)
        return legacy_shape(found) if is_recorded(tensor) else found

    ops.SymbolicTensor.shape = property(shape)
    ops.SymbolicTensor.__hash__ = lambda t: id(t) if is_recorded(t) else plain_hash(t)


@functools.cache
def treat_eager_tensors_as_tf1(legacy_shape: Callable[[tf.TensorShape], tf.TensorShape]) -> None:
    """Dimensions and a hash, in a py_function and in TF1's eager mode."""
    base = ops._EagerTensorBase
    plain_shape, plain_hash = base.shape.fget, base.__hash__

    def is_legacy() -> bool:
        return _thread.recording or mode.settings.eager

    def shape(tensor: tf.Tensor) -> tf.TensorShape:
        found = plain_shape(tensor)
        return legacy_shape(tf.TensorShape(found)) if is_legacy() else found

    base.shape = property(shape)
    base.__hash__ = lambda tensor: id(tensor) if is_legacy() else plain_hash(tensor)


def record_as_tf1() -> None:
    """Make a recording build the graph that TF1 would."""
    # The process has one default strategy, which would be TF1's if first needed while recording.
    tf.distribute.get_strategy()
    # Otherwise shuffles share state and tf.layers ignores the graph seed.
    tf2._pywrap_tf2 = _Tf2Flag(tf2._pywrap_tf2)
    # Shapes also reach users' own layers from inside Keras, and must hold Dimensions there.
    if tensor_shape._TENSORSHAPE_V2_OVERRIDE:
        tensor_shape._TENSORSHAPE_V2_OVERRIDE = _WhenRecording(False, True)
    # Switch and Merge keep the graph flat, so lowering reaches the random ops in a branch.
    replace(
        control_flow_util,
        "EnableControlFlowV2",
        lambda _, graph: graph.building_function and not hasattr(graph, "_captured"),
    )
    # Legacy code depends on the ordering that ref variables give.
    replace(
        resource_variables_toggle,
        "resource_variables_enabled",
        lambda _: mode.settings.resource_variables,
    )
    # TensorArray.write and others return a proxy, which cannot be made to record.
    replace(tf_should_use, "_add_should_use_warning", lambda _, value, **options: value)
    # The notices would blame our wrappers' lines, for APIs that were chosen on purpose.
    deprecation._PRINT_DEPRECATION_WARNINGS = _WhenRecording(
        False, deprecation._PRINT_DEPRECATION_WARNINGS
    )


# AutoGraph would rewrite our own source. In TF1 it left Keras and contrib alone too.
autograph_config.CONVERSION_RULES = (
    *map(autograph_config.DoNotConvert, ("compatdata", "tf_keras", "tf_slim")),
    *autograph_config.CONVERSION_RULES,
)
