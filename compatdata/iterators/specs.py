"""Element specs: which datasets an iterator accepts, and how flat tensors become an element."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compatdata._tensorflow import internals
from compatdata._tensorflow.internals import data_nest


def normalize(element_spec: Any) -> Any:
    """Check a user's spec, and turn its lists into the tuples that tf.data would yield."""
    if isinstance(element_spec, tf.TypeSpec):
        return element_spec
    if isinstance(element_spec, dict):
        return data_nest.map_structure(normalize, element_spec)
    if isinstance(element_spec, list | tuple):
        parts = [normalize(part) for part in element_spec]
        return type(element_spec)(*parts) if hasattr(element_spec, "_fields") else tuple(parts)
    raise TypeError(
        f"element_spec must be made of tf.TensorSpec and the like, but holds {element_spec!r}. "
        "Pass dataset.element_spec, or tf.TensorSpec(shape, dtype) for each component."
    )


def require_dataset(dataset: Any, what: str) -> None:
    if not isinstance(dataset, internals.DatasetBase):
        raise TypeError(f"{what} must be a tf.data.Dataset, but is a {type(dataset).__name__}.")


def check_compatible(expected: Any, actual: Any) -> None:
    """Raise what TF1's make_initializer raises for a dataset that does not fit its iterator."""
    data_nest.assert_same_structure(expected, actual)
    pairs = list(zip(data_nest.flatten(expected), data_nest.flatten(actual), strict=True))
    agreements: dict[str, Callable[[Any, Any], bool]] = {
        "classes": lambda ours, theirs: ours == theirs,
        "types": lambda ours, theirs: ours == theirs,
        "shapes": lambda ours, theirs: ours.is_compatible_with(theirs),
    }
    view = internals.legacy_structure
    for aspect, agree in agreements.items():
        if not all(
            ours.is_compatible_with(theirs)
            or agree(view(ours, aspect), view(theirs, aspect))
            or (aspect == "classes" and _same_ragged_layout(ours, theirs))
            for ours, theirs in pairs
        ):
            raise TypeError(
                f"Expected output {aspect} {view(expected, aspect)!r} but got dataset with output "
                f"{aspect} {view(actual, aspect)!r}. Cast or reshape in a map(), or declare the "
                "iterator with None for the sizes that vary."
            )


def _same_ragged_layout(ours: Any, theirs: Any) -> bool:
    both = isinstance(ours, tf.RaggedTensorSpec) and isinstance(theirs, tf.RaggedTensorSpec)
    return both and ours.ragged_rank == theirs.ragged_rank


def element_builder(element_spec: Any) -> Callable[[list[tf.Tensor]], Any]:
    """A function from a cursor's flat tensors to the element, with no check of dense shapes."""
    if isinstance(element_spec, tf.TensorSpec):
        return lambda tensors: tensors[0]
    if all(isinstance(spec, tf.TensorSpec) for spec in data_nest.flatten(element_spec)):
        return lambda tensors: data_nest.pack_sequence_as(element_spec, tensors)
    relaxed = data_nest.map_structure(
        lambda spec: tf.TensorSpec(None, spec.dtype) if isinstance(spec, tf.TensorSpec) else spec,
        element_spec,
    )
    return lambda tensors: internals.structure.from_compatible_tensor_list(relaxed, tensors)
