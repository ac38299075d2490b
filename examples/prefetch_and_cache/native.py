"""Native compatdata: a slow source, hidden by prefetch and read once per pass by cache."""

import time

import numpy as np
import tensorflow as tf

import compatdata

reads = []


def read_gauge():
    rng = np.random.RandomState(7)
    for _ in range(6):
        time.sleep(0.02)
        reads.append(rng.rand(2))
        yield reads[-1], reads[-1].sum()


def pipeline():
    """Two epochs: the first reads the gauge while training goes on, the second reads the cache."""
    readings = tf.data.Dataset.from_generator(
        read_gauge, output_signature=(tf.TensorSpec([2]), tf.TensorSpec([]))
    )
    return readings.batch(3).cache().repeat(2).prefetch(1)


dataset = pipeline()
iterator = compatdata.ReinitializableIterator(dataset.element_spec)
w = tf.Variable(tf.zeros([2]))


@tf.function
def train_step():
    x, y = iterator.get_next()
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.2 * tape.gradient(loss, w))
    return loss


for _ in range(2):
    iterator.initialize(dataset)  # This drops the cache, unless the iterator has replay=False.
    losses = [train_step() for _ in range(4)]
    print(f"loss {np.mean(losses):.4f} after {len(reads)} reads")
