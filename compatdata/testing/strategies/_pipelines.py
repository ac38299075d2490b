"""A source and its transformations, and the legacy program that reads them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st

from compatdata.testing.strategies import _sources, _steps


@dataclass(frozen=True)
class Pipeline:
    """`source` and each of `steps` may be your own objects, with the same `build` and `apply`."""

    source: _sources.Source
    steps: tuple[_steps.Step, ...] = ()

    def build(self, tf: Any, feed: Callable[[np.ndarray], Any] = lambda array: array) -> Any:
        """The dataset. By default, what would be fed becomes a constant."""
        dataset = self.source.build(tf, feed)
        for step in self.steps:
            dataset = step.apply(tf, dataset)
        return dataset

    def read(self, tf: Any, passes: int = 2, limit: int = 12) -> list[list[Any]]:
        """Initialise a TF1 iterator `passes` times. A pass ends with its error's name, if any."""
        feed_dict = {}

        def feed(array: np.ndarray) -> Any:
            placeholder = tf.placeholder(array.dtype, [None])
            feed_dict[placeholder] = array
            return placeholder

        iterator = tf.data.make_initializable_iterator(self.build(tf, feed))
        element = iterator.get_next()
        seen: list[list[Any]] = [[] for _ in range(passes)]
        with tf.Session() as sess:
            for elements in seen:
                sess.run(iterator.initializer, feed_dict)
                try:
                    while len(elements) < limit:
                        elements.append(sess.run(element))
                except tf.errors.OpError as error:
                    elements.append(type(error).__name__)
        return seen


def pipelines(
    sources: st.SearchStrategy[Any] | None = None,
    steps: st.SearchStrategy[Any] | None = None,
    *,
    max_steps: int = 5,
) -> st.SearchStrategy[Pipeline]:
    """A source followed by steps in any order."""

    def join(source: Any, chosen: list[Any]) -> Pipeline:
        if not getattr(source, "is_dense", True):  # Only dense tensors can be padded.
            chosen = [step for step in chosen if getattr(step, "name", "") != "padded_batch"]
        if any(getattr(step, "name", "") == "shuffle" for step in chosen):
            # TensorFlow fuses shuffle with repeat, and then refuses a count of zero.
            chosen = [step for step in chosen if step != _steps.Step("repeat", (0,))]
        return Pipeline(source, tuple(chosen))

    chains = st.lists(_steps.steps() if steps is None else steps, max_size=max_steps)
    return st.builds(join, _sources.sources() if sources is None else sources, chains)
