"""The TensorFlow 1 namespace: `import compatdata.v1 as tf`.

Names are resolved on first use, from the tables in `_support`.
"""

from typing import Any as _Any

from compatdata.v1 import _datasets, _namespace

_datasets.adapt()
_root = _namespace.mount()
__version__ = _namespace.TF1_VERSION


def __getattr__(name: str) -> _Any:
    value = globals()[name] = _root.__getattr__(name)
    return value


def __dir__() -> list[str]:
    return dir(_root)
