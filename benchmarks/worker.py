"""One side of a benchmark, in its own process. It answers requests on standard input in JSON."""

import json
import resource
import runpy
import sys
import time
from typing import Any, Dict, List

import numpy as np
import workloads
from workloads import SMALL, TINY, WORKLOADS, Step


def load(side: str) -> Any:
    if side.endswith("compatdata"):
        import compatdata.v1

        return compatdata.v1
    import tensorflow as tf

    if not side.endswith("session"):
        return tf
    from compatdata.testing._sides import REFERENCE_PACKAGE

    tf.compat.v1.disable_v2_behavior()
    return sys.modules[REFERENCE_PACKAGE]  # tf.compat.v1, with the cells and Estimator it has lost.


def hundred_steps(tf: Any, side: str) -> Step:
    element = workloads.batches(tf, SMALL, 16).make_one_shot_iterator().get_next()
    sess, fetches = workloads.legacy_training(tf, TINY, *element)
    if side == "compatdata":
        return lambda: sess.run_steps(fetches, 100, jit_compile=True)[0]
    return lambda: [sess.run(fetches)[0] for _ in range(100)]


def on_a_server(tf: Any) -> Step:
    element = workloads.batches(tf, SMALL, 16).make_one_shot_iterator().get_next()
    server = tf.train.Server.create_local_server()
    sess, fetches = workloads.legacy_training(tf, TINY, *element, target=server.target)
    return lambda: sess.run(fetches)[0]


def traced_draw(tf: Any, native: bool) -> Step:
    import compatdata

    dataset = workloads.batches(tf, SMALL, 16)
    iterator = compatdata.OneShotIterator(dataset) if native else iter(dataset)
    draw = tf.function(lambda: iterator.get_next())
    return lambda: draw()[0].numpy()


class Worker:
    def __init__(self, side: str) -> None:
        self._side, self._tf = side, load(side)
        self._steps: Dict[str, Step] = {}

    def build(self, name: str) -> List[Any]:
        """Returns the first three results, for checking that all sides do the same work."""
        tf, side = self._tf, self._side
        if side != "tf2":
            tf.reset_default_graph()
        if name == "run_steps":
            step = hundred_steps(tf, side)
        elif name == "server":
            step = on_a_server(tf)
        elif name == "changing shapes":
            step = workloads.changing_shapes(tf)
        elif name.endswith(".py"):
            step = runpy.run_path(name)["step"]
        elif name in ("native", "own"):
            step = traced_draw(tf, name == "native")
        else:
            step = getattr(WORKLOADS[name], "tf2" if side == "tf2" else "legacy")(tf)
        self._steps[name] = step
        return [np.asarray(step()).tolist() for _ in range(3)]

    def time(self, name: str, seconds: float) -> float:
        """Seconds for each step."""
        step, count, start = self._steps[name], 0, time.perf_counter()
        while time.perf_counter() - start < seconds:
            step()
            count += 1
        return (time.perf_counter() - start) / count

    def peak(self) -> int:
        """The most memory that the process has held, in bytes."""
        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit

    def first_run(self, op_count: int) -> List[float]:
        """Seconds for the first training step of a deep network, and the loss that it gives."""
        tf = self._tf
        tf.reset_default_graph()
        x = tf.placeholder(tf.float32, [None, 4])
        # A layer, with its gradients, Adam and initialisers, is about 39 ops.
        model = workloads.dense([4] * (op_count // 39 + 1), 16)
        sess, fetches = workloads.legacy_training(tf, model, x, x)
        start = time.perf_counter()
        loss = sess.run(fetches, {x: workloads.table(4, 1, 16)[0]})[0]
        return [time.perf_counter() - start, float(loss), len(sess.graph.get_operations())]

    def peak_memory(self, size: int) -> int:
        """The process's peak, in bytes, after feeding that many bytes to an initializer."""
        tf = self._tf
        rows = tf.placeholder(tf.float32, [None, 256])
        iterator = tf.data.Dataset.from_tensor_slices(rows).batch(16).make_initializable_iterator()
        with tf.Session() as sess:
            sess.run(iterator.initializer, {rows: np.ones((size // 1024, 256), np.float32)})
            assert sess.run(iterator.get_next()).all()
        return self.peak()


if __name__ == "__main__":
    worker = Worker(sys.argv[1])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(worker, method)(*arguments)), flush=True)
