"""Each workload as legacy code and as hand-written TF2. The legacy half also runs on TF 1.15.

A builder takes a `tf` and returns a step: a function that does one unit of work and returns
something to compare.
"""

import itertools
import os
import queue
import tempfile
import threading
import time
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

import numpy as np

Step = Callable[[], Any]
Builder = Callable[[Any], Step]

SMALL, WIDE = (2, 8, 8, 1), (784, 256, 10)
RECORDS = os.path.join(tempfile.gettempdir(), "compatdata-benchmark.tfrecord")


def table(inputs: int, outputs: int, rows: int = 1024) -> Tuple[np.ndarray, np.ndarray]:
    rng = np.random.RandomState(0)
    return rng.rand(rows, inputs).astype(np.float32), rng.rand(rows, outputs).astype(np.float32)


def batches(tf: Any, widths: Sequence[int], size: int) -> Any:
    return tf.data.Dataset.from_tensor_slices(table(widths[0], widths[-1])).repeat().batch(size)


def starting_weights(shapes: Sequence[Sequence[int]]) -> List[np.ndarray]:
    rng = np.random.RandomState(1)
    return [(rng.randn(*shape) / np.sqrt(np.prod(shape[:-1]))).astype("f") for shape in shapes]


class Model(NamedTuple):
    widths: Sequence[int]
    batch_size: int
    shapes: Sequence[Sequence[int]]
    forward: Callable[[Any, Any, List[Any]], Any]


def dense(widths: Sequence[int], batch_size: int) -> Model:
    def forward(tf: Any, x: Any, weights: List[Any]) -> Any:
        for kernel, bias in zip(weights[::2], weights[1::2]):
            x = tf.tanh(tf.nn.bias_add(tf.matmul(x, kernel), bias))
        return x

    shapes = [shape for pair in zip(widths, widths[1:]) for shape in (pair, pair[1:])]
    return Model(widths, batch_size, shapes, forward)


def _convolve(tf: Any, x: Any, weights: List[Any]) -> Any:
    x = tf.reshape(x, [-1, 28, 28, 1])
    for kernel in weights[:2]:
        x = tf.nn.max_pool2d(tf.nn.relu(tf.nn.conv2d(x, kernel, 1, "SAME")), 2, 2, "SAME")
    return tf.matmul(tf.reshape(x, [-1, 7 * 7 * 16]), weights[2])


TINY, LARGE = dense(SMALL, 16), dense(WIDE, 128)
CONVNET = Model((784, 10), 32, [(3, 3, 1, 8), (3, 3, 8, 16), (784, 10)], _convolve)


def legacy_training(
    tf: Any, model: Model, x: Any, y: Any, target: str = ""
) -> Tuple[Any, List[Any]]:
    weights = [tf.Variable(value) for value in starting_weights(model.shapes)]
    loss = tf.reduce_mean(tf.square(model.forward(tf, x, weights) - y))
    train = tf.train.AdamOptimizer(0.001).minimize(loss)
    sess = tf.Session(target)
    sess.run(tf.global_variables_initializer())
    return sess, [loss, train]


def tf2_training(tf: Any, model: Model) -> Callable[[Any, Any], Any]:
    weights = [tf.Variable(value) for value in starting_weights(model.shapes)]
    adam = tf.keras.optimizers.Adam(0.001, epsilon=1e-8)

    def train(x: Any, y: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(model.forward(tf, x, weights) - y))
        adam.apply_gradients(zip(tape.gradient(loss, weights), weights))
        return loss

    return train


class Workload(NamedTuple):
    group: str
    legacy: Builder
    tf2: Optional[Builder]


def reading(group: str, pipeline: Callable[[Any], Any]) -> Workload:
    def legacy(tf: Any) -> Step:
        element, sess = pipeline(tf).make_one_shot_iterator().get_next(), tf.Session()
        return lambda: sess.run(element)[0]

    def tf2(tf: Any) -> Step:
        iterator = iter(pipeline(tf))
        return lambda: tf.nest.map_structure(np.asarray, next(iterator))[0]

    return Workload(group, legacy, tf2)


def from_iterator(group: str, model: Model) -> Workload:
    def legacy(tf: Any) -> Step:
        element = batches(tf, model.widths, model.batch_size).make_one_shot_iterator().get_next()
        sess, fetches = legacy_training(tf, model, *element)
        return lambda: sess.run(fetches)[0]

    def tf2(tf: Any) -> Step:
        iterator, train = iter(batches(tf, model.widths, model.batch_size)), tf2_training(tf, model)
        step = tf.function(lambda: train(*next(iterator)))
        return lambda: step().numpy()

    return Workload(group, legacy, tf2)


def _array_batches() -> Any:
    return itertools.cycle(list(zip(*(np.split(array, 64) for array in table(2, 1)))))


def _fed_legacy(tf: Any) -> Step:
    x, y = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.float32, [None, 1])
    (sess, fetches), arrays = legacy_training(tf, TINY, x, y), _array_batches()
    return lambda: sess.run(fetches, dict(zip((x, y), next(arrays))))[0]


def _fed_tf2(tf: Any) -> Step:
    step, arrays = tf.function(tf2_training(tf, TINY)), _array_batches()
    return lambda: step(*next(arrays)).numpy()


def _handle_legacy(tf: Any) -> Step:
    dataset, handle = batches(tf, SMALL, 16), tf.placeholder(tf.string, [])
    shared = tf.data.Iterator.from_string_handle(
        handle, dataset.output_types, dataset.output_shapes
    )
    sess, fetches = legacy_training(tf, TINY, *shared.get_next())
    feeds = {handle: sess.run(dataset.make_one_shot_iterator().string_handle())}
    return lambda: sess.run(fetches, feeds)[0]


def _handle_tf2(tf: Any) -> Step:
    iterator, train = iter(batches(tf, SMALL, 16)), tf2_training(tf, TINY)
    step = tf.function(lambda given: train(*next(given)))
    return lambda: step(iterator).numpy()


def _records(tf: Any) -> Any:
    if not os.path.exists(RECORDS):
        with tf.io.TFRecordWriter(RECORDS) as writer:
            for row in table(64, 1)[0]:
                example = tf.train.Example()
                example.features.feature["x"].float_list.value.extend(row)
                writer.write(example.SerializeToString())
    features = {"x": tf.io.FixedLenFeature([64], tf.float32)}
    records = tf.data.TFRecordDataset(RECORDS).repeat()
    return records.map(lambda record: (tf.io.parse_single_example(record, features)["x"],)).batch(
        32
    )


def _slow_source(tf: Any) -> Any:
    """Sixteen elements of 2 ms each, read once and then cached for three more passes."""

    def read(index: np.ndarray) -> np.ndarray:
        time.sleep(0.002)
        return index

    readings = tf.data.Dataset.range(16).map(lambda n: tf.numpy_function(read, [n], tf.int64))
    return readings.cache().repeat(4).prefetch(2)


def passes(group: str, pipeline: Callable[[Any], Any], reads: int) -> Workload:
    """A step starts the pipeline afresh and reads some elements."""

    def legacy(tf: Any) -> Step:
        iterator, sess = pipeline(tf).make_initializable_iterator(), tf.Session()
        element, start = iterator.get_next(), iterator.initializer
        return lambda: sess.run(start) or [sess.run(element) for _ in range(reads)][-1]

    def tf2(tf: Any) -> Step:
        build = tf.function(lambda: pipeline(tf))
        return lambda: list(itertools.islice(iter(build()), reads))[-1].numpy()

    return Workload(group, legacy, tf2)


def _generated(tf: Any) -> Any:
    return tf.data.Dataset.from_generator(_array_batches, (tf.float32, tf.float32))


def _rnn_legacy(tf: Any) -> Step:
    rows, targets = batches(tf, (160, 32), 16).make_one_shot_iterator().get_next()
    kernel = tf.constant_initializer(starting_weights([(40, 128)])[0])
    cell = tf.nn.rnn_cell.LSTMCell(32, initializer=kernel)
    _, state = tf.nn.dynamic_rnn(cell, tf.reshape(rows, [-1, 20, 8]), dtype=tf.float32)
    loss = tf.reduce_mean(tf.square(state.h - targets))
    fetches, sess = [loss, tf.train.AdamOptimizer(0.001).minimize(loss)], tf.Session()
    sess.run(tf.global_variables_initializer())
    return lambda: sess.run(fetches)[0]


def _estimator_legacy(tf: Any) -> Step:
    """Estimator owns its loop, so it runs on a thread, and a hook lets it go 50 steps at a time."""
    allowed, losses = threading.Semaphore(0), queue.Queue()

    class Pace(tf.train.SessionRunHook):
        steps = itertools.count(1)

        def after_run(self, context: Any, values: Any) -> None:
            if next(self.steps) % 50 == 0:
                losses.put(values.results)
                allowed.acquire()

        def before_run(self, context: Any) -> Any:
            return tf.train.SessionRunArgs("objective:0")

    def model_fn(features: Any, labels: Any, mode: str) -> Any:
        weights = [tf.Variable(value) for value in starting_weights(TINY.shapes)]
        errors = TINY.forward(tf, features, weights) - labels
        loss = tf.reduce_mean(tf.square(errors), name="objective")
        train = tf.train.AdamOptimizer(0.001).minimize(loss, tf.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train)

    config = tf.estimator.RunConfig(save_checkpoints_secs=None)
    arguments = lambda: batches(tf, SMALL, 16), [Pace()]
    estimator = tf.estimator.Estimator(model_fn, config=config)
    threading.Thread(target=estimator.train, args=arguments, daemon=True).start()
    losses.get()
    return lambda: allowed.release() or losses.get()


def _training(tf: Any, dataset: Any, loss_of: Callable[..., Any], optimizer: Any) -> Step:
    loss = loss_of(*dataset.make_one_shot_iterator().get_next())
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        fetches = [loss, optimizer.minimize(loss)]
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    return lambda: sess.run(fetches)[0]


def _weight(tf: Any, *shape: int) -> Any:
    return tf.Variable(starting_weights([shape])[0])


def _transformer_legacy(tf: Any) -> Step:
    """Four layers of width 128 with four heads, on batches of 16 by 64 tokens."""

    def project(x: Any, width: int) -> Any:
        return tf.matmul(x, _weight(tf, int(x.shape[-1]), width))

    def normalize(x: Any) -> Any:
        mean, variance = tf.nn.moments(x, [1], keep_dims=True)
        return (x - mean) * tf.rsqrt(variance + 1e-6) * tf.Variable(tf.ones([128]))

    def heads(x: Any) -> Any:
        return tf.transpose(tf.reshape(project(x, 128), [16, 64, 4, 32]), [0, 2, 1, 3])

    def loss_of(tokens: Any, following: Any) -> Any:
        x = tf.gather(_weight(tf, 1000, 128), tf.reshape(tokens, [-1]))
        for _ in range(4):
            attention = tf.nn.softmax(tf.matmul(heads(x), heads(x), transpose_b=True) / 32**0.5)
            mixed = tf.transpose(tf.matmul(attention, heads(x)), [0, 2, 1, 3])
            x = normalize(x + project(tf.reshape(mixed, [-1, 128]), 128))
            x = normalize(x + project(tf.nn.relu(project(x, 512)), 128))
        return tf.losses.sparse_softmax_cross_entropy(tf.reshape(following, [-1]), project(x, 1000))

    text = np.random.RandomState(0).randint(1000, size=(256, 65))
    data = tf.data.Dataset.from_tensor_slices((text[:, :-1], text[:, 1:])).repeat().batch(16)
    return _training(tf, data, loss_of, tf.train.AdamOptimizer(1e-4))


def _resnet_legacy(tf: Any) -> Step:
    """Nine convolutions with batch norm, on batches of 32 pictures of 32 by 32."""

    def convolve(x: Any, width: int, stride: int = 1) -> Any:
        x = tf.nn.conv2d(x, _weight(tf, 3, 3, int(x.shape[-1]), width), stride, "SAME")
        return tf.layers.batch_normalization(x, training=True)

    def loss_of(x: Any, labels: Any) -> Any:
        for width, stride in ((16, 1), (32, 2), (64, 2)):
            x = tf.nn.relu(convolve(x, width, stride))
            x = tf.nn.relu(x + convolve(tf.nn.relu(convolve(x, width)), width))
        logits = tf.matmul(tf.reduce_mean(x, [1, 2]), _weight(tf, 64, 10))
        return tf.losses.sparse_softmax_cross_entropy(labels, logits)

    rng = np.random.RandomState(0)
    rows = rng.rand(128, 32, 32, 3).astype(np.float32), rng.randint(10, size=128)
    data = tf.data.Dataset.from_tensor_slices(rows).repeat().batch(32)
    return _training(tf, data, loss_of, tf.train.AdamOptimizer(1e-4))


def changing_shapes(tf: Any) -> Step:
    """Five convolutions on pairs of pictures, whose height and width change with every step."""
    x = pictures = tf.placeholder(tf.float32, [2, None, None, 3])
    for size, width, stride in ((3, 32, 1), (3, 64, 2), (1, 128, 2), (3, 256, 1), (1, 256, 2)):
        kernel = _weight(tf, size, size, int(x.shape[-1]), width)
        x = tf.nn.relu(tf.nn.conv2d(x, kernel, stride, "SAME"))
    loss = tf.reduce_mean(tf.square(x))
    fetches, sess = [loss, tf.train.GradientDescentOptimizer(1e-3).minimize(loss)], tf.Session()
    sess.run(tf.global_variables_initializer())
    rng = np.random.RandomState(0)
    return lambda: sess.run(fetches, {pictures: rng.rand(2, *rng.randint(24, 96, 2), 3)})[0]


def _embeddings_legacy(tf: Any) -> Step:
    """Batches of 256 by 26 ids into a table of 200,000 by 32, whose updates are sparse."""

    def loss_of(ids: Any, clicks: Any) -> Any:
        x = tf.reshape(tf.nn.embedding_lookup(_weight(tf, 200_000, 32), ids), [-1, 26 * 32])
        x = tf.nn.relu(tf.matmul(x, _weight(tf, 26 * 32, 64)))
        return tf.losses.sigmoid_cross_entropy(clicks, tf.matmul(x, _weight(tf, 64, 1)))

    rng = np.random.RandomState(0)
    rows = rng.randint(200_000, size=(4096, 26)), rng.randint(2, size=(4096, 1))
    data = tf.data.Dataset.from_tensor_slices(rows).repeat().batch(256)
    return _training(tf, data, loss_of, tf.train.AdagradOptimizer(0.01))


WORKLOADS: Dict[str, Workload] = {
    "draw a batch": reading("small", lambda tf: batches(tf, SMALL, 16)),
    "2-8-8-1, iterator": from_iterator("small", TINY),
    "2-8-8-1, feed_dict": Workload("small", _fed_legacy, _fed_tf2),
    "2-8-8-1, handle": Workload("handle", _handle_legacy, _handle_tf2),
    "784-256-10": from_iterator("compute", LARGE),
    "convnet": from_iterator("compute", CONVNET),
    "dynamic_rnn": Workload("compute", _rnn_legacy, None),
    "transformer": Workload("model", _transformer_legacy, None),
    "ResNet": Workload("model", _resnet_legacy, None),
    "wide embeddings": Workload("model", _embeddings_legacy, None),
    "Estimator, 50 steps": Workload("compute", _estimator_legacy, None),
    "from_generator": reading("input", _generated),
    "parse TFRecords": reading("input", _records),
    "re-initialise": passes(
        "input", lambda tf: tf.data.Dataset.range(99).shuffle(99, 1).batch(9), 1
    ),
    "slow source": passes("input", _slow_source, 64),
}
