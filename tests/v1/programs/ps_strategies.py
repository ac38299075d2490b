# contrib's ways to spread variables over parameter servers, and its other names for tf.distribute.
import tensorflow as tf
from tensorflow.contrib.training.python.training import device_setter

training, distribute = tf.contrib.training, tf.contrib.distribute
SIZES = (100, 1, 2, 1, 300, 5, 5)

for use_resource in (False, True):
    for strategy in (
        training.GreedyLoadBalancingStrategy(3, training.byte_size_load_fn),
        training.RandomStrategy(3),
        training.RandomStrategy(3, seed=7),
    ):
        setter = tf.train.replica_device_setter(3, ps_strategy=strategy)
        with tf.Graph().as_default(), tf.device(setter):
            made = [
                tf.get_variable(f"v{i}", [n], use_resource=use_resource)
                for i, n in enumerate(SIZES)
            ]
            print([variable.device[-1] for variable in made])

for op in (
    tf.Variable(tf.zeros([3, 5], tf.float64)).op,
    tf.Variable("text").op,
    tf.Variable(tf.zeros([3]), validate_shape=False).op,
    tf.no_op(),
):
    try:
        print(device_setter.byte_size_load_fn(op))
    except ValueError:
        print("ValueError")

print(distribute.has_distribution_strategy(), distribute.in_cross_replica_context())
strategy = distribute.OneDeviceStrategy("/cpu:0")
with strategy.scope():
    print(distribute.has_distribution_strategy(), distribute.in_cross_replica_context())
    print(
        distribute.get_distribution_strategy() is distribute.get_cross_replica_context() is strategy
    )
print(isinstance(strategy, distribute.DistributionStrategy))
print(isinstance(distribute.AllReduceCrossDeviceOps("nccl", 2), distribute.CrossDeviceOps))
config = tf.estimator.RunConfig(experimental_distribute=distribute.DistributeConfig(strategy))
print(config.train_distribute is strategy)
