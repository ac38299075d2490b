"""Native compatdata: three shuffled epochs in one stream, each ending in a short batch."""

import numpy as np
import tensorflow as tf

import compatdata

rng = np.random.RandomState(5)
trails = rng.rand(10, 2).astype(np.float32)
hours = trails @ np.float32([5.0, 2.0])
dataset = tf.data.Dataset.from_tensor_slices((np.arange(10), trails, hours))
dataset = dataset.shuffle(10, seed=9).batch(4).repeat(3)

iterator = compatdata.OneShotIterator(dataset)
w = tf.Variable(tf.zeros([2]))


@tf.function
def train_step():
    rows, x, y = iterator.get_next()  # Once: each call takes another batch.
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.3 * tape.gradient(loss, w))
    return rows, loss


for _ in range(9):
    dealt, value = train_step()
    print(f"rows {dealt} loss {value:.4f}")
