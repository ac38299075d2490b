"""Functions whose parameters have been renamed, or have had new ones put between them."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

# By the function's name: TF1's parameters in order, with "old>new" for one that was renamed.
_TF1_PARAMETERS = {
    "adjust_jpeg_quality": "image jpeg_quality name",
    "list_variables": "checkpoint_dir>ckpt_dir_or_file",
    "load_checkpoint": "filepattern>ckpt_dir_or_file",
    "load_variable": "checkpoint_dir>ckpt_dir_or_file name",
    "matmul": "a b transpose_a transpose_b adjoint_a adjoint_b a_is_sparse b_is_sparse name",
    "scatter_nd": "indices updates shape name",
    "tensor_scatter_add": "tensor indices updates name",
    "tensor_scatter_sub": "tensor indices updates name",
    "top_k": "input k sorted name",
    "visualize_embeddings": "summary_writer>logdir config",
}


def with_tf1_parameters(function: Any) -> Any:
    """The function, callable as it was in TF1 as well as it is now."""
    if callable(function) and getattr(function, "__name__", None) in _TF1_PARAMETERS:
        return _adapted(function)
    return function


@functools.cache
def _adapted(function: Callable[..., Any]) -> Callable[..., Any]:
    parameters = [entry.split(">") for entry in _TF1_PARAMETERS[function.__name__].split()]
    new_names = {names[0]: names[-1] for names in parameters}
    if set(new_names.values()) - inspect.signature(function).parameters.keys():
        return function  # Another function of the same name.

    @functools.wraps(function)
    def adapted(*args: Any, **kwargs: Any) -> Any:
        if len(args) > len(new_names):
            return function(*args, **kwargs)
        named = {new_names.get(name, name): value for name, value in kwargs.items()}
        return function(**dict(zip(new_names.values(), args, strict=False)), **named)

    return adapted
