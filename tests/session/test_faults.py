"""Threads, time-outs, interruptions and broken inputs."""

import concurrent.futures
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import tensorflow as tf2

import compatdata
from compatdata._tensorflow import runtime
from tests.helpers import compatdata as command
from tests.helpers import output, python, write


def on_eight_threads(work):
    barrier = threading.Barrier(8)

    def together(index):
        barrier.wait()
        return work(index)

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        return list(pool.map(together, range(8)))


def until_the_end(draw):
    seen = []
    try:
        while True:
            seen.append(int(draw()))
    except tf2.errors.OutOfRangeError:
        return seen


def test_eight_threads_see_each_element_once_from_their_first_run(tf):
    iterator = tf.data.Dataset.range(2000).shuffle(50).make_one_shot_iterator()
    handle, sess = tf.placeholder(tf.string, []), tf.Session()
    shared = tf.data.Iterator.from_string_handle(handle, tf.int64, [])
    fetches = [(iterator, shared)[index % 2].get_next() + 0 for index in range(8)]

    def drain(index):
        feeds = {handle: sess.run(iterator.string_handle())} if index % 2 else {}
        return until_the_end(lambda: sess.run(fetches[index], feeds))

    assert sorted(np.concatenate(on_eight_threads(drain))) == list(range(2000))


def test_eight_threads_share_a_native_iterator():
    iterator = compatdata.OneShotIterator(tf2.data.Dataset.range(2000))
    seen = on_eight_threads(lambda _: until_the_end(iterator.get_next))
    assert sorted(np.concatenate(seen)) == list(range(2000))


def test_eight_threads_build_and_run_their_own_graphs(tf):
    def build_and_run(index):
        with tf.Graph().as_default(), tf.Session() as sess:
            variable = tf.get_variable("v", initializer=float(index))
            return sess.run(variable.initializer) or (variable * 2).eval()

    assert on_eight_threads(build_and_run) == list(range(0, 16, 2))


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_closing_ends_generators_threads_and_waiting_runs(tf):
    ended = []

    def generate():
        try:
            yield from range(99)
        finally:
            ended.append(True)

    element = (
        tf.data.Dataset.from_generator(generate, tf.int64).prefetch(1).make_one_shot_iterator()
    )
    dequeue, before = tf.FIFOQueue(1, tf.int32).dequeue(), set(threading.enumerate())
    with concurrent.futures.ThreadPoolExecutor(1) as pool, tf.Session() as sess:
        assert sess.run(element.get_next()) == 0
        waiting = pool.submit(sess.run, dequeue)
        time.sleep(0.5)
    assert isinstance(waiting.exception(), tf.errors.CancelledError | RuntimeError)
    assert eventually(lambda: ended)
    assert eventually(
        lambda: not [t for t in set(threading.enumerate()) - before if "compat" in t.name]
    )


def test_a_time_out_ends_the_wait_and_spoils_nothing(tf):
    gate = threading.Event()

    def generate():
        gate.wait()
        yield from range(9)

    element = tf.data.Dataset.from_generator(generate, tf.int64).prefetch(1)
    element, queue = element.make_one_shot_iterator().get_next(), tf.FIFOQueue(1, tf.int32)
    dequeue, sess = queue.dequeue(), tf.Session()
    impatient = tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=100))
    options = tf.RunOptions(timeout_in_ms=100)
    for wait in (
        lambda: sess.run(element, options=options),
        lambda: sess.run(dequeue, options=options),
        lambda: impatient.run(dequeue),
    ):
        with pytest.raises(tf.errors.DeadlineExceededError):
            wait()
    gate.set()
    assert sess.run(queue.enqueue(5)) or sess.run(dequeue) == 5
    assert len(until_the_end(lambda: sess.run(element))) == 9  # The abandoned run lost none.


def test_an_abandoned_update_does_not_land_after_a_later_run(tf):
    gate, count = threading.Event(), tf.Variable(0)
    step = count.assign_add(tf.py_func(lambda: np.int32(gate.wait()), [], tf.int32))
    sess, options = tf.Session(), tf.RunOptions(timeout_in_ms=100)
    sess.run(count.initializer)
    for fetch in (step, count.initializer):  # The second waits for the first.
        with pytest.raises(tf.errors.DeadlineExceededError):
            sess.run(fetch, options=options)
    gate.set()
    sess.run(count.initializer)
    assert sess.run(count) == 0


def started(script):
    arguments = [sys.executable, "-u", "-m", "compatdata", "run", script]
    return subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=script.parent
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_run_that_waits(tmp_path):
    script = """
        import os, signal, time
        import tensorflow as tf
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.mkfifo("pipe")
        def first(dataset):
            return dataset.make_one_shot_iterator().get_next()
        never = tf.data.Dataset.range(2).repeat().filter(lambda n: n > 5)
        sleepy = tf.data.Dataset.from_generator(lambda: [time.sleep(999)], tf.int64)
        waits = [first(never), tf.FIFOQueue(1, tf.int32).dequeue(), first(sleepy)]
        for wait in waits:
            with tf.Session() as sess:
                try:
                    print("waiting")
                    sess.run(wait)
                except KeyboardInterrupt:
                    print("stopped", sess.run(tf.constant(1)))
        with tf.Session() as sess:
            print("waiting")
            sess.run(first(tf.data.TextLineDataset("pipe")))
    """
    with started(write(tmp_path / "waits.py", script)) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        for answer in ("stopped 1\n", "stopped 1\n", "stopped 1\n", ""):
            assert process.stdout.readline() == "waiting\n"
            time.sleep(1.5)
            process.send_signal(signal.SIGINT)
            assert process.stdout.readline() == answer
        watchdog.cancel()
        assert process.wait() == -signal.SIGINT


def test_a_kill_while_saving_leaves_a_whole_checkpoint_to_resume_from(tmp_path):
    script = """
        import glob, os, signal, sys, threading
        import tensorflow as tf
        iterator = tf.data.Dataset.range(1, 99).make_one_shot_iterator()
        last = tf.Variable(tf.zeros([5_000_000], tf.int64))
        step = last.assign(tf.fill([5_000_000], iterator.get_next()))[-1]
        saver = tf.train.Saver([last, tf.data.experimental.make_saveable_from_iterator(iterator)])
        def kill_while_writing():
            while not glob.glob("model-3*"):
                pass
            os.kill(os.getpid(), signal.SIGKILL)
        with tf.Session() as sess:
            if tf.train.latest_checkpoint("."):
                saver.restore(sess, tf.train.latest_checkpoint("."))
                print(*set(sess.run(last)), sess.run(step))
                sys.exit()
            sess.run(last.initializer)
            threading.Thread(target=kill_while_writing).start()
            while True:
                saver.save(sess, "./model", sess.run(step))
    """
    path = write(tmp_path / "saves.py", script)
    assert command("run", path, cwd=tmp_path).returncode == -signal.SIGKILL
    saved, following = map(int, output(command("run", path, cwd=tmp_path))[0].split())
    assert saved >= 2
    assert following == saved + 1


def first_error(tf, dataset):
    element, sess = dataset.make_one_shot_iterator().get_next(), tf.Session()
    with pytest.raises(tf.errors.OpError) as raised:
        sess.run_steps(element, 9)
    return raised.value


def test_a_truncated_tfrecord_is_data_loss_and_says_where(tf, tmp_path):
    path = tmp_path / "cut.tfrecord"
    with tf.python_io.TFRecordWriter(str(path)) as writer:
        writer.write(b"whole")
        writer.write(b"x" * 99)
    path.write_bytes(path.read_bytes()[:-20])
    error = first_error(tf, tf.data.TFRecordDataset(str(path)))
    assert (type(error), error.results.tolist()) == (tf.errors.DataLossError, [b"whole"])
    assert f"was made at {__file__}" in error.message


def test_a_missing_file_is_named(tf, tmp_path):
    error = first_error(tf, tf.data.TextLineDataset(str(tmp_path / "absent.txt")))
    assert type(error) is tf.errors.NotFoundError
    assert "absent.txt" in error.message


def test_a_raising_generator_is_traced_to_its_line(tf):
    def generate():
        yield {}["oops"]

    error = first_error(tf, tf.data.Dataset.from_generator(generate, tf.int64))
    assert type(error) is tf.errors.UnknownError
    assert f'"{__file__}", line {generate.__code__.co_firstlineno + 1}' in error.message


def test_a_graph_ten_thousand_ops_deep(tf):
    value = start = tf.placeholder(tf.float32, [])
    for _ in range(10_000):
        value = tf.raw_ops.Softsign(features=value)
    assert tf.Session().run(value, {start: 1}) == pytest.approx(1 / 10_001, 1e-3)


def test_large_constants_stay_out_of_the_function(tf, monkeypatch):
    sizes, add = [], runtime.add_function
    monkeypatch.setattr(runtime, "add_function", lambda f: (sizes.append(f.ByteSize()), add(f)))
    table, total = tf.constant(np.arange(5_000_000, dtype=np.float32)), tf.Variable(0.0)
    step, sess = total.assign_add(tf.gather(table, tf.to_int32(total) + 1)), tf.Session()
    assert sess.run(total.initializer) or sess.run(step) == 1
    assert sess.run_steps(step, 2, jit_compile=True).tolist() == [3, 7]
    assert max(sizes) < 100_000


def test_data_too_large_to_copy_is_refused_with_the_fix(tf, monkeypatch):
    for module in ("iterators.replay", "v1._data.iterator"):
        monkeypatch.setattr(f"compatdata.{module}.MAX_GRAPH_BYTES", 999)
    with pytest.raises(ValueError, match="Use make_initializable_iterator"):
        tf.data.Dataset.from_tensor_slices(np.ones(200)).make_one_shot_iterator()
    with pytest.raises(ValueError, match=r"2 GB.*Pass a function"):
        compatdata.OneShotIterator(tf2.data.Dataset.from_tensor_slices(np.ones(200)).shuffle(9))


def test_seeded_samplers_do_not_wait_for_the_pool_that_they_fill():
    code = """if True:
        import compatdata.v1 as tf
        shuffles = [tf.random_shuffle(tf.range(5), seed=1) for _ in range(4)]
        options = tf.RunOptions(timeout_in_ms=60_000)
        print(*tf.Session().run(shuffles, options=options))
    """
    finished = python("-c", code, env={**os.environ, "TF_NUM_INTEROP_THREADS": "1"})
    assert output(finished) == [" ".join(["[2 4 0 3 1]"] * 4)]


def test_a_session_after_a_late_fork_says_why_it_cannot_run():
    code = """if True:
        import os, compatdata.v1 as tf

        def in_a_child():
            if os.fork():
                return os.wait()
            try:
                print(tf.Session().run(tf.constant(2) * 3), flush=True)
            except RuntimeError as error:
                print(error, flush=True)
            os._exit(0)

        tf.data.Dataset.range(3).map(tf.square)
        in_a_child()
        tf.Session()
        in_a_child()
    """
    early, late = output(python("-c", code))
    assert early == "6"
    assert "set_start_method('spawn')" in late


def test_processes_forked_before_any_graph_draw_their_own_random_numbers(tmp_path):
    code = """if True:
        import os, tensorflow as tf
        tf.layers.dense, tf.keras.Model, tf.estimator.Estimator, tf.contrib.slim.conv2d
        tf.ConfigProto(), tf.train.AdamOptimizer(), tf.reset_default_graph()
        for _ in range(2):
            if not os.fork():
                print(tf.Session().run(tf.random_uniform([4])), flush=True)
                os._exit(0)
            os.wait()
    """
    first, second = output(command("run", write(tmp_path / "forks.py", code)))
    assert first != second


def test_a_session_gets_the_threads_that_its_py_funcs_wait_on():
    code = """if True:
        import os, threading, compatdata.v1 as tf
        count = os.cpu_count() + 1
        barrier = threading.Barrier(count, timeout=60)
        arrivals = [tf.py_func(barrier.wait, [], tf.int64) for _ in range(count)]
        sess = tf.Session(config=tf.ConfigProto(inter_op_parallelism_threads=2 * count))
        print(sorted(sess.run(arrivals)) == list(range(count)))
    """
    assert output(python("-c", code)) == ["True"]
