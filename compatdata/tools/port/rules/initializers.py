"""Initializers. TF1's scales are written out, as TF2's defaults differ."""

import libcst as cst

from compatdata.tools.port.analysis import randomness
from compatdata.tools.port.emit import snippets
from compatdata.tools.port.rules.call import Call, Rule, Same
from compatdata.tools.port.translator import Translator


def of_keras(translator: Translator, name: str, arguments: str = "") -> str:
    # Keras takes its seeds from Python's `random`, which would shift the script's own draws.
    seed = (
        f"seed={snippets.use(translator, 'new_seed')}()"
        if translator.script.uses_python_random
        else ""
    )
    return f"keras.initializers.{name}({', '.join(filter(None, [arguments, seed]))})"


def _anew_each_time(call: Call, text: str) -> str:
    """Wrap a stored initializer in a lambda, as a reused Keras initializer repeats its values."""
    if isinstance(call.translator.script.parent(call.node), cst.Arg):
        user = call.translator.script.parent(call.translator.script.parent(call.node))
        if call.translator.script.called(user):
            return text
    return f"lambda shape, dtype=None: {text}(shape, dtype)"


def _from_the_start(call: Call, draw: str) -> str:
    if not randomness.shares_its_seed(call.translator, call.node, call.given["seed"]):
        return draw
    return f"{snippets.use(call.translator, 'first_draw')}(lambda: {draw})"


def _draw(name: str) -> Rule:
    def rule(call: Call) -> str:
        text, seen = Same(f"random.{name}")(call), call.translator.value(call.node)
        is_a_start = seen.kind == "tensor" and not seen.is_live
        return _from_the_start(call, text) if is_a_start and "seed" in call else text

    return rule


def _random(kind: str, first: str, second: str, defaults: tuple[str, str]) -> Rule:
    def rule(call: Call) -> str:
        call.only(first, second, "seed", "dtype")
        scale = f"{first}={call.get(first, defaults[0])}, {second}={call.get(second, defaults[1])}"
        if "seed" in call:  # Only this spelling draws TF1's numbers.
            draw = f"tf.random.{kind}(shape, {scale}, dtype=dtype, seed={call['seed']})"
            return f"lambda shape, dtype=tf.float32: {_from_the_start(call, draw)}"
        if kind == "truncated_normal":
            return _anew_each_time(call, of_keras(call.translator, "TruncatedNormal", scale))
        return f"tf.random_{kind}_initializer({scale})"

    return rule


def _glorot(kind: str) -> Rule:
    def rule(call: Call) -> str:
        is_uniform = kind == "Uniform"
        call.only("dtype", *["seed"] * is_uniform)
        if "seed" in call:
            return f"{snippets.use(call.translator, 'seeded_glorot_uniform')}({call['seed']})"
        return _anew_each_time(call, of_keras(call.translator, f"Glorot{kind}"))

    return rule


def _variance_scaling(call: Call) -> str:
    call.only("scale", "mode", "dtype")
    arguments = call.arguments(["scale", "mode"])
    return _anew_each_time(call, of_keras(call.translator, "VarianceScaling", arguments))


def _contribs_variance_scaling(call: Call) -> str:
    call.only("factor", "dtype")
    # It widened a truncated normal by the root of 1.3, where Keras divides by 0.8796.
    scale = f"{call.operand('factor')} * 1.3 * 0.87962566103423978**2"
    return _anew_each_time(call, of_keras(call.translator, "VarianceScaling", scale))


def _constant(call: Call) -> str:
    call.only("value", "dtype")
    return f"tf.constant_initializer({call.get('value', '0')})"


_RULES: dict[str, Rule] = {
    "zeros": lambda call: "tf.zeros_initializer()",
    "ones": lambda call: "tf.ones_initializer()",
    "constant": _constant,
    "random_normal": _random("normal", "mean", "stddev", ("0.0", "1.0")),
    "truncated_normal": _random("truncated_normal", "mean", "stddev", ("0.0", "1.0")),
    "random_uniform": _random("uniform", "minval", "maxval", ("0.0", "1.0")),
    "glorot_uniform": _glorot("Uniform"),
    "glorot_normal": _glorot("Normal"),
    "variance_scaling": _variance_scaling,
}
RULES = {
    **{f"{name}_initializer": rule for name, rule in _RULES.items()},
    **{f"initializers.{name}": rule for name, rule in _RULES.items()},
    **{
        old: _draw(name)
        for name in ("normal", "uniform", "truncated_normal")
        for old in (f"random.{name}", name if "_" in name else f"random_{name}")
    },
    "contrib.layers.variance_scaling_initializer": _contribs_variance_scaling,
    "contrib.layers.xavier_initializer": _glorot("Uniform"),
    "contrib.layers.xavier_initializer_conv2d": _glorot("Uniform"),
}
NAMES = {f"{name}_initializer": f"tf.{name}_initializer()" for name in ("zeros", "ones")}
