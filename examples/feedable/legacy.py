"""TF1: training pauses for validation, then resumes where it stopped."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(4)
hives = rng.rand(36, 2).astype(np.float32)
honey = hives @ np.float32([2.0, 4.0])
train = tf.data.Dataset.from_tensor_slices((hives[:28], honey[:28])).batch(4).repeat()
valid = tf.data.Dataset.from_tensor_slices((hives[28:], honey[28:])).batch(8)

handle = tf.placeholder(tf.string, [])
iterator = tf.data.Iterator.from_string_handle(handle, train.output_types, train.output_shapes)
x, y = iterator.get_next()
training, validation = train.make_one_shot_iterator(), valid.make_initializable_iterator()
w = tf.get_variable("w", [2], initializer=tf.zeros_initializer())
loss = tf.losses.mean_squared_error(y, tf.tensordot(x, w, 1))
train_op = tf.train.GradientDescentOptimizer(0.2).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    on_train, on_valid = sess.run([training.string_handle(), validation.string_handle()])
    for _ in range(3):
        for _ in range(3):
            print(f"train {sess.run([loss, train_op], {handle: on_train})[0]:.4f}")
        sess.run(validation.initializer)
        print(f"valid {sess.run(loss, {handle: on_valid}):.4f}")
