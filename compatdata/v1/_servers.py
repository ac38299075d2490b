"""`tf.train.Server` is TensorFlow's own. This adds a warning, and a refusal under a check."""

import sys
from collections.abc import Callable
from typing import Any

from compatdata._once import once
from compatdata._tensorflow import patches
from compatdata.session import remote


@once
def _warn() -> None:
    print(
        "compatdata: a TensorFlow server listens on every network interface, even if its address "
        "is 127.0.0.1, and runs any graph that it is sent. Keep it behind a firewall.",
        file=sys.stderr,
    )


def _starting(initialize: Callable[..., None], *args: Any, **kwargs: Any) -> None:
    remote.refuse_under_a_check()
    _warn()
    initialize(*args, **kwargs)


def adapt() -> None:
    patches.redirect("server", _starting)
