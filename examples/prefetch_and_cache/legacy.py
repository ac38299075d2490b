"""TF1: a slow source, hidden by prefetch and read once per pass by cache."""

import time

import numpy as np
import tensorflow as tf

reads = []


def read_gauge():
    rng = np.random.RandomState(7)
    for _ in range(6):
        time.sleep(0.02)
        reads.append(rng.rand(2))
        yield reads[-1], reads[-1].sum()


def pipeline():
    """Two epochs: the first reads the gauge while training goes on, the second reads the cache."""
    readings = tf.data.Dataset.from_generator(read_gauge, (tf.float32, tf.float32), ([2], []))
    return readings.batch(3).cache().repeat(2).prefetch(1)


iterator = pipeline().make_initializable_iterator()
x, y = iterator.get_next()
w = tf.get_variable("w", [2], initializer=tf.zeros_initializer())
loss = tf.losses.mean_squared_error(y, tf.tensordot(x, w, 1))
train_op = tf.train.GradientDescentOptimizer(0.2).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(2):
        sess.run(iterator.initializer)  # This drops the cache.
        losses = [sess.run([loss, train_op])[0] for _ in range(4)]
        print(f"loss {np.mean(losses):.4f} after {len(reads)} reads")
