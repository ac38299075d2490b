"""Native compatdata: training pauses for validation, then resumes where it stopped."""

import numpy as np
import tensorflow as tf

import compatdata

rng = np.random.RandomState(4)
hives = rng.rand(36, 2).astype(np.float32)
honey = hives @ np.float32([2.0, 4.0])
train = tf.data.Dataset.from_tensor_slices((hives[:28], honey[:28])).batch(4).repeat()
valid = tf.data.Dataset.from_tensor_slices((hives[28:], honey[28:])).batch(8)

iterator = compatdata.FeedableIterator(train.element_spec)
training = compatdata.OneShotIterator(train)
validation = compatdata.ReinitializableIterator(valid.element_spec)
w = tf.Variable(tf.zeros([2]))


@tf.function
def train_step(handle):
    x, y = iterator.get_next(handle)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.2 * tape.gradient(loss, w))
    return loss


@tf.function
def test_step(handle):
    x, y = iterator.get_next(handle)
    return tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))


on_train, on_valid = training.string_handle(), validation.string_handle()
for _ in range(3):
    for _ in range(3):
        print(f"train {train_step(on_train):.4f}")
    validation.initialize(valid)
    print(f"valid {test_step(on_valid):.4f}")
