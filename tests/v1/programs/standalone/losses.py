# Every loss of Keras 2.2.4, called, by name and as a function; and its top-k metrics.
import keras
import numpy as np
from keras import backend as K

rng = np.random.RandomState(0)
PREDICTED = rng.dirichlet(np.ones(3), 6).astype("f")
CLASSES = rng.randint(3, size=(6, 1))
ONE_HOT = np.eye(3, dtype="f")[CLASSES[:, 0]]


def shown(values):
    return ["%.4g" % value for value in np.ravel(values)]


def evaluated(loss, metric, targets):
    model = keras.models.Sequential([keras.layers.Activation("linear", input_shape=(3,))])
    model.compile("sgd", loss, metrics=[metric])
    return shown(model.evaluate(PREDICTED, targets, verbose=0))


for name in """mean_squared_error mean_absolute_error mean_absolute_percentage_error
    mean_squared_logarithmic_error squared_hinge hinge categorical_hinge logcosh poisson
    categorical_crossentropy sparse_categorical_crossentropy binary_crossentropy
    kullback_leibler_divergence cosine_proximity cosine""".split():
    loss, targets = getattr(keras.losses, name), CLASSES if "sparse" in name else ONE_HOT
    print(name, shown(K.eval(loss(K.constant(targets), K.constant(PREDICTED)))))
    metric = "accuracy" if name == "categorical_hinge" else name
    print(evaluated(name, metric, targets), evaluated(loss, "accuracy", targets))

for name in ("top_k_categorical_accuracy", "sparse_top_k_categorical_accuracy"):
    targets = K.constant(CLASSES if "sparse" in name else ONE_HOT)
    print(name, shown(K.eval(getattr(keras.metrics, name)(targets, K.constant(PREDICTED), k=2))))
