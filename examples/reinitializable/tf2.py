"""Plain TF2: one model, switched between training and test data every epoch."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(3)
moons = rng.randn(40, 2).astype(np.float32)
tides = moons @ np.float32([1.5, -0.5])


def train():
    """Built anew each epoch to replay TF1's order. Build it once for a new order each epoch."""
    return tf.data.Dataset.from_tensor_slices((moons[:32], tides[:32])).shuffle(32, seed=5).batch(8)


w = tf.Variable(tf.zeros([2]))


@tf.function
def train_step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.05 * tape.gradient(loss, w))
    return loss


@tf.function
def test_step(x, y):
    return tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))


for epoch in range(4):
    losses = [train_step(x, y) for x, y in train()]
    print(
        f"epoch {epoch}: train {np.mean(losses):.4f} test {test_step(moons[32:], tides[32:]):.4f}"
    )
