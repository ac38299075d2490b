"""A wrapper's signature as TF1 code expects it: libraries compare signatures, and copy them."""

import inspect
from collections.abc import Callable, Collection
from typing import Any


def plain(signature: inspect.Signature, hidden: Collection[str] = ()) -> inspect.Signature:
    """Without annotations, and without the `hidden` parameters, which can still be given."""
    shown = [p for name, p in signature.parameters.items() if name not in hidden]
    return inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in shown])


def show(wrapper: Callable[..., Any], own: inspect.Signature, hidden: Collection[str] = ()) -> None:
    """TensorFlow reads argument names with getfullargspec, which does not follow `__wrapped__`."""
    signature = vars(wrapper)["__signature__"] = plain(own, hidden)
    if signature != own:
        wrapper.__annotations__ = {}
        hide_wrapped(wrapper)


def hide_wrapped(wrapper: Callable[..., Any]) -> None:
    """TensorFlow's own inspection would look past the wrapper to today's function."""
    vars(wrapper).pop("_tf_decorator", None)
