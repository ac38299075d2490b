"""TF1: features from a Python generator, labels from a CSV file."""

import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf

folder = tempfile.TemporaryDirectory()
prices_path = Path(folder.name, "prices.csv")
prices_path.write_text("order,price\n1,3.5\n2,9.0\n3,4.5\n4,7.5\n")


def orders():
    """The weights of each order's parcels; orders differ in length."""
    rng = np.random.RandomState(6)
    for count in (1, 3, 2, 3):
        yield rng.rand(count)


parcels = tf.data.Dataset.from_generator(orders, tf.float32, [None])
prices = tf.contrib.data.make_csv_dataset(
    str(prices_path), batch_size=2, label_name="price", num_epochs=1, shuffle=False
)
dataset = tf.data.Dataset.zip((parcels.padded_batch(2, [3]), prices.map(lambda _, price: price)))

iterator = dataset.make_initializable_iterator()
x, y = iterator.get_next()
w = tf.get_variable("w", [3], initializer=tf.zeros_initializer())
loss = tf.losses.mean_squared_error(y, tf.tensordot(x, w, 1))
train_op = tf.train.GradientDescentOptimizer(0.2).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(2):
        sess.run(iterator.initializer)
        for _ in range(2):
            print(f"epoch {epoch} loss {sess.run([loss, train_op])[0]:.4f}")
