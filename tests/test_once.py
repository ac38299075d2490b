"""Threads that meet in the first use of a name."""

import concurrent.futures
import threading

from compatdata._once import once, one_result
from tests.helpers import output, python


def on_two_threads(work):
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        return [future.result() for future in [pool.submit(work), pool.submit(work)]]


def test_threads_that_both_run_the_first_call_get_one_result():
    both_inside = threading.Barrier(2)

    @one_result
    def make():
        both_inside.wait(60)
        return object()

    first, second = on_two_threads(make)
    assert first is second is make()


def test_a_second_thread_does_not_repeat_a_side_effect():
    calls, repeated = [], threading.Event()

    @once
    def patch():
        calls.append(None)
        if len(calls) > 1:
            repeated.set()
        repeated.wait(0.2)

    on_two_threads(patch)
    assert len(calls) == 1


FIRST_USE_ON_THREADS = """
import concurrent.futures, sys, threading
import compatdata.v1 as tf

sys.setswitchinterval(1e-5)
barrier = threading.Barrier(8)

def build_and_run(_):
    barrier.wait()
    with tf.Graph().as_default(), tf.Session() as sess:
        x = tf.get_variable("x", initializer=[[3.0, 4.0]])
        sess.run(x.initializer)
        barrier.wait(60)
        return round(float(tf.keras.losses.cosine_similarity(x * 2, x).eval()[0]), 3)

with concurrent.futures.ThreadPoolExecutor(8) as pool:
    print(set(pool.map(build_and_run, range(8))))
"""


def test_eight_threads_can_be_the_first_to_use_the_drop_in_and_its_keras():
    assert output(python("-c", FIRST_USE_ON_THREADS)) == ["{1.0}"]
