"""A Session with a remote target: TensorFlow's own gRPC client, on the recorded graph."""

import os
import threading
import traceback
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensorflow as tf

from compatdata._tensorflow import internals, mode
from compatdata.graph import served
from compatdata.recording import live
from compatdata.session import errors
from compatdata.session.calls import fetches as fetch_structures
from compatdata.session.calls.call import Call, split_feed_dict

_MOST_CALLS = 256
# For each graph, how many of its ops are ready for a server. Its Sessions share that count.
_prepared: weakref.WeakKeyDictionary[tf.Graph, int] = weakref.WeakKeyDictionary()
_preparing = threading.Lock()


def is_remote(target: str | bytes | None) -> bool:
    return bool(target) and target != "local"


def refusal(what: str) -> tf.errors.OpError:
    message = f"{what} needs a Session in this process, and this one runs on a server."
    return tf.errors.UnimplementedError(None, None, f"{message} Make a Session with no target.")


def refuse_under_a_check() -> None:
    """`testing._probe.clusters` stops a checked script. This stops the processes that it starts."""
    if notice := os.environ.get("COMPATDATA_CLUSTER_NOTICE"):
        frames = errors.user_frames(traceback.extract_stack())
        line = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else "an installed library"
        Path(notice).write_bytes(os.fsencode(line))
        raise NotImplementedError("A check cannot use a cluster.")


def _prepare(graph: tf.Graph) -> None:
    """The client sends every new op to the server, whether or not a run needs it."""
    with _preparing:
        if graph.version == _prepared.get(graph):
            return
        ops = [
            op
            for op in graph.get_operations()
            if internals.creation_order(op) > _prepared.get(graph, 0)
        ]
        for op in filter(live.supplier, ops):
            raise refusal(f"{op.name!r} stands for a TF2 object, which")
        served.prepare(graph, ops)
        _prepared[graph] = graph.version


class Client:
    def __init__(self, target: str | bytes, graph: tf.Graph, config: Any) -> None:
        refuse_under_a_check()
        self._graph = graph
        # By the ids of their fetches and feed keys, which each call keeps alive.
        self._calls: dict[object, tuple[Call, Callable[..., list[Any]]]] = {}
        # As in a local Session, an op falls back to the CPU of its task.
        settings = tf.compat.v1.ConfigProto(allow_soft_placement=True)
        settings.MergeFrom(config)
        with mode.recording():
            self._session = internals.grpc_client(target, graph, settings)

    def _resolve(self, leaves: list[Any], keys: list[Any]) -> tuple[Call, Callable[..., list[Any]]]:
        with mode.recording():
            call = Call(leaves, keys, self._graph)
            _prepare(self._graph)
            asked = call.signature
            return call, internals.client_run(
                self._session, asked.fetched, asked.targets, asked.fed
            )

    def run(self, fetches: Any, feed_dict: Any, options: Any, run_metadata: Any) -> Any:
        leaves, (keys, values) = fetch_structures.flatten(fetches), split_feed_dict(feed_dict)
        identity = tuple(map(id, leaves)), tuple(map(id, keys))
        if (found := self._calls.get(identity)) is None:
            if len(self._calls) >= _MOST_CALLS:
                self._calls.clear()
            found = self._calls[identity] = self._resolve(leaves, keys)
        call, send = found
        arrays = call.cast(values)
        try:
            results = send(call.by_tensor(arrays).values(), options, run_metadata)
        except tf.errors.OpError as error:
            raise error.with_traceback(None) from None  # It is about the user's graph.
        return fetch_structures.fill(fetches, iter(call.leaf_values(results, arrays)))

    def partial_run_setup(self, fetches: Any, feeds: Any) -> Any:
        with mode.recording():
            _prepare(self._graph)
            return self._session.partial_run_setup(fetches, feeds)

    def partial_run(self, handle: Any, fetches: Any, feed_dict: Any) -> Any:
        with mode.recording():
            return self._session.partial_run(handle, fetches, feed_dict)

    def list_devices(self) -> list[Any]:
        return self._session.list_devices()

    def close(self) -> None:
        self._session.close()
