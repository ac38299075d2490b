"""Many steps of one plan in one XLA call. The data is read first, outside XLA."""

from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from compatdata._once import once
from compatdata._tensorflow import internals, mode, runtime
from compatdata.graph.passes import ref_variables
from compatdata.graph.passes.randomness import PHILOX, is_seeded
from compatdata.graph.program import Program, control_inputs, data_inputs, redefine
from compatdata.graph.pruning import VARIABLE_OPS
from compatdata.session import errors
from compatdata.session.engine.plan import Engine, Plan
from compatdata.session.export.tracing import Traceable
from compatdata.session.xla import guards
from compatdata.session.xla.bulk_draws import BulkDraws

_MANTISSA_BITS = 23
_CONTROL_FLOW = ("Switch", "RefSwitch", "Merge", "RefMerge", "Enter", "RefEnter")
# XLA accepts these, and then does nothing.
_DROPPED_BY_XLA = ("Assert", "CheckNumerics", "Print", "PrintV2")


@once
def _register_xla_kernels() -> None:
    with mode.eager():
        tf.function(tf.negative, jit_compile=True, autograph=False)(tf.constant(1.0))


def _refusal(op: tf.Operation, reason: str) -> tf.errors.OpError:
    return errors.error_at(
        op,
        tf.errors.InvalidArgumentError,
        f"jit_compile=True cannot compile the {op.type} op {op.name!r}: {reason}. Leave it out of "
        "these fetches, move it into the dataset, or use jit_compile=False.",
    )


def _check(op: tf.Operation) -> None:
    node = op.node_def
    if op.type in _CONTROL_FLOW:
        raise _refusal(op, "XLA takes no TF1 loop, and a cond only if its condition is fed")
    if op.type in _DROPPED_BY_XLA:
        raise _refusal(op, "XLA would skip it")
    if is_seeded(node) and (op.type != "RandomUniform" or op.outputs[0].dtype != tf.float32):
        raise _refusal(op, "XLA would draw other numbers from its seed")
    is_primitive = internals.op_definition(op.type) is not None
    is_replaced = op.type in VARIABLE_OPS or ref_variables.ref_inputs(node)
    if is_primitive and not is_replaced and not internals.has_xla_kernel(op.type):
        raise _refusal(op, "XLA has no kernel for it")
    if op.type != "Const" and any(t.dtype == tf.string for t in (*op.inputs, *op.outputs)):
        raise _refusal(op, "XLA has no strings")


def _draw_as_the_kernel_does(program: Program) -> None:
    """Rebuild StatefulUniform to match TF's kernel: XLA's uses another counter step and bits."""
    for node in program.of_type("StatefulUniform"):
        stream, _, shape = data_inputs(node)
        beside = [*program.beside(node), *control_inputs(node)]
        shape_type = node.attr["shape_dtype"]
        zero, one, two = (program.add_constant([n], tf.int32, beside) for n in range(3))
        algorithm = program.add_constant(PHILOX, tf.int32, beside)
        count = program.add("Prod", [shape, zero], T=shape_type, Tidx=tf.int32)
        count = program.add("Cast", [count], SrcT=shape_type, DstT=tf.uint64)
        state = program.add("RngReadAndSkip", [stream, algorithm, count])
        state = program.add("Bitcast", [state], T=tf.int64, type=tf.uint64)
        counter, key = (
            program.add("Slice", [state, *span], T=tf.uint64, Index=tf.int32)
            for span in ((zero, two), (two, one))
        )
        inputs = [shape, key, counter, algorithm]
        bits = program.add(
            "StatelessRandomUniformFullIntV2", inputs, dtype=tf.uint32, Tshape=shape_type
        )
        mask = program.add_constant(2**_MANTISSA_BITS - 1, tf.uint32, beside)
        bits = program.add("BitwiseAnd", [bits, mask], T=tf.uint32)
        whole = program.add("Cast", [bits], SrcT=tf.uint32, DstT=tf.float32)
        scale = program.add_constant(2**-_MANTISSA_BITS, tf.float32, beside)
        redefine(node, "Mul", [whole, scale], T=tf.float32)


class Compiled:
    def __init__(self, engine: Engine, plan: Plan, flags: Mapping[tf.Tensor, bool]) -> None:
        """`flags` has the values of the fed booleans, which choose the branches."""
        _register_xla_kernels()
        graph, signature = engine.state.graph, plan.signature
        # Strings, such as a handle or a column of ids, stay outside.
        used = {tensor for op in plan.ops for tensor in op.inputs}
        self._fed = [i for i, tensor in enumerate(signature.fed) if tensor in used]
        self._drawn = [i for i, tensor in enumerate(plan.drawn) if tensor in used]
        fed, drawn = [signature.fed[i] for i in self._fed], [plan.drawn[i] for i in self._drawn]
        self._passed = {
            t: index for index, t in enumerate(plan.drawn) if t in set(signature.fetched)
        }
        self._fetched = signature.fetched
        computed = tuple(tensor for tensor in signature.fetched if tensor not in self._passed)
        inner = signature._replace(fetched=computed, fed=tuple(fed))
        lowering = engine.lowering(inner, plan.ops, drawn)
        known = {lowering.name(tensor): value for tensor, value in flags.items() if tensor in used}
        try:
            program = lowering.finish(known, resource_variables_only=True)
        except ref_variables.NotConvertible as problem:
            op = graph.get_operation_by_name(problem.node.name)
            _check(op)
            reason = "it takes a ref variable in a way that needs tf.enable_resource_variables()"
            raise _refusal(op, reason) from None
        gone = ("Identity", "NoOp")
        ops = [op for op in plan.ops if op.name in program.nodes]
        ops = [op for op in ops if program.nodes[op.name].op not in gone]
        for op in ops:
            _check(op)
        verdicts = [verdict for op in ops if (verdict := guards.add(program, op))]
        if verdicts:
            packed = program.add("Pack", verdicts, N=len(verdicts), T=tf.bool)
            program.results.append((packed, tf.bool))
        self._is_guarded = bool(verdicts)
        _draw_as_the_kernel_does(program)
        self._traceable = Traceable(engine.state, program)
        self.mirrors = self._traceable.mirrors
        self.bulk_draws = BulkDraws(engine, plan)
        # How many steps' elements fit in one call, once one has been seen.
        self.max_steps: int | None = None
        self._engine, self._draws = engine, plan.draws
        self._pipeline_reads_variables = _pipeline_reads_variables(plan.ops)
        specs = [tf.TensorSpec(t.shape.as_proto(), t.dtype.base_dtype) for t in (*fed, *drawn)]
        self._step = self._traceable.trace(specs, [supply() for supply in lowering.suppliers])
        self._result_types = [dtype for _, dtype in program.results]
        self._loop = tf.function(self._steps, jit_compile=True, autograph=False)
        self._loops: dict[tuple[object, ...], object] = {}
        # Mirror variables need no rollback: they are written back only after accepted steps.
        mirrored = set(map(id, self.mirrors.variables.values()))
        self._to_undo = [
            held
            for held in self._traceable.objects
            if self._is_guarded and isinstance(held, tf.Variable) and id(held) not in mirrored
        ]

    def can_draw_ahead(self, feeds: Sequence[tf.Tensor]) -> bool:
        """Whether elements can be read early: not if a dataset may read the Session's variables."""
        if not self._draws:
            return True
        if self._pipeline_reads_variables or self._engine.state.has_opaque_source:
            return False
        return all(self._engine.iterators.owns(draw.cursor(feeds)) for draw in self._draws)

    def _steps(
        self, count: tf.Tensor, capacity: int, feeds: list[tf.Tensor], stacks: list[tf.Tensor]
    ) -> list[tf.Tensor]:
        def body(index: tf.Tensor, arrays: list[tf.TensorArray]) -> tuple[tf.Tensor, list]:
            results = self._step(*feeds, *(stack[index] for stack in stacks))
            return index + 1, [a.write(index, r) for a, r in zip(arrays, results, strict=True)]

        arrays = [tf.TensorArray(dtype, capacity) for dtype in self._result_types]
        _, arrays = tf.while_loop(lambda index, _: index < count, body, (0, arrays))
        return [array.stack() for array in arrays]

    def run(
        self, feeds: Sequence[tf.Tensor], stacks: Sequence[tf.Tensor], count: int, capacity: int
    ) -> list[np.ndarray] | None:
        """Run steps on the first `count` rows. XLA compiles once for each shape and `capacity`.

        If a guard flags any step, all steps are rolled back and the result is None.
        """
        inputs = [feeds[i] for i in self._fed], [stacks[i] for i in self._drawn]
        before = [variable.read_value() for variable in self._to_undo]
        arguments = [runtime.to_tensor(np.array(count, np.int32), tf.int32), *inputs[0], *inputs[1]]
        key = capacity, *map(internals.shape_of, arguments)
        if key not in self._loops:
            self._loops[key] = self._loop.get_concrete_function(arguments[0], capacity, *inputs)
        with tf.device(self._engine.state.placer.first_device):
            stacked_results = internals.call_flat(self._loops[key], arguments)
        if self._is_guarded and not stacked_results[-1].numpy()[:count].all():
            for variable, value in zip(self._to_undo, before, strict=True):
                variable.assign(value)
            return None
        results = iter(stacked_results)
        return [
            (stacks[self._passed[t]] if t in self._passed else next(results)).numpy()[:count]
            for t in self._fetched
        ]


def stacked(elements: list[list[tf.Tensor]], capacity: int) -> list[tf.Tensor]:
    """Each tensor of these elements, which have one shape, stacked and padded to `capacity`."""
    padded = elements + elements[-1:] * (capacity - len(elements))
    return [_stack(list(rows)) for rows in zip(*padded, strict=True)]


def _stack(tensors: list[tf.Tensor]) -> tf.Tensor:
    attrs = ("N", len(tensors), "T", tensors[0].dtype.as_datatype_enum, "axis", 0)
    return runtime.execute("Pack", tensors, attrs, 1)[0]


def _pipeline_reads_variables(ops: Sequence[tf.Operation]) -> bool:
    pending = [op.outputs[0] for op in ops if op.type in VARIABLE_OPS]
    seen: set[tf.Tensor] = set()
    while pending:
        for consumer in pending.pop().consumers():
            if "Dataset" in consumer.type:
                return True
            if consumer.type in ("Identity", "IdentityN", *_CONTROL_FLOW):
                pending += [tensor for tensor in consumer.outputs if tensor not in seen]
                seen.update(consumer.outputs)
    return False
