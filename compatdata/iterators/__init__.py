"""TF1's four kinds of iterator as plain TF2 objects."""

from compatdata.iterators.kinds import (
    FeedableIterator,
    InitializableIterator,
    OneShotIterator,
    ReinitializableIterator,
)

__all__ = [
    "FeedableIterator",
    "InitializableIterator",
    "OneShotIterator",
    "ReinitializableIterator",
]
