"""What `scan` looks for. A rule's id never changes its meaning."""

import ast
import functools
import importlib
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from compatdata.tools import aliases, rewrites
from compatdata.tools.codebase.names import Use
from compatdata.tools.codebase.project import Module, is_under, tf1_name
from compatdata.tools.importer import DROP_IN

BLOCKER, ITERATOR, WARNING = "blocker", "iterator", "warning"
_DIFFERENCES = "silent-differences"


class Rule(NamedTuple):
    id: str
    severity: str
    # The heading in migration_guide.md that says what to do.
    section: str
    message: str


UNSUPPORTED = Rule("CD001", BLOCKER, "errors", "{}")
UNKNOWN = Rule(
    "CD002", BLOCKER, "errors", "tf.{} is not in TF 1.15's public API, nor in the drop-in."
)
ONE_SHOT = Rule("CD101", ITERATOR, "one-shot", "one-shot iterator: use compatdata.OneShotIterator")
INITIALIZABLE = Rule(
    "CD102",
    ITERATOR,
    "initializable",
    "initializable iterator: use compatdata.InitializableIterator",
)
REINITIALIZABLE = Rule(
    "CD103",
    ITERATOR,
    "reinitializable",
    "reinitializable iterator: use compatdata.ReinitializableIterator",
)
FEEDABLE = Rule("CD104", ITERATOR, "feedable", "feedable iterator: use compatdata.FeedableIterator")
SEEDED_SHUFFLE = Rule(
    "CD201",
    WARNING,
    _DIFFERENCES,
    "Each initializer replays this seeded shuffle; in plain TF2 each pass has a new order.",
)
CACHE = Rule(
    "CD202", WARNING, _DIFFERENCES, "Each initializer drops this cache; plain TF2 keeps it."
)
SECOND_GET_NEXT = Rule(
    "CD203",
    WARNING,
    _DIFFERENCES,
    "Another get_next() on this iterator: TF1 advances only for those that a run needs, and TF2 "
    "for every call.",
)
FED_ELEMENT = Rule(
    "CD204",
    WARNING,
    "feeding-over-an-element",
    "This feeds over get_next(), which then does not advance; a port must skip the call.",
)
SHUFFLE_REPEAT = Rule(
    "CD205",
    WARNING,
    _DIFFERENCES,
    "A seeded shuffle().repeat() has another order than on TF 1.15, under the drop-in too.",
)
GRAPH_SEED = Rule(
    "CD206",
    WARNING,
    _DIFFERENCES,
    "Ops with only this graph seed draw other numbers in TF 1.15, the drop-in and plain TF2. Give "
    "each its own seed to compare them.",
)
REMOVED = Rule("CD207", WARNING, "errors", "{} has been removed; {}.")
GUARDED = Rule("CD208", WARNING, "errors", "{} The code around it seems ready for that.")

_ITERATOR_KINDS = {
    "make_one_shot_iterator": ONE_SHOT,
    "make_initializable_iterator": INITIALIZABLE,
    "from_structure": REINITIALIZABLE,
    "from_string_handle": FEEDABLE,
}
_GRAPH_SEEDS = ("set_random_seed", "random.set_random_seed")


class Hit(NamedTuple):
    rule: Rule
    use: Use
    details: tuple[str, ...] = ()


@functools.cache
def _problem(name: str) -> tuple[Rule, str] | None:
    """Ask the drop-in itself, so that scan and run cannot disagree."""
    found: Any = importlib.import_module(DROP_IN)
    parts = name.split(".")
    for depth, part in enumerate(parts, 1):
        if not isinstance(found, ModuleType | type):
            break
        try:
            found = getattr(found, part)
        except AttributeError as missing:
            if type(missing) is AttributeError:
                return UNKNOWN, ".".join(parts[:depth])
            return UNSUPPORTED, str(missing).replace(".".join(parts[:depth]), name, 1)
    if isinstance(found, ModuleType) and (advice := _left_out_module(name)):
        return UNSUPPORTED, advice
    return None


def _left_out_module(name: str) -> str | None:
    from compatdata.v1 import _namespace, _support

    return str(_namespace.unsupported(name)) if name in _support.UNSUPPORTED_MODULES else None


def _blockers(module: Module) -> Iterator[Hit]:
    for use in (*module.names.imports, *module.names.uses):
        name = tf1_name(use.path)
        # A bare alias was reported where it was made.
        if name and not isinstance(use.node, ast.Name) and (problem := _problem(name)):
            rule, detail = problem
            if use.context.guarded:
                rule, detail = GUARDED, rule.message.format(detail)
            yield Hit(rule, use, (detail,))


def _removed(module: Module) -> Iterator[Hit]:
    automatic = "`compatdata migrate` rewrites it"
    for use in (*module.names.imports, *module.names.uses):
        path = ".".join((use.path or "").split(".")[:2])
        if path in aliases.RENAMED and not isinstance(use.node, ast.Name):
            yield Hit(REMOVED, use, (path, automatic))
        elif path in aliases.REBUILT:
            yield Hit(REMOVED, use, (path, f"use {aliases.REBUILT[path][1]}"))
    for use in module.names.calls:
        if rewrites.is_tostring(use):
            yield Hit(REMOVED, use, ("ndarray.tostring", automatic))
        elif use.path == "numpy.fromstring" and rewrites.reads_bytes(use.node):  # type: ignore[arg-type]
            yield Hit(REMOVED, use, ("numpy.fromstring for bytes", "use np.frombuffer"))


def _called(use: Use) -> str | None:
    """The name of the method or TensorFlow function called; None for a known library's."""
    if name := tf1_name(use.path):
        return name.rpartition(".")[2]
    if is_under(use.path, "numpy", "random", "sklearn", "functools", "itertools"):
        return None
    return getattr(use.node.func, "attr", None)  # type: ignore[attr-defined]


def _has_seed(call: Any, position: int) -> bool:
    seeds = [
        *call.args[position : position + 1],
        *(k.value for k in call.keywords if k.arg == "seed"),
    ]
    return any(not (isinstance(seed, ast.Constant) and seed.value is None) for seed in seeds)


def _is_memory_cache(call: Any) -> bool:
    names = [*call.args, *(keyword.value for keyword in call.keywords)]
    return all(isinstance(name, ast.Constant) and name.value == "" for name in names)


class Facts(NamedTuple):
    """A pipeline and its iterator are often in different files, so these are project-wide."""

    reinitializes: bool
    has_graph_seed: bool

    @classmethod
    def of(cls, modules: Sequence[Module]) -> "Facts":
        calls = [use for module in modules for use in module.names.calls]
        return cls(
            any(
                _called(use) in ("make_initializable_iterator", "make_initializer") for use in calls
            ),
            any(tf1_name(use.path) in _GRAPH_SEEDS for use in calls),
        )


def _receiver(call: Any, assignments: Sequence[ast.Assign]) -> ast.Call | None:
    """The call whose result a method is called on, directly or through the last assignment."""
    value = getattr(call.func, "value", None)
    if isinstance(value, ast.Name):
        earlier = [
            node
            for node in assignments
            if getattr(node.targets[0], "id", None) == value.id and node.lineno < value.lineno
        ]
        value = max(earlier, key=lambda node: node.lineno).value if earlier else None
    return value if isinstance(value, ast.Call) else None


def _pipelines(module: Module, facts: Facts) -> Iterator[Hit]:
    # NumPy's and Python's shuffles work in place, so their result is never used.
    nodes = functools.cache(lambda: [n for unit in module.file.units for n in ast.walk(unit.tree)])
    discarded = functools.cache(lambda: {n.value for n in nodes() if isinstance(n, ast.Expr)})
    assigned = functools.cache(lambda: [n for n in nodes() if isinstance(n, ast.Assign)])
    for use in module.names.calls:
        call: Any = use.node
        name = _called(use)
        if name in _ITERATOR_KINDS:
            yield Hit(_ITERATOR_KINDS[name], use)
        elif name == "shuffle" and not tf1_name(use.path) and call not in discarded():
            if facts.reinitializes and (facts.has_graph_seed or _has_seed(call, 1)):
                yield Hit(SEEDED_SHUFFLE, use)
        elif name == "cache" and facts.reinitializes and _is_memory_cache(call):
            yield Hit(CACHE, use)
        elif name == "shuffle_and_repeat" and (facts.has_graph_seed or _has_seed(call, 2)):
            yield Hit(SHUFFLE_REPEAT, use)
        elif name == "repeat" and (inner := _receiver(call, assigned())):
            is_shuffle = getattr(inner.func, "attr", None) == "shuffle"
            if is_shuffle and (facts.has_graph_seed or _has_seed(inner, 1)):
                yield Hit(SHUFFLE_REPEAT, use)
        elif tf1_name(use.path) in _GRAPH_SEEDS:
            yield Hit(GRAPH_SEED, use)


def _advancing(module: Module) -> Iterator[Hit]:
    draws = [use for use in module.names.calls if _called(use) == "get_next"]
    if not draws:
        return
    nodes = [(unit, node) for unit in module.file.units for node in ast.walk(unit.tree)]
    assignments = [(unit, node) for unit, node in nodes if isinstance(node, ast.Assign)]
    seen = set()
    for use in draws:
        iterator = ast.unparse(use.node.func.value)  # type: ignore[attr-defined]
        place = (use.context.unit.cell or 0, use.node.lineno)  # type: ignore[attr-defined]
        # A name that is assigned again is another iterator.
        generation = sum(
            (unit.cell or 0, node.lineno) <= place and ast.unparse(node.targets[0]) == iterator
            for unit, node in assignments
        )
        key = (iterator, generation, 0 if "." in iterator else id(use.context.scope.maps[0]))
        if (key in seen and "(" not in iterator) or use.context.in_loop:
            yield Hit(SECOND_GET_NEXT, use)
        seen.add(key)

    calls = {use.node for use in draws}
    elements = {
        ast.unparse(part).rpartition(".")[2]
        for _, node in assignments
        if node.value in calls
        for part in getattr(node.targets[0], "elts", node.targets)
    }
    for use in module.names.calls:
        if _called(use) in ("run", "eval"):
            call: Any = use.node
            positional = call.args[1:] if _called(use) == "run" else call.args
            for feeds in (*positional, *(keyword.value for keyword in call.keywords)):
                for key in getattr(feeds, "keys", ()):
                    if key is not None and ast.unparse(key).rpartition(".")[2] in elements:
                        yield Hit(FED_ELEMENT, use._replace(node=key))


def check(module: Module, facts: Facts) -> Iterator[Hit]:
    yield from _blockers(module)
    yield from _removed(module)
    yield from _pipelines(module, facts)
    yield from _advancing(module)
