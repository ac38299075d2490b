"""`tf.contrib.training`."""

from compatdata.v1._table import Table

NAMES = Table(
    modules={
        "contrib.training": (
            "._contrib.training.hparams",
            "._contrib.training.ps_strategies",
            "tf_slim.training.training",
            "tf_slim.training.evaluation",
        ),
        "contrib.training.python": (),
        "contrib.training.python.training": ("tf_slim.training",),
        "contrib.training.python.training.hparam": ("._contrib.training.hparams",),
    },
)
