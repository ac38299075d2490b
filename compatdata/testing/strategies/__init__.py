"""Hypothesis strategies for input pipelines and training loops.

Each draws a plain description that can be built on any `tf`: the drop-in, the reference or TF2.
"""

try:
    import hypothesis  # noqa: F401
except ImportError as missing:
    raise ImportError(
        "compatdata.testing.strategies needs Hypothesis. Run `pip install hypothesis`, or install "
        "compatdata with its [testing] extra."
    ) from missing

from compatdata.testing.strategies._pipelines import Pipeline, pipelines
from compatdata.testing.strategies._sources import Source, sources
from compatdata.testing.strategies._steps import Step, steps
from compatdata.testing.strategies._training import TrainingLoop, training_loops

__all__ = [
    "Pipeline",
    "Source",
    "Step",
    "TrainingLoop",
    "pipelines",
    "sources",
    "steps",
    "training_loops",
]
