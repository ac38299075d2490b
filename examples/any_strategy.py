"""Native iterators feeding any `tf.distribute` strategy.

python any_strategy.py [default | mirrored | multi-worker | tpu NAME]
"""

import sys

import numpy as np
import tensorflow as tf

import compatdata


def make_strategy(kind="default", tpu_name=""):
    if kind == "default":
        return tf.distribute.get_strategy()
    if kind == "mirrored":
        if not tf.config.list_physical_devices("GPU"):
            halves = [tf.config.LogicalDeviceConfiguration()] * 2
            tf.config.set_logical_device_configuration(tf.config.list_physical_devices()[0], halves)
            return tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
        return tf.distribute.MirroredStrategy()
    if kind == "multi-worker":  # Each process finds the others through TF_CONFIG.
        return tf.distribute.MultiWorkerMirroredStrategy()
    if kind == "tpu":
        resolver = tf.distribute.cluster_resolver.TPUClusterResolver(tpu_name)
        tf.config.experimental_connect_to_cluster(resolver)
        tf.tpu.experimental.initialize_tpu_system(resolver)
        return tf.distribute.TPUStrategy(resolver)
    sys.exit(__doc__)


def train(strategy, batch_size=16, drop_remainder=True):
    """A TPU needs `drop_remainder`. Returns the weights, each epoch's figures and the traces."""
    x = np.random.RandomState(0).randn(90, 3).astype(np.float32)
    rows = tf.data.Dataset.from_tensor_slices((np.arange(90), x, x @ np.float32([1, -2, 3])))
    # Every worker reads the same batches and keeps its own share, so the shuffle has a seed.
    training = rows.take(65).shuffle(65, seed=1).batch(batch_size, drop_remainder)
    validation = rows.skip(65).batch(batch_size, drop_remainder)
    iterator = compatdata.ReinitializableIterator(training.element_spec)
    with strategy.scope():
        w = tf.Variable(tf.zeros([3]), aggregation=tf.VariableAggregation.ONLY_FIRST_REPLICA)

    def replica_step(batch, rate):
        ids, features, labels = batch
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.square(labels - tf.tensordot(features, w, 1))) / batch_size
        context = tf.distribute.get_replica_context()
        w.assign_sub(rate * context.all_reduce("SUM", tape.gradient(loss, w)))
        return loss, tf.reduce_sum(tf.one_hot(ids, 90), 0)

    @tf.function
    def step(rate):
        batch = compatdata.per_replica(strategy, iterator.get_next())
        results = strategy.run(replica_step, (batch, rate))
        return [strategy.reduce("SUM", result, axis=None) for result in results]

    passes = []
    for dataset, rate in [(training, 0.1), (validation, 0.0)] * 3:
        iterator.initialize(dataset)
        results = [step(tf.constant(rate)) for _ in range(len(dataset))]
        loss, times_seen = (np.sum(values, 0) for values in zip(*results, strict=True))
        passes.append({"loss": float(loss), "times_seen": times_seen.tolist()})
    return w.numpy().tolist(), passes, step.experimental_get_tracing_count()


if __name__ == "__main__":
    weights, passes, _ = train(make_strategy(*sys.argv[1:]))
    print("validation losses", *(f"{figures['loss']:.4f}" for figures in passes[1::2]))
    print("weights", *(f"{weight:.4f}" for weight in weights))
