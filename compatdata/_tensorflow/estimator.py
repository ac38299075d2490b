"""Lets tensorflow-estimator 2.15, the makers' last release, run on a later TensorFlow.

Its modules get an `import` of their own, so that nothing changes for any other code.
"""

import builtins
import importlib
import importlib.abc
import importlib.machinery
import sys
from collections.abc import Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

import tensorflow as tf

from compatdata._once import once
from compatdata._tensorflow import estimator_clusters

PACKAGE = "tensorflow_estimator"
_KERAS_V1 = "tf_keras.api._v1.keras"
# The `tf.*` modules that Estimator expects to come from Keras 2 or from Estimator itself.
_OVERLAID = {
    "keras": "tf_keras",
    "compat.v2.keras": "tf_keras",
    "compat.v1.keras": _KERAS_V1,
    "compat.v1.layers": f"{_KERAS_V1}.__internal__.legacy.layers",
    **dict.fromkeys(["estimator", "compat.v1.estimator"], f"{PACKAGE}._api.v1.estimator"),
}


class _Overlay(ModuleType):
    """A module of real TensorFlow, with those parts put back."""

    def __init__(self, module: ModuleType, prefix: str = "") -> None:
        super().__init__(module.__name__)
        self._module, self._prefix = module, prefix

    def __getattr__(self, name: str) -> Any:
        path = self._prefix + name
        if path in _OVERLAID:
            return importlib.import_module(_OVERLAID[path])
        value = getattr(self._module, name)
        is_above = any(overlaid.startswith(f"{path}.") for overlaid in _OVERLAID)
        return _Overlay(value, f"{path}.") if is_above else value


class _ForTpus:
    """Stands in for a removed module, whose names only code for real TPUs calls."""

    def __getattr__(self, name: str) -> type:
        return type(name, (), {})


_GONE = {
    "tensorflow.python.distribute.estimator_training": estimator_clusters,
    **{
        f"tensorflow.python.tpu.{name}": _ForTpus()
        for name in ("session_support", "tpu_embedding", "tpu_embedding_gradient")
    },
}


class _NoExport:
    """The real decorator would mark TensorFlow's own hooks as deprecated."""

    def __init__(self, *names: str, v1: Sequence[str] | None = None) -> None:
        pass

    def __call__(self, symbol: object) -> object:
        return symbol

    def export_constant(self, module: str, name: str) -> None:
        pass


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    if name in _GONE:
        return _GONE[name]
    if fromlist and f"{name}.{fromlist[0]}" in _GONE:
        return SimpleNamespace(**{fromlist[0]: _GONE[f"{name}.{fromlist[0]}"]})
    if name == f"{PACKAGE}.python.estimator.estimator_export":
        return SimpleNamespace(estimator_export=_NoExport)
    module = builtins.__import__(name, globals, locals, fromlist, level)
    return _Overlay(tf) if module is tf else module


class _Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import}
        super().exec_module(module)


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name.partition(".")[0] != PACKAGE:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is not None and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


@once
def make_importable() -> None:
    sys.meta_path.insert(0, _Finder())
