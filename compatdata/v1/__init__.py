"""The TensorFlow 1 namespace: `import compatdata.v1 as tf`.

Names are resolved on first use, from the tables that `_support` lists.
"""

import sys as _sys

from compatdata import session as _session
from compatdata._tensorflow import patches as _patches
from compatdata.recording import calls as _calls
from compatdata.v1 import _namespace, _servers
from compatdata.v1._data import datasets as _datasets
from compatdata.v1._drift import adapt as _adapt_to_drift

__version__ = _namespace.TF1_VERSION

_patches.redirect_sessions(_session.Session)
_calls.preparations.append(_namespace.adapt_library_of)
_adapt_to_drift()
_datasets.adapt()
_servers.adapt()
_namespace.become(_sys.modules[__name__])
