"""Runs probes with every Session on a server: `python -m tests.semantics.on_server [MODULE ...]`.

It prints those whose answer is not that of a Session in the process. Run it under `unshare -rn`.
"""

import sys
from unittest import mock

from compatdata.session import Session
from compatdata.testing._sides import on_drop_in
from tests.semantics.answers import roughly
from tests.semantics.probes import PROBES, observe


def answer(name):
    with on_drop_in() as tf:
        try:
            return observe(name, tf)
        except Exception as error:
            return f"{type(error).__name__}: {error}"


def main(modules):
    names = [n for n, p in PROBES.items() if not modules or p.__module__.split(".")[-1] in modules]
    with on_drop_in() as tf:
        server, plain = tf.train.Server.create_local_server(), Session.__init__

    def connect(session, target="", graph=None, config=None):
        # Otherwise each probe would find the last one's variables on the server.
        own = tf.ConfigProto(isolate_session_state=True)
        own.MergeFrom(config or tf.ConfigProto())
        plain(session, target or server.target, graph, own)

    agreeing = 0
    for name in names:
        wanted = answer(name)
        with mock.patch.object(Session, "__init__", connect):
            got = answer(name)
        if got == roughly(wanted):
            agreeing += 1
        else:
            print(f"{name}: {got!r:.200} for {wanted!r:.200}", flush=True)
    print(f"{agreeing} of {len(names)} agree")
    return 0 if agreeing == len(names) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
