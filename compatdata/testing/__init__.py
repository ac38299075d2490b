"""Side-by-side checks of legacy code: on the drop-in, and on a real `tf.compat.v1` Session.

`compatdata.testing.strategies` generates programs for Hypothesis.
"""

from compatdata.testing.harness import assert_equivalent

__all__ = ["assert_equivalent"]
