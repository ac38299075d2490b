"""A position in a dataset. Native iterators and a Session's iterators are both built on it."""

import functools
import weakref
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import tensorflow as tf

from compatdata._tensorflow import internals, runtime

T = TypeVar("T")


@functools.cache
def tf1_options(*, reads_ref_variable: bool = False, autotune: bool = True) -> bytes:
    """The serialised options under which a pipeline computes an element no sooner than in TF1."""
    options = tf.data.Options()
    # TF2 reads one element ahead unasked, which loses elements and shows stale variables.
    options.experimental_optimization.inject_prefetch = False
    if reads_ref_variable:
        # TF2 also runs a map ahead if it seems to have no state, and it cannot see this state.
        options.experimental_optimization.map_parallelization = False
    if not autotune:
        # Its thread costs time on each element, and can hold up the next initializer.
        options.autotune.enabled = False
    return internals.serialize_options(options)


_last_op_in: weakref.WeakKeyDictionary[tf.Graph, weakref.ref] = weakref.WeakKeyDictionary()


def _in_program_order(make_op: Callable[[], T]) -> T:
    """tf.function orders ops by resource, and cannot see which resource a handle names."""
    if tf.executing_eagerly():
        return make_op()
    graph = tf.compat.v1.get_default_graph()
    last = _last_op_in.get(graph)
    with tf.control_dependencies([last()] if last else []):
        result = make_op()
    first = tf.nest.flatten(result)[0]
    _last_op_in[graph] = weakref.ref(first if isinstance(first, tf.Operation) else first.op)
    return result


class Cursor:
    """An iterator resource that yields flat lists of tensors."""

    def __init__(
        self,
        types: Sequence[tf.DType],
        shapes: Sequence[tf.TensorShape],
        handle: tf.Tensor | None = None,
    ) -> None:
        """Make a new position or, given a string handle, refer to the one that it names."""
        self.types, self.shapes = list(types), list(shapes)
        self._declared = {"output_types": self.types, "output_shapes": self.shapes}
        # TF1 handed over a short last batch even where the declared shape ruled it out.
        self._unchecked = {"output_types": self.types, "output_shapes": [None] * len(types)}
        enums = [dtype.as_datatype_enum for dtype in types]
        self._draw_attrs = ("output_types", enums, "output_shapes", [None] * len(types))
        if handle is None:
            with tf.init_scope(), tf.device(runtime.CPU):
                self.resource = tf.raw_ops.AnonymousIteratorV3(**self._declared)
        else:
            with tf.device(runtime.CPU):
                self.resource = tf.raw_ops.IteratorFromStringHandleV2(
                    string_handle=handle, **self._declared
                )

    def start(self, dataset: tf.Tensor, options: bytes | None) -> None:
        """Point at the first element of a dataset variant. A failure leaves the old position."""
        with tf.device(runtime.CPU):
            if options is not None:
                dataset = tf.raw_ops.OptionsDataset(
                    input_dataset=dataset, serialized_options=options, **self._declared
                )
            _in_program_order(
                lambda: tf.raw_ops.MakeIterator(dataset=dataset, iterator=self.resource)
            )

    def draw(self, cancel: runtime.Cancellation | None = None) -> list[tf.Tensor]:
        """The next element, now."""
        return runtime.execute(
            "IteratorGetNext", [self.resource], self._draw_attrs, len(self.types), cancel
        )

    def trace_draw(self) -> list[tf.Tensor]:
        """The next element, each time the function being traced runs."""
        tensors = _in_program_order(
            lambda: tf.raw_ops.IteratorGetNext(iterator=self.resource, **self._unchecked)
        )
        for tensor, shape in zip(tensors, self.shapes, strict=True):
            tensor.set_shape(shape)
        return tensors

    def draw_optional(self) -> tf.Tensor:
        return _in_program_order(
            lambda: tf.raw_ops.IteratorGetNextAsOptional(iterator=self.resource, **self._unchecked)
        )

    def string_handle(self) -> tf.Tensor:
        return tf.raw_ops.IteratorToStringHandle(resource_handle=self.resource)

    def save(self) -> tf.Tensor:
        refuse_external_state = tf.data.experimental.ExternalStatePolicy.FAIL.value
        return tf.raw_ops.SerializeIterator(
            resource_handle=self.resource, external_state_policy=refuse_external_state
        )

    def restore(self, state: tf.Tensor) -> Any:
        return tf.raw_ops.DeserializeIterator(resource_handle=self.resource, serialized=state)
