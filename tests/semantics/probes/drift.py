"""Where today's TensorFlow and Keras have drifted, in ways that no one call shows."""

import glob
import importlib

import numpy as np

from .tools import attempt, initialized, probe


def private(tf, path):
    return importlib.import_module(f"{tf.__name__}.{path}")


@probe
def regularizer_is_called_once(tf):
    made = []
    with tf.variable_scope("a", regularizer=lambda w: made.append(tf.reduce_sum(w)) or made[-1]):
        tf.get_variable("w", initializer=[1.0, 2.0])
        tf.get_variable("parts", [4], partitioner=tf.fixed_size_partitioner(2))
        tf.get_variable("spared", [], regularizer=tf.no_regularizer)
    losses = tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)
    return len(made), [a is b for a, b in zip(losses, made)], [loss.name for loss in losses]


@probe
def initialized_value_of_a_resource(tf):
    first = tf.get_variable("first", initializer=[1.0, 2.0], use_resource=True)
    second = tf.Variable(first.initialized_value() * 10, use_resource=True)
    return initialized(tf).run(second)


@probe
def overwritten_static_shape(tf):
    x = tf.placeholder(tf.float32, [1, 2])
    x.__dict__["_shape_val"] = tf.TensorShape([None, 2])
    return x.shape.as_list(), tf.Session().run(x * 2, {x: np.ones([3, 2])})


@probe
def fully_shaped_sparse_placeholder(tf):
    bag, sess = tf.sparse_placeholder(tf.float32, [2, 3]), tf.Session()
    dense = tf.sparse_tensor_to_dense(bag)
    whole = sess.run(dense, {bag: ([[0, 1]], [5.0], [2, 3])})
    return whole, tf.get_static_value(bag.dense_shape), sess.run(dense, {bag: ([[1, 1]], [6.0])})


@probe
def unequal_protos_fail_a_test(tf):
    shape = tf.TensorShape([3]).as_proto()
    check = tf.test.TestCase("test_session").assertProtoEquals
    return [attempt(check, f"dim {{ size: {size} }}", shape) for size in (3, 4)]


@probe
def events_writer(tf):
    writer = private(tf, "python.pywrap_tensorflow").EventsWriter(b"run")
    writer.WriteEvent(tf.Event(step=7))
    writer.Close()
    return [event.step for event in tf.train.summary_iterator(glob.glob("run*")[0])]


@probe
def keras_augmentation(tf):
    image = tf.keras.preprocessing.image
    picture = np.arange(30, dtype=np.float32).reshape(5, 6, 1)
    ranges = {"rotation_range": 40, "shear_range": 20, "zoom_range": 0.3, "width_shift_range": 0.3}
    flow = image.ImageDataGenerator(**ranges).flow(picture[None], seed=1)
    return next(flow), image.apply_affine_transform(picture, tx=1, zy=2)


@probe
def keras_old_optimizers(tf):
    old, layers = private(tf, "python.keras.optimizers"), tf.keras.layers

    class Halving(old.Optimizer):
        def get_updates(self, loss, params):
            with tf.control_dependencies([loss]):
                return [tf.assign(weight, weight / 2) for weight in params]

    losses = []
    for kind in (old.Adadelta, old.Adagrad, old.Adam, old.Nadam, old.RMSprop, old.SGD, Halving):
        model = tf.keras.Sequential([layers.Dense(1, input_dim=1, kernel_initializer="ones")])
        model.compile(kind(), "mse")
        losses.append([model.train_on_batch(np.ones((2, 1)), np.zeros(2)) for _ in range(3)])
    return losses


@probe
def keras_old_members(tf):
    layer, x = tf.keras.layers.Dense(1, activity_regularizer="l2"), tf.keras.Input([2])
    model = tf.keras.Model(x, layer.apply(x))
    layer.add_update(tf.no_op("mine"), inputs=None)
    model._layers.pop()
    return len(layer.get_losses_for(x)), layer.get_updates_for(None)[0].name, len(model.layers)


@probe
def keras_custom_objects(tf):
    objects = tf.keras.utils.get_custom_objects()
    before = dict(objects)
    objects.update({"mine": tf.sin})
    found = tf.keras.activations.get("mine") is tf.sin
    objects.clear()
    return before, found


@probe
def control_flow_switch_set_directly(tf):
    switches, kinds = private(tf, "python.ops.control_flow_util"), []
    for value in (True, False):
        switches.ENABLE_CONTROL_FLOW_V2 = value
        kinds.append(tf.control_flow_v2_enabled())
    return kinds


@probe
def restore_from_a_missing_folder(tf):
    tf.Variable(1)
    saver, sess, caught = tf.train.Saver(), tf.Session(), []
    for path in ("gone/model", b"gone/too/model", "./model", "model", None):
        try:
            saver.restore(sess, save_path=path)
        except tf.errors.NotFoundError as error:
            caught.append(error.message)
        except ValueError:
            caught.append("ValueError")
    return caught


@probe
def pattern_in_a_missing_folder(tf):
    matching = tf.matching_files("gone/*")
    return [
        attempt(tf.gfile.Glob, "gone/*"),
        attempt(tf.train.checkpoint_exists, "gone/model"),
        attempt(lambda: tf.Session().run(matching).tolist()),
        attempt(tf.train.NewCheckpointReader, "gone/model"),
    ]
