"""Records each legacy call into a TF1 graph, leaving eager mode on between calls."""

from compatdata.recording.calls import adopt, recorded, twin
from compatdata.recording.setup import Graph
from compatdata.recording.shapes import TensorShape

__all__ = ["Graph", "TensorShape", "adopt", "recorded", "twin"]
