# Made by `python -m tests.ledger.make_stubs`.
# mypy: ignore-errors
from typing import Any

import compatdata.v1 as _tf

def __getattr__(name: str) -> Any: ...

class AllReduceCrossDeviceOps(_tf.distribute.CrossDeviceOps):
    def __init__(self, all_reduce_alg=..., num_packs=..., agg_small_grads_max_bytes=..., agg_small_grads_max_group=...) -> None: ...
class CollectiveAllReduceStrategy(_tf.distribute.Strategy):
    def __init__(self, num_gpus_per_worker=..., communication=...) -> None: ...
CrossDeviceOps = _tf.distribute.CrossDeviceOps
class DistributeConfig:
    def __init__(self, *args, **kwargs) -> None: ...
    count: Any
    eval_distribute: Any
    index: Any
    remote_cluster: Any
    train_distribute: Any
DistributionStrategy = _tf.distribute.Strategy
class MirroredStrategy(_tf.distribute.Strategy):
    def __init__(self, devices=..., num_gpus=..., num_gpus_per_worker=..., cross_device_ops=..., auto_shard_dataset=..., cross_tower_ops=...) -> None: ...
OneDeviceStrategy = _tf.distribute.OneDeviceStrategy
class ParameterServerStrategy(_tf.distribute.Strategy):
    def __init__(self, num_gpus_per_worker=...) -> None: ...
ReplicaContext = _tf.distribute.ReplicaContext
def get_cross_replica_context() -> Any: ...
get_distribution_strategy = _tf.distribute.get_strategy
get_loss_reduction = _tf.distribute.get_loss_reduction
get_replica_context = _tf.distribute.get_replica_context
get_strategy = _tf.distribute.get_strategy
has_distribution_strategy = _tf.distribute.has_strategy
has_strategy = _tf.distribute.has_strategy
in_cross_replica_context = _tf.distribute.in_cross_replica_context
def run_standard_tensorflow_server(session_config=...) -> Any: ...
