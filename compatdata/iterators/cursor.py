"""A position in a dataset. Native iterators and a Session's iterators are both built on it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import tensorflow as tf

from compatdata._once import one_result
from compatdata._tensorflow import internals, runtime
from compatdata.iterators import semantics

T = TypeVar("T")


@one_result
def _turn() -> tf.Tensor:
    """A dummy resource that every traced cursor op uses, so tf.function keeps their order."""
    with tf.init_scope(), internals.eager_mode(), tf.device(runtime.CPU):
        return tf.raw_ops.AnonymousIteratorV3(output_types=[tf.bool], output_shapes=[[]])


def _in_program_order(make_op: Callable[[], T]) -> T:
    """tf.function orders ops by resource, and cannot see which resource a handle names.

    A call, loop or cond that captures a resource is ordered as a whole, so this holds through them.
    """
    if tf.executing_eagerly():
        return make_op()
    with tf.control_dependencies([tf.identity(_turn())]):
        result = make_op()
    with tf.control_dependencies(tf.nest.flatten(result)[:1]):
        tf.identity(_turn())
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
        shapes = semantics.unchecked_shapes(types)
        self._unchecked = {"output_types": self.types, "output_shapes": shapes}
        enums = [dtype.as_datatype_enum for dtype in types]
        self._draw_attrs = ("output_types", enums, "output_shapes", shapes)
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
                dataset = semantics.with_options(options, dataset)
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
        return _in_program_order(
            lambda: tf.raw_ops.SerializeIterator(
                resource_handle=self.resource, external_state_policy=refuse_external_state
            )
        )

    def restore(self, state: tf.Tensor) -> tf.Operation | None:
        return _in_program_order(
            lambda: tf.raw_ops.DeserializeIterator(resource_handle=self.resource, serialized=state)
        )
