"""TF1: one pass over the data, fitting a kite's lift to wind and size."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(1)
kites = rng.rand(40, 2).astype(np.float32)
lift = kites @ np.float32([3.0, 1.0])
dataset = tf.data.Dataset.from_tensor_slices((kites, lift)).batch(8)

x, y = dataset.make_one_shot_iterator().get_next()
w = tf.get_variable("w", [2], initializer=tf.zeros_initializer())
loss = tf.losses.mean_squared_error(y, tf.tensordot(x, w, 1))
train_op = tf.train.GradientDescentOptimizer(0.5).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    try:
        while True:
            print(f"loss {sess.run([loss, train_op])[0]:.4f}")
    except tf.errors.OutOfRangeError:
        print("end of data")
