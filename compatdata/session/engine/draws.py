"""The get_next ops that start a run: called one by one, or put inside the run's function."""

import threading
from collections.abc import Sequence

import tensorflow as tf

from compatdata._tensorflow import runtime
from compatdata.graph import pruning
from compatdata.graph.program import NodeDef, Program, node_name, redefine
from compatdata.iterators import semantics
from compatdata.iterators.cursor import Cursor
from compatdata.session import errors
from compatdata.session.engine.iterators import Iterators
from compatdata.session.engine.state import State
from compatdata.session.engine.turns import Element, Turns
from compatdata.session.engine.waiting import Waiter

# A get_next inside a function holds a runtime thread, while its pipeline may need another. So only
# one runs at a time, and none while any Session has other ops that hold threads.
inner_turn = threading.Lock()
thread_holders: set[object] = set()


def index_of(tensors: Sequence[tf.Tensor], wanted: tf.Tensor) -> int:
    return next(index for index, tensor in enumerate(tensors) if tensor is wanted)


class Source:
    """The iterator that an op reads or restarts: a recorded one, or that of a fed handle."""

    def __init__(self, op: tf.Operation, fed: Sequence[tf.Tensor], iterators: Iterators) -> None:
        self._op, self._iterators = op, iterators
        self._fixed = None
        if op.type in pruning.FROM_HANDLE_OPS:
            self._handle_index = index_of(fed, op.inputs[0])
        else:
            self._fixed = iterators.cursor(op), iterators.turns(op)

    def find(self, feeds: Sequence[tf.Tensor]) -> tuple[Cursor, Turns]:
        return self._fixed or self._iterators.selected(self._op, feeds[self._handle_index])


class Draw:
    """A get_next op that runs before all other ops of its run."""

    def __init__(self, op: tf.Operation, fed: Sequence[tf.Tensor], iterators: Iterators) -> None:
        self.op, self.source = op, Source(op.inputs[0].op, fed, iterators)
        fed_outputs = set(fed).intersection(op.outputs)
        self.outputs = [tensor for tensor in op.outputs if tensor not in fed_outputs]
        self._kept = [tensor.value_index for tensor in self.outputs] if fed_outputs else None

    def cursor(self, feeds: Sequence[tf.Tensor]) -> Cursor:
        return self.source.find(feeds)[0]

    def unfed(self, element: Element) -> Element:
        return element if self._kept is None else [element[index] for index in self._kept]

    def __call__(self, feeds: Sequence[tf.Tensor], cancel: runtime.Cancellation) -> Element:
        try:
            cursor, turns = self.source.find(feeds)
            with turns.lock:
                return self.unfed(cursor.draw(cancel))
        except tf.errors.OpError as error:
            raise errors.located(error, self.op.graph, self.op) from None

    def add_to(self, program: Program, iterator: str, after: Sequence[str]) -> str:
        types = [tensor.dtype for tensor in self.op.outputs]
        shapes = [tf.TensorShape(shape) for shape in semantics.unchecked_shapes(types)]
        inputs = [iterator, *after]
        name = program.add("IteratorGetNextSync", inputs, output_types=types, output_shapes=shapes)
        program.nodes[name].device = runtime.CPU
        return name


def wait_for_all(
    draws: Sequence[Draw], feeds: Sequence[tf.Tensor], waiter: Waiter, deadline: float | None
) -> list[tf.Tensor]:
    """Read one element per get_next. A time-out or Ctrl-C puts them all back for a retry."""
    drawn: list[tf.Tensor] = []
    taken: list[tuple[Turns, Element]] = []
    for draw in draws:
        try:
            cursor, turns = draw.source.find(feeds)
            element = turns.wait_for_element(cursor, waiter, deadline)
        except (tf.errors.OpError, KeyboardInterrupt) as error:
            if isinstance(error, tf.errors.DeadlineExceededError | KeyboardInterrupt):
                for turns, element in reversed(taken):
                    turns.put_back(element)
                raise
            raise errors.located(error, draw.op.graph, draw.op) from None
        taken.append((turns, element))
        drawn += draw.unfed(element)
    return drawn


def put_inside(program: Program, draws: Sequence[Draw], first: int, state: State) -> list[str]:
    """Replace the element arguments, from index `first`, with get_next nodes; return their names.

    All other ops wait for those nodes, as a failure during a get_next would break its iterator.
    """
    tensors = [tensor for draw in draws for tensor in draw.outputs]
    roots = [
        node
        for node in program.nodes.values()
        if not any(node_name(name) in program.nodes for name in node.input)
    ]
    made: dict[tf.Operation, str] = {}
    after: list[str] = []
    for draw in draws:
        made[draw.op] = draw.add_to(program, program.add_argument(tf.resource), after)
        after = [f"^{made[draw.op]}"]
    for node in roots:
        node.input.extend(after)
    for index, tensor in enumerate(tensors):
        name = program.arguments[first + index].name
        node = program.nodes[name] = NodeDef(name=name, input=after)
        value = f"{made[tensor.op]}:{tensor.value_index}"
        if tensor.dtype.is_numeric and tensor.shape.rank is not None:
            holder = _add_holder(program, tensor, index, state)
            write = program.add("AssignVariableOp", [holder, value], dtype=tensor.dtype)
            redefine(node, "ReadVariableOp", [holder, f"^{write}"], dtype=tensor.dtype)
        else:
            redefine(node, "Identity", [value], T=tensor.dtype)
    del program.arguments[first : first + len(tensors)]
    program.targets.append(node_name(after[0]))
    return list(made.values())


def _add_holder(program: Program, tensor: tf.Tensor, index: int, state: State) -> str:
    """A variable to pass `tensor` through, the only way to tell Grappler a shape unchecked.

    Making one on each run is slow. A Session's plans share them, which is safe under `inner_turn`.
    """
    key = {"container": "elements", "shared_name": f"{tensor.dtype.name}-{index}"}
    name = program.add("VarHandleOp", dtype=tensor.dtype, shape=tensor.shape, **key)
    program.nodes[name].device = runtime.CPU
    state.claim(program.nodes[name])
    return name
