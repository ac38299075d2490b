"""A step that draws inside its one function keeps every promise of one that draws first."""

import threading

import numpy as np
import pytest

from compatdata._tensorflow import runtime
from compatdata.session.engine import draws
from tests.helpers import output, python


@pytest.fixture(autouse=True)
def calls(monkeypatch):
    """The names of what the runtime is asked to run."""
    if runtime.thread_count() < 2:
        pytest.skip("With one thread, elements are always drawn first.")
    names, execute = [], runtime.execute
    monkeypatch.setattr(draws, "thread_holders", set())  # Other tests' Sessions may live on.
    monkeypatch.setattr(runtime, "execute", lambda *args: names.append(args[0]) or execute(*args))
    return names


def numbers(tf, count):
    return tf.data.Dataset.range(count).prefetch(2).make_one_shot_iterator().get_next()


def test_a_step_is_one_call(tf, calls):
    total, sess = numbers(tf, 9) + numbers(tf, 9), tf.Session()
    sess.run(total)
    calls.clear()
    assert [sess.run(total) for _ in range(3)] == [2, 4, 6]
    assert len(calls) == 3


def test_a_failure_elsewhere_takes_one_element_and_spoils_nothing(tf):
    element, index, sess = numbers(tf, 999), tf.placeholder(tf.int32, []), tf.Session()
    fetches = [element * 1, tf.gather([5], index), tf.gather([5], [9])]
    for step in range(0, 300, 3):
        for failing, fed in (fetches[:2], 7), (fetches, 0):
            with pytest.raises(tf.errors.InvalidArgumentError):
                sess.run(failing, {index: fed})
        assert sess.run(fetches[:2], {index: 0}) == [step + 2, 5]


def test_the_end_of_the_data_names_the_users_op_and_still_counts_the_step(tf):
    counter, element = tf.Variable(0), numbers(tf, 1)
    fetches, sess = [element + 1, counter.assign_add(1)], tf.Session()
    sess.run(counter.initializer)
    sess.run(fetches)
    with pytest.raises(tf.errors.OutOfRangeError) as caught:
        sess.run(fetches)
    assert (caught.value.op.name, sess.run(counter)) == (element.op.name, 2)
    assert "compatdata" not in caught.value.message.partition("was made at")[0]


def test_a_short_last_batch_is_computed_despite_the_declared_shape(tf):
    iterator, sess = tf.data.Iterator.from_structure(tf.int64, [2]), tf.Session()
    doubled = iterator.get_next() * 2
    sess.run(iterator.make_initializer(tf.data.Dataset.range(3).batch(2)))
    assert [sess.run(doubled).tolist() for _ in range(2)] == [[0, 2], [4]]


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_later_element_changes_nothing_that_an_earlier_one_was_stored_in(tf, use_resource):
    rows = tf.data.Dataset.range(99)
    pair, triple = (rows.batch(n, True).make_one_shot_iterator().get_next() for n in (2, 3))
    stored = tf.Variable(np.zeros(2, np.int64), use_resource=use_resource)
    sess = tf.Session()
    sess.run(stored.initializer)
    fetched, _ = sess.run([pair, stored.assign(pair)])
    sess.run(stored.assign_add(pair))
    assert sess.run(triple * 2).tolist() == [0, 2, 4]
    sums = sess.run([tf.reduce_sum(pair), tf.reduce_sum(triple)])
    assert (fetched.tolist(), sess.run(stored).tolist(), sums) == ([0, 1], [2, 4], [9, 12])


def test_many_threads_share_a_mapped_pipeline(tf):
    squares = tf.data.Dataset.range(800).map(lambda n: tf.reduce_sum(tf.fill([n], n)))
    element, sess, seen = squares.make_one_shot_iterator().get_next() + 0, tf.Session(), []
    threads = [
        threading.Thread(target=lambda: seen.extend([sess.run(element) for _ in range(100)]))
        for _ in range(8)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(120)
    assert sorted(seen) == list(np.arange(800) ** 2)


ONE_THREAD = """
import tensorflow as tf2
tf2.config.threading.set_inter_op_parallelism_threads(1)
import compatdata.v1 as tf
data = tf.data.Dataset.range(2, 9).map(lambda n: tf.reduce_sum(tf.fill([n], n)))
print(tf.Session().run(data.make_one_shot_iterator().get_next() + 1))
"""


def test_a_runtime_of_one_thread_does_not_wait_for_itself():
    assert output(python("-c", ONE_THREAD)) == ["5"]
