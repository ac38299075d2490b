"""What a dataset captures (CP, OS), its errors (ER) and its generators (GN)."""

import time

import numpy as np

from .tools import (
    attempt,
    counted,
    drain,
    draws,
    one_shot,
    opened,
    passes,
    probe,
    probes,
    refusal,
    started,
    with_optimizations,
)


def numbers(tf, *bounds):
    return tf.data.Dataset.range(*bounds)


def settle():
    """Give any read-ahead the time to happen."""
    time.sleep(0.2)


def table(tf):
    keys = tf.constant([0, 1, 2, 3], tf.int64)
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, keys + 10), -1)


@probe
def CP1a(tf):
    n = tf.placeholder(tf.int64, [])
    dataset = numbers(tf, 6).map(lambda x: x + n).filter(lambda x: x > n).batch(n)
    sess, initializer, element = opened(tf, dataset)
    unfed = attempt(sess.run, initializer)
    return unfed, sess.run(initializer, {n: 2}) or drain(sess, element, {n: 3})


@probe
def CP1b(tf):
    n = tf.placeholder(tf.int64, [])
    sess, initializer, element = opened(tf, numbers(tf, 9).batch(n))
    sess.run(initializer, {n: 2})
    return [
        (sess.run(element), attempt(sess.run, initializer, feeds)) for feeds in ({}, {n: 0}, {})
    ]


@probe
def CP1c(tf):
    source, offset = tf.constant([1, 2]), tf.constant(10)
    dataset = tf.data.Dataset.from_tensor_slices(source).map(lambda x: x + offset)
    return drain(*started(tf, dataset, {source: [3, 4], offset: 20}))


@probe
def CP1d(tf):
    noise, other = tf.random_uniform([], 0, 999, tf.int64, seed=1), one_shot(numbers(tf, 5))
    return passes(tf, numbers(tf, 2).map(lambda x: (x + noise, x + other)), 2)


@probe
def CP1e(tf):
    a, b = tf.placeholder(tf.int32, [None]), tf.placeholder(tf.int32, [None])
    sess, initializer, element = opened(tf, tf.data.Dataset.from_tensor_slices((a, b)))
    unequal = attempt(sess.run, initializer, {a: [1], b: [1, 2]})
    return unequal, sess.run(initializer, {a: [], b: []}), attempt(sess.run, element)


@probe
def CP1f(tf):
    offset = [1]
    dataset = numbers(tf, 2).map(lambda x: x + offset[0])
    offset[0] = 100
    return passes(tf, dataset)


def around_an_assignment(tf, resource, build):
    variable = tf.Variable(10, dtype=tf.int64, use_resource=resource)
    sess, initializer, element = opened(tf, build(variable))
    before = sess.run(variable.initializer) or sess.run(initializer) or sess.run(element)
    settle()
    sess.run(variable.assign(20))
    return before, sess.run(element), sess.run(initializer) or sess.run(element)


probes(
    CP2a=lambda tf: [
        around_an_assignment(tf, resource, lambda v: numbers(tf, 5).map(lambda x: x + v))
        for resource in (False, True)
    ],
    CP2b=lambda tf: around_an_assignment(
        tf, True, lambda v: tf.data.Dataset.from_tensors(v).repeat()
    ),
    CP2c=lambda tf: around_an_assignment(
        tf, False, lambda v: tf.data.Dataset.from_tensors(v).repeat()
    ),
    CP2e=lambda tf: (table(tf), draws(tf.Session(), tf.tables_initializer(), 2))[1],
    CP2f=lambda tf: attempt(
        lambda: draws(*started(tf, numbers(tf, 2).map(lambda x: tf.Variable(1) + 0)), 1)
    ),
    OS1c=lambda tf: draws(tf.Session(), one_shot(numbers(tf, 2).batch(0)), 2),
    RP1c=lambda tf: tf.data.Dataset.from_generator(list, tf.int32).output_shapes.ndims,
    int32_parallel_calls=lambda tf: passes(tf, numbers(tf, 3).map(lambda x: x, tf.constant(2))),
)


@probe
def CP2d(tf):
    lookup = table(tf)
    sess, element = started(tf, numbers(tf, 4).map(lookup.lookup))
    early = attempt(sess.run, element)
    settle()
    return early, sess.run(tf.tables_initializer()) or drain(sess, element)


@probe
def CP2g(tf):
    def halve_evens(x):
        if tf.equal(x % 2, 0):
            x = x // 2
        return x

    return passes(tf, numbers(tf, 5).map(halve_evens))


@probe
def OS1a(tf):
    lookup = table(tf)
    outer = [
        tf.placeholder(tf.int64, []),
        tf.Variable(1, dtype=tf.int64),
        tf.random_uniform([], 0, 9, tf.int64),
        one_shot(numbers(tf, 2)),
    ]
    functions = [lookup.lookup, *(lambda x, value=value: x + value for value in outer)]
    return [refusal(numbers(tf, 2).map(f).make_one_shot_iterator) for f in functions]


@probe
def OS1b(tf):
    default = tf.placeholder_with_default(tf.constant(2, tf.int64), [])
    datasets = [
        numbers(tf, default),
        numbers(tf, tf.constant(1, tf.int64) + 1),
        counted(tf, numbers(tf, 2), []),
        numbers(tf, 2).map(lambda _: tf.random_uniform([], seed=1)),
    ]
    return [drain(tf.Session(), one_shot(dataset), {default: 5}) for dataset in datasets]


def third_fails(tf):
    values = tf.data.Dataset.from_tensor_slices([1.0, 2.0, np.nan, 4.0, 5.0])
    return values.map(lambda x: tf.check_numerics(x, "third"))


def raising(tf, kind):
    def body(x):
        if x == 1:
            raise kind()
        return x

    return draws(*started(tf, numbers(tf, 3).map(lambda x: tf.py_func(body, [x], tf.int64))), 4)


def generated(tf, items, shape=None):
    def generate():
        for item in items:
            if isinstance(item, type):
                raise item()
            yield item

    return draws(*started(tf, tf.data.Dataset.from_generator(generate, tf.int64, shape)), 4)


probes(
    ER1a=lambda tf: [passes(tf, third_fails(tf)), passes(tf, third_fails(tf).prefetch(2))],
    ER1b=lambda tf: [
        passes(tf, with_optimizations(tf, third_fails(tf).batch(2), map_and_batch_fusion=fused))
        for fused in (True, False)
    ],
    ER1c=lambda tf: passes(tf, third_fails(tf).batch(3)),
    ER1d=lambda tf: passes(tf, third_fails(tf).shuffle(5, seed=1)),
    ER1e=lambda tf: [
        raising(tf, kind)
        for kind in (ValueError, TypeError, KeyError, NotImplementedError, MemoryError)
    ],
    ER1f=lambda tf: raising(tf, StopIteration),
    ER1g=lambda tf: [generated(tf, [1, kind, 3]) for kind in (ValueError, KeyError)],
    ER1h=lambda tf: generated(tf, [1, [2, 2], 3], []),
    ER1i=lambda tf: generated(tf, [2.7, np.float32(3.9), [1.5]]),
)


@probe
def GN1a(tf):
    starts = []

    def generate():
        starts.append(1)
        yield 1

    sess, start, element = opened(tf, tf.data.Dataset.from_generator(generate, tf.int64).repeat())
    counts = []
    for fetch in (start, element, element, start, element):
        sess.run(fetch)
        settle()
        counts.append(len(starts))
    return counts


@probe
def GN1b(tf):
    ended = []

    def generate():
        try:
            yield from range(9)
        finally:
            ended.append(True)

    sess, initializer, element = opened(tf, tf.data.Dataset.from_generator(generate, tf.int64))
    for fetch in (initializer, element, initializer):
        sess.run(fetch)
    settle()
    return list(ended)


@probe
def GN1c(tf):
    shared = iter([1, 2, 3])
    sess, start, element = opened(tf, tf.data.Dataset.from_generator(lambda: shared, tf.int64))
    first = sess.run(start) or sess.run(element)
    settle()
    return first, sess.run(start) or drain(sess, element)


@probe
def GN1d(tf):
    word = tf.placeholder(tf.string, [])
    dataset = tf.data.Dataset.from_generator(lambda w: [type(w).__name__], tf.string, args=[word])
    return drain(*started(tf, dataset, {word: "a"}))


def calls_made(tf, finish):
    calls = []
    sess, element = started(tf, finish(counted(tf, numbers(tf, 40), calls)))
    settle()
    after_start = len(calls)
    sess.run(element)
    settle()
    return after_start, len(calls)


probes(
    GN2a=lambda tf: calls_made(tf, lambda dataset: dataset),
    GN2b=lambda tf: [
        calls_made(tf, lambda dataset: dataset.batch(4))[1] >= 8,
        calls_made(tf, lambda d: with_optimizations(tf, d.batch(4), map_and_batch_fusion=False)),
    ],
    GN2c=lambda tf: calls_made(tf, lambda dataset: dataset.prefetch(2)),
)


@probe
def GN2d(tf):
    def generate():
        spare = np.zeros(9, np.int64)
        start = -spare.ctypes.data % 64 // 8
        for value in range(3):
            spare[:] = value
            yield spare[start : start + 1]

    return passes(tf, tf.data.Dataset.from_generator(generate, tf.int64).batch(3))
