"""What TF 1.15 answered to each probe, and where the drop-in follows something else."""

import json
from pathlib import Path

import pytest

RECORDED = json.loads(Path(__file__).with_name("tf1.15.json").read_text())

# Where the two references disagree, which one the drop-in follows.
FOLLOWS_TF1 = {
    "restore_from_a_missing_folder",
    "regularizer_is_called_once",
    "initialized_value_of_a_resource",
    "overwritten_static_shape",
    "fully_shaped_sparse_placeholder",
    "unequal_protos_fail_a_test",
    "keras_augmentation",
    "keras_old_members",
    "eager_seeded_shuffle",
    "variable_read_in_map",
    "uninitialized_table_in_map",
    "py_func_stops_iteration",
    "generator_yields_float_for_int",
    "tensors_fed",
    "generator_start",
    "shared_generator",
    "map_calls_per_element",
    "map_calls_per_batch",
    "zip_of_unseeded_shuffle",
    "zip_of_unseeded_shuffle_once",
    "short_last_batch",
    "restore_over_another_feed",
    "int32_parallel_calls",
    "keras_layers",
    "positional_names",
    "float_dimensions",
    "py_func_widths",
    "flags_as_features",
    "mixed_scalars_fed",
    "keras_cosine_loss",
    "keras_masked_loss",
    "keras_predict_classes",
    "removed_options",
    "tensorflow_calls_in_python_code",
}
FOLLOWS_COMPAT_V1 = {
    "pattern_in_a_missing_folder",
    "standardized_bytes",
    "unknown_dimensions_compared",
    "inner_op_names",
    "variable_made_in_map",
    "csv_seeded_shuffle",
    "generator_refills_an_array",
    "graph_seed",
    "graph_seed_after_a_constant",
    "graph_seed_three_ops",
    "graph_seed_after_a_pipeline",
    "graph_seed_in_map",
    "graph_seed_variable",
    "graph_seed_dropout",
    "graph_seed_dense",
    "graph_seed_shuffle",
    "graph_seed_shuffle_once",
    "graph_seed_zero_shuffle",
    "shuffle_repeat",
    "fused_shuffle_and_repeat",
    "shuffle_repeat_small_buffer",
    "graph_seed_shuffle_from_structure",
    "graph_seed_list_files",
    "shuffle_repeated_no_times",
}
FIRST, SECOND = {"a": [1], "b": [2]}, {"a": [3], "b": [4]}
FOLLOWS_NEITHER = {
    "csv_byte_order_mark": [[FIRST], [[{"b": [2]}, [1]]], [FIRST]],
    "csv_blank_lines": [[FIRST, SECOND], [FIRST], [FIRST, SECOND]],
    "dataset_without_a_source": 0,
    "eager_tensor_fed": 3,
    "eager_tensors_compared": True,
    "missing_device": None,
    "py_func_of_another_width": [[1.0]],
    "csv_semicolons": ["ValueError", [{"a": ["b:1,5"], "b": [2]}]],
}
DEPARTURES = {*FOLLOWS_TF1, *FOLLOWS_COMPAT_V1, *FOLLOWS_NEITHER}


def roughly(value):
    """TF 1.15 had other kernels, so its floats get the tolerance that docs/testing.md states."""
    if isinstance(value, list):
        return [roughly(item) for item in value]
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    return pytest.approx(value, rel=1e-4, abs=1e-4) if isinstance(value, float) else value
