"""What TF1 code gets away with that today's TensorFlow, Keras, NumPy or protobuf refuses."""

import gc

import numpy as np

from .contrib import submodule, values
from .tools import attempt, drain, one_shot, probe, refusal


@probe
def float_dimensions(tf):
    fed = tf.placeholder(tf.float32, [None, 8 / 2])
    unknown = tf.placeholder(tf.float32)
    unknown.set_shape([None, np.float32(3)])
    cell = tf.nn.rnn_cell.GRUCell(4 / 2)
    tensors = [
        *(fed, unknown, tf.get_variable("w", [28 / 4 * 2, 10]), tf.zeros([6 / 2])),
        *(tf.keras.Input((6 / 2,)), cell(fed, tf.zeros([1, 2]))[0]),
    ]
    shapes = [tf.TensorShape([4 / 2]), *(tensor.shape for tensor in tensors)]
    return [shape.as_list() for shape in shapes], refusal(tf.placeholder, tf.float32, [5 / 2])


@probe
def py_func_widths(tf):
    results = [
        tf.py_func(lambda x: x / np.sqrt(4), [[1.0, 2.0]], tf.float32),
        tf.py_func(lambda x: x * 2.0, [1.5], tf.float64),
        tf.py_func(lambda n: (n + 1, n), [1], [tf.int64, tf.int32]),
        tf.py_func(lambda n: np.array([2**40]), [1], tf.int32),
        tf.py_func(lambda n: np.array([1.5]), [1], tf.int32),
        tf.py_func(lambda n: 1.5, [1], tf.float32),
    ]
    return [attempt(tf.Session().run, result) for result in results]


@probe
def py_func_of_another_width(tf):
    return attempt(tf.Session().run, tf.py_func(lambda: np.ones(1), [], [tf.float32]))


@probe
def py_func_outlives_its_dataset(tf):
    element = one_shot(
        tf.data.Dataset.range(2).map(lambda n: tf.py_func(lambda m: m + 1, [n], tf.int64))
    )
    gc.collect()
    return drain(tf.Session(), element)


@probe
def mixed_scalars_fed(tf):
    x = tf.placeholder(tf.float32)
    feeds = [[np.ones(1), 2.0], [[2.0, np.ones(1)]], [np.ones(2), 2.0], [[1.0], [1.0, 2.0]]]
    return [attempt(tf.Session().run, x + 1, {x: feed}) for feed in feeds]


@probe
def flags_as_features(tf):
    numbers = tf.train.Int64List(value=[True, False, 7])
    feature = tf.train.Feature(int64_list=numbers)
    copy = tf.train.Int64List.FromString(numbers.SerializeToString())
    return (
        list(feature.int64_list.value),
        isinstance(copy, tf.train.Int64List),
        list(tf.train.Int64List(value=np.arange(2)).value),
        refusal(tf.train.Int64List, value=["a"]),
    )


@probe
def keras_predict_classes(tf):
    tf.keras.backend.clear_session()
    results = []
    for kernel in ([[1], [-1]], [[1, 0], [0, 1]]):
        start = tf.constant_initializer(kernel)
        model = tf.keras.Sequential(
            [tf.keras.layers.Dense(len(kernel[0]), "sigmoid", False, start, input_shape=(2,))]
        )
        results += [model.predict_classes(np.eye(2)), model.predict_proba(np.eye(2))]
    return results


@probe
def private_modules(tf):
    layers = {
        "advanced_activations": "LeakyReLU",
        "embeddings": "Embedding",
        "merge": "Concatenate",
        "normalization": "BatchNormalization",
        "recurrent": "LSTM",
        "wrappers": "TimeDistributed",
    }
    same = [
        getattr(submodule(tf, f"python.keras.layers.{module}"), name)
        is getattr(tf.keras.layers, name)
        for module, name in layers.items()
    ]
    w, sess = tf.Variable([1.0]), tf.Session()
    sess.run(w.initializer)
    return (
        same,
        submodule(tf, "python.keras.utils.np_utils").to_categorical([1], 2),
        submodule(tf, "python.keras.optimizer_v2.adam").Adam is tf.keras.optimizers.Adam,
        submodule(tf, "python.ops.nn").dynamic_rnn is tf.nn.dynamic_rnn,
        sess.run(submodule(tf, "python.training.training_ops").apply_gradient_descent(w, 0.5, w)),
    )


@probe
def standardized_bytes(tf):
    image = (abs(values(2, 2, 1)) * 200).astype(np.uint8)
    return tf.Session().run(tf.image.per_image_standardization(image))


@probe
def removed_options(tf):
    options = tf.data.Options()
    options.experimental_threading.private_threadpool_size = 2
    options.experimental_optimization.autotune = False
    options.experimental_optimization.map_vectorization.enabled = True
    options.experimental_distribute.auto_shard = False
    dataset = tf.data.Dataset.range(3).with_options(options).batch(2)
    size = dataset.options().experimental_threading.private_threadpool_size
    return size, drain(tf.Session(), one_shot(dataset))


@probe
def dimensions_given_to_own_layers(tf):
    seen = []

    class Same(tf.keras.layers.Layer):
        def build(self, input_shape):
            seen.append(input_shape[-1].value)

        def call(self, inputs):
            return inputs

        def compute_output_shape(self, input_shape):
            seen.append(input_shape[-1].value)
            return input_shape

    x, layers = tf.ones([1, 2, 3]), tf.keras.layers
    Same()(x)
    tf.keras.Sequential([layers.Flatten(), Same()]).compute_output_shape([1, 2, 3])
    tf.keras.Sequential([layers.Flatten(input_shape=(2, 3)), Same()])
    return seen


@probe
def keras_masked_loss(tf):
    tf.keras.backend.clear_session()
    embedding = tf.keras.layers.Embedding(3, 1, mask_zero=True, embeddings_initializer="ones")
    model = tf.keras.Sequential([embedding])
    model.compile("sgd", "mse", ["mae"])
    return model.train_on_batch(np.array([[1, 0, 0, 0]]), np.zeros((1, 4, 1))), model.get_weights()


@probe
def keras_cosine_loss(tf):
    losses, metrics = tf.keras.losses, tf.keras.metrics
    functions = [
        *(losses.cosine_similarity, losses.CosineSimilarity(), metrics.cosine_proximity),
        *(losses.get("cosine_proximity"), metrics.get("cosine_similarity")),
    ]
    x, y = tf.constant([[1.0, 0.0]]), tf.constant([[3.0, 4.0]])
    return tf.Session().run([function(x, y) for function in functions])
