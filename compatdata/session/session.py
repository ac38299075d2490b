"""`Session` and `InteractiveSession`."""

import contextlib
import time
import warnings
import weakref
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from compatdata._tensorflow import internals, mode
from compatdata._warnings import CompatdataWarning
from compatdata.recording import recorded
from compatdata.session import remote
from compatdata.session.calls import fetches as fetch_structures
from compatdata.session.calls.cache import PlanCache
from compatdata.session.calls.call import split_feed_dict
from compatdata.session.calls.partial import PartialRun
from compatdata.session.engine import devices
from compatdata.session.engine.plan import Engine
from compatdata.session.export import objects
from compatdata.session.xla.steps import Steps

_CLOSED = "Attempted to use a closed Session."
_thread = mode.thread
_default_graph = recorded(tf.compat.v1.get_default_graph)


class Device(NamedTuple):
    name: str
    device_type: str
    memory_limit_bytes: int


def _release(engine: Engine, plans: PlanCache) -> None:
    plans.clear()
    engine.release()


class Session(internals.SessionInterface):
    """TF1's Session. It runs on TF2's eager runtime, or on the server that `target` names."""

    def __init__(self, target: str = "", graph: tf.Graph | None = None, config: Any = None):
        if not isinstance(target, str | bytes | None):
            raise TypeError(
                f"target must be a string, but got {type(target)}. Pass a graph as graph=... and "
                "a ConfigProto as config=..."
            )
        if graph is not None and not isinstance(graph, tf.Graph):
            raise TypeError(f"graph must be a tf.Graph, but got {type(graph)}")
        if config is not None and not isinstance(config, tf.compat.v1.ConfigProto):
            raise TypeError(f"config must be a tf.ConfigProto, but got {type(config)}")
        self._graph = _default_graph() if graph is None else graph
        self._config = tf.compat.v1.ConfigProto() if config is None else config
        self._timeout_ms = self._config.operation_timeout_in_ms
        self._closed = False
        self._blocks: contextlib.ExitStack | None = None
        self._target, self._client = target or "", None
        if remote.is_remote(target):
            self._client = remote.Client(target, self._graph, self._config)
            return
        self._engine = Engine(self._graph, self._config)
        self._plans = PlanCache(self._engine)
        self._steps = Steps(self._engine, self._plans)
        self._release = weakref.finalize(self, _release, self._engine, self._plans)
        self._release.atexit = False
        self._runs = self._engine.runs

    @property
    def graph(self) -> tf.Graph:
        return self._graph

    @property
    def graph_def(self) -> tf.compat.v1.GraphDef:
        return self._graph.as_graph_def(add_shapes=self._config.graph_options.infer_shapes)

    @property
    def sess_str(self) -> str:
        return self._target

    def list_devices(self) -> list[Device]:
        if self._client:
            return self._client.list_devices()
        return [Device(*found) for found in devices.listed(self._config)]

    def run(
        self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None
    ) -> Any:
        """Run the fetches and return their values in the same structure."""
        if self._client is not None:
            self._require_open()
            return self._client.run(fetches, feed_dict, options, run_metadata)
        # Generators and py_funcs may run on this thread, and expect it as TF2 left it.
        was_recording = _thread.recording
        if was_recording:
            mode.swap()
        runs = self._runs
        runs.active.append(None)  # This is `runs.counted()`, without the cost of its calls.
        try:
            if self._closed:
                raise RuntimeError(_CLOSED)
            # Fast path: a training loop repeats one flat call, and Python overhead matters here.
            kind = type(fetches)
            leaves = fetches if kind is list or kind is tuple else (fetches,)
            found = self._plans.known(leaves, feed_dict)
            values: Collection[Any]
            if found is None:
                keys, values = split_feed_dict(feed_dict)
                call, plan = self._plans.resolve(fetch_structures.flatten(fetches), keys, values)
            else:
                (call, plan), values = found, feed_dict.values() if feed_dict else ()
            arrays = call.cast(values) if values else []
            feeds = call.tensors(arrays, kept=plan.keeps_feeds) if values else []
            deadline = self._deadline(options) if options or self._timeout_ms else None
            results = call.leaf_values(internals.as_numpy(plan.run(feeds, deadline)), arrays)
            if found is None:
                return fetch_structures.fill(fetches, iter(results))
            return results if kind is list else tuple(results) if kind is tuple else results[0]
        except tf.errors.OpError as error:
            error.__traceback__ = None  # It is about the user's graph; our frames add nothing.
            raise
        finally:
            runs.active.pop()
            if self._closed:
                runs.release_if_idle()
            if was_recording:
                mode.swap()

    def run_steps(
        self, fetches: Any, n: int, feed_dict: Any = None, *, jit_compile: bool = False
    ) -> Any:
        """Do `n` runs, and return each fetch's values stacked along a new first axis.

        If a run fails, as at the end of the data, its error has the finished runs' stacked values
        as `results` and their number as `steps`. `jit_compile` compiles the runs with XLA.
        """
        self._require_local("run_steps")
        with self._runs.counted(), mode.eager():
            self._require_open()
            return self._steps.run(fetches, n, feed_dict, jit_compile, lambda: self._deadline(None))

    def variable(self, variable: Any) -> tf.Variable:
        """This Session's copy of a resource variable, as a live TF2 `tf.Variable`."""
        self._require_local("variable")
        return objects.live_variable(self._engine, variable)

    def as_function(self, fetches: Any, feeds: Any = ()) -> objects.SessionFunction:
        """A `tf.function` from `feeds` to the fetches, in a callable and exportable module."""
        self._require_local("as_function")
        return objects.as_function(self._engine, self, fetches, feeds)

    def as_dataset(
        self, fetches: Any, initializer: Any = None, feed_dict: Any = None
    ) -> tf.data.Dataset:
        """A TF2 dataset that runs the fetches until their data ends, after any `initializer`."""
        self._require_open()
        return objects.as_dataset(self, fetches, initializer, feed_dict)

    def _require_open(self) -> None:
        if self._closed:
            raise RuntimeError(_CLOSED)

    def _require_local(self, method: str) -> None:
        self._require_open()
        if self._client:
            raise remote.refusal(f"Session.{method}")

    def _deadline(self, options: Any) -> float | None:
        if options and options.trace_level:
            warnings.warn(
                "trace_level has no effect here. Profile with tf.profiler.",
                CompatdataWarning,
                stacklevel=3,
            )
        timeout_ms = (options and options.timeout_in_ms) or self._timeout_ms
        return time.monotonic() + timeout_ms / 1000 if timeout_ms > 0 else None

    def make_callable(
        self, fetches: Any, feed_list: Sequence[Any] | None = None, accept_options: bool = False
    ) -> Callable[..., Any]:
        """A function that takes one value for each entry of `feed_list` and runs the fetches."""
        if feed_list is not None and not isinstance(feed_list, list | tuple):
            raise TypeError("`feed_list` must be a list or tuple.")
        keys = feed_list or ()
        for leaf in fetch_structures.flatten(fetches):
            fetch_structures.Fetch(leaf, self._graph)

        def run(*values: Any, **options: Any) -> Any:
            extra = values[len(keys) :] if accept_options else ()
            return self.run(fetches, dict(zip(keys, values, strict=False)), *extra, **options)

        return run

    def _make_callable_from_options(self, options: Any) -> Callable[..., Any]:
        """How Keras runs a model in graph mode."""
        feeds, fetches, targets = list(options.feed), list(options.fetch), list(options.target)
        connections = [(link.from_tensor, link.to_tensor) for link in options.tensor_connection]
        sources, sinks = [link[0] for link in connections], [link[1] for link in connections]

        def run(*values: Any, run_metadata: Any = None) -> list[Any]:
            feed_dict = dict(zip(feeds, values, strict=True))
            if sources:
                feed_dict.update(zip(sinks, self.run(sources, feed_dict), strict=True))
            return self.run([fetches, targets], feed_dict)[0]

        return run

    def partial_run_setup(self, fetches: Any, feeds: Any = None) -> PartialRun:
        self._require_open()
        if self._client:
            return self._client.partial_run_setup(fetches, feeds)
        if not isinstance(feeds, list | tuple):
            feeds = [] if feeds is None else [feeds]
        return PartialRun(self._graph, self._plans, fetches, feeds)

    def partial_run(self, handle: PartialRun, fetches: Any, feed_dict: Any = None) -> Any:
        if self._client:
            return self._client.partial_run(handle, fetches, feed_dict)
        if not isinstance(handle, PartialRun) or handle.plans is not self._plans:
            message = "Must run 'setup' before performing partial runs! Pass the result of this "
            raise tf.errors.InvalidArgumentError(
                None, None, f"{message}Session's partial_run_setup."
            )
        with self._runs.counted():
            self._require_open()
            return handle.run(fetches, feed_dict)

    def as_default(self) -> contextlib.AbstractContextManager["Session"]:
        """A block in which `eval()` and `op.run()` use this Session. It stays open afterwards."""
        return internals.default_session(self)

    def __enter__(self) -> "Session":
        if self._blocks is not None:
            raise RuntimeError(
                "Session context managers are not re-entrant. Use `Session.as_default()` to enter "
                "a session multiple times."
            )
        self._blocks = contextlib.ExitStack()
        self._blocks.enter_context(self._graph.as_default())
        self._blocks.enter_context(self.as_default())
        return self

    def __exit__(self, *exception: Any) -> None:
        self._leave_blocks()
        self.close()

    def _leave_blocks(self) -> None:
        blocks, self._blocks = self._blocks, None
        if blocks is not None:
            blocks.close()

    @staticmethod
    def reset(target: str, containers: Sequence[str] | None = None, config: Any = None) -> None:
        """Clear these containers of variables and queues on a server, or its default one."""
        if not remote.is_remote(target):
            message = "Session.reset is for servers. Close the Session, which frees what it holds."
            raise tf.errors.UnimplementedError(None, None, message)
        internals.reset_containers(target, containers, config)

    def close(self) -> None:
        """Cancel runs that are waiting and free this Session's variables, queues and iterators."""
        self._closed = True
        if self._client:
            self._client.close()
            return
        self._engine.waiter.close()
        self._runs.release_after_last(self._release)


@contextlib.contextmanager
def _on_stack(stack: list[Any], item: Any) -> Iterator[None]:
    """Unlike TensorFlow's own blocks, this may end in any order."""
    stack.append(item)
    try:
        yield
    finally:
        if item in stack:
            stack.remove(item)


class InteractiveSession(Session):
    """A Session that is the default from its creation until it is closed."""

    def __init__(self, target: str = "", graph: tf.Graph | None = None, config: Any = None):
        super().__init__(target, graph, config)
        self._defaults = contextlib.ExitStack()
        self._defaults.enter_context(_on_stack(internals.default_session_stack.stack, self))
        if graph is not None:
            self._defaults.enter_context(graph.as_default())

    def close(self) -> None:
        self._defaults.close()
        super().close()
