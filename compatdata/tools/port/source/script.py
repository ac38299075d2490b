"""The script as it was written: its nodes' places, its helpers, and its TensorFlow names."""

import collections
import functools
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import libcst as cst
from libcst import metadata

from compatdata.tools.codebase.module import tf1_name
from compatdata.tools.port.problems import Remark
from compatdata.tools.port.source import (
    containers,
    defaults,
    flattening,
    inlining,
    respelling,
    syntax,
)
from compatdata.tools.port.source.positions import KeepingPositions, Positions

Scope: TypeAlias = cst.Module | cst.FunctionDef
SESSIONS = ("Session", "InteractiveSession")
_MODULES = ("flags", "layers", "nn", "rnn", "slim", "data", "train", "summary", "logging", "losses")

_BEFORE_INLINING = (defaults.with_partials_applied, defaults.with_scopes_applied)
_AFTER_INLINING = (
    flattening.with_train_ops_named,
    containers.with_placeholders_named,
    containers.with_losses_collected,
    containers.with_collections_as_lists,
)


class _OneStatementALine(KeepingPositions):
    def leave_SimpleStatementSuite(self, original_node: Any, updated_node: Any) -> Any:
        return cst.IndentedBlock(self._lines(updated_node, ()))

    def leave_SimpleStatementLine(self, original_node: Any, updated_node: Any) -> Any:
        return cst.FlattenSentinel(self._lines(updated_node, updated_node.leading_lines))

    @staticmethod
    def _lines(line: Any, before: Any) -> list[cst.SimpleStatementLine]:
        parts = [part.with_changes(semicolon=cst.MaybeSentinel.DEFAULT) for part in line.body]
        lines = [cst.SimpleStatementLine([part]) for part in parts]
        lines[0] = lines[0].with_changes(leading_lines=before)
        lines[-1] = lines[-1].with_changes(trailing_whitespace=line.trailing_whitespace)
        return lines


class Respellings(NamedTuple):
    """What is changed in the script before it is watched and ported."""

    # A helper that calls any of these is written out where it is called.
    inlined: frozenset[str] = inlining.PLUMBING
    # The builtins that the port needs, and whose names the script uses for its own.
    uncovered: frozenset[str] = frozenset()
    # The lines and columns of the prints that describe the graph.
    left_out: frozenset[tuple[int, int]] = frozenset()
    keeps_unused_helpers: bool = True


class Script:
    def __init__(self, source: str, respellings: Respellings | None = None) -> None:
        self._source = source
        self.respellings = respellings = respellings or Respellings()
        uncovered = respellings.uncovered
        written = metadata.MetadataWrapper(cst.parse_module(source))
        spans = written.resolve(metadata.PositionProvider)
        self._positions: Positions = {node: span.start for node, span in spans.items()}
        plain = written.module.visit(_OneStatementALine(self._positions))
        if respellings.left_out:
            plain = respelling.without_calls(plain, self._positions, respellings.left_out)
        if not respellings.keeps_unused_helpers:
            plain = respelling.without_unused_helpers(plain)
        self.module = plain
        if respellings.inlined:
            inline = functools.partial(inlining.inlined, calling=respellings.inlined)
            for respell in (*_BEFORE_INLINING, inline, *_AFTER_INLINING):
                self.module = respell(self.module, self._positions)
        self.has_inlined = self.module is not plain
        if uncovered:
            self.module = respelling.with_builtins_uncovered(
                self.module, self._positions, uncovered
            )
        wrapper = metadata.MetadataWrapper(self.module, unsafe_skip_copy=True)
        self._parents = wrapper.resolve(metadata.ParentNodeProvider)
        self._qualified = wrapper.resolve(metadata.QualifiedNameProvider)
        self.nodes = list(syntax.walk(self.module, cst.CSTNode))
        self.number = {node: number for number, node in enumerate(self.nodes)}
        functions = [node for node in self.nodes if isinstance(node, cst.FunctionDef)]
        self.helpers = {
            function.name.value: function
            for function in functions
            if not isinstance(self.parent(self.parent(function)), cst.ClassDef)
        }
        # Such as `slim = tf.contrib.slim`.
        self.aliases: dict[str, str] = {}
        for target, value in map(syntax.parts, self.module.body):
            if (name := syntax.name_of(target)) and isinstance(value, cst.Attribute):
                found = self.tf_name(value)
                if found and found.rpartition(".")[2] in _MODULES:
                    self.aliases[name] = found

    @functools.cached_property
    def uses_python_random(self) -> bool:
        calls = syntax.walk(self.module, cst.Call)
        return any((self.imported_name(call.func) or "").startswith("random.") for call in calls)

    def respelt(self, **changes: Any) -> "Script":
        return Script(self._source, self.respellings._replace(**changes))

    def remark(self, node: cst.CSTNode, text: str) -> Remark:
        around = (
            e for n in (node, *self.ancestors(node)) for e in syntax.walk(n, cst.BaseExpression)
        )
        start = next(filter(None, map(self._positions.get, around)))
        return Remark(start.line, start.column + 1, text)

    def parent(self, node: cst.CSTNode | None) -> cst.CSTNode | None:
        return self._parents.get(node) if node else None

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        above = self.parent(node)
        while above is not None:
            yield above
            above = self.parent(above)

    def scope(self, node: cst.CSTNode) -> Scope:
        return next(above for above in self.ancestors(node) if isinstance(above, Scope))

    def statement(self, node: cst.CSTNode) -> syntax.Statement:
        return next(above for above in self.ancestors(node) if isinstance(above, syntax.Statement))

    def helper(self, call: cst.Call) -> cst.FunctionDef | None:
        return self.helpers.get(syntax.name_of(call.func) or "")

    def tf_name(self, node: cst.CSTNode | None) -> str | None:
        """For any spelling of `tf.nn.relu`, "nn.relu"."""
        if isinstance(node, cst.Attribute):
            owner = self.tf_name(node.value)
            path = None if owner is None else f"{owner}.{node.attr.value}".lstrip(".")
            return path and path.removeprefix("compat.v1").lstrip(".")
        if not isinstance(node, cst.Name):
            return None
        found = self._qualified.get(node, ())
        for qualified in found() if callable(found) else found:
            if qualified.source is metadata.QualifiedNameSource.IMPORT:
                return tf1_name(qualified.name)
            if qualified.name in self.aliases:
                return self.aliases[qualified.name]
        return None

    def imported_name(self, node: cst.CSTNode) -> str | None:
        found = self._qualified.get(node, ())
        names = found() if callable(found) else found
        return next(
            (n.name for n in names if n.source is metadata.QualifiedNameSource.IMPORT), None
        )

    def called(self, node: cst.CSTNode | None) -> str | None:
        return self.tf_name(node.func) if isinstance(node, cst.Call) else None

    def calls(self, *names: str, within: cst.CSTNode | None = None) -> list[cst.Call]:
        return [c for c in syntax.walk(within or self.module, cst.Call) if self.called(c) in names]

    def is_reference(self, name: cst.Name) -> bool:
        """False for the `b` of `a.b` and of `f(b=1)`."""
        parent = self.parent(name)
        return name is not getattr(parent, "attr", None) and name is not getattr(
            parent, "keyword", 0
        )

    def references(self, name: str, within: cst.CSTNode) -> list[cst.Name]:
        found = syntax.walk(within, cst.Name)
        return [node for node in found if node.value == name and self.is_reference(node)]

    @functools.cached_property
    def graph_seeds(self) -> list[cst.Call]:
        return self.calls("set_random_seed", "random.set_random_seed")

    @functools.cached_property
    def has_iterator_initializers(self) -> bool:
        makers = "make_initializer", "make_initializable_iterator"
        return any(syntax.method(node, *makers) for node in self.nodes)

    @functools.cached_property
    def changes(self) -> dict[str, list[cst.CSTNode]]:
        """Where each name's object is changed in place, as by `append` or `a[0] = 1`."""
        found: dict[str, list[cst.CSTNode]] = collections.defaultdict(list)
        for line in syntax.walk(self.module, cst.SimpleStatementLine):
            if isinstance(line.body[0], cst.Assign | cst.AugAssign | cst.Expr):
                for name in syntax.Names(line).changes:
                    found[name].append(line)
        return dict(found)

    @functools.cache  # noqa: B019
    def bindings(self, scope: Scope) -> dict[str, list[cst.CSTNode]]:
        """Where each name is assigned in the scope itself."""
        found: dict[str, list[cst.CSTNode]] = collections.defaultdict(list)
        for node in syntax.walk(scope, cst.CSTNode):
            if isinstance(node, cst.AssignTarget | cst.AugAssign | cst.For | cst.AsName):
                target = node.name if isinstance(node, cst.AsName) else node.target
                is_plain = isinstance(target, cst.Name | cst.Tuple | cst.List)
                if is_plain and self.scope(node) is scope:
                    for name in filter(self.is_reference, syntax.walk(target, cst.Name)):
                        found[name.value].append(node)
        return found
