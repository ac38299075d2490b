"""Long runs that must not grow. Exits 1 if resident memory rises by more than the allowance."""

import os
import sys
import threading
from collections.abc import Callable

import numpy as np
import psutil

import compatdata.v1 as tf

ALLOWANCE_MIB = 30


def stays_flat(title: str, count: int, work: Callable[[], object]) -> bool:
    """The first tenth is a warm-up, in which pools and caches fill."""
    process, readings = psutil.Process(os.getpid()), []
    for _ in range(10):
        for _ in range(count // 10):
            work()
        readings.append((process.memory_info().rss / 2**20, process.num_threads()))
    (early, early_threads), (late, late_threads) = readings[0], readings[-1]
    print(
        f"{count:,} {title}: {early:.0f} to {late:.0f} MiB,",
        f"{early_threads} to {late_threads} threads",
    )
    return late - early < ALLOWANCE_MIB


def main() -> bool:
    rows = tf.placeholder(tf.float32, [None, 2])
    dataset = tf.data.Dataset.from_tensor_slices(rows).shuffle(99).cache().repeat().batch(4)
    iterator = dataset.map(tf.square).prefetch(1).make_initializable_iterator()
    loss = tf.reduce_sum(iterator.get_next() * tf.Variable(1.0))
    train = tf.train.GradientDescentOptimizer(1e-6).minimize(loss)
    feeds = {rows: np.ones((4096, 2))}
    sess = tf.Session()
    sess.run([tf.global_variables_initializer(), iterator.initializer], feeds)

    with tf.Graph().as_default() as graph:
        large = [tf.Variable(tf.ones([5 * 2**20]), use_resource=flag) for flag in (False, True)]
        lines = tf.data.Dataset.from_generator(lambda: range(9), tf.int64).prefetch(1)
        fetches = [[v.initializer for v in large], lines.make_one_shot_iterator().get_next()]

    def open_and_close() -> None:
        with tf.Session(graph=graph) as short:
            short.run(fetches)

    verdicts = [
        stays_flat("runs", 1_000_000, lambda: sess.run([loss, train])),
        stays_flat(
            "re-initialisations",
            5_000,
            lambda: sess.run(iterator.initializer, feeds) or sess.run(loss),
        ),
        stays_flat("closed Sessions of 40 MiB", 50, open_and_close),
    ]
    print(f"Python threads left: {threading.active_count()}")
    return all(verdicts)


if __name__ == "__main__":
    sys.exit(not main())
