"""`tf.contrib`: variable names, defaults and results."""

import gzip
import importlib
import struct

import numpy as np

from .tools import attempt, draws, initialized, passes, probe, probes, refusal, write


def values(*shape):
    return np.sin(np.arange(np.prod(shape)) * 1.7).reshape(shape).astype(np.float32)


def submodule(tf, path):
    return importlib.import_module(f"{tf.__name__}.{path}")


def _is_constant(variable):
    return not variable.initial_value.op.inputs or variable.initial_value.op.type == "Fill"


def described(tf, output):
    """Variables by name and shape, then the output and its gradients with known weights."""
    variables, sess = tf.global_variables(), initialized(tf)
    # Random starting values differ from run to run; constant ones are part of the contract.
    defaults = [sess.run(v).flat[0] for v in variables if v.shape.ndims == 1 and _is_constant(v)]
    for variable in tf.trainable_variables():
        variable.load(values(*variable.shape.as_list()) / 2, sess)
    total = tf.add_n([tf.reduce_sum(tf.square(part)) for part in tf.nest.flatten(output)])
    slopes = tf.gradients(total, tf.trainable_variables())
    norms = [tf.norm(tf.convert_to_tensor(slope)) for slope in slopes if slope is not None]
    return [(v.name, v.shape.as_list()) for v in variables], defaults, sess.run([output, norms])


def unrolled(make_cell):
    def run(tf):
        cell, inputs = make_cell(tf.contrib.rnn), tf.constant(values(2, 3, 2))
        # Steps that overlap would draw their dropout masks in any order.
        return described(
            tf, tf.nn.dynamic_rnn(cell, inputs, dtype=tf.float32, parallel_iterations=1)
        )

    return run


def layer(build, shape=(2, 4, 4, 2)):
    return lambda tf: described(tf, build(tf, tf.constant(values(*shape))))


probes(
    rnn_basic=unrolled(lambda rnn: rnn.MultiRNNCell([rnn.BasicRNNCell(2), rnn.BasicLSTMCell(2)])),
    rnn_gru=unrolled(lambda rnn: rnn.DeviceWrapper(rnn.ResidualWrapper(rnn.GRUCell(2)), "/cpu:0")),
    rnn_lstm=unrolled(lambda rnn: rnn.LSTMCell(3, use_peepholes=True, num_proj=2)),
    rnn_dropout=unrolled(lambda rnn: rnn.DropoutWrapper(rnn.GRUCell(4), 1.0, 0.5, seed=3)),
    rnn_block=unrolled(lambda rnn: rnn.LSTMBlockCell(2)),
    rnn_block_peephole=unrolled(lambda rnn: rnn.LSTMBlockCell(2, 0.5, 0.3, use_peephole=True)),
    rnn_layer_norm=unrolled(lambda rnn: rnn.LayerNormBasicLSTMCell(3, norm_gain=0.5)),
    rnn_layer_norm_off=unrolled(lambda rnn: rnn.LayerNormBasicLSTMCell(2, layer_norm=False)),
    rnn_nas=unrolled(lambda rnn: rnn.NASCell(3, num_proj=2, use_bias=True)),
    rnn_projected=unrolled(lambda rnn: rnn.OutputProjectionWrapper(rnn.GRUCell(3), 1)),
    rnn_static=layer(
        lambda tf, x: tf.contrib.rnn.static_bidirectional_rnn(
            *[tf.contrib.rnn.GRUCell(2) for _ in "fb"], tf.unstack(x), dtype=tf.float32
        ),
        (3, 2, 2),
    ),
    rnn_stacked=layer(
        lambda tf, x: tf.contrib.rnn.stack_bidirectional_dynamic_rnn(
            *[[tf.contrib.rnn.GRUCell(2) for _ in "ab"] for _ in "fb"], x, dtype=tf.float32
        ),
        (2, 3, 2),
    ),
    slim_conv=layer(lambda tf, x: tf.contrib.slim.repeat(x, 2, tf.contrib.slim.conv2d, 2, 3)),
    slim_separable=layer(lambda tf, x: tf.contrib.slim.separable_conv2d(x, 2, 3, 1)),
    slim_transpose=layer(lambda tf, x: tf.contrib.slim.conv2d_transpose(x, 1, 2, 2)),
    slim_pools=layer(
        lambda tf, x: tf.contrib.layers.linear(
            tf.contrib.slim.flatten(
                tf.contrib.slim.avg_pool2d(tf.contrib.slim.max_pool2d(x, 2), 2)
            ),
            2,
        )
    ),
    slim_batch_norm=layer(lambda tf, x: tf.contrib.layers.batch_norm(x, scale=True) * x),
    slim_layer_norm=layer(lambda tf, x: tf.contrib.layers.layer_norm(x) * x),
    slim_instance_norm=layer(lambda tf, x: tf.contrib.layers.instance_norm(x) * x),
    slim_dense=layer(
        lambda tf, x: tf.contrib.slim.softmax(
            tf.contrib.slim.dropout(tf.contrib.layers.fully_connected(x, 3), seed=2)
        ),
        (2, 2),
    ),
    embed_sequence=lambda tf: described(
        tf,
        [tf.contrib.layers.embed_sequence([[1, 0, 1]], 3, 2, unique) for unique in (False, True)],
    ),
)


@probe
def slim_initializers(tf):
    layers = tf.contrib.layers
    initializers = [layers.xavier_initializer(seed=1), layers.variance_scaling_initializer(seed=1)]
    weights = [tf.get_variable(f"w{n}", [2, 2], initializer=i) for n, i in enumerate(initializers)]
    penalty = layers.apply_regularization(layers.l2_regularizer(0.5), weights)
    return initialized(tf).run([weights, penalty, layers.l1_regularizer(0.5)(weights[0])])


@probe
def slim_nets(tf):
    nets, slim, found = submodule(tf, "contrib.slim.nets"), tf.contrib.slim, []
    for scope, net in [
        (nets.vgg.vgg_arg_scope, nets.vgg.vgg_16),
        (nets.resnet_utils.resnet_arg_scope, nets.resnet_v1.resnet_v1_50),
        (nets.inception.inception_v2_arg_scope, nets.inception.inception_v2),
    ]:
        with tf.Graph().as_default(), slim.arg_scope(scope()):
            logits, ends = net(tf.placeholder(tf.float32, [1, 224, 224, 3]), 5)
            names = [variable.op.name for variable in slim.get_model_variables()]
            found.append([logits.shape.as_list(), len(ends), len(names), names[:3], names[-3:]])
    return found


def regression(tf):
    w = tf.contrib.slim.model_variable("w", [2], initializer=tf.ones_initializer())
    return w, tf.losses.mean_squared_error([3.0, -1.0], w)


@probe
def slim_training_loops(tf):
    slim = tf.contrib.slim
    w, loss = regression(tf)
    step = slim.learning.create_train_op(loss, tf.train.GradientDescentOptimizer(0.1))
    final = slim.learning.train(step, "./logs", number_of_steps=3, save_summaries_secs=0)
    tf.reset_default_graph()
    w, _ = regression(tf)
    tf.contrib.framework.get_or_create_global_step()
    scores, updates = tf.contrib.metrics.aggregate_metric_map(
        {"iou": tf.contrib.metrics.streaming_mean_iou(tf.cast(w > 1, tf.int32), tf.ones([2]), 2)}
    )
    evaluated = slim.evaluation.evaluation_loop(
        "", "./logs", "./eval", eval_op=updates, final_op=scores, max_number_of_evaluations=1
    )
    hooks = [tf.contrib.training.StopAfterNEvalsHook(2)]
    tf.reset_default_graph()
    w, _ = regression(tf)
    repeated = tf.contrib.training.evaluate_repeatedly(
        "./logs", eval_ops=tf.no_op(), final_ops=w, hooks=hooks, max_number_of_evaluations=1
    )
    return final, evaluated, repeated, tf.contrib.framework.list_variables("./logs")


@probe
def optimize_loss(tf):
    w, loss = regression(tf)
    step = tf.train.get_or_create_global_step()
    train = tf.contrib.layers.optimize_loss(
        loss, step, tf.constant(0.1), "Adam", clip_gradients=1.0
    )
    sess = initialized(tf)
    return draws(sess, train, 2), sess.run(w), [v.name for v in tf.global_variables()]


@probe
def assign_from_checkpoint(tf):
    w, _ = regression(tf)
    path, sess = tf.train.Saver().save(initialized(tf), "./model"), tf.Session()
    framework = tf.contrib.framework
    framework.assign_from_checkpoint_fn(path, framework.get_variables_to_restore())(sess)
    return sess.run(w), framework.load_checkpoint(path).get_tensor("w")


@probe
def lookups(tf):
    lookup, words = tf.contrib.lookup, tf.constant(["b", "zebra"])
    table = lookup.HashTable(lookup.KeyValueTensorInitializer(["a", "b"], [1, 2]), -1, "shared")
    results = [
        table.lookup(words),
        lookup.index_table_from_tensor(mapping=["a", "b"], num_oov_buckets=3).lookup(words),
        lookup.string_to_index(words, ["b"]),
        lookup.index_to_string(tf.constant([0, 5], tf.int64), ["b"]),
        lookup.string_to_index_table_from_tensor(["zebra"]).lookup(words),
        lookup.string_to_index_table_from_file(write("words", "a\nb\n")).lookup(words),
    ]
    sess = tf.Session()
    return sess.run([table.init, tf.tables_initializer()]), sess.run(results)


@probe
def contrib_data(tf):
    data, five = tf.contrib.data, tf.data.Dataset.range(5)
    rows = five.map(lambda n: tf.fill([n], n))
    total = data.Reducer(lambda _: np.int64(0), lambda a, b: a + b, lambda a: a * 2)
    datasets = [
        five.apply(data.batch_and_drop_remainder(2)),
        rows.apply(data.padded_batch_and_drop_remainder(2, [None])),
        five.apply(data.sliding_window_batch(2, window_shift=2)),
        five.map(lambda n: (n, {"a": -n})).apply(data.sliding_window_batch(2, window_stride=2)),
        rows.apply(data.assert_element_shape(tf.TensorShape([2]))),
        rows.apply(data.dense_to_sparse_batch(3, [4])),
        five.apply(data.map_and_batch(lambda n: n * 2, 2)).apply(data.prefetch_to_device("/cpu:0")),
        five.apply(data.group_by_window(lambda n: n % 2, lambda _, d: d.batch(2), 2)),
        five.apply(data.parallel_interleave(tf.data.Dataset.range, 2)),
        five.apply(data.enumerate_dataset(3)),
        five.enumerate(),
    ]
    return [passes(tf, d) for d in datasets], tf.Session().run(data.reduce_dataset(five, total))


@probe
def hparams(tf):
    def make():
        return tf.contrib.training.HParams(n=1, rate=0.5, name="a", on=False, sizes=[1, 2])

    texts = ["n=2,rate=1", "sizes=[3, 4], on=true", "name=x y", "on=0", "n=1.5", "other=1", "n"]
    texts += ["n=1,n=2", "sizes=3", "sizes[0]=3", "n=[1]", "on=maybe", ""]
    settings = [("rate", 2), ("n", 2.0), ("on", 1), ("name", 3), ("sizes", [5]), ("other", 1)]
    changed = make()
    return [
        [attempt(lambda text=text: make().parse(text).values()) for text in texts],
        [attempt(changed.set_hparam, *setting) for setting in settings],
        [refusal(changed.add_hparam, *new) for new in [("n", 1), ("new", 1), ("none", [])]],
        [changed.to_json(sort_keys=True), str(changed), repr(changed), "n" in changed],
        [changed.get("n"), changed.get("other", 7), attempt(changed.get, "n", "x")],
        make().parse_json('{"n": 4}').values(),
    ]


@probe
def mnist_reader(tf):
    for split, count in (("train", 7), ("t10k", 2)):
        pixels = np.arange(count * 4, dtype=np.uint8).tobytes()
        images = struct.pack(">4I", 2051, count, 2, 2) + pixels
        write(f"{split}-images-idx3-ubyte.gz", gzip.compress(images))
        labels = struct.pack(">2I", 2049, count) + bytes(range(count))
        write(f"{split}-labels-idx1-ubyte.gz", gzip.compress(labels))
    reader = submodule(tf, "contrib.learn.python.learn.datasets.mnist")
    data = reader.read_data_sets(".", one_hot=True, validation_size=2, seed=4)
    batches = [data.train.next_batch(2) for _ in range(4)]
    types = [array.dtype.name for array in batches[-1]]
    return (
        batches,
        types,
        data.train.epochs_completed,
        data.test.num_examples,
        data.validation.images,
    )


@probe
def projector(tf):
    plugin = submodule(tf, "contrib.tensorboard.plugins.projector")
    config = plugin.ProjectorConfig()
    config.embeddings.add().tensor_name = "words"
    plugin.visualize_embeddings(tf.summary.FileWriter("./logs"), config)
    with open("./logs/projector_config.pbtxt") as file:
        return file.read()
