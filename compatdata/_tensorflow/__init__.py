"""The one place that imports private TensorFlow, checks its version or patches it."""

import importlib

import tensorflow as tf

SUPPORTED_VERSIONS = "2.16 to 2.22"

try:
    for _module in ("internals", "runtime", "mode", "patches", "reference"):
        importlib.import_module(f"{__name__}.{_module}")
except (ImportError, AttributeError) as moved:
    raise ImportError(
        f"compatdata does not work with TensorFlow {tf.__version__}: a private API that it needs "
        f"has moved ({moved}). Install TensorFlow {SUPPORTED_VERSIONS}, with the tf-keras release "
        "of the same number."
    ) from moved
