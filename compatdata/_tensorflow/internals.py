"""Private TensorFlow names and attributes that have no public spelling."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import tensorflow as tf
from tensorflow.core.framework import function_pb2
from tensorflow.python.autograph.core import config as autograph_config
from tensorflow.python.autograph.operators import control_flow, py_builtins
from tensorflow.python.client import device_lib, pywrap_tf_session, session
from tensorflow.python.data.experimental.ops import shuffle_ops
from tensorflow.python.data.ops import (
    cache_op,
    dataset_ops,
    iterator_autograph,
    iterator_ops,
    map_op,
    optional_ops,
    random_op,
    shuffle_op,
    structured_function,
)
from tensorflow.python.data.util import nest as data_nest
from tensorflow.python.data.util import structure, traverse
from tensorflow.python.distribute import distribute_lib
from tensorflow.python.eager import context
from tensorflow.python.eager.polymorphic_function.atomic_function import AtomicFunction
from tensorflow.python.framework import (
    errors_impl,
    function,
    function_def_to_graph,
    kernels,
    op_callbacks,
    op_def_registry,
    ops,
    stack,
    tensor_util,
)
from tensorflow.python.ops import (
    control_flow_util,
    lookup_ops,
    ref_variable,
    resource_variable_ops,
    rnn,
    script_ops,
)
from tensorflow.python.trackable.base import Trackable
from tensorflow.python.training import moving_averages
from tensorflow.python.training.saving import saveable_object_util
from tensorflow.python.util import nest

__all__ = ["Trackable", "data_nest", "lookup_ops", "structure"]

# Tuples, lists and dicts, nested to any depth, as `tf.nest` takes them; or one leaf.
Structure: TypeAlias = Any
FunctionDef: TypeAlias = function_pb2.FunctionDef
InaccessibleTensorError = errors_impl.InaccessibleTensorError
SessionInterface: TypeAlias = session.SessionInterface
SymbolicTensor: TypeAlias = ops.SymbolicTensor
EagerTensor: TypeAlias = ops.EagerTensor
# TensorFlow's own machinery, which TF2 code in the same process relies on.
RUNTIME_CLASSES = (tf.__internal__.FuncGraph, function._FuncGraph, context.Context, AtomicFunction)
NoneSpec = type(structure.type_spec_from_value(None))
OptionalValue = optional_ops._OptionalImpl
IteratorSaveable = iterator_ops._IteratorSaveable
DatasetAdapter = dataset_ops.DatasetV1Adapter
DatasetBase: TypeAlias = dataset_ops.DatasetV2
VariantDataset = dataset_ops._VariantDataset
RestructuredDataset = dataset_ops._RestructuredDataset

# Datasets whose seed generator or memory cache outlives a pass in eager mode.
DATASETS_WITH_MEMORY = (
    shuffle_op._ShuffleDataset,
    shuffle_ops._ShuffleAndRepeatDataset,
    cache_op.CacheDataset,
    random_op._RandomDataset,
)

# (type, expand a fetch, expand a feed and its value, expand a feed): how sparse, ragged and
# user-registered objects turn into tensors.
SESSION_EXPANSIONS = session._REGISTERED_EXPANSIONS

eager_mode = context.eager_mode
assign_moving_average = moving_averages.assign_moving_average
constant_value_as_shape = tensor_util.constant_value_as_shape
transpose_batch_time = rnn._transpose_batch_time
variables_by_saved_name = saveable_object_util.op_list_to_dict
global_seed = context.global_seed
StrategyBase = distribute_lib.StrategyBase
default_strategy = distribute_lib._get_default_strategy
default_session = stack.default_session
default_session_stack = stack._default_session_stack
flatten_dict_items = nest.flatten_dict_items
require_same_graph = dataset_ops._ensure_same_dataset_graph
next_tensor_id = ops.uid
new_tensor = pywrap_tf_session.PyTensor.__new__
DoNotConvert = autograph_config.DoNotConvert
create_variable = ref_variable.default_variable_creator
empty_variable = resource_variable_ops.UninitializedVariable
watch_variable = resource_variable_ops.variable_accessed
list_local_devices = device_lib.list_local_devices
add_op_callback = op_callbacks.add_op_callback
op_definition = op_def_registry.get
_function_to_graph_def = function_def_to_graph.function_def_to_graph_def
_FunctionWrapper = structured_function.StructuredFunctionWrapper
_Defun = function.Defun
_python_functions = script_ops._py_funcs
_stateful_dataset_ops = traverse.obtain_capture_by_value_ops


@contextlib.contextmanager
def op_callback(callback: Callable[..., None]) -> Iterator[None]:
    add_op_callback(callback)
    try:
        yield
    finally:
        op_callbacks.remove_op_callback(callback)


@contextlib.contextmanager
def waiting_for(waiting: Iterable[tf.Operation], others: list[tf.Operation]) -> Iterator[None]:
    """Inside the block, each op in `waiting` also has `others` as control inputs."""
    before = {op: op.control_inputs for op in waiting}
    for op in before:
        op._add_control_inputs(others)
    try:
        yield
    finally:
        for op, own in before.items():
            op._remove_all_control_inputs()
            op._add_control_inputs(own)


def variant_of(dataset: Any) -> tf.Tensor:
    return dataset._variant_tensor


def tensor_id(tensor: tf.Tensor) -> int:
    """Grows with each tensor made; compare with `next_tensor_id`."""
    return tensor._id


def call_flat(concrete_function: Any, tensors: list[tf.Tensor]) -> Any:
    """Without the cost of matching the arguments to its signature."""
    return concrete_function._call_flat(tensors, concrete_function.captured_inputs)


def as_numpy(tensors: Iterable[tf.Tensor]) -> list[Any]:
    """The same as `[tensor.numpy() for tensor in tensors]`, with fewer Python calls."""
    values = []
    for tensor in tensors:
        value = tensor._numpy()
        values.append(value.copy() if type(value) is np.ndarray else value)
    return values


def shape_of(tensor: tf.Tensor) -> tuple[int, ...]:
    """An eager tensor's shape, without the cost of a TensorShape."""
    return tensor._shape_tuple()


def dataset_parts(dataset: Any) -> list[Any]:
    """The datasets that this one reads from or wraps."""
    if isinstance(dataset, DatasetAdapter):
        return [dataset._dataset]
    # File readers keep their file names' dataset in an attribute and report no input.
    hidden = [value for value in vars(dataset).values() if isinstance(value, dataset_ops.DatasetV2)]
    return list({id(part): part for part in [*dataset._inputs(), *hidden]}.values())


def before_maps(dataset: Any) -> Any:
    """A dataset of the same length. TF1's `map` hides the length of what it is given."""
    same_length = (
        DatasetAdapter,
        map_op._MapDataset,
        map_op._ParallelMapDataset,
        cache_op.CacheDataset,
    )
    while isinstance(dataset, same_length):
        dataset = dataset_parts(dataset)[0]
    return dataset


def dataset_captures(dataset: DatasetBase) -> list[tf.Tensor]:
    """The outer tensors that this dataset's own functions use."""
    wrappers = [value for value in vars(dataset).values() if isinstance(value, _FunctionWrapper)]
    return [t for each in {*wrappers, *dataset._functions()} for t in each.function.captured_inputs]


def dataset_contents(dataset: DatasetBase) -> list[tf.Tensor]:
    """The tensors that this dataset was given, such as its elements."""
    held = [value for value in vars(dataset).values() if isinstance(value, list | tf.Tensor)]
    own = variant_of(dataset)
    return [t for t in nest.flatten(held) if isinstance(t, tf.Tensor) and t is not own]


def serialize_options(options: tf.data.Options) -> bytes:
    return options._to_proto().SerializeToString()


def legacy_structure(element_spec: Any, aspect: str) -> Any:
    """TF1's view of a spec; `aspect` is "types", "shapes" or "classes"."""
    method = f"_to_legacy_output_{aspect}"
    return data_nest.map_structure(lambda spec: getattr(spec, method)(), element_spec)


def dataset_factory(dataset: Any) -> Any:
    """A function holding a copy of the dataset's ops, as the OneShotIterator op wants it."""

    @_Defun(capture_by_value=True, allowlisted_stateful_ops=_stateful_dataset_ops(dataset))
    def _make_dataset() -> tf.Tensor:
        return variant_of(dataset)

    _make_dataset.add_to_graph(ops.get_default_graph())
    return _make_dataset


def library_function(graph: tf.Graph, name: str) -> tuple[FunctionDef, str | None] | None:
    """The graph's function of that name and the name of its custom gradient, if it has one."""
    found = graph._get_function(name)
    if found is None:
        return None
    return found.cached_definition, getattr(found, "grad_func_name", None)


def function_body(definition: FunctionDef) -> tuple[list[Any], list[str]]:
    """A function's nodes and results, named as in a GraphDef."""
    graph_def, names = _function_to_graph_def(definition)
    results = [names[definition.ret[output.name]] for output in definition.signature.output_arg]
    return list(graph_def.node), results


def add_function(graph: tf.Graph, definition: FunctionDef) -> None:
    function._from_definition(definition).add_to_graph(graph)


def replace_input(op: tf.Operation, index: int, tensor: tf.Tensor) -> None:
    op._update_input(index, tensor)


def replace_attribute(op: tf.Operation, name: str, **value: Any) -> None:
    op._set_attr(name, tf.compat.v1.AttrValue(**value))


@contextlib.contextmanager
def adding_beside(op: tf.Operation, scope: str) -> Iterator[None]:
    """New ops get this op's device and branch, whatever blocks are open, even once finalized."""
    graph = op.graph
    was_final, graph._finalized = graph.finalized, False
    try:
        with (
            graph.control_dependencies(None),
            graph.colocate_with(None, ignore_existing=True),
            graph.name_scope(f"{scope}/"),
            graph.device(None),
            graph.device(op.device),
        ):
            graph._set_control_flow_context(op._control_flow_context)
            yield
    finally:
        graph._finalized = was_final


def grpc_client(target: str | bytes, graph: tf.Graph, config: Any) -> Any:
    return session.BaseSession(target, graph, config)


def client_run(
    client: Any, fetched: Iterable[tf.Tensor], targets: Iterable[tf.Operation], fed: Iterable[Any]
) -> Callable[..., list[Any]]:
    """Sends the graph's new ops to the server. Returns a function that makes one run there."""
    outputs, inputs = ([tensor._as_tf_output() for tensor in each] for each in (fetched, fed))
    operations = [op._c_op for op in targets]
    client._do_call(client._extend_graph)

    def run(values: Iterable[np.ndarray], options: Any, metadata: Any) -> list[Any]:
        if not (outputs or operations):
            return []
        feeds = dict(zip(inputs, values, strict=True))
        asked = (
            pywrap_tf_session.TF_NewBufferFromString(options.SerializeToString())
            if options
            else None
        )
        answer = None if metadata is None else pywrap_tf_session.TF_NewBuffer()
        try:
            results = client._do_call(
                client._call_tf_sessionrun, asked, feeds, outputs, operations, answer
            )
            if answer:
                metadata.ParseFromString(pywrap_tf_session.TF_GetBuffer(answer))
            return results
        finally:
            for buffer in filter(None, (asked, answer)):
                pywrap_tf_session.TF_DeleteBuffer(buffer)

    return run


def reset_containers(target: str, containers: Any, config: Any) -> None:
    session.Session.reset(target, containers, config)


def creation_order(op: tf.Operation) -> int:
    return op._id


def in_control_flow(op: tf.Operation) -> bool:
    return op._control_flow_context is not None


def in_loop(op: tf.Operation) -> bool:
    return control_flow_util.IsInWhileLoop(op)


def building_a_loop() -> bool:
    enclosing = ops.get_default_graph()._get_control_flow_context()
    return control_flow_util.GetContainingWhileContext(enclosing) is not None


def loop_frames(op: tf.Operation) -> list[tuple[str, int]]:
    """The name and parallelism of each while loop around the op, outermost first."""
    frames, enclosing = [], op._control_flow_context
    while enclosing is not None:
        if enclosing.IsWhileContext():
            frames.append((enclosing.name, enclosing.parallel_iterations))
        enclosing = enclosing.outer_context
    return frames[::-1]


def is_ref(dtype: tf.DType) -> bool:
    return dtype._is_ref_dtype


def register_python_function(python_function: Callable[..., Any]) -> str:
    """The token by which a PyFunc op calls it. The caller must keep the function alive."""
    return _python_functions.insert(python_function)


def keep_with_outermost_graph(python_function: Callable[..., Any]) -> None:
    """A py_func in a `map` must outlive the dataset object, whose ops stay in the graph."""
    graph = ops.get_default_graph()
    while graph.building_function:
        graph = graph._outer_graph if isinstance(graph, function._FuncGraph) else graph.outer_graph
    if not hasattr(graph, "_py_funcs_used_in_graph"):
        graph._py_funcs_used_in_graph = []
    graph._py_funcs_used_in_graph.append(python_function)


def variable_from_handle(handle: tf.Tensor, **description: Any) -> tf.Variable:
    """A `tf.Variable` over a named resource, which is freed with it."""
    variable = empty_variable(**description)
    handle._handle_data = variable.handle._handle_data
    variable._handle = handle
    variable._deleter = resource_variable_ops.EagerResourceDeleter(handle, handle.device)
    return variable


@functools.cache
def kernels_on_gpu(op_type: str) -> list[Any]:
    """A CUDA build lists them on any machine."""
    found = kernels.get_registered_kernels_for_op(op_type).kernel
    return [k for k in found if k.device_type in ("GPU", "DEFAULT") and not k.label]


def has_xla_kernel(op_type: str) -> bool:
    """Only meaningful once XLA has compiled something, since that registers its kernels."""
    found = kernels.get_registered_kernels_for_op(op_type).kernel
    return any(kernel.device_type.startswith("XLA_") for kernel in found)


def with_autograph(python_function: Callable[..., Any]) -> Callable[..., Any]:
    """A user's function as `tf.function` would convert it, to be called from our own code."""
    autograph = tf.__internal__.autograph
    status = autograph.control_status_ctx()
    return autograph.tf_convert(python_function, status, convert_by_default=True)


def teach_autograph_to_iterate(classes: Iterable[type]) -> None:
    """Make `for` and `next` over these classes become graph ops inside `tf.function`."""
    for cls in classes:
        control_flow.for_loop_registry.register(cls, control_flow._tf_iterator_for_stmt)
        py_builtins.next_registry.register(cls, iterator_autograph._next_tf_iterator)
