"""Each probe against TF 1.15's recorded answer, and against a live `tf.compat.v1` Session."""

import json
import re
from pathlib import Path

import pytest

from compatdata.testing._sides import on_drop_in, on_reference
from tests.semantics.probes import PROBES, observe

RECORDED = json.loads(Path(__file__).with_name("tf1.15.json").read_text())

# Where the two references disagree, which one the drop-in follows.
FOLLOWS_TF1 = {
    *"CP2a CP2d ER1f ER1i FD1q GN1a GN1c GN2a GN2b SH3f SH3g ST1e SV1g".split(),
    *("int32_parallel_calls", "keras_layers", "positional_names"),
    *("float_dimensions", "py_func_widths", "flags_as_features", "mixed_scalars_fed"),
    *("keras_cosine_loss", "keras_masked_loss"),
    *("keras_predict_classes", "removed_options", "tensorflow_calls_in_python_code"),
}
FOLLOWS_COMPAT_V1 = {
    "standardized_bytes",
    *"CP2f CS1j GN2d RN1c RN1d RN1e RN1f RN1k RN2a RN2d RN2f".split(),
    *"SH1f SH1g SH1h SH2a SH2e SH2f SH4b SH5b shuffle_repeated_no_times".split(),
}
FIRST, SECOND = {"a": [1], "b": [2]}, {"a": [3], "b": [4]}
FOLLOWS_NEITHER = {
    "CS1a": [[FIRST], [[{"b": [2]}, [1]]], [FIRST]],
    "CS1d": [[FIRST, SECOND], [FIRST], [FIRST, SECOND]],
    "py_func_of_another_width": [[1.0]],
    "CS1e": ["ValueError", [{"a": ["b:1,5"], "b": [2]}]],
}


def answer(name, side):
    with side() as tf:
        return observe(name, tf)


def roughly(value):
    """TF 1.15 had other kernels, so its floats get the tolerance that docs/testing.md states."""
    if isinstance(value, list):
        return [roughly(item) for item in value]
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    return pytest.approx(value, rel=1e-4, abs=1e-4) if isinstance(value, float) else value


@pytest.mark.parametrize("name", sorted(PROBES))
def test_probe(name):
    ours = answer(name, on_drop_in)
    if name in FOLLOWS_NEITHER:
        assert ours == FOLLOWS_NEITHER[name] != RECORDED[name]
    elif name in FOLLOWS_COMPAT_V1:
        assert ours == answer(name, on_reference)
    else:
        assert ours == roughly(RECORDED[name])
        if name not in FOLLOWS_TF1:
            assert ours == answer(name, on_reference)


def test_the_recording_is_of_these_probes():
    assert RECORDED.keys() == PROBES.keys()


def test_every_departure_is_in_the_docs():
    page = Path(__file__).parents[2].joinpath("docs", "differences.md").read_text()
    departures = {*FOLLOWS_TF1, *FOLLOWS_COMPAT_V1, *FOLLOWS_NEITHER}
    assert departures - set(re.findall(r"\w+", page)) == set()
