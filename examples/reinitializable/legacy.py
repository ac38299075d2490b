"""TF1: one model, switched between training and test data every epoch."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(3)
moons = rng.randn(40, 2).astype(np.float32)
tides = moons @ np.float32([1.5, -0.5])

train = tf.data.Dataset.from_tensor_slices((moons[:32], tides[:32])).shuffle(32, seed=5).batch(8)
test = tf.data.Dataset.from_tensor_slices((moons[32:], tides[32:])).batch(8)

iterator = tf.data.Iterator.from_structure(train.output_types, train.output_shapes)
use_train, use_test = iterator.make_initializer(train), iterator.make_initializer(test)
x, y = iterator.get_next()

guess = tf.layers.dense(x, 1, use_bias=False, kernel_initializer=tf.zeros_initializer())
loss = tf.losses.mean_squared_error(y, guess[:, 0])
train_op = tf.train.GradientDescentOptimizer(0.05).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(4):
        sess.run(use_train)
        losses = [sess.run([loss, train_op])[0] for _ in range(4)]
        sess.run(use_test)
        print(f"epoch {epoch}: train {np.mean(losses):.4f} test {sess.run(loss):.4f}")
