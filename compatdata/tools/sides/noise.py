"""Taking over the randomness of a side's process, for as long as it lives.

Only the raw uniform and normal numbers are replaced, so scales and rates are still compared.
"""

import functools
import random
import sys
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import tensorflow as tf

from compatdata._tensorflow import patches

UNIFORM, NORMAL, TRUNCATED = KINDS = "uniform", "normal", "truncated"
# The name suffix of each op that produces pinned random numbers.
NOISE_OP = "pinned_noise"

_UNSEEDED = 2**31 - 19
_KERAS = ("keras.", "tf_keras.")


class Source(Protocol):
    def __call__(self, kind: str, shape: Any, dtype: tf.DType, seed: Any) -> tf.Tensor:
        """`seed` is None for a stateful op, and a pair of tensors for a stateless one."""


def is_pinned(op: tf.Operation) -> bool:
    return NOISE_OP in op.name.rpartition("/")[2]


def pin(source: Source, *, keep_seeded: bool = False) -> None:
    """`keep_seeded` leaves a stateful op that has a seed of its own as it is."""

    def stateful(kind: str, plain: Callable[..., Any]) -> Callable[..., Any]:
        def draw(shape: Any, dtype: Any, seed: int = 0, seed2: int = 0, name: Any = None) -> Any:
            if keep_seeded and seed2 != _UNSEEDED:
                return plain(shape, dtype, seed, seed2, name)
            return source(kind, shape, tf.as_dtype(dtype), None)

        return draw

    def stateless(kind: str, _: object) -> Callable[..., Any]:
        def draw(shape: Any, key: Any, counter: Any, dtype: Any = tf.float32, **__: Any) -> Any:
            return source(kind, shape, tf.as_dtype(dtype), (key, counter))

        return draw

    if keep_seeded:
        patches.wrap("op seed", lambda plain, seed: (1, _UNSEEDED) if seed is None else plain(seed))
    for kind in KINDS:
        for family, make in (("stateful", stateful), ("stateless", stateless)):
            patches.put(f"{family} {kind}", make(kind, patches.current(f"{family} {kind}")))


def keep_keras_off_the_streams() -> None:
    """Give Keras its own seed generators, so it does not advance Python's and NumPy's."""
    own: dict[Any, Any] = {random: random.Random(0), np.random: np.random.RandomState(0)}

    def randint(module: Any, plain: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1).f_globals.get("__name__", "")
        is_seed = caller.startswith(_KERAS) and "preprocessing" not in caller
        return (own[module].randint if is_seed else plain)(*args, **kwargs)

    for module in own:
        module.randint = functools.partial(randint, module, module.randint)
