"""The known causes of departures, each with its recipe in the migration guide."""

import re
from typing import NamedTuple

from compatdata.tools.compare.findings import (
    FORWARD,
    GRADIENT,
    INITIALIZER,
    INPUT,
    LOSS,
    STATE,
    UPDATE,
    Departure,
)


class Cause(NamedTuple):
    stages: tuple[str, ...]
    # Regular expressions that must all match the departure's text, source lines or evidence.
    patterns: tuple[str, ...]
    text: str
    section: str


_SILENT, _TRACES = "silent-differences", "what-tffunction-traces"
# The first that fits is named.
CAUSES = (
    Cause(
        (INPUT, FORWARD, UPDATE),
        ("keeps its first",),
        "Pass it as a tensor argument, or keep it in a tf.Variable.",
        _TRACES,
    ),
    Cause(
        (INPUT, FORWARD),
        ("fixed seed",),
        "An integer seed gives Keras's random functions the same numbers at each call. Give them "
        "a SeedGenerator.",
        _SILENT,
    ),
    Cause(
        (INPUT,),
        ("input .* has no counterpart", "without half-pixel", "resize at half-pixel"),
        "tf.image.resize samples at half-pixel centres, and TF1's resize did not. Use "
        "tf.compat.v1.image.resize_images.",
        _SILENT,
    ),
    Cause(
        (INPUT,),
        ("shuffled otherwise",),
        "Keep the buffer, and the order of shuffle, batch and repeat. `fit` shuffles arrays "
        "unless it is given shuffle=False.",
        _SILENT,
    ),
    Cause(
        (INPUT,),
        ("has another size|more training steps|stops training early|goes on",),
        "Check the batch size, drop_remainder, and the order of repeat and batch.",
        _SILENT,
    ),
    Cause(
        (INITIALIZER,),
        ("forget bias",),
        "TF1's LSTM adds its forget bias as it runs. Keras keeps it in the bias, with "
        "unit_forget_bias=True.",
        "rnn-cells",
    ),
    Cause(
        (INITIALIZER,),
        ("recurrent_kernel", "orthogonal with"),
        "Keras starts a recurrent kernel orthogonal. TF1's cell has one kernel, Glorot uniform "
        "over input and state together.",
        _SILENT,
    ),
    Cause(
        (INITIALIZER,),
        ("_cell/(gates/)?kernel",),
        "A TF1 cell has one kernel, so its initializer's scale comes from the input and the state "
        "together. Write that scale out.",
        _SILENT,
    ),
    Cause(
        (INITIALIZER,),
        ("original restores",),
        "Load the weights with load_tf1_checkpoint. Checkpoint.restore leaves them random.",
        "checkpoints",
    ),
    Cause(
        (FORWARD,),
        ("no counterpart", "GRUCell"),
        "TF1's GRUCell is Keras's GRU with reset_after=False.",
        "rnn-cells",
    ),
    Cause(
        (FORWARD,),
        (r"\(LeakyRelu\)",),
        "tf.nn.leaky_relu has a slope of 0.2, and Keras's LeakyReLU one of 0.3.",
        _SILENT,
    ),
    Cause(
        (FORWARD,),
        (r"(?i)dropout\S* \(|has Dropout",),
        "Dropout's rate is 1 - keep_prob, and a Keras layer drops only when it is called with "
        "training=True.",
        "dropout",
    ),
    Cause(
        (FORWARD,),
        (r"(?i)batch_?norm\S* \(",),
        "Check epsilon, and that the layer is called with training=True.",
        "batch-norm",
    ),
    Cause(
        (FORWARD,),
        ("has (LSTM|GRU|Bidirectional|SimpleRNN)",),
        "sequence_length becomes a mask, and a TF1 Keras layer's gates were 0.2x + 0.5.",
        "rnn-cells",
    ),
    Cause((LOSS,), ("whole multiple",), "One side sums where the other averages.", _SILENT),
    Cause(
        (LOSS,),
        ("has a penalty",),
        "tf.nn.l2_loss and contrib's l2_regularizer halve the sum of squares, and Keras's L2 does "
        "not.",
        _SILENT,
    ),
    Cause(
        (GRADIENT,),
        ("sparse gradient", "clip_by_(global_)?norm", "global_clipnorm|convert_to_tensor"),
        "TF1 takes the norm of an embedding's gradient before its repeated ids are summed. Call "
        "tf.clip_by_global_norm on the gradients as the tape gives them.",
        "optimizers",
    ),
    Cause(
        (GRADIENT,),
        (r"are scaled by|clip",),
        "The sides clip otherwise. tf.clip_by_global_norm is Keras's global_clipnorm.",
        "optimizers",
    ),
    Cause(
        (UPDATE,),
        ("AdamOptimizer", "epsilon=1e-07"),
        "TF1's Adam has epsilon=1e-8, and Keras's 1e-7.",
        "optimizers",
    ),
    Cause(
        (UPDATE,),
        ("RMSPropOptimizer",),
        "TF1's mean square starts at one, and Keras's at zero.",
        "optimizers",
    ),
    Cause(
        (UPDATE,),
        ("embedding", "sparse gradient", "Adam|Adagrad"),
        "Keras treats repeated ids in a sparse gradient otherwise. Pass "
        "tf.convert_to_tensor(gradient).",
        "optimizers",
    ),
    Cause(
        (UPDATE,),
        ("AdagradOptimizer", "epsilon=1e-07"),
        "TF1's Adagrad has no epsilon.",
        "optimizers",
    ),
    Cause(
        (UPDATE,),
        ("MomentumOptimizer", "under SGD"),
        "If the settings match: TF1 applies a new rate to the whole velocity, and Keras only to "
        "later gradients.",
        "optimizers",
    ),
    Cause(
        (STATE,),
        ("moving_(mean|variance)",),
        "Check the momentum (slim's decay), and that the original runs its UPDATE_OPS.",
        "batch-norm",
    ),
)


def find(departure: Departure) -> Cause | None:
    lines = departure.legacy.source, departure.rewrite.source
    words = " ".join([departure.what, *departure.values, *lines, departure.evidence])
    fitting = (cause for cause in CAUSES if departure.stage in cause.stages)
    return next((c for c in fitting if all(re.search(p, words) for p in c.patterns)), None)
