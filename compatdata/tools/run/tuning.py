"""Settings of TensorFlow's runtime that were measured to be faster. It reads them as it loads."""

import os
import sys
from pathlib import Path

_PROCESSORS = Path("/proc/cpuinfo")


def settings() -> dict[str, str]:
    """Environment variables for this machine, without those that the user has set."""
    found = {}
    # TensorFlow turns oneDNN on by itself for recent Intel processors, but not for most of AMD's.
    if _PROCESSORS.exists() and "AuthenticAMD" in _PROCESSORS.read_text():
        found["TF_ENABLE_ONEDNN_OPTS"] = "1"
        # Otherwise it sets up the kernels of a convolution's gradients again on every step.
        found["TF_MKL_OPTIMIZE_PRIMITIVE_MEMUSE"] = "false"
    return {name: value for name, value in found.items() if name not in os.environ}


def apply() -> None:
    # Once TensorFlow is loaded, a change would reach only the processes that this one starts.
    if "tensorflow" not in sys.modules:
        os.environ.update(settings())
