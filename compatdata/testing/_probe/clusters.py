"""A check cannot follow a program into other processes, so it starts and joins no cluster."""

import contextlib
import importlib
import os
import pathlib
from typing import Any, Iterator

from .patching import patched
from .watching import users_line

# Names the file that gets the line which asked for a cluster. The check then stops the script.
NOTICE = "COMPATDATA_CLUSTER_NOTICE"


@contextlib.contextmanager
def refused() -> Iterator[None]:
    server = importlib.import_module("tensorflow.python.training.server_lib").Server
    client = importlib.import_module("tensorflow.python.client.session").BaseSession
    connect = client.__init__

    def refuse(*_: Any, **__: Any) -> None:
        pathlib.Path(os.environ[NOTICE]).write_bytes(os.fsencode(users_line()))
        raise NotImplementedError("A check cannot use a cluster.")

    def start(session: Any, target: Any = "", *args: Any, **kwargs: Any) -> None:
        if target and target != "local":
            session._session = None  # Its destructor reads this.
            refuse()
        connect(session, target, *args, **kwargs)

    with patched(server, "__init__", refuse), patched(client, "__init__", start):
        yield
