"""Native compatdata: one pass over the data, fitting a kite's lift to wind and size."""

import numpy as np
import tensorflow as tf

import compatdata

rng = np.random.RandomState(1)
kites = rng.rand(40, 2).astype(np.float32)
lift = kites @ np.float32([3.0, 1.0])
dataset = tf.data.Dataset.from_tensor_slices((kites, lift)).batch(8)

iterator = compatdata.OneShotIterator(dataset)
w = tf.Variable(tf.zeros([2]))


@tf.function
def train_step():
    x, y = iterator.get_next()
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.5 * tape.gradient(loss, w))
    return loss


try:
    while True:
        print(f"loss {train_step():.4f}")
except tf.errors.OutOfRangeError:
    print("end of data")
