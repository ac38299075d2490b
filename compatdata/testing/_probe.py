"""Watches a program's Session runs, with its randomness pinned.

This file also runs by itself under a real TF1 interpreter, so it imports nothing of ours at the
top and keeps to Python 3.6. A run is recorded in built-in types, which any NumPy can read back.
"""

import contextlib
import functools
import itertools
import os
import pickle
import random
import runpy
import sys
import tempfile
import threading
import time
import weakref
import zlib
from collections import Counter
from collections.abc import Mapping
from typing import Any, Callable, Dict, Iterator, List, Tuple

import numpy as np

# (place in the result, name of the fetch, kind of value, content)
Entry = Tuple[str, str, str, Any]
Run = Tuple[str, List[Entry]]

# TensorFlow's default, so that an op with a seed of its own draws what it did without the pin.
GRAPH_SEED = 87654321

_STARTED = time.time()
_HERE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


@contextlib.contextmanager
def _patched(owner: Any, name: str, value: Any) -> Iterator[None]:
    before = vars(owner).get(name, _patched)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if before is _patched:
            delattr(owner, name)
        else:
            setattr(owner, name, before)


def _users_line() -> str:
    frame: Any = sys._getframe()
    while frame is not None:
        path = frame.f_code.co_filename
        if not path.startswith(_HERE) and _LIBRARY_FOLDERS.isdisjoint(path.split(os.sep)):
            return f"{path}:{frame.f_lineno}"
        frame = frame.f_back
    return "an installed library"


class Encoder:
    """Flattens a result into entries, masking handles and the time of day."""

    def __init__(self) -> None:
        self._handles: Dict[bytes, bytes] = {}

    def encode(self, value: Any, fetch: Any = None, place: str = "") -> List[Entry]:
        name = fetch if isinstance(fetch, str) else str(getattr(fetch, "name", ""))
        if type(value).__name__ == "RaggedTensorValue":
            value, fetch = {"values": value.values, "row_splits": value.row_splits}, None
        if isinstance(value, (list, tuple, Mapping)):
            keys = list(value) if isinstance(value, Mapping) else range(len(value))
            entries: List[Entry] = [(place, name, type(value).__name__, [_key(k) for k in keys])]
            for key in keys:
                part = fetch[key] if isinstance(fetch, (list, tuple, Mapping)) else fetch
                entries += self.encode(value[key], part, f"{place}[{_key(key)}]")
            return entries
        op_type = getattr(getattr(fetch, "op", None), "type", "")
        if isinstance(value, bytes):
            if op_type == "IteratorToStringHandle":
                self._handles.setdefault(value, b"handle %d" % len(self._handles))
            elif "Summary" in op_type:
                return self.encode(_summary_values(value), name, f"{place} summary")
            return [(place, name, "bytes", self._handles.get(value, value))]
        if isinstance(value, (np.ndarray, np.generic, float)):
            kind = "array" if isinstance(value, np.ndarray) else "scalar"
            return [(place, name, kind, self._array(np.asarray(value)))]
        if value is None or isinstance(value, (bool, int, str)):
            return [(place, name, type(value).__name__, value)]
        raise TypeError(
            f"Cannot compare the {type(value).__name__} at result{place}. Return what "
            "Session.run gives, or numbers and strings, in lists, tuples and dicts."
        )

    def _array(self, array: np.ndarray) -> Tuple[str, Tuple[int, ...], Any]:
        if array.dtype.kind in "OSU":
            items = [x if isinstance(x, bytes) else str(x) for x in array.ravel().tolist()]
            return "string", array.shape, [self._handles.get(x, x) for x in items]  # type: ignore[arg-type]
        name = array.dtype.name
        if name == "bfloat16":
            array = array.astype(np.float32)
        return name, array.shape, (array.dtype.str, array.tobytes())


def _key(key: Any) -> str:
    is_plain = isinstance(key, (str, bytes, int, float, tuple))
    return repr(key if is_plain else getattr(key, "name", type(key).__name__))


def _summary_values(serialized: bytes) -> Any:
    import tensorflow as tf

    values: Dict[str, Any] = {}
    for value in tf.compat.v1.Summary.FromString(serialized).value:
        kind = value.WhichOneof("value")
        content = getattr(value, kind)
        if kind == "histo":
            totals = [content.min, content.max, content.num, content.sum, content.sum_squares]
            content = [np.array(totals), np.array(content.bucket)]
        elif kind == "tensor":
            content = tf.make_ndarray(content)
        elif kind != "simple_value":
            content = content.SerializeToString()
        elif _STARTED - 256 < content < time.time() + 256:  # A float32 holds it to 128 seconds.
            content = "a timestamp"
        values[f"{len(values)}: {value.tag}"] = content
    return values


class Watcher:
    """Reports each run that its own thread makes. Other threads race, so they are only counted."""

    def __init__(self, report: Callable[[Run], None]) -> None:
        self.encoder, self.unwatched_runs = Encoder(), 0
        self._report, self._thread, self._busy = report, threading.current_thread(), False

    def _watched(self, fetches: Any, run: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if threading.current_thread() is not self._thread:
            self.unwatched_runs += 1
            return run(*args, **kwargs)
        if self._busy:
            return run(*args, **kwargs)
        self._busy = True
        try:
            result = run(*args, **kwargs)
        except Exception as error:
            self._report((_users_line(), [("", _names(fetches), "raised", type(error).__name__)]))
            raise
        finally:
            self._busy = False
        self._report((_users_line(), self.encoder.encode(result, fetches)))
        return result

    @contextlib.contextmanager
    def watching(self, cls: Any) -> Iterator[None]:
        plain_run, plain_partial = cls.run, cls.partial_run
        plain_callable, plain_keras = cls.make_callable, cls._make_callable_from_options

        def run(session: Any, fetches: Any, *args: Any, **kwargs: Any) -> Any:
            return self._watched(fetches, plain_run, session, fetches, *args, **kwargs)

        def partial_run(session: Any, handle: Any, fetches: Any, feed_dict: Any = None) -> Any:
            return self._watched(fetches, plain_partial, session, handle, fetches, feed_dict)

        def make_callable(session: Any, fetches: Any, *args: Any, **kwargs: Any) -> Any:
            function = plain_callable(session, fetches, *args, **kwargs)
            return functools.partial(self._watched, fetches, function)

        def _make_callable_from_options(session: Any, options: Any) -> Any:
            function = plain_keras(session, options)
            return functools.partial(self._watched, list(options.fetch), function)

        with contextlib.ExitStack() as stack:
            for method in (run, partial_run, make_callable, _make_callable_from_options):
                stack.enter_context(_patched(cls, method.__name__, method))
            yield


def _names(fetches: Any) -> str:
    if isinstance(fetches, (list, tuple, Mapping)):
        parts = fetches.values() if isinstance(fetches, Mapping) else fetches
        return ", ".join(_names(part) for part in parts)
    return str(getattr(fetches, "name", fetches))


@contextlib.contextmanager
def pinned_randomness() -> Iterator[None]:
    """Seed whatever the program leaves unseeded, in Python, NumPy and TensorFlow."""
    import tensorflow as tf

    seeds, plain_seed, graph_seed = itertools.count(), random.Random.seed, tf.Graph.seed
    generators = sys.modules[np.random.SeedSequence.__module__]

    def seed(generator: Any, a: Any = None, version: int = 2) -> None:
        is_library = sys._getframe(2).f_globals.get("__name__") == "tempfile"
        plain_seed(generator, next(seeds) if a is None and not is_library else a, version)

    def default_graph_seed(graph: Any) -> int:
        return GRAPH_SEED if graph_seed.fget(graph) is None else graph_seed.fget(graph)

    states = random.getstate(), np.random.get_state()
    with contextlib.ExitStack() as stack:
        for patch in [
            (random.Random, "seed", seed),
            (random, "seed", functools.partial(seed, random.random.__self__)),  # type: ignore[attr-defined]
            (generators, "randbits", lambda bits: next(seeds)),
            (tf.Graph, "seed", property(default_graph_seed, graph_seed.fset)),
        ]:
            stack.enter_context(_patched(*patch))
        stack.callback(random.setstate, states[0])
        stack.callback(np.random.set_state, states[1])
        random.seed(0)
        np.random.seed(0)
        yield


def _pin_temporary_names() -> None:
    """Both sides get the same paths. Each file counts by itself, so libraries shift nothing."""
    counts: Any = Counter()

    def names() -> Iterator[str]:
        frame: Any = sys._getframe(1)
        while frame.f_globals.get("__name__") == "tempfile":
            frame = frame.f_back
        caller = zlib.crc32(os.path.basename(frame.f_code.co_filename).encode())
        while True:
            counts[caller] += 1
            yield f"{caller:08x}_{counts[caller]}"

    tempfile._get_candidate_names = names  # type: ignore[attr-defined]


def _align_tf1() -> None:
    """Give real TF1 today's op seeds and today's order for `shuffle().repeat()`."""
    import tensorflow as tf

    seeding = sys.modules["tensorflow.python.framework.random_seed"]
    plain_get_seed = seeding.get_seed
    counters: Any = weakref.WeakKeyDictionary()

    def get_seed(op_seed: Any) -> Any:
        if op_seed is None:
            op_seed = next(counters.setdefault(tf.get_default_graph(), itertools.count()))
        return plain_get_seed(op_seed)

    seeding.get_seed = get_seed  # type: ignore[attr-defined]
    options = getattr(getattr(tf.data, "experimental", None), "OptimizationOptions", None)
    if options is not None:
        rewrites = options._static_optimizations
        options._static_optimizations = lambda self: [
            name for name in rewrites(self) if name != "shuffle_and_repeat_fusion"
        ]
        fused: Any = sys.modules["tensorflow.python.data.experimental.ops.shuffle_ops"]
        fused._ShuffleAndRepeatDataset = lambda dataset, size, count=None, seed=None: (
            dataset.shuffle(size, seed).repeat(count)
        )


def run_plainly(script: str, arguments: List[str]) -> None:
    sys.argv, sys.path[0] = [script, *arguments], os.path.dirname(os.path.realpath(script))
    runpy.run_path(script, run_name="__main__")


def record(session_class: Any, start: Callable[[str, List[str]], None], words: List[str]) -> None:
    """Start a script, and pickle its runs to a log, followed by the count of unwatched runs."""
    log_path, max_runs, script, *arguments = words
    _pin_temporary_names()
    runs, process = itertools.count(1), os.getpid()
    with open(log_path, "ab", buffering=0) as log, contextlib.ExitStack() as stack:

        def report(run: Run) -> None:
            if os.getpid() == process:
                log.write(pickle.dumps(run, protocol=4))
                if next(runs) == int(max_runs):
                    sys.stdout.flush()
                    os._exit(0)

        watcher = Watcher(report)
        stack.callback(lambda: log.write(pickle.dumps(watcher.unwatched_runs, protocol=4)))
        stack.enter_context(pinned_randomness())
        if session_class is not None:
            stack.enter_context(watcher.watching(session_class))
        start(script, arguments)


def _record_real_tf1() -> None:
    import tensorflow as tf

    if not tf.__version__.startswith("1."):
        sys.exit(f"{sys.executable} has TensorFlow {tf.__version__}, not TensorFlow 1.")
    _align_tf1()
    record(tf.Session.__base__, run_plainly, sys.argv[1:])


if __name__ == "__main__":
    _record_real_tf1()
