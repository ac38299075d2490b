"""With no devices given and no GPU, TF1 made one replica, and not one for each CPU device."""

from collections.abc import Callable, Sequence

import tensorflow as tf

from compatdata._tensorflow import patches, runtime


def _new_mirrored_strategy(
    initialize: Callable[..., None],
    strategy: tf.distribute.Strategy,
    devices: Sequence[str] | None = None,
    cross_device_ops: object = None,
) -> None:
    if not devices and not tf.config.list_logical_devices("GPU"):
        devices = [runtime.CPU]
    initialize(strategy, devices, cross_device_ops)


def patch() -> None:
    # With more replicas, the reference of a comparison would split its batches another way.
    patches.redirect_on_both_sides("mirrored strategy", _new_mirrored_strategy)
