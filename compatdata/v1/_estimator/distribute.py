"""`tf.contrib.distribute.MirroredStrategy`, which counted its GPUs."""

from collections.abc import Sequence

import tensorflow as tf

__all__ = ["MirroredStrategy"]


class MirroredStrategy(tf.compat.v1.distribute.MirroredStrategy):
    def __init__(
        self,
        devices: Sequence[str] | None = None,
        num_gpus: int | None = None,
        num_gpus_per_worker: int | None = None,
        cross_device_ops: object = None,
        auto_shard_dataset: bool = False,
        cross_tower_ops: object = None,
    ) -> None:
        if sum(given is not None for given in (devices, num_gpus, num_gpus_per_worker)) > 1:
            raise ValueError("Give only one of devices, num_gpus and num_gpus_per_worker.")
        count = num_gpus_per_worker if num_gpus is None else num_gpus
        if count is not None:
            devices = [f"/device:GPU:{index}" for index in range(count)] or ["/device:CPU:0"]
        super().__init__(devices, cross_device_ops or cross_tower_ops)
