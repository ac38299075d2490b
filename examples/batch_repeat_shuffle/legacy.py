"""TF1: three shuffled epochs in one stream, each ending in a short batch."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(5)
trails = rng.rand(10, 2).astype(np.float32)
hours = trails @ np.float32([5.0, 2.0])
dataset = tf.data.Dataset.from_tensor_slices((np.arange(10), trails, hours))
dataset = dataset.shuffle(10, seed=9).batch(4).repeat(3)

rows, x, y = dataset.make_one_shot_iterator().get_next()
w = tf.get_variable("w", [2], initializer=tf.zeros_initializer())
loss = tf.losses.mean_squared_error(y, tf.tensordot(x, w, 1))
train_op = tf.train.GradientDescentOptimizer(0.3).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(9):
        dealt, value, _ = sess.run([rows, loss, train_op])
        print(f"rows {dealt} loss {value:.4f}")
