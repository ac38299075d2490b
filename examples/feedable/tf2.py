"""Plain TF2: training pauses for validation, then resumes where it stopped."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(4)
hives = rng.rand(36, 2).astype(np.float32)
honey = hives @ np.float32([2.0, 4.0])
train = tf.data.Dataset.from_tensor_slices((hives[:28], honey[:28])).batch(4).repeat()
valid = tf.data.Dataset.from_tensor_slices((hives[28:], honey[28:])).batch(8)

w = tf.Variable(tf.zeros([2]))


@tf.function
def train_step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.2 * tape.gradient(loss, w))
    return loss


@tf.function
def test_step(x, y):
    return tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))


training = iter(train)  # Made once, so it keeps its place.
for _ in range(3):
    for _ in range(3):
        print(f"train {train_step(*next(training)):.4f}")
    for x, y in valid:
        print(f"valid {test_step(x, y):.4f}")
