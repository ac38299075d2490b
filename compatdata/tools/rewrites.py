"""The edits that `migrate` makes to one module.

Python's own parser finds the places, since it is fast. LibCST rewrites each import statement,
since it keeps the comments and spacing inside one.
"""

import ast
import functools
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import libcst

from compatdata.tools.aliases import RENAMED
from compatdata.tools.codebase.files import Unit
from compatdata.tools.codebase.names import Use, dynamic_import
from compatdata.tools.codebase.positions import Positions
from compatdata.tools.codebase.project import Module, Project, is_under, tf1_name
from compatdata.tools.importer import DROP_IN

# For a file that uses the built-in's name for something else.
_NUMPY_TYPES = {
    **{name: f"{name}_" for name in ("bool", "int", "object", "str")},
    **{"float": "float64", "complex": "complex128"},
}


class Edit(NamedTuple):
    unit: Unit
    start: int
    end: int
    text: str


def _drop_in_name(module: str) -> str:
    return f"{DROP_IN}.{tf1_name(module)}".rstrip(".")


def _dotted(name: str) -> Any:
    return libcst.parse_expression(name)


def _text(node: libcst.CSTNode) -> str:
    return libcst.Module([]).code_for_node(node)


def _rewritten_alias(alias: libcst.ImportAlias) -> libcst.ImportAlias:
    if not is_under(alias.evaluated_name, "tensorflow"):
        return alias
    if alias.asname:
        return alias.with_changes(name=_dotted(_drop_in_name(alias.evaluated_name)))
    # `import tensorflow.contrib.slim` binds `tensorflow`; the drop-in finds the rest on use.
    return alias.with_changes(
        name=_dotted(DROP_IN), asname=libcst.AsName(libcst.Name("tensorflow"))
    )


def _without_removed_names(statement: libcst.ImportFrom, module: str) -> str:
    """`from numpy import array, float` becomes two statements on the same line."""
    assert not isinstance(statement.names, libcst.ImportStar)
    kept, moved = [], []
    for alias in statement.names:
        home, _, name = RENAMED.get(f"{module}.{alias.evaluated_name}", "").rpartition(".")
        bound = alias.evaluated_alias or alias.evaluated_name
        if home:
            moved.append(f"from {home} import {name}" + ("" if name == bound else f" as {bound}"))
        else:
            kept.append(alias)
    if not kept:
        return "; ".join(moved)
    kept[-1] = kept[-1].with_changes(comma=statement.names[-1].comma)
    return "; ".join([_text(statement.with_changes(names=kept)), *moved])


@functools.lru_cache(maxsize=4096)
def _rewritten_import(source: str, *, keep_tensorflow: bool) -> str:
    parsed = libcst.parse_module(source)
    line: Any = parsed.body[0]
    statement: Any = line.body[0]
    if isinstance(statement, libcst.ImportFrom):
        module = _text(statement.module) if statement.module else ""
        if not is_under(module, "tensorflow"):
            return _without_removed_names(statement, module).replace("\n", parsed.default_newline)
        statement = statement.with_changes(module=_dotted(_drop_in_name(module)))
    else:
        statement = statement.with_changes(names=list(map(_rewritten_alias, statement.names)))
    return source if keep_tensorflow else parsed.code_for_node(statement)


class _Editor:
    def __init__(self, module: Module, project: Project) -> None:
        self._module, self._project = module, project
        self._positions = {id(unit): Positions(unit.source) for unit in module.file.units}
        # Beside an import of the drop-in, real TensorFlow is there on purpose.
        self._keep_tensorflow = any(is_under(use.path, DROP_IN) for use in module.names.imports)

    def _edit(self, use: Use, node: ast.AST) -> Edit:
        """An edit of the node that changes nothing yet."""
        unit = use.context.unit
        start, end = self._positions[id(unit)].span(node)
        return Edit(unit, start, end, unit.source[start:end])

    def imports(self) -> Iterator[Edit]:
        seen = set()
        for use in self._module.names.imports:
            is_removed = isinstance(use.node, ast.ImportFrom) and use.path in RENAMED
            if (is_under(use.path, "tensorflow") or is_removed) and use.node not in seen:
                seen.add(use.node)
                edit = self._edit(use, use.node)
                text = _rewritten_import(edit.text, keep_tensorflow=self._keep_tensorflow)
                yield edit._replace(text=text)

    def calls(self) -> Iterator[Edit]:
        for use in self._module.names.calls:
            call: Any = use.node
            imported = dynamic_import(call, use.context.scope)
            if is_under(imported, "tensorflow") and not self._keep_tensorflow:
                name, asked = self._edit(use, call.args[0]), call.args[0].value
                gives_top = (
                    use.path == "builtins.__import__" and len(call.args + call.keywords) == 1
                )
                new = DROP_IN if gives_top else _drop_in_name(asked)
                yield name._replace(text=name.text.replace(asked, new))
                if gives_top:
                    yield self._appended(use, ".v1")
            elif use.path == "numpy.fromstring" and reads_bytes(call):
                if isinstance(call.func, ast.Attribute):
                    yield from self._renamed_attribute(use, call.func, "frombuffer")
                    yield self._appended(use, ".copy()")
            elif is_tostring(use) and not self._project.defines_tostring:
                yield from self._renamed_attribute(use, call.func, "tobytes")

    def _appended(self, use: Use, text: str) -> Edit:
        whole = self._edit(use, use.node)
        return whole._replace(start=whole.end, text=text)

    def _renamed_attribute(self, use: Use, node: ast.Attribute, name: str) -> Iterator[Edit]:
        edit = self._edit(use, node)
        # Before Python 3.12, a position inside a multi-line f-string can be wrong.
        if edit.text.endswith(node.attr) or sys.version_info >= (3, 12):
            yield edit._replace(start=edit.end - len(node.attr), text=name)

    def abc_import(self) -> Iterator[Edit]:
        """`collections.abc` is there only once something has imported it."""
        paths = self._module.paths
        needed = any(is_under(RENAMED.get(path), "collections") for path in paths)
        for use in self._module.names.imports if needed and "collections.abc" not in paths else ():
            for alias in use.node.names if use.path == "collections" else ():  # type: ignore[attr-defined]
                if alias.name == "collections":
                    edit = self._edit(use, alias)
                    yield edit._replace(
                        text=f"{edit.text}, collections.abc" if alias.asname else "collections.abc"
                    )

    def removed_names(self) -> Iterator[Edit]:
        for use in self._module.names.uses:
            node, path = use.node, use.path or ""
            while path.count(".") > 1 and isinstance(node, ast.Attribute):
                node, path = node.value, path.rpartition(".")[0]
            if path not in RENAMED or not isinstance(node, ast.Attribute):
                continue
            module, new = path.partition(".")[0], RENAMED[path]
            name = new.rpartition(".")[2]
            if is_under(new, module):
                yield from self._renamed_attribute(use, node, new.removeprefix(f"{module}."))
            elif name in self._module.names.bound:
                yield from self._renamed_attribute(use, node, _NUMPY_TYPES[name])
            elif (edit := self._edit(use, node)).text.endswith(node.attr):
                yield edit._replace(text=name)


def reads_bytes(call: ast.Call) -> bool:
    """Whether a call of `np.fromstring` is in the binary mode that NumPy removed."""
    return len(call.args) < 4 and all(keyword.arg not in ("sep", None) for keyword in call.keywords)


def is_tostring(use: Use) -> bool:
    """Whether this is `array.tostring()`, and not, say, `ElementTree.tostring(root)`."""
    call: Any = use.node
    is_method = use.path is None and getattr(call.func, "attr", None) == "tostring"
    return is_method and not call.args and not call.keywords


def rewrite(module: Module, project: Project) -> dict[int | None, str]:
    """The new source of each unit that changes, by its cell number."""
    editor, changed = _Editor(module, project), {}
    edits = [*editor.imports(), *editor.calls(), *editor.removed_names(), *editor.abc_import()]
    for unit in module.file.units:
        pieces, copied_to = [], 0
        own = [edit for edit in edits if edit.unit is unit]
        for edit in sorted(own, key=lambda edit: (edit.start, -edit.end)):
            # An edit inside another is dropped: `import collections, tensorflow` loads abc anyway.
            if edit.start >= copied_to:
                pieces += [unit.source[copied_to : edit.start], edit.text]
                copied_to = edit.end
        source = "".join([*pieces, unit.source[copied_to:]])
        if source != unit.source:
            changed[unit.cell] = source
    return changed
