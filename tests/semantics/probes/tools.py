import contextlib
import os
import tempfile
from collections.abc import Mapping

import numpy as np

PROBES = {}


def probe(function):
    PROBES[function.__name__] = function
    return function


def probes(**functions):
    PROBES.update(functions)


def plain(value):
    """The value as JSON holds it, with floats to five places."""
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return "b:" + value.decode("utf-8", "replace")
    if isinstance(value, float):
        return "nan" if np.isnan(value) else round(value, 5)
    return value


def attempt(function, *args, **kwargs):
    """The result, or the name of what was raised."""
    try:
        return function(*args, **kwargs)
    except Exception as error:
        return type(error).__name__


def refusal(function, *args, **kwargs):
    outcome = attempt(function, *args, **kwargs)
    return outcome if isinstance(outcome, str) else "accepted"


def observe(name, tf):
    """Run a probe in an empty folder."""
    before = os.getcwd()
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        os.chdir(folder)
        stack.callback(os.chdir, before)
        return plain(PROBES[name](tf))


def draws(sess, fetch, count, feeds=None):
    return [attempt(sess.run, fetch, feeds) for _ in range(count)]


def drain(sess, fetch, feeds=None):
    """Everything up to the end of the data, errors included."""
    seen = []
    while len(seen) < 40:
        value = attempt(sess.run, fetch, feeds)
        if isinstance(value, str) and value == "OutOfRangeError":
            break
        seen.append(value)
    return seen


def opened(tf, dataset):
    """A Session, an initializer and the next element."""
    iterator = dataset.make_initializable_iterator()
    return tf.Session(), iterator.initializer, iterator.get_next()


def started(tf, dataset, feeds=None):
    sess, initializer, element = opened(tf, dataset)
    sess.run(initializer, feeds)
    return sess, element


def passes(tf, dataset, count=1):
    sess, initializer, element = opened(tf, dataset)
    return [attempt(sess.run, initializer) or drain(sess, element) for _ in range(count)]


def one_shot(dataset):
    return dataset.make_one_shot_iterator().get_next()


def initialized(tf):
    sess = tf.Session()
    sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    return sess


def distinct(orders):
    return len({str(plain(order)) for order in orders})


def write(path, content):
    with open(path, "wb") as file:
        file.write(content if isinstance(content, bytes) else content.encode())
    return path


def counted(tf, dataset, calls):
    """The dataset through a map that notes each element it is called on."""

    def note(value):
        calls.append(int(value))
        return value

    return dataset.map(lambda x: tf.reshape(tf.py_func(note, [x], tf.int64), []))


def with_optimizations(tf, dataset, **switches):
    options = tf.data.Options()
    for name, value in switches.items():
        setattr(options.experimental_optimization, name, value)
    return dataset.with_options(options)
