"""What stands around the iterators: layers, users' own classes, queues, checkpoints and Keras."""

import copy
import pickle

from .contrib import described, layer, submodule, values
from .tools import attempt, drain, draws, initialized, one_shot, probe, probes, write

probes(
    layers_1d=layer(
        lambda tf, x: [
            tf.layers.max_pooling1d(tf.layers.conv1d(x, 2, 2), 2, 1),
            tf.layers.average_pooling1d(tf.layers.separable_conv1d(x, 2, 2), 2, 1),
        ],
        (1, 4, 2),
    ),
    layers_2d=layer(
        lambda tf, x: [
            tf.layers.average_pooling2d(tf.layers.Conv2D(1, 2)(x), 2, 2),
            tf.layers.flatten(
                tf.layers.conv2d_transpose(tf.layers.separable_conv2d(x, 1, 4), 1, 2)
            ),
            tf.layers.Dense(1)(tf.layers.batch_normalization(x[:, 0, 0], training=True)),
        ]
    ),
    layers_3d=layer(
        lambda tf, x: [
            tf.layers.max_pooling3d(tf.layers.conv3d(x, 1, 2), 2, 2),
            tf.layers.average_pooling3d(tf.layers.conv3d_transpose(x, 1, 2), 4, 4),
        ],
        (1, 3, 3, 3, 1),
    ),
    keras_layers=layer(
        lambda tf, x: tf.keras.Sequential(
            [
                tf.keras.layers.Conv2D(2, 3, name="conv"),
                tf.keras.layers.Reshape((4, 2)),
                tf.keras.layers.SimpleRNN(2, name="rnn"),
                tf.keras.layers.Dense(1, activation=tf.nn.tanh, name="out"),
            ],
            name="model",
        )(x)
    ),
)


@probe
def keras_fit(tf):
    tf.keras.backend.clear_session()
    dense = tf.keras.layers.Dense(1, input_shape=(2,), kernel_initializer="ones")
    model = tf.keras.Sequential([dense])
    model.compile(tf.train.GradientDescentOptimizer(0.1), "mse")
    x, y = values(4, 2), values(4, 1)
    dataset = tf.data.Dataset.from_tensor_slices((x, y)).batch(2).repeat()
    histories = [
        model.fit(x, y, 2, epochs=2, shuffle=False, verbose=0),
        model.fit(dataset, steps_per_epoch=2, verbose=0),
    ]
    losses = [history.history["loss"] for history in histories]
    return losses, model.predict(x), tf.keras.backend.get_session().run(dense.kernel)


@probe
def own_optimizer(tf):
    class Signs(tf.train.Optimizer):
        def __init__(self):
            super().__init__(False, "Signs")

        def _create_slots(self, var_list):
            for variable in var_list:
                self._zeros_slot(variable, "count", self._name)

        def _apply_dense(self, gradient, variable):
            count = self.get_slot(variable, "count").assign_add(tf.ones_like(variable))
            return variable.assign_sub(tf.sign(gradient) / count)

        def minimize(self, loss):
            return super().minimize(loss * 2)

    w, optimizer = tf.Variable([3.0, -3.0]), Signs()
    train = optimizer.minimize(tf.reduce_sum(w * w))
    sess = initialized(tf)
    return draws(sess, [train, w], 2), sess.run(optimizer.get_slot(w, "count") + 1)


@probe
def own_layer_and_gradient(tf):
    @tf.custom_gradient
    def doubled_slope(x):
        return tf.identity(x), lambda slope: slope * 2

    class Scale(tf.layers.Layer):
        def build(self, shape):
            self.factor = self.add_weight("factor", [shape[-1].value])

        def call(self, x):
            return doubled_slope(x * self.factor)

    template = tf.make_template("shared", lambda x: tf.layers.dense(x, 2))
    return described(tf, template(template(Scale()(tf.ones([1, 2])))))


@probe
def defun_with_gradient(tf):
    defun = submodule(tf, "python.framework.function").Defun
    slope = defun(tf.float32, tf.float32)(lambda x, dy: dy * 7)
    square = defun(tf.float32, grad_func=slope, func_name="Square7")(lambda x: x * x)
    x = tf.constant(3.0)
    return tf.Session().run([square(x), tf.gradients(square(x), x)])


@probe
def scopes(tf):
    with tf.variable_scope("outer") as outer, tf.name_scope("ops"), tf.device("/cpu:0"):
        first = tf.get_variable("v", initializer=2.0)
        total = first + 1
    with tf.variable_scope(outer, reuse=True):
        again = tf.get_variable("v")
    with submodule(tf, "python.framework.ops").name_scope("private"):
        second = tf.Variable(first.initialized_value() * 3)
    names = [first.name, total.op.name, second.name, total.device]
    return names, again is first, isinstance(first, tf.Variable), initialized(tf).run(second)


@probe
def control_flow(tf):
    x, counter = tf.placeholder(tf.float32, [None]), tf.Variable(0)
    results = [
        tf.map_fn(tf.square, x),
        tf.gradients(tf.scan(tf.multiply, x), x),
        tf.case([(x[0] > 5, lambda: x)], default=lambda: -x),
        tf.cond(x[0] > 5, lambda: counter.assign_add(1), lambda: counter.assign_add(10)),
    ]
    return draws(initialized(tf), results, 2, {x: [2, 3]})


@probe
def python_functions(tf):
    x = tf.constant([1.0, 2.0])
    eager = tf.py_function(lambda t: tf.reduce_sum(t * t), [x], tf.float32)
    numpy = tf.py_func(lambda a, s: (a.sum(), s + b"!"), [x, "hi"], [tf.float32, tf.string])
    return tf.Session().run([eager, tf.gradients(eager, x), numpy, tf.function(tf.square)(x)])


@probe
def tensorflow_calls_in_python_code(tf):
    def read_and_run():
        with tf.gfile.GFile(path) as file:
            yield len(tf.compat.as_text(file.read()))
        yield tf.keras.utils.to_categorical(1, 2).sum()
        yield tf.Session().run(tf.constant(2) * 3)

    def eager(x):
        return tf.cast(tf.square(x), tf.int32) + tf.zeros([x.shape[0].value], tf.int32)

    path, sess = write("text", "abc"), tf.Session()
    generated = [
        drain(sess, one_shot(tf.data.Dataset.from_generator(read_and_run, tf.int32, shape)))
        for shape in (None, [])
    ]
    squares = tf.data.Dataset.from_tensors([2.0]).map(
        lambda x: tf.py_function(eager, [x], tf.int32)
    )
    return generated, sess.run([tf.py_function(eager, [[3.0]], tf.int32), one_shot(squares)])


@probe
def a_seeded_sampler_fails_and_carries_on(tf):
    logits, sess = tf.placeholder(tf.float32), tf.Session()
    sample = tf.multinomial(logits, 4, seed=1)
    return [attempt(sess.run, sample, {logits: fed}) for fed in ([1, 2], [[1, 2]], [[1, 2]])]


@probe
def staging_area(tf):
    area, sess = tf.contrib.staging.StagingArea([tf.int32]), tf.Session()
    sess.run(area.put([tf.constant(7)]))
    return sess.run(area.get())


@probe
def averages_and_metrics(tf):
    w = tf.Variable(1.0)
    averages = tf.train.ExponentialMovingAverage(0.5)
    with tf.control_dependencies([w.assign_add(2.0)]):
        update = averages.apply([w])
    labels, scores = tf.constant([1, 0, 1]), tf.constant([0.9, 0.6, 0.4])
    metrics = [tf.metrics.auc(labels, scores), tf.metrics.mean(scores)]
    sess = initialized(tf)
    sess.run([update, [count for _, count in metrics]])
    return sess.run([averages.average(w), [value for value, _ in metrics]])


@probe
def queues(tf):
    queue = tf.RandomShuffleQueue(9, 0, tf.int32, [[]], seed=1)
    sess, element = tf.Session(), queue.dequeue()
    sess.run(queue.enqueue_many([[1, 2, 3, 4]]))
    head = sess.run([queue.dequeue_many(2)]), sess.run(queue.size())
    waiting = attempt(tf.Session().run, element, options=tf.RunOptions(timeout_in_ms=50))
    return head, waiting, sess.run(queue.close()) or drain(sess, element)


@probe
def supervisor(tf):
    step = tf.train.get_or_create_global_step()
    (number,) = tf.train.slice_input_producer([[1, 2, 3]], num_epochs=1, shuffle=False)
    advance, seen = step.assign_add(tf.cast(number, tf.int64)), []
    manager = tf.train.Supervisor(logdir="./logs")
    with manager.managed_session() as sess:
        seen += [sess.run(advance) for _ in range(3)]
        manager.saver.save(sess, "./logs/final", step)
    return seen, tf.train.load_variable("./logs/final-6", "global_step")


@probe
def scaffold_and_hooks(tf):
    iterator = tf.data.Dataset.range(1, 9).make_initializable_iterator()
    step, fed = tf.train.get_or_create_global_step(), tf.placeholder(tf.int64)
    advance, final = step.assign_add(iterator.get_next() * fed), tf.train.FinalOpsHook(step)
    hooks = [
        final,
        tf.train.FeedFnHook(lambda: {fed: 2}),
        tf.train.CheckpointSaverHook("./logs", save_steps=99, saver=tf.train.Saver()),
    ]
    creator = tf.train.ChiefSessionCreator(tf.train.Scaffold(local_init_op=iterator.initializer))
    with tf.train.MonitoredSession(creator, hooks) as sess:
        seen = draws(sess, advance, 3)
    return seen, final.final_ops_values, tf.train.latest_checkpoint("./logs")


@probe
def frozen_and_saved_model(tf):
    x = tf.placeholder(tf.float32, [None, 2], "x")
    y = tf.identity(tf.layers.dense(x, 1, kernel_initializer=tf.ones_initializer()), "y")
    sess, feeds = initialized(tf), {"x:0": [[1, 2]]}
    frozen = tf.graph_util.convert_variables_to_constants(sess, sess.graph_def, ["y"])
    tf.saved_model.simple_save(sess, "./export", {"x": x}, {"y": y})
    with tf.Graph().as_default():
        tf.import_graph_def(frozen, name="")
        thawed = tf.Session().run("y:0", feeds)
    with tf.Session(graph=tf.Graph()) as loaded:
        tf.saved_model.loader.load(loaded, ["serve"], "./export")
        return sorted(node.op for node in frozen.node), thawed, loaded.run("y:0", feeds)


@probe
def meta_graph_with_iterators(tf):
    dataset = tf.data.TextLineDataset(write("lines", "1\n2\n")).map(tf.string_to_number)
    total = tf.Variable(0.0)
    tf.add_to_collection("step", total.assign_add(one_shot(dataset)))
    path = tf.train.Saver().save(initialized(tf), "./model")
    with tf.Session(graph=tf.Graph()) as sess:
        tf.train.import_meta_graph(path + ".meta").restore(sess, path)
        return drain(sess, tf.get_collection("step"))


@probe
def copies(tf):
    cell = tf.nn.rnn_cell.GRUCell(2)
    twin = copy.deepcopy(cell)
    output, _ = twin(tf.ones([1, 2]), twin.zero_state(1, tf.float32))
    things = [
        tf.nn.relu,
        tf.train.AdamOptimizer,
        tf.train.AdamOptimizer(0.5),
        tf.constant_initializer(3.0),
        tf.TensorShape([None, 2]),
        tf.contrib.training.HParams(n=1),
        tf.float32,
    ]
    relu, adam, optimizer, threes, shape, hparams, dtype = pickle.loads(pickle.dumps(things))
    w = tf.get_variable("w", [], initializer=threes)
    train = optimizer.minimize(relu(w))
    return [
        [output.shape.as_list(), cell.built, relu is tf.nn.relu, isinstance(optimizer, adam)],
        [shape[1].value, hparams.n, dtype.name, initialized(tf).run([train, w])],
    ]


@probe
def positional_names(tf):
    x = tf.constant([[1.0, 3.0]])
    made = [
        tf.nn.top_k(x, 1, True, "top").values,
        tf.scatter_nd([[1]], [5], [2], "scattered"),
        tf.matmul(x, x, False, True, False, False, False, False, "product"),
        tf.tensor_scatter_nd_add(x, [[0, 0]], [1.0], "added"),
    ]
    return [tensor.op.name for tensor in made], tf.Session().run(made)


@probe
def private_modules(tf):
    ops, arrays, flow, nest = (
        submodule(tf, f"python.{path}")
        for path in ("framework.ops", "ops.array_ops", "ops.control_flow_ops", "util.nest")
    )
    x = ops.convert_to_tensor([1.0, 2.0])
    dense = submodule(tf, "python.layers.core").Dense(1, kernel_initializer=tf.ones_initializer())
    results = [
        arrays.stack(arrays.unstack(x)),
        flow.cond(x[0] > 0, lambda: x, lambda: -x),
        flow.while_loop(lambda i: i < 3, lambda i: i + 1, [0]),
        flow.with_dependencies([flow.no_op()], dense(x[None])),
    ]
    scalar = submodule(tf, "python.framework.tensor_shape").scalar()
    facts = [isinstance(x, ops.Tensor), nest.is_sequence([]), scalar.ndims]
    return facts, initialized(tf).run(results)
