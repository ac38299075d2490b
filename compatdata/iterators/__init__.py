"""TF1's four kinds of iterator as plain TF2 objects."""

from compatdata.iterators.distribute import per_replica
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
    "per_replica",
]
