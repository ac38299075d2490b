"""`tf.layers`. One with weights becomes a Keras layer, which is made once and then called."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from compatdata.tools.port.analysis import feeds
from compatdata.tools.port.emit import snippets
from compatdata.tools.port.problems import Refusal
from compatdata.tools.port.rules import initializers
from compatdata.tools.port.rules.call import Call, Rule, Template

T = TypeVar("T")


class Layer(NamedTuple):
    noun: str
    constructor: str
    # The arguments of the layer's call. None if the script creates a layer object and calls it.
    arguments: str | None
    # A tensor that says whether it trains. Keras takes only True or False.
    switch: str = ""


_FROZEN_AVERAGES = (
    "The script never runs UPDATE_OPS, so its averages never move. Neither do the port's. "
    "Take out momentum=1.0 to let them."
)
_WEIGHTS = "activation use_bias kernel_initializer bias_initializer trainable".split()
_CONVOLUTION = ["filters", "kernel_size", "strides", "padding", "data_format", "dilation_rate"]
_NORM = "axis momentum epsilon center scale beta_initializer gamma_initializer".split()
# The penalties are written out where the script asks for them.
REGULARIZERS = {
    **{f"{name}_regularizer": f".{name}" for name in ("kernel", "bias", "weights", "biases")},
    "regularizer": "",
}


def _default_kernel(call: Call) -> list[str]:
    if not call.translator.script.uses_python_random:
        return []
    return [f"kernel_initializer={initializers.of_keras(call.translator, 'GlorotUniform')}"]


def _dtype(call: Call) -> list[str]:
    """A TF1 layer took its input's, and a Keras layer would cast that to float32."""
    dtype = call.translator.value(call.given.get("inputs", call.node)).dtype
    return [] if dtype in ("float32", "") else [f"dtype={call.translator.quoted(dtype)}"]


def _made(call: Call, name: str, positions: list[str], keywords: list[str], **fixed: str) -> str:
    call.only("inputs", "reuse", "training", *positions, *keywords, *REGULARIZERS)
    texts = [call[key] for key in positions]
    texts += [f"{key}={call[key]}" for key in call.given if key in keywords and key not in fixed]
    texts += [f"{key}={text}" for key, text in fixed.items()]
    if "kernel_initializer" in keywords and "kernel_initializer" not in call:
        texts += _default_kernel(call)
    texts += _dtype(call)
    label = call.literal("name")
    if isinstance(label, str) and "/" not in label:
        texts.append(f"name={call['name']}")
    return f"{name}({', '.join(texts)})"


def _weighted(
    name: str, noun: str, positions: list[str], more: list[str]
) -> Callable[[Call], Layer]:
    def rule(call: Call) -> Layer:
        made = _made(call, f"keras.layers.{name}", positions, [*more, *_WEIGHTS])
        return Layer(noun, made, call["inputs"])

    return rule


def _of_contrib(name: str, noun: str, *positions: str, **keywords: str) -> Callable[[Call], Layer]:
    """`keywords` are Keras's, each with contrib's name for it."""

    def rule(call: Call) -> Layer:
        starts = {"weights_initializer": "kernel", "biases_initializer": "bias"}
        known = *positions, *starts, *keywords.values(), *REGULARIZERS
        call.only("inputs", "activation_fn", "reuse", *known)
        texts = [call[key] for key in positions]
        texts += [f"{new}={call[old]}" for new, old in keywords.items()]
        if not call.is_none("activation_fn"):
            texts.append(f"activation={call.get('activation_fn', 'tf.nn.relu')}")
        if call.is_none("biases_initializer"):
            texts.append("use_bias=False")
        texts += [f"{new}_initializer={call[old]}" for old, new in starts.items() if old in call]
        if "weights_initializer" not in call:
            texts += _default_kernel(call)
        texts += _dtype(call)
        return Layer(noun, f"keras.layers.{name}({', '.join(texts)})", call["inputs"])

    return rule


def _object(name: str, noun: str, positions: list[str], more: list[str]) -> Callable[[Call], Layer]:
    """The script calls the layer itself."""

    def rule(call: Call) -> Layer:
        call.only(*positions, *more, *_WEIGHTS)
        return Layer(noun, _made(call, f"keras.layers.{name}", positions, [*more, *_WEIGHTS]), None)

    return rule


def with_slims_names(rules: dict[str, T]) -> dict[str, T]:
    """Slim has all of `contrib.layers`."""
    return rules | {name.replace("contrib.layers.", "contrib.slim."): rules[name] for name in rules}


def _batch_normalization(call: Call) -> Layer:
    script = call.translator.script
    name = "keras.layers.BatchNormalization"
    keywords = _NORM
    if len(call.value("inputs").shape or ()) == 4:
        name = snippets.use(call.translator, "FusedBatchNormalization")
        keywords = [key for key in _NORM if key not in ("axis", "center", "scale")]
    fixed = {}
    if not any(script.tf_name(node) == "GraphKeys.UPDATE_OPS" for node in script.nodes):
        call.translator.note(call.node, _FROZEN_AVERAGES)
        fixed["momentum"] = "1.0"
    made = _made(call, name, [], keywords, **fixed)
    if call.value("training").kind == "tensor" and feeds.has_a_computed_switch(call.translator):
        return Layer("norm", made, call["inputs"], call.operand("training"))
    return Layer("norm", made, f"{call['inputs']}, training={call['training']}")


_KINDS = {
    "dense": ("Dense", "dense", ["units"], []),
    **{
        f"conv{rank}d{old}": (f"Conv{rank}D{new}", "conv", _CONVOLUTION[:2], _CONVOLUTION[2:])
        for rank in (1, 2, 3)
        for old, new in [("", ""), ("_transpose", "Transpose")]
        if (rank, new) != (1, "Transpose")  # TF1 had no conv1d_transpose layer.
    },
}
OBJECTS = {f"layers.{kind[0]}": _object(*kind) for kind in _KINDS.values()}
LAYERS: dict[str, Callable[[Call], Layer]] = with_slims_names(
    {
        **{f"layers.{name}": _weighted(*kind) for name, kind in _KINDS.items()},
        **OBJECTS,
        "layers.batch_normalization": _batch_normalization,
        "contrib.layers.fully_connected": _of_contrib("Dense", "dense", "num_outputs"),
        **{
            f"contrib.layers.{old}": _of_contrib(
                new, "conv", "num_outputs", "kernel_size", strides="stride", padding="padding"
            )
            for old, new in [
                *[("conv2d", "Conv2D"), ("convolution2d", "Conv2D")],
                ("conv2d_transpose", "Conv2DTranspose"),
            ]
        },
    }
)


def _pooling(name: str) -> Rule:
    def rule(call: Call) -> str:
        call.only("inputs", "pool_size", "strides", "padding")
        padding = call.literal("padding") if "padding" in call else "valid"
        text = f"{call.operand('padding')}.upper()"
        text = call.translator.quoted(padding.upper()) if isinstance(padding, str) else text
        return f"tf.nn.{name}({call['inputs']}, {call['pool_size']}, {call['strides']}, {text})"

    return rule


def _dropout(call: Call) -> str:
    call.only("inputs", "rate", "seed", "training")
    inputs, seed = call["inputs"], f", seed={call['seed']}" if "seed" in call else ""
    dropped = f"tf.nn.dropout({inputs}, rate={call['rate']}{seed})"
    return _if_training(call.operand("training"), dropped, inputs)


def _contribs_dropout(call: Call) -> str:
    call.only("inputs", "keep_prob", "is_training")
    inputs = call["inputs"]
    dropped = f"tf.nn.dropout({inputs}, rate=1 - {call.operand('keep_prob')})"
    return _if_training(call.operand("is_training"), dropped, inputs)


def _if_training(switch: str, dropped: str, inputs: str) -> str:
    return {"True": dropped, "False": inputs}.get(switch, f"{dropped} if {switch} else {inputs}")


def _not_made_once(call: Call) -> str:
    reason = f"{call.title} did not run, or stands where its layer cannot be made once beforehand."
    raise Refusal(call.node, reason, "a-model-class")


RULES: dict[str, Rule] = {
    **dict.fromkeys(LAYERS, _not_made_once),
    **{
        f"layers.{old}_pooling{rank}d": _pooling(f"{new}_pool{rank}d")
        for old, new in [("max", "max"), ("average", "avg")]
        for rank in (1, 2, 3)
    },
    **{
        f"contrib.layers.{name}_pool2d": Template(
            f"tf.nn.{name}_pool2d({{inputs}}, {{kernel_size}}, {{stride}}, {{padding}})"
        )
        for name in ("max", "avg")
    },
    "layers.dropout": _dropout,
    "contrib.layers.dropout": _contribs_dropout,
    **dict.fromkeys(
        ["layers.flatten", "contrib.layers.flatten"], Template("keras.layers.Flatten()({inputs})")
    ),
}
