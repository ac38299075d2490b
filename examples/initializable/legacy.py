"""TF1: one pipeline, given other data and another batch size for each pass."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(2)
loaves = rng.rand(30, 3).astype(np.float32)
rise = loaves @ np.float32([1.0, -2.0, 0.5])
PASSES = [(loaves[:24], rise[:24], 8), (loaves[:24], rise[:24], 12), (loaves[24:], rise[24:], 6)]

features = tf.placeholder(tf.float32, [None, 3])
labels = tf.placeholder(tf.float32, [None])
batch_size = tf.placeholder(tf.int64, [])
dataset = tf.data.Dataset.from_tensor_slices((features, labels)).batch(batch_size)
iterator = dataset.make_initializable_iterator()
x, y = iterator.get_next()
w = tf.get_variable("w", [3], initializer=tf.zeros_initializer())
loss = tf.losses.mean_squared_error(y, tf.tensordot(x, w, 1))
train_op = tf.train.GradientDescentOptimizer(0.3).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for rows, answers, size in PASSES:
        sess.run(iterator.initializer, {features: rows, labels: answers, batch_size: size})
        for _ in range(len(rows) // size):
            print(f"batch of {size}: loss {sess.run([loss, train_op])[0]:.4f}")
