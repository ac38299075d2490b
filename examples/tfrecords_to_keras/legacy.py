"""TF1: writing TFRecords, parsing them, and training with Keras's fit."""

import tempfile

import numpy as np
import tensorflow as tf

folder = tempfile.TemporaryDirectory()
path = f"{folder.name}/plots.tfrecord"
with tf.python_io.TFRecordWriter(path) as writer:
    for soil in np.random.RandomState(8).rand(14, 3):
        example = tf.train.Example()
        example.features.feature["soil"].float_list.value.extend(soil)
        example.features.feature["crop"].float_list.value.append(soil.sum())
        writer.write(example.SerializeToString())


def parse(record):
    shapes = {"soil": [3], "crop": [1]}
    features = {name: tf.FixedLenFeature(shape, tf.float32) for name, shape in shapes.items()}
    parsed = tf.parse_single_example(record, features)
    return parsed["soil"], parsed["crop"]


# The last two of the 14 records are dropped, so every batch has the same static shape.
dataset = tf.data.TFRecordDataset(path).map(parse).batch(4, drop_remainder=True)
layers = [tf.keras.layers.InputLayer((3,)), tf.keras.layers.Dense(1, kernel_initializer="zeros")]
model = tf.keras.Sequential(layers)
model.compile(tf.train.GradientDescentOptimizer(0.1), "mse")

history = model.fit(dataset.repeat(), epochs=3, steps_per_epoch=3, shuffle=False, verbose=0)
for loss in history.history["loss"]:
    print(f"loss {loss:.4f}")
