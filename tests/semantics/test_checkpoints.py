import json
import os
import subprocess
from pathlib import Path

import pytest

from compatdata.tools.cli import main
from tests.helpers import ROOT
from tests.semantics.probes import checkpoints

MODEL = Path(__file__).with_name("tf1.15-model")
TF1 = os.environ.get("COMPATDATA_TF1_PYTHON", "")
needs_tf1 = pytest.mark.skipif(not TF1, reason="COMPATDATA_TF1_PYTHON is not set")


@pytest.mark.parametrize("import_graph", [False, True])
def test_training_resumes_from_a_tf1_checkpoint(tf, import_graph):
    expected = json.loads((MODEL / "losses.json").read_text())
    losses = checkpoints.resume(tf, str(MODEL / "model"), import_graph)
    assert losses == pytest.approx(expected, abs=1e-4)


def test_a_tf1_graph_with_batch_norm_gradients_loads_and_trains(tf):
    sess = tf.Session()
    stored = tf.saved_model.loader.load(sess, ["train"], str(MODEL / "batch_norm"))
    assert checkpoints.two_losses(tf, sess) == pytest.approx([2.0, 1.62], abs=1e-3)
    before = stored.graph_def.SerializeToString(deterministic=True)
    tf.import_graph_def(stored.graph_def, name="again")
    assert stored.graph_def.SerializeToString(deterministic=True) == before


def test_our_checkpoint_has_tf1s_names_shapes_and_types(tf, tmp_path):
    def contents(folder):
        reader = tf.train.load_checkpoint(str(folder / "model"))
        return reader.get_variable_to_shape_map(), reader.get_variable_to_dtype_map()

    checkpoints.save(tf, str(tmp_path / "model"))
    assert contents(tmp_path) == contents(MODEL)


@needs_tf1
def test_tf1_resumes_from_our_checkpoint(tf, tmp_path, monkeypatch):
    monkeypatch.delenv("TF2_BEHAVIOR", raising=False)
    path = str(tmp_path / "model")
    expected = checkpoints.save(tf, path)
    code = f"import tensorflow, probes.checkpoints as c; print(c.resume(tensorflow, {path!r}))"
    printed = subprocess.check_output([os.path.abspath(TF1), "-c", code], cwd=MODEL.parent)
    assert json.loads(printed) == pytest.approx(expected, abs=1e-4)


@needs_tf1
def test_verify_against_tf1(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["verify", "--reference", TF1, str(ROOT / "examples/feedable/legacy.py")]) == 0


@pytest.mark.parametrize("folder", ["gone", "."])
def test_code_for_compat_v1_still_catches_a_missing_checkpoint(tf, tmp_path, folder):
    tf.Variable(1)
    with pytest.raises(ValueError, match=tmp_path.name):
        tf.train.Saver().restore(tf.Session(), str(tmp_path / folder / "model"))
