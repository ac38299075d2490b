"""Names that NumPy and Python have removed since TF1, and that the runner puts back."""

import collections.abc
import contextlib
import ctypes
import functools
import gc
import importlib
import operator
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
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

IsLegacy = Callable[[FrameType], bool]
_restored: set[str] = set()
_noticed: list[str] = []


def _notice(name: str) -> None:
    if not _noticed:
        _noticed.append(name)
        print(
            f"compatdata: {name} no longer exists, so it and others like it are supplied for this "
            "run. `compatdata migrate` rewrites them; --no-aliases turns this off.",
            file=sys.stderr,
        )


def restore(module: ModuleType, is_legacy: IsLegacy) -> None:
    """Let legacy code, and no other, find the module's removed names."""
    if module.__name__ in _restored:
        return
    _restored.add(module.__name__)
    own_lookup = vars(module).get("__getattr__")

    def lookup(name: str) -> Any:
        path = f"{module.__name__}.{name}"
        if (path in RENAMED or path in REBUILT) and is_legacy(sys._getframe(1)):
            _notice(path)
            if path in REBUILT:
                return REBUILT[path][0](module)
            home, _, new_name = RENAMED[path].rpartition(".")
            return getattr(importlib.import_module(home), new_name)
        if own_lookup is None:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return own_lookup(name)

    vars(module)["__getattr__"] = lookup
    if module.__name__ == "numpy" and not hasattr(module.ndarray, "tostring"):
        _restore_byte_conversions(module)


def _restore_byte_conversions(np: Any) -> None:
    """Nearly every TF1 program that writes or reads TFRecords uses these two."""
    parse_text = np.fromstring

    @functools.wraps(parse_text)
    def fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "", **rest: Any):  # type: ignore[no-untyped-def]
        if sep:
            return parse_text(string, dtype, count, sep=sep, **rest)
        _notice("numpy.fromstring for bytes")
        data = string.encode() if isinstance(string, str) else string
        return np.frombuffer(data, dtype, count).copy()

    def tostring(array: Any, order: str = "C") -> bytes:
        _notice("ndarray.tostring")
        return array.tobytes(order)

    np.fromstring = fromstring
    # A C type refuses new attributes, so go to the dict behind its read-only view.
    with contextlib.suppress(AttributeError):
        gc.get_referents(vars(np.ndarray))[0]["tostring"] = tostring
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(np.ndarray))
