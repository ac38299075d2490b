"""The direction of imports, and the names that users may rely on."""

import ast
import re

import pytest

import compatdata
from compatdata.session import Session
from compatdata.testing import strategies
from tests.helpers import ROOT

PACKAGE = ROOT / "compatdata"
LAYERS = [
    "_tensorflow",
    "iterators",
    "recording",
    "graph",
    "session",
    "v1",
    "_weights",
    "testing",
    "tools",
]
PRIVATE = ("tensorflow.python", "tensorflow.core", "tf_keras.src")


def imports(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_package_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    allowed = {
        *LAYERS[: LAYERS.index(layer) + 1],
        "_encodings",
        "_libraries",
        "_moved",
        "_once",
        "_warnings",
    }
    if layer == "recording":
        allowed.remove("iterators")
    used = {name.split(".")[1] for name in imports(layer) if name.startswith("compatdata.")}
    assert used <= allowed


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_private_tensorflow_is_imported_in_one_place(layer):
    assert [name for name in imports(layer) if name.startswith(PRIVATE)] == []


def test_no_test_module_imports_another():
    sources = (path.read_text() for path in (ROOT / "tests").rglob("*.py"))
    assert [
        line for text in sources for line in re.findall(r"^from tests\S*\.test_.*", text, re.M)
    ] == []


def test_the_public_names():
    kinds = ("Feedable", "Initializable", "OneShot", "Reinitializable")
    functions = ["install", "load_tf1_checkpoint", "per_replica"]
    assert compatdata.__all__ == [*(f"{kind}Iterator" for kind in kinds), *functions]
    assert all(callable(getattr(compatdata, name)) for name in compatdata.__all__)
    assert compatdata.testing.__all__ == [
        "assert_equivalent",
        "assert_same_model",
        "assert_same_pipeline",
    ]
    assert " ".join(strategies.__all__) == (
        "Pipeline Reading Source Step TrainingLoop "
        "feeds pipelines readings sources steps training_loops"
    )
    assert " ".join(name for name in dir(Session) if name[0] != "_") == (
        "as_dataset as_default as_function close graph graph_def list_devices make_callable "
        "partial_run partial_run_setup reset run run_steps sess_str variable"
    )
