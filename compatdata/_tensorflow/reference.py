"""Real TF1 behaviour for the whole process, for a while. Only the side-by-side harness uses it."""

from collections.abc import Iterator
from contextlib import contextmanager

import tensorflow as tf
from tensorflow.python import tf2
from tensorflow.python.client import session
from tensorflow.python.compat import v2_compat
from tensorflow.python.eager import context
from tensorflow.python.framework import ops, tensor_shape
from tensorflow.python.ops import control_flow_util, resource_variables_toggle

BaseSession = session.BaseSession

_datasets_follow_tf2_flag = v2_compat._DATA_V2_CALLBACKS


@contextmanager
def v2_behavior_disabled() -> Iterator[None]:
    """`disable_v2_behavior()` on a new default graph. TensorFlow offers no way back of its own."""
    ctx = context.context()
    switches = [
        (context, "default_execution_mode"),
        (ctx._thread_local_data, "is_eager"),
        (ctx.context_switches, "stack"),
        (ops._default_graph_stack, "_global_default_graph"),
        (tensor_shape, "_TENSORSHAPE_V2_OVERRIDE"),
        (resource_variables_toggle, "_DEFAULT_USE_RESOURCE"),
        (tf.Tensor, "_USE_EQUALITY"),
        (control_flow_util, "ENABLE_CONTROL_FLOW_V2"),
    ]
    before, was_tf2 = [getattr(*switch) for switch in switches], tf2.enabled()
    try:
        tf.compat.v1.disable_v2_behavior()
        ctx.context_switches.stack = []
        ops._default_graph_stack._global_default_graph = None
        yield
    finally:
        for (owner, name), value in zip(switches, before, strict=True):
            setattr(owner, name, value)
        if was_tf2:
            tf2.enable()
        for name in _datasets_follow_tf2_flag.list():
            _datasets_follow_tf2_flag.lookup(name)()
