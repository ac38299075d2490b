"""Sessions on TensorFlow's own servers, and Estimators on a cluster."""

import re

import pytest

from compatdata.tools.cli import main
from tests.clusters import python_on_loopback
from tests.helpers import ROOT, output, write

LAUNCH = ROOT / "examples" / "parameter_server" / "launch.py"


def run(folder, text, *jobs):
    script = write(folder / "task.py", text)
    words = [LAUNCH, script, *jobs] if jobs else [script]
    return python_on_loopback("-m", "compatdata", "run", *words, cwd=folder)


def test_iterators_and_runs_on_a_server_are_as_in_a_local_session():
    command = "-m", "tests.semantics.on_server", "advancing", "ordering", "sessions"
    (summary,) = output(python_on_loopback(*command))
    assert re.fullmatch(r"([1-9]\d+) of \1 agree", summary)


def test_state_stays_on_the_server_and_what_needs_this_process_is_refused(tmp_path):
    finished = run(
        tmp_path,
        """
        import tensorflow as tf
        first, server = (tf.train.Server.create_local_server() for _ in range(2))
        count = tf.Variable(1, name="count")
        rows = tf.data.Dataset.range(9).shuffle(9)
        iterator = tf.data.Dataset.zip((rows, rows)).batch(9).make_initializable_iterator()
        pairs, once = iterator.get_next(), rows.batch(9).make_one_shot_iterator().get_next()
        bump = count.assign_add(1)
        tf.get_default_graph().finalize()
        with tf.Session(server.target) as sess:
            sess.run(count.initializer)
            print(sess.run(bump))
        # A graph that a server has seen still runs here.
        for sess in (tf.Session(), tf.Session(server.target)):
            sess.run(iterator.initializer)
            left, right = sess.run(pairs)
            print((left == right).all() and sess.run(once).sum() == 36)
        print(sess.run(bump))
        tf.Session.reset(server.target)
        sess = tf.Session(server.target)
        for call in ("run(count)", "run_steps(bump, 2)", "as_function(bump)", "variable(count)"):
            try:
                eval(f"sess.{call}")
            except tf.errors.OpError as error:
                print(type(error).__name__, call.partition("(")[0] + " needs" in error.message)
        """,
    )
    assert output(finished) == [
        *("2", "True", "True", "3", "FailedPreconditionError False"),
        *["UnimplementedError True"] * 3,
    ]
    assert finished.stderr.count("listens on every network interface") == 1


@pytest.mark.parametrize(
    ("strategy", "jobs"),
    [("ParameterServerStrategy", ["ps", "chief"]), ("CollectiveAllReduceStrategy", ["chief"])],
)
def test_an_estimator_trains_on_a_cluster_with_contribs_strategies(tmp_path, strategy, jobs):
    finished = run(
        tmp_path,
        f"""
        import tensorflow as tf

        def model(features, labels, mode):
            w = tf.get_variable("w", [], initializer=tf.zeros_initializer())
            loss = tf.reduce_mean(tf.square(features * w - labels))
            descent = tf.train.GradientDescentOptimizer(0.25)
            train_op = descent.minimize(loss, tf.train.get_global_step())
            return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)

        def rows():
            return tf.data.Dataset.from_tensors(([1.0], [8.0])).repeat()

        config = tf.estimator.RunConfig(train_distribute=tf.contrib.distribute.{strategy}())
        estimator = tf.estimator.Estimator(model, "model", config)
        specs = tf.estimator.TrainSpec(rows, 3), tf.estimator.EvalSpec(rows)
        tf.estimator.train_and_evaluate(estimator, *specs)
        print(estimator.get_variable_value("w"))
        """,
        *jobs,
    )
    assert output(finished) == ["7.0"]


@pytest.mark.warm
@pytest.mark.parametrize(
    "command", [["verify"], ["port", "--diff"], ["compare", "--record", "old.recording"]]
)
@pytest.mark.parametrize("line", ["tf.train.Server({})", "tf.Session('grpc://127.0.0.1:1')"])
def test_a_check_refuses_a_cluster(command, line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "task.py", f"import tensorflow as tf\n{line}\n")
    assert main([*command, "task.py"]) == 2
    said = "".join(capsys.readouterr())
    assert "task.py:2 starts or joins a server" in said and "Traceback" not in said


LAUNCHER = """
import subprocess, sys, time
import tensorflow as tf
print(tf.Session().run(tf.constant(1.0)))
subprocess.run([sys.executable, "task.py"])
time.sleep(600)
"""


@pytest.mark.parametrize("line", ["tf.train.Server({})", "tf.Session('grpc://127.0.0.1:1')"])
def test_a_check_refuses_a_cluster_in_a_child_process(line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "task.py", f"import tensorflow as tf\n{line}\n")
    write(tmp_path / "launch.py", LAUNCHER)
    assert main(["verify", "launch.py"]) == 2
    assert "task.py:2 starts or joins a server" in "".join(capsys.readouterr())
