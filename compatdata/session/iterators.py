"""A Session's iterators: one cursor for each recorded iterator, and the handles that name them."""

import itertools
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from compatdata._tensorflow import internals, mode
from compatdata.iterators.cursor import Cursor, tf1_options
from compatdata.recording import live
from compatdata.session import errors, pruning
from compatdata.session.program import Program, data_inputs, redefine
from compatdata.session.state import REF_VARIABLE_OPS, State

_SHUFFLE_OPS = ("ShuffleDataset", "ShuffleAndRepeatDataset")
_ResourceHandle = tf.make_tensor_proto(0).resource_handle_val.add().__class__
_numbers = itertools.count()


def _structure(op: tf.Operation) -> tuple[list[tf.DType], list[tf.TensorShape]]:
    return op.get_attr("output_types"), [tf.TensorShape(s) for s in op.get_attr("output_shapes")]


class Iterators:
    """Hands out its own string handles, which mean nothing to another Session, as in TF1."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._cursors: dict[str, Cursor] = {}
        self._tokens: dict[str, bytes] = {}
        self._real_handles: dict[bytes, tf.Tensor] = {}
        self._selected: dict[tuple[str, bytes], Cursor] = {}
        self._tables_in_use = False

    def cursor(self, op: tf.Operation) -> Cursor:
        """The position of a recorded iterator. A one-shot iterator starts on first use."""
        name = _identity(op)
        types, shapes = _structure(op)
        if name not in self._cursors:
            with mode.eager():
                cursor = Cursor(types, shapes)
                if op.type == "OneShotIterator":
                    cursor.start(self._build_dataset(op))
                elif supply := live.supplier(op):
                    cursor.start(supply())
                    self._state.has_slow_source = True
            self._cursors[name] = cursor
        cursor = self._cursors[name]
        if cursor.types != types:
            message = f"Data type mismatch: the iterator {name!r} already yields {cursor.types}."
            raise errors.error_at(op, tf.errors.InvalidArgumentError, message)
        return cursor

    def _build_dataset(self, op: tf.Operation) -> tf.Tensor:
        graph = self._state.graph
        found = internals.library_function(graph, op.get_attr("dataset_factory").name)
        assert found is not None
        with mode.recording(), graph.as_default():
            nodes, results = internals.function_body(found[0])
        program = Program({node.name: node for node in nodes}, results=[(results[0], tf.variant)])
        for node in nodes:
            self._state.claim(node)
            self._state.library.link(node)
        align_unseeded_shuffles(program)
        try:
            return self._state.function(program)([])[0]
        except tf.errors.OpError as error:
            raise errors.located(error, graph, op) from None

    def token(self, op: tf.Operation) -> bytes:
        """The string handle of a recorded iterator."""
        name = _identity(op)
        if name not in self._tokens:
            with mode.eager():
                real = self.cursor(op).string_handle()
                # A well-formed handle to nothing, so that another Session reports NotFound.
                token = _ResourceHandle.FromString(real.numpy())
                token.container = "compatdata"
                token.name = name if op.get_attr("shared_name") else f"_{next(_numbers)}_{name}"
                self._tokens[name] = token.SerializeToString()
                self._real_handles[self._tokens[name]] = real
            if self._tables_in_use:
                self._publish_handles()
        return self._tokens[name]

    def _tables(self, program: Program, beside: Sequence[str] = ()) -> tuple[str, str]:
        """Tokens to numbers, and numbers to real handles: no table has strings on both sides."""
        to_number, to_handle = (
            program.add(
                "MutableHashTableV2",
                beside,
                key_dtype=key,
                value_dtype=value,
                container="handles",
                shared_name=key.name,
            )
            for key, value in ((tf.string, tf.int64), (tf.int64, tf.string))
        )
        self._state.claim(program.nodes[to_number])
        self._state.claim(program.nodes[to_handle])
        return to_number, to_handle

    def _publish_handles(self) -> None:
        """Fill the tables, which only a handle that is computed instead of fed has need of."""
        program = Program()
        tokens = program.add_constant(list(self._real_handles), tf.string)
        numbers = program.add_constant(list(range(len(self._real_handles))), tf.int64)
        handles = program.add_constant([h.numpy() for h in self._real_handles.values()], tf.string)
        to_number, to_handle = self._tables(program)
        insert = "LookupTableInsertV2"
        program.targets = [
            program.add(insert, [to_number, tokens, numbers], Tin=tf.string, Tout=tf.int64),
            program.add(insert, [to_handle, numbers, handles], Tin=tf.int64, Tout=tf.string),
        ]
        self._state.function(program)([])

    def translate_handles(self, program: Program) -> None:
        """Swap our tokens for real handles. A native iterator's handle passes as it is."""
        for node in program.of_type(*pruning.FROM_HANDLE_OPS):
            self._tables_in_use = True
            self._publish_handles()
            token, beside, find = node.input[0], program.beside(node), "LookupTableFindV2"
            to_number, to_handle = self._tables(program, beside)
            absent = program.add_constant(-1, tf.int64, beside)
            number = program.add(find, [to_number, token, absent], Tin=tf.string, Tout=tf.int64)
            node.input[0] = program.add(
                find, [to_handle, number, token], Tin=tf.int64, Tout=tf.string
            )

    def selected(self, op: tf.Operation, handle: tf.Tensor) -> Cursor:
        """The position that a feedable iterator reads when fed this handle."""
        token = handle.numpy()
        if isinstance(token, bytes) and (cursor := self._selected.get((op.name, token))):
            return cursor
        is_ours = isinstance(token, bytes) and token in self._real_handles
        with mode.eager():
            cursor = Cursor(*_structure(op), self._real_handles[token] if is_ours else handle)
        if is_ours:
            self._selected[op.name, token] = cursor
        return cursor

    def release(self) -> None:
        self._cursors.clear()
        self._selected.clear()


def _identity(op: tf.Operation) -> str:
    return op.get_attr("shared_name").decode() or op.name


def use_tf1_options(program: Program) -> None:
    """Do to each initializer in a program what `Cursor.start` does."""
    for node in program.of_type("MakeIterator"):
        # The op requires a structure but takes the real one from its input.
        node.input[0] = program.add(
            "OptionsDataset",
            [node.input[0]],
            serialized_options=tf1_options(
                reads_ref_variable=bool(program.of_type(*REF_VARIABLE_OPS))
            ),
            output_types=[tf.variant],
            output_shapes=_unknown_shapes(1),
        )


def allow_short_batches(program: Program) -> None:
    """Do to each get_next left in a program what `Cursor.draw` does: check no shapes."""
    for node in program.of_type("IteratorGetNext"):
        shapes = node.attr["output_shapes"]
        shapes.CopyFrom(_unknown_shapes(len(shapes.list.shape)))


def _unknown_shapes(count: int) -> Any:
    value = tf.compat.v1.AttrValue()
    value.list.shape.extend([tf.TensorShape(None).as_proto()] * count)
    return value


def align_unseeded_shuffles(program: Program) -> None:
    """Draw one seed per initialisation, so that `zip((d, d))` stays aligned as in TF 1.15."""
    for node in program.of_type(*_SHUFFLE_OPS):
        dataset, buffer_size, seed, seed2, *rest = data_inputs(node)
        beside = program.beside(node)
        scalar = program.add_constant([], tf.int32, beside)
        zero, one, top = (program.add_constant(n, tf.int64, beside) for n in (0, 1, 2**62))
        drawn = program.add("RandomUniformInt", [scalar, one, top], T=tf.int32, Tout=tf.int64)
        either = program.add("BitwiseOr", [seed, seed2], T=tf.int64)
        unseeded = program.add("Equal", [either, zero], T=tf.int64)
        seed2 = program.add("Select", [unseeded, drawn, seed2], T=tf.int64)
        redefine(node, node.op, [dataset, buffer_size, seed, seed2, *rest], **node.attr)
