"""Names that NumPy and Python have removed since TF1, and that the runner puts back."""

import collections.abc
import ctypes
import functools
import gc
import importlib
import operator
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

# Each removed name and what it stood for. `migrate` writes the second in place of the first.
RENAMED = {
    **{f"numpy.{name}": f"builtins.{name}" for name in "bool complex float int object str".split()},
    "numpy.long": "builtins.int",
    "numpy.unicode": "builtins.str",
    **{f"numpy.{name}": "numpy.inf" for name in ("Inf", "Infinity", "PINF", "infty")},
    "numpy.NaN": "numpy.nan",
    "numpy.NAN": "numpy.nan",
    "numpy.float_": "numpy.float64",
    "numpy.complex_": "numpy.complex128",
    "numpy.string_": "numpy.bytes_",
    "numpy.unicode_": "numpy.str_",
    "numpy.alltrue": "numpy.all",
    "numpy.sometrue": "numpy.any",
    "numpy.product": "numpy.prod",
    "numpy.cumproduct": "numpy.cumprod",
    "numpy.round_": "numpy.round",
    "numpy.row_stack": "numpy.vstack",
    "numpy.mat": "numpy.asmatrix",
    "time.clock": "time.perf_counter",
    **{f"collections.{name}": f"collections.abc.{name}" for name in collections.abc.__all__},
}

# Removed names with no plain new spelling: how to make each from NumPy, and what to write instead.
REBUILT: dict[str, tuple[Callable[[Any], Any], str]] = {
    "numpy.NINF": (lambda np: -np.inf, "-np.inf"),
    "numpy.asscalar": (lambda np: operator.methodcaller("item"), "array.item()"),
    "numpy.asfarray": (
        lambda np: lambda a, dtype=float: np.asarray(a, dtype),
        "np.asarray(a, dtype=float)",
    ),
    "numpy.in1d": (lambda np: lambda a, *b, **c: np.isin(np.ravel(a), *b, **c), "np.isin"),
    "numpy.trapz": (lambda np: np.trapezoid, "np.trapezoid"),
    "numpy.math": (lambda np: importlib.import_module("math"), "the math module"),
}

MODULES = {name.partition(".")[0] for name in RENAMED}

_noticed: list[str] = []


def _notice(name: str) -> None:
    if not _noticed:
        _noticed.append(name)
        print(
            f"compatdata: {name} no longer exists, so it and others like it are supplied for this "
            "run. `compatdata scan` lists them; --no-aliases turns this off.",
            file=sys.stderr,
        )


def _allowing_ragged_rows(convert: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(convert)
    def lenient(*args: Any, **kwargs: Any) -> Any:
        try:
            return convert(*args, **kwargs)
        except ValueError as problem:
            if "inhomogeneous" not in str(problem) or len(args) > 1 or kwargs.get("dtype"):
                raise
        _notice("np.array of unequal rows without dtype=object")
        return convert(*args, **{**kwargs, "dtype": object})

    return lenient


def _allowing_bytes(parse_text: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(parse_text)
    def fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> Any:
        if sep:
            return parse_text(string, dtype, count, sep=sep)
        _notice("np.fromstring for bytes")
        data = string.encode() if isinstance(string, str) else string
        return sys.modules["numpy"].frombuffer(data, dtype, count).copy()

    return fromstring


_MORE_LENIENT = {
    "numpy.array": _allowing_ragged_rows,
    "numpy.asarray": _allowing_ragged_rows,
    "numpy.fromstring": _allowing_bytes,
}


def _restore_tostring(np: Any) -> None:
    """Nearly every TF1 program that writes TFRecords calls this."""

    def tostring(array: Any, order: str = "C") -> bytes:
        _notice("ndarray.tostring")
        return array.tobytes(order)

    # A C type refuses new attributes, so go to the dict behind its read-only view.
    gc.get_referents(vars(np.ndarray))[0]["tostring"] = tostring
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(np.ndarray))


@functools.cache
def with_removed_names(module: ModuleType) -> ModuleType:
    """What legacy code gets for this module. Libraries keep the real one."""
    prefix = f"{module.__name__}."
    lenient = {
        path.removeprefix(prefix): adapt(getattr(module, path.removeprefix(prefix)))
        for path, adapt in _MORE_LENIENT.items()
        if path.startswith(prefix)
    }
    if module.__name__ == "numpy" and not hasattr(module.ndarray, "tostring"):
        _restore_tostring(module)

    class StandIn(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            # Numba compiles only NumPy's own functions.
            if name in lenient and "numba" not in sys.modules:
                return lenient[name]
            path = prefix + name
            if (path not in RENAMED and path not in REBUILT) or name in vars(module):
                return getattr(module, name)
            _notice(path)
            if path in REBUILT:
                return REBUILT[path][0](module)
            home, _, new_name = RENAMED[path].rpartition(".")
            return getattr(importlib.import_module(home), new_name)

        def __setattr__(self, name: str, value: Any) -> None:
            setattr(module, name, value)

        def __delattr__(self, name: str) -> None:
            delattr(module, name)

    return StandIn(module.__name__)
