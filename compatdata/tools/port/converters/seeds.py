"""A graph seed. It fixed the layers' first weights, and gave each random op its own stream."""

import functools
from collections.abc import Iterable

import libcst as cst

from compatdata.tools.port.analysis import randomness
from compatdata.tools.port.emit import snippets
from compatdata.tools.port.rules.call import Call
from compatdata.tools.port.rules.layers import LAYERS
from compatdata.tools.port.rules.program import READERS
from compatdata.tools.port.source import syntax
from compatdata.tools.port.source.script import Script
from compatdata.tools.port.translator import Translator


def seeds_python_itself(script: Script) -> bool:
    calls = syntax.walk(script.module, cst.Call)
    return any(script.imported_name(call.func) == "random.seed" for call in calls)


def _has_keras_weights(script: Script) -> bool:
    names = (script.called(call) or "" for call in syntax.walk(script.module, cst.Call))
    return any(
        name in (*LAYERS, "get_variable") or ("initializer" in name and "variables" not in name)
        for name in names
    )


def _python_seed(translator: Translator) -> str:
    is_free = all(
        translator.script.imported_name(name) == "random"
        for name in translator.script.references("random", translator.script.module)
        if not isinstance(translator.script.parent(name), cst.ImportAlias)
    )
    translator.add_import("import random" if is_free else "import random as python_random")
    return "random.seed" if is_free else "python_random.seed"


def _seeding(translator: Translator, call: cst.Call, *, for_numpy: bool = True) -> str:
    script = translator.script
    seed = syntax.code(Call(translator, call).given.get("seed", cst.Name("None")))
    text = f"tf.random.set_seed({seed})"
    if script.uses_python_random:
        return text
    numpy_is_seeded = any(
        script.imported_name(other.func) == "numpy.random.seed"
        and script.number[other] < script.number[call]
        for other in syntax.walk(script.module, cst.Call)
    )
    # TF1's MNIST reader seeded NumPy from the graph.
    if for_numpy and script.calls(*READERS) and not numpy_is_seeded:
        return f"keras.utils.set_random_seed({seed})"
    if _has_keras_weights(script):
        text += f"\n{_python_seed(translator)}({seed})  # Keras seeds its initializers from this."
    return text


def rewrite(translator: Translator) -> None:
    for statement in syntax.walk(translator.script.module, cst.SimpleStatementLine):
        call = syntax.parts(statement)[1]
        if isinstance(call, cst.Call) and call in translator.script.graph_seeds:
            translator.note(call, "A graph seed draws other numbers in TF2.")
            lines = syntax.statements(_seeding(translator, call))
            translator.replace(statement, functools.partial(_commented, lines, statement))


def for_a_new_session(translator: Translator) -> str:
    """In each Session, seeded ops drew the same numbers again."""
    script = translator.script
    if not script.graph_seeds:
        calls = (call for call in syntax.walk(script.module, cst.Call) if script.called(call))
        has_seeds = any(syntax.name_of(a.keyword) == "seed" for call in calls for a in call.args)
        return "tf.random.set_seed(None)  # Seeded ops start again." if has_seeds else ""
    seed, *others = script.graph_seeds
    is_certain = script.parent(script.statement(seed)) is script.module and not others
    return _seeding(translator, seed, for_numpy=False) if is_certain else ""


def _commented(lines: list[syntax.Statement], old: syntax.Statement) -> list[syntax.Statement]:
    return [*syntax.commented_like(lines[:1], old), *lines[1:]]


def draws(translator: Translator, statements: Iterable[cst.CSTNode]) -> bool:
    """Whether these have random ops that follow the graph seed."""
    has_seed = bool(translator.script.graph_seeds)
    return has_seed and any(randomness.has_unseeded_ops(translator, each) for each in statements)


def own_stream(translator: Translator) -> list[syntax.Statement]:
    why = "Under one global seed, each function would draw the same numbers."
    return syntax.statements(
        f"# {why}\ntf.random.set_seed({snippets.use(translator, 'new_seed')}())"
    )
