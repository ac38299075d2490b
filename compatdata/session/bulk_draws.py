"""Many steps' elements in one call, which costs a third of drawing them one by one."""

import itertools
import threading

import tensorflow as tf

from compatdata.session import errors
from compatdata.session.function import Function, unique_name
from compatdata.session.plan import Engine, Plan
from compatdata.session.program import Program


class BulkDraws:
    """A failed call returns nothing, so each element is also put aside as it is drawn."""

    def __init__(self, engine: Engine, plan: Plan) -> None:
        self._state, self._draws = engine.state, plan.draws
        self._types = [tensor.dtype for tensor in plan.drawn]
        self._name, self._lock = unique_name("drawn"), threading.Lock()
        self._functions: dict[int, Function] = {}

    def _slot(self, program: Program, name: object, dtype: tf.DType) -> str:
        attrs = {"container": "drawn", "shared_name": f"{self._name}/{name}"}
        slot = program.add("VarHandleOp", dtype=dtype, shape=tf.TensorShape(None), **attrs)
        self._state.claim(program.nodes[slot])
        return slot

    def _function(self, count: int) -> Function:
        program = Program()
        iterators = [program.add_argument(tf.resource) for _ in self._draws]
        progress, done = self._slot(program, "progress", tf.int64), itertools.count()

        def advance(after: list[str]) -> list[str]:
            inputs = [progress, program.add_constant(next(done), tf.int64), *after]
            return [f"^{program.add('AssignVariableOp', inputs, dtype=tf.int64)}"]

        after = advance([])
        for _ in range(count):
            for draw, iterator in zip(self._draws, iterators, strict=True):
                types = [tensor.dtype for tensor in draw.op.outputs]
                shapes = [tf.TensorShape(None)] * len(types)
                node = program.add(
                    "IteratorGetNextSync",
                    [iterator, *after],
                    output_types=types,
                    output_shapes=shapes,
                )
                after = [f"^{node}"]
                for tensor in draw.outputs:
                    value = f"{node}:{tensor.value_index}"
                    slot = self._slot(program, len(program.results), tensor.dtype)
                    program.results.append((value, tensor.dtype))
                    after.append(
                        f"^{program.add('AssignVariableOp', [slot, value], dtype=tensor.dtype)}"
                    )
                after = advance(after)
        program.targets = [after[0][1:]]
        return self._state.function(program, "SINGLE_THREADED_EXECUTOR")

    def _put_aside(self, count: int) -> tuple[int, list[tf.Tensor]]:
        """How many draws the last call finished, and the tensors of as many as `count` places."""
        program = Program()
        for name, dtype in [
            ("progress", tf.int64),
            *zip(range(count), itertools.cycle(self._types)),
        ]:
            read = program.add("ReadVariableOp", [self._slot(program, name, dtype)], dtype=dtype)
            program.results.append((read, dtype))
        progress, *tensors = self._state.function(program)([])
        return int(progress), tensors

    def draw(self, feeds: list[tf.Tensor], count: int, elements: list[list[tf.Tensor]]) -> None:
        """Add the elements of `count` steps, or those that came before an error."""
        iterators = [draw.cursor(feeds).resource for draw in self._draws]
        width, failure = len(self._types), None
        with self._lock:
            if count not in self._functions:
                self._functions[count] = self._function(count)
            try:
                tensors = self._functions[count](iterators)
            except tf.errors.OpError as error:
                count, failed = divmod(self._put_aside(0)[0], len(self._draws))
                tensors = self._put_aside(count * width)[1]
                failure = errors.located(error, self._state.graph, self._draws[failed].op)
        elements += [tensors[step * width : (step + 1) * width] for step in range(count)]
        if failure is not None:
            raise failure
