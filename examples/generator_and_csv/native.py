"""Native compatdata: features from a Python generator, labels from a CSV file."""

import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf

import compatdata

folder = tempfile.TemporaryDirectory()
prices_path = Path(folder.name, "prices.csv")
prices_path.write_text("order,price\n1,3.5\n2,9.0\n3,4.5\n4,7.5\n")


def orders():
    """The weights of each order's parcels; orders differ in length."""
    rng = np.random.RandomState(6)
    for count in (1, 3, 2, 3):
        yield rng.rand(count)


parcels = tf.data.Dataset.from_generator(orders, output_signature=tf.TensorSpec([None]))
prices = tf.data.experimental.make_csv_dataset(
    str(prices_path), batch_size=2, label_name="price", num_epochs=1, shuffle=False
)
dataset = tf.data.Dataset.zip((parcels.padded_batch(2, [3]), prices.map(lambda _, price: price)))

iterator = compatdata.ReinitializableIterator(dataset.element_spec)
w = tf.Variable(tf.zeros([3]))


@tf.function
def train_step():
    x, y = iterator.get_next()
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(y - tf.tensordot(x, w, 1)))
    w.assign_sub(0.2 * tape.gradient(loss, w))
    return loss


for epoch in range(2):
    iterator.initialize(dataset)
    for _ in range(2):
        print(f"epoch {epoch} loss {train_step():.4f}")
