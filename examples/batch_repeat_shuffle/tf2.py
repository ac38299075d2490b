"""Plain TF2: three shuffled epochs in one stream, each ending in a short batch."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(5)
trails = rng.rand(10, 2).astype(np.float32)
hours = trails @ np.float32([5.0, 2.0])
dataset = tf.data.Dataset.from_tensor_slices((np.arange(10), trails, hours))
dataset = dataset.shuffle(10, seed=9).batch(4).repeat(3)

w = tf.Variable(tf.zeros([2]))


@tf.function
def train_step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.3 * tape.gradient(loss, w))
    return loss


for dealt, x, y in dataset:
    print(f"rows {dealt} loss {train_step(x, y):.4f}")
