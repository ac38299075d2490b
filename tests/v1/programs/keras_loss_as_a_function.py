# Keras compares losses and classes with its own, so each way to name one must give the same.
import functools

import numpy as np
import tensorflow as tf

keras = tf.keras
X = np.float32([[0.9, 0.1], [0.1, 0.9], [0.6, 0.7], [0.3, 0.4]])
CLASSES = np.int64([[0], [1], [1], [1]])


def evaluated(loss, targets):
    x = keras.Input((2,))
    model = keras.Model(x, keras.layers.Activation("linear")(x))
    model = keras.Model.from_config(keras.models.clone_model(model).get_config())
    model.compile("sgd", loss, metrics=["accuracy", "crossentropy"])
    try:
        return "%.3f %.3f %.3f" % tuple(model.evaluate(X, targets, verbose=0))
    except (ValueError, tf.errors.InvalidArgumentError):
        return "refused"


for name in (
    "binary_crossentropy",
    "categorical_crossentropy",
    "sparse_categorical_crossentropy",
    "mean_squared_error",
    "hinge",
):
    function = getattr(keras.losses, name)
    own = functools.wraps(function)(lambda true, predicted: 2 * function(true, predicted))
    for targets in (CLASSES, np.eye(2)[CLASSES[:, 0]]):
        print(name, [evaluated(loss, targets) for loss in (name, function, keras.losses.get(name))])
    if name == "binary_crossentropy":
        print("decorated", evaluated(own, targets))
