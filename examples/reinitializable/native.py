"""Native compatdata: one model, switched between training and test data every epoch."""

import numpy as np
import tensorflow as tf

import compatdata

rng = np.random.RandomState(3)
moons = rng.randn(40, 2).astype(np.float32)
tides = moons @ np.float32([1.5, -0.5])

train = tf.data.Dataset.from_tensor_slices((moons[:32], tides[:32])).shuffle(32, seed=5).batch(8)
test = tf.data.Dataset.from_tensor_slices((moons[32:], tides[32:])).batch(8)

iterator = compatdata.ReinitializableIterator(train.element_spec)
w = tf.Variable(tf.zeros([2]))


@tf.function
def train_step():
    x, y = iterator.get_next()
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.05 * tape.gradient(loss, w))
    return loss


@tf.function
def test_step():
    x, y = iterator.get_next()
    return tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))


for epoch in range(4):
    iterator.initialize(train)
    losses = [train_step() for _ in range(4)]
    iterator.initialize(test)
    print(f"epoch {epoch}: train {np.mean(losses):.4f} test {test_step():.4f}")
