"""Small programs that each show one thing that TF1 does. They also run on Python 3.7 with TF 1.15.

A probe is a function of `tf`, named for its case. Those of a group share a two-letter prefix.
"""

from . import (
    advancing,
    captures,
    contrib,
    feeds,
    files,
    habits,
    life_cycle,
    ordering,
    sessions,
    wide,
)
from .tools import PROBES, observe

__all__ = [
    "PROBES",
    "advancing",
    "captures",
    "contrib",
    "feeds",
    "files",
    "habits",
    "life_cycle",
    "observe",
    "ordering",
    "sessions",
    "wide",
]
