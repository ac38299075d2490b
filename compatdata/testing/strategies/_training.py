"""Small TF1 training loops that switch between training and test data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st

_OPTIMIZERS = {
    "sgd": lambda tf: tf.train.GradientDescentOptimizer(0.1),
    "momentum": lambda tf: tf.train.MomentumOptimizer(0.05, 0.9),
    "adam": lambda tf: tf.train.AdamOptimizer(0.05),
}


@dataclass(frozen=True)
class TrainingLoop:
    """Call it with a `tf` to get the loss of every step and the final weights."""

    optimizer: str
    switching: str  # "feed", "reinitialize" or "handle"
    order: tuple[str, ...]  # Of "batch", "repeat" and "shuffle".
    rows: int
    batch_size: int
    hidden: tuple[int, ...]
    dropout: float
    seed: int
    epochs: int = 2

    def data(self, split: str) -> tuple[np.ndarray, np.ndarray]:
        """Features and labels of the "train" or "test" split."""
        rows = self.rows if split == "train" else 3
        features = np.random.RandomState(self.seed + rows).randn(rows, 3).astype(np.float32)
        return features, features.sum(1, keepdims=True)

    def dataset(self, tf: Any, tensors: Any) -> Any:
        dataset = tf.data.Dataset.from_tensor_slices(tensors)
        arguments = {"batch": [self.batch_size], "repeat": [2], "shuffle": [5, self.seed]}
        for name in self.order:
            dataset = getattr(dataset, name)(*arguments[name])
        return dataset

    def _inputs(self, tf: Any) -> tuple[Any, Any]:
        """The next batch, and a function that starts a split and returns its feeds."""
        splits = {name: self.data(name) for name in ("train", "test")}
        if self.switching == "feed":
            fed = (tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 1]))
            iterator = tf.data.make_initializable_iterator(self.dataset(tf, fed))
            starts = {
                name: (iterator.initializer, dict(zip(fed, data, strict=True)), None)
                for name, data in splits.items()
            }
        else:
            datasets = {name: self.dataset(tf, data) for name, data in splits.items()}
            structure = (tf.float32, tf.float32), ([None, 3], [None, 1])
            if self.switching == "reinitialize":
                iterator = tf.data.Iterator.from_structure(*structure)
                starts = {n: (iterator.make_initializer(d), {}, None) for n, d in datasets.items()}
            else:
                handle = tf.placeholder(tf.string, [])
                iterator = tf.data.Iterator.from_string_handle(handle, *structure)
                own = {n: tf.data.make_initializable_iterator(d) for n, d in datasets.items()}
                starts = {n: (it.initializer, {}, it.string_handle()) for n, it in own.items()}

        def start(sess: Any, split: str) -> dict[Any, Any]:
            initializer, feeds, string_handle = starts[split]
            sess.run(initializer, feeds)
            return {} if string_handle is None else {handle: sess.run(string_handle)}

        return iterator.get_next(), start

    def __call__(self, tf: Any) -> dict[str, Any]:
        (net, labels), start = self._inputs(tf)
        training = tf.placeholder_with_default(False, [])
        for depth, width in enumerate([*self.hidden, 1]):
            if depth and self.dropout:
                net = tf.layers.dropout(net, self.dropout, seed=self.seed, training=training)
            initializer = tf.glorot_uniform_initializer(self.seed + depth)
            activation = tf.tanh if depth < len(self.hidden) else None
            net = tf.layers.dense(net, width, activation, kernel_initializer=initializer)
        loss = tf.losses.mean_squared_error(labels, net)
        step = tf.train.get_or_create_global_step()
        train = _OPTIMIZERS[self.optimizer](tf).minimize(loss, step)

        history = []
        with tf.Session() as sess:
            sess.run(tf.global_variables_initializer())
            for split in ["train", "test"] * self.epochs:
                feeds = {**start(sess, split), training: split == "train"}
                fetches = [loss, step, train] if split == "train" else [loss]
                try:
                    while True:
                        history.append((split, *sess.run(fetches, feeds)[:2]))
                except tf.errors.OutOfRangeError:
                    pass
            weights = sess.run({variable.name: variable for variable in tf.global_variables()})
        return {"history": history, "weights": weights}


def training_loops() -> st.SearchStrategy[TrainingLoop]:
    """Loops with SGD, Momentum or Adam, seeded initialisers and seeded dropout."""
    return st.builds(
        TrainingLoop,
        optimizer=st.sampled_from(list(_OPTIMIZERS)),
        switching=st.sampled_from(["feed", "reinitialize", "handle"]),
        order=st.permutations(["shuffle", "batch", "repeat"]).map(tuple),
        rows=st.integers(1, 9),
        batch_size=st.integers(1, 5),
        hidden=st.lists(st.integers(1, 5), max_size=2).map(tuple),
        dropout=st.sampled_from([0.0, 0.25]),
        seed=st.integers(1, 99),
    )
