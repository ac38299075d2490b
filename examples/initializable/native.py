"""Native compatdata: one pipeline, given other data and another batch size for each pass."""

import numpy as np
import tensorflow as tf

import compatdata

rng = np.random.RandomState(2)
loaves = rng.rand(30, 3).astype(np.float32)
rise = loaves @ np.float32([1.0, -2.0, 0.5])
PASSES = [(loaves[:24], rise[:24], 8), (loaves[:24], rise[:24], 12), (loaves[24:], rise[24:], 6)]


def build(features, labels, batch_size):
    return tf.data.Dataset.from_tensor_slices((features, labels)).batch(batch_size)


iterator = compatdata.InitializableIterator(
    build,
    {
        "features": tf.TensorSpec([None, 3], tf.float32),
        "labels": tf.TensorSpec([None], tf.float32),
        "batch_size": tf.TensorSpec([], tf.int64),
    },
)
w = tf.Variable(tf.zeros([3]))


@tf.function
def train_step():
    x, y = iterator.get_next()
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.3 * tape.gradient(loss, w))
    return loss


for rows, answers, size in PASSES:
    iterator.initialize(features=rows, labels=answers, batch_size=size)
    for _ in range(len(rows) // size):
        print(f"batch of {size}: loss {train_step():.4f}")
