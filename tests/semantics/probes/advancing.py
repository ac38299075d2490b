"""When an iterator advances (IT2), also under control flow (CF), and training steps (TR, VR)."""

from .tools import attempt, draws, initialized, one_shot, probe, probes, refusal


def pair_iterator(tf, size=9):
    return tf.data.Dataset.range(size).map(lambda x: (x, x * 10)).make_initializable_iterator()


def then_next(run):
    """A probe of what `run(tf, sess, a, b)` gives, and of which element comes after it."""

    def outcome(tf):
        iterator, sess = pair_iterator(tf), tf.Session()
        a, b = iterator.get_next()
        sess.run(iterator.initializer)
        return attempt(run, tf, sess, a, b), sess.run(a)

    return outcome


def between(tf, sess, a, b):
    middle = a + 1
    return sess.run(middle * 2, {middle: 4})


def never(tf):
    return tf.placeholder_with_default(False, [])


def zero(tf):
    return tf.constant(0, tf.int64)


def thrice(tf, add):
    return tf.while_loop(lambda i, _: i < 3, lambda i, n: (i + 1, n + add()), [0, zero(tf)])[1]


def with_iterator(build):
    """A probe of what `build(tf, get_next)` computes, and of which element comes after it."""

    def outcome(tf):
        iterator, sess = tf.data.Dataset.range(1, 9).make_one_shot_iterator(), tf.Session()
        return attempt(sess.run, build(tf, iterator.get_next)), sess.run(iterator.get_next())

    return outcome


def unused(tf, get_next):
    def ignoring():
        get_next()
        return zero(tf)

    return tf.cond(~never(tf), ignoring, ignoring), thrice(tf, ignoring)


probes(
    IT2a=then_next(lambda tf, sess, a, b: sess.run([a, a, a + 1])),
    IT2b=then_next(lambda tf, sess, a, b: [sess.run(a), sess.run(b)]),
    IT2c=then_next(lambda tf, sess, a, b: sess.run(tf.constant(5))),
    IT2d=then_next(lambda tf, sess, a, b: [sess.run(a.op), sess.run(a * 0)]),
    IT2e=then_next(lambda tf, sess, a, b: sess.run([tf.shape(a), tf.zeros_like(a)])),
    IT2g=then_next(
        lambda tf, sess, a, b: [
            sess.run(a + b, {a: 1, b: 2}),
            sess.run(a + 1, {a: 1}),
            tf.Session().run(a + b, {a: 1, b: 2}),
        ]
    ),
    IT2h=then_next(lambda tf, sess, a, b: [sess.run([a, b], {a: 7}) for _ in range(2)]),
    IT2i=then_next(lambda tf, sess, a, b: sess.run(a.op, {a: 1, b: 2})),
    IT2j=then_next(between),
    IT2k=then_next(lambda tf, sess, a, b: sess.run([a, b], {a: [1, 2]})),
    IT2l=then_next(lambda tf, sess, a, b: sess.run(tf.assert_positive(a))),
    CF1a=then_next(
        lambda tf, sess, a, b: sess.run(tf.cond(never(tf), lambda: a, lambda: zero(tf)))
    ),
    CF1b=with_iterator(lambda tf, get_next: tf.cond(never(tf), get_next, lambda: zero(tf))),
    CF1c=lambda tf: [
        with_iterator(lambda tf, get_next: thrice(tf, (lambda x: lambda: x)(get_next())))(tf),
        with_iterator(thrice)(tf),
    ],
    CF1d=with_iterator(unused),
    CF1g=lambda tf: refusal(bool, tf.constant(1) > 0),
)


@probe
def IT2n(tf):
    iterator = pair_iterator(tf)
    with tf.control_dependencies([iterator.initializer]):
        element = iterator.get_next()
    return draws(tf.Session(), element, 3)


@probe
def IT3c(tf):
    iterator, sess = tf.data.Dataset.range(1).make_one_shot_iterator(), tf.Session()
    both = [iterator.get_next(), iterator.get_next()]
    return attempt(sess.run, both), attempt(sess.run, both[0])


@probe
def CF1e(tf):
    unfed = tf.placeholder(tf.int64, [])
    return attempt(tf.Session().run, tf.cond(never(tf), lambda: unfed, lambda: zero(tf)))


@probe
def CF1f(tf):
    made = []
    tf.cond(never(tf), lambda: made.append(zero(tf) + 1) or made[0], lambda: zero(tf))
    return attempt(tf.Session().run, made[0])


def model(tf, resource=False, optimizer=None):
    w = tf.get_variable(f"w{resource}", initializer=1.0, use_resource=resource)
    loss = tf.square(w * one_shot(tf.data.Dataset.from_tensor_slices([1.0, 2.0])))
    optimizer = optimizer or tf.train.GradientDescentOptimizer(0.1)
    return w, loss, optimizer.minimize(loss, tf.train.get_or_create_global_step(), [w])


@probe
def TR1a(tf):
    steps = [model(tf, resource)[1:] for resource in (False, True)]
    return [draws(initialized(tf), step, 2) for step in steps]


@probe
def TR1b(tf):
    w, _, train = model(tf)
    return draws(initialized(tf), [train, w], 2)


@probe
def TR1c(tf):
    train = model(tf)[2]
    return draws(initialized(tf), [train, tf.train.get_global_step()], 2)


@probe
def TR1e(tf):
    train = model(tf, optimizer=tf.train.AdamOptimizer(0.1))[2]
    sess = initialized(tf)
    before = draws(sess, train, 2), sess.run(tf.global_variables())
    return before, draws(sess, train, 2), sess.run(tf.global_variables())


@probe
def TR1f(tf):
    counter = tf.Variable(0)
    fetches = [model(tf)[2], tf.assign_add(counter, 1)]
    sess = initialized(tf)
    return draws(sess, fetches, 3), sess.run(counter)


def tens(tf):
    return [tf.Variable(10, use_resource=resource) for resource in (False, True)]


@probe
def VR1a(tf):
    variable = tf.Variable(1.0)
    return variable.op.type, variable.dtype.name, type(variable).__name__


@probe
def VR1b(tf):
    return [attempt(tf.Session().run, variable) for variable in tens(tf)]


@probe
def VR1c(tf):
    variables = tens(tf)
    sess = initialized(tf)
    return [(sess.run(v + 1, {v: 3}), sess.run(v)) for v in variables]


@probe
def VR1d(tf):
    variable = tf.Variable(10)
    add, _ = tf.assign_add(variable, 1), tf.assign(variable, 99)
    sess = initialized(tf)
    return sess.run([add, add]), sess.run(variable)


@probe
def VR1e(tf):
    results = []
    for variable in tens(tf):
        early = tf.identity(variable)
        with tf.control_dependencies([early]):
            assign = tf.assign(variable, 99)
        with tf.control_dependencies([assign]):
            results.append(early + 0)
    return initialized(tf).run(results)


@probe
def VR1f(tf):
    variables = tens(tf)
    first, second = initialized(tf), initialized(tf)
    first.run([variable.assign(5) for variable in variables])
    return first.run(variables), second.run(variables), attempt(tf.Session().run, variables)


@probe
def VR1g(tf):
    variable = tf.Variable([1.0] * 16)
    sess = initialized(tf)
    fetched = sess.run(variable)
    sess.run(variable.assign_add([1.0] * 16))
    return fetched
