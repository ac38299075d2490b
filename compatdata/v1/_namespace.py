"""Modules that resolve TF1 names on demand, and the finder that lets them be imported."""

import functools
import importlib
import importlib.abc
import importlib.machinery
import sys
from collections.abc import Sequence
from types import FunctionType, ModuleType
from typing import Any

from compatdata import _libraries
from compatdata._tensorflow import companions, mode
from compatdata.recording import handed_out
from compatdata.v1 import _history, _support
from compatdata.v1._drift.signatures import with_tf1_parameters
from compatdata.v1._left_out import Absent, UnsupportedError, is_a_plain_import
from compatdata.v1._table import V1, Only

TF1_VERSION = "1.15.5"

_PACKAGE = "compatdata.v1"
_ADAPTATIONS = {
    "tf_keras": ["._keras.adaptation"],
    "tensorflow_estimator": ["._keras.adaptation", "._estimator.adaptation"],
}
_MISSING = object()
_own_dict = vars(ModuleType)["__dict__"].__get__


def load(source: str) -> Any:
    """A table's source, with its library prepared."""
    module, _, attribute = source.partition(":")
    with mode.eager():  # tf-keras picks some classes for the whole process as it is imported.
        companions.prepare(module)
        found = importlib.import_module(module, _PACKAGE)
        for adaptation in _ADAPTATIONS.get(module.partition(".")[0], ()):
            importlib.import_module(adaptation, _PACKAGE)
    return getattr(found, attribute) if attribute else found


def adapt_library_of(original: type) -> None:
    """Unpickling can reach a class before any name of its library has been looked up."""
    if original.__module__.partition(".")[0] in _ADAPTATIONS:
        load(original.__module__)


@functools.cache
def _replacements() -> dict[int, str]:
    v1 = load(V1)
    return {
        id(functools.reduce(getattr, path.split("."), v1)): source
        for path, source in _support.REPLACEMENTS.items()
    }


def _is_under(path: str, parents: Any) -> bool:
    return any(path == parent or path.startswith(f"{parent}.") for parent in parents)


def unsupported(path: str) -> UnsupportedError:
    nearest = max(
        (name for name in _support.ADVICE if _is_under(path, [name])), key=len, default=""
    )
    advice = _support.ADVICE.get(nearest)
    way_out = f"In TF2, use {advice}." if advice else "It has no direct replacement in TF2."
    return UnsupportedError(f"tf.{path} is not supported by compatdata. {way_out}")


def _look_in(source: Any, name: str) -> Any:
    if isinstance(source, Only):
        return _look_in(source.source, name) if name in source.names.split() else _MISSING
    module = load(source) if isinstance(source, str) else source
    if module.__name__.startswith(_PACKAGE) and name not in module.__all__:
        return _MISSING
    value = getattr(module, name, _MISSING)
    if value is _MISSING and hasattr(module, "__path__"):
        submodule = f"{module.__name__}.{name}"
        try:
            return importlib.import_module(submodule)
        except ModuleNotFoundError as absent:
            if not submodule.startswith(absent.name or "?"):
                raise
    return value


def names_in(source: Any) -> list[str]:
    if isinstance(source, Only):
        return source.names.split()
    module = load(source) if isinstance(source, str) else source
    return module.__all__ if module.__name__.startswith(_PACKAGE) else dir(module)


class Namespace(ModuleType):
    """One TF1 module of the drop-in."""

    _package = _PACKAGE

    def __init__(self, path: str, sources: Sequence[Any]) -> None:
        super().__init__(f"{self._package}.{path}".rstrip("."))
        self._prefix = f"{path}." if path else ""
        self.__path__ = []
        self.__spec__ = importlib.machinery.ModuleSpec(self.__name__, None, is_package=True)
        self._sources = (*sources, *_history.MOVED.get(path, ()))

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [name for name in dir(self) if hasattr(self, name)]
        if name.startswith("__") and name not in ("__version__", "__git_version__"):
            raise AttributeError(name)
        if self._prefix + name in _support.SWITCHES:
            return getattr(*self._switch(name))
        try:
            value = self._resolve(name)
        except UnsupportedError as left_out:
            if is_a_plain_import():
                return Absent(f"{self.__name__}.{name}", str(left_out))
            raise
        setattr(self, name, value)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if _own_dict(self).get("_prefix", "") + name in _support.SWITCHES:
            setattr(*self._switch(name), value)
        # Importing a module must not hide the function of the same name that TF1 put over it.
        elif isinstance(value, Namespace) and self._prefix + name in _support.ALIASES:
            return
        elif not isinstance(value, Absent):  # Storing an Absent would make `hasattr` find it.
            super().__setattr__(name, value)

    def _switch(self, name: str) -> tuple[object, str]:
        return mode.settings, _support.SWITCHES[self._prefix + name]

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """Legacy code looks names up here too, as in `tf.nn.__dict__[activation]`."""
        # Not for libraries, which sweep through every module that is loaded.
        if _libraries.is_users(sys._getframe(1).f_code.co_filename):
            for name in dir(self):
                hasattr(self, name)
        return _own_dict(self)

    def __dir__(self) -> list[str]:
        declared = [*_support.MODULES, *_support.ALIASES]
        names = {p.removeprefix(self._prefix) for p in declared if p.startswith(self._prefix)}
        names.update(name for source in self._sources for name in names_in(source))
        # `import *` and sweeps through a module must not turn anything on.
        names -= {path.removeprefix(self._prefix) for path in _support.LOADED_WITH}
        return sorted(name for name in names if name.isidentifier() and name[0] != "_")

    def _resolve(self, name: str) -> Any:
        path = self._prefix + name
        if path in ("compat.v1", "compat.v2.compat.v1"):
            return sys.modules[self._package]
        if path in _support.ALIASES:
            return self._present(path, load(_support.ALIASES[path]))
        if path in _support.MODULES or path in _support.UNSUPPORTED_MODULES:
            if path in _support.LOADED_WITH:
                load(_support.LOADED_WITH[path])
            return type(self)(path, _support.MODULES.get(path, ()))
        if path not in _support.UNSUPPORTED_NAMES:
            # Skip the sources for a contrib file, whose name may also be a function's.
            for source in () if self._is_a_file(path) else self._sources:
                if (value := _look_in(source, name)) is not _MISSING:
                    return self._present(path, value)
        if path in _history.CONTRIB_FILES:
            return type(self)(path, _support.MODULES[_history.CONTRIB_FILES[path]])
        if path in _history.GONE_MODULES:
            return type(self)(path, ())
        if _is_under(path, ["contrib", *_support.LEFT_OUT]):
            raise unsupported(path)
        parent = f"tensorflow.{self._prefix}".rstrip(".")
        raise AttributeError(f"module {parent!r} has no attribute {name!r}")

    def _is_a_file(self, path: str) -> bool:
        return path in _history.CONTRIB_FILES and self._prefix[:-1] in _history.CONTRIB_FILES

    def _present(self, path: str, value: Any) -> Any:
        if isinstance(value, ModuleType):
            wrapped = _libraries.is_wrapped(value.__name__) and value.__name__ != "tensorflow"
            # The real one, so that a test can replace its functions for TensorFlow too.
            wrapped = wrapped and path != "python.platform.tf_logging"
            return type(self)(path, [value]) if wrapped else value
        return self._adapt(path, value)

    def _adapt(self, path: str, value: Any) -> Any:
        if id(value) in _replacements():
            value = load(_replacements()[id(value)])
        adapted = with_tf1_parameters(value, path)
        if not _is_under(path, _support.UNRECORDED):
            adapted = handed_out(adapted)
        return _findable(adapted, value, self.__name__, path.rpartition(".")[2])


def _findable(wrapper: Any, original: Any, module: str, name: str) -> Any:
    """Let pickle find a function's wrapper, which it does by module and name."""
    if wrapper is not original and isinstance(wrapper, FunctionType):
        wrapper.__module__, wrapper.__qualname__ = module, name
    return wrapper


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Serves `import <package>.<path>` from the namespaces."""

    def __init__(self, package: str) -> None:
        self._package = package

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if not name.startswith(f"{self._package}.") or name.startswith(f"{self._package}._"):
            return None
        parent, _, child = name.rpartition(".")
        try:
            module = getattr(sys.modules[parent], child)
        except UnsupportedError as left_out:
            raise ImportError(str(left_out)) from None
        except AttributeError:
            return None
        if not isinstance(module, ModuleType):
            path = name.removeprefix(f"{self._package}.")
            if path not in _support.MODULES:
                return None
            module = type(sys.modules[parent])(path, _support.MODULES[path])
        return importlib.machinery.ModuleSpec(name, self, loader_state=module)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        sys.modules[module.__name__] = module.__spec__.loader_state


def mount(kind: type[Namespace] = Namespace) -> Namespace:
    """The top namespace, with everything under it made importable."""
    sys.meta_path.insert(0, _Finder(kind._package))
    return kind("", _support.MODULES[""])


def become(package: ModuleType) -> None:
    """Make the `compatdata.v1` package itself the top namespace."""
    top = mount()
    vars(package).update(_prefix=top._prefix, _sources=top._sources)
    package.__class__ = Namespace
