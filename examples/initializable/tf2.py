"""Plain TF2: one pipeline, given other data and another batch size for each pass."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(2)
loaves = rng.rand(30, 3).astype(np.float32)
rise = loaves @ np.float32([1.0, -2.0, 0.5])
PASSES = [(loaves[:24], rise[:24], 8), (loaves[:24], rise[:24], 12), (loaves[24:], rise[24:], 6)]

# The signature spares a new trace for each batch size.
BATCH = [tf.TensorSpec([None, 3]), tf.TensorSpec([None])]
w = tf.Variable(tf.zeros([3]))


@tf.function(input_signature=BATCH)
def train_step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.3 * tape.gradient(loss, w))
    return loss


for rows, answers, size in PASSES:
    for x, y in tf.data.Dataset.from_tensor_slices((rows, answers)).batch(size):
        print(f"batch of {size}: loss {train_step(x, y):.4f}")
