"""Finding where a forward pass departs, by pairing tensors by their values.

A tensor of the original has a *counterpart* if the rewrite computed the same values. It is
*cleared* if it, or any tensor computed from it, has one. So fused ops and other layouts need no
rules.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from compatdata.tools.compare import samples, walks
from compatdata.tools.compare.findings import FORWARD, INPUT, LOSS, Departure, Row
from compatdata.tools.compare.recording import Node, Place, Run, Value
from compatdata.tools.compare.rewrite.trace import Computed, Trace

_TOLERANCE, _SCALAR_TOLERANCE = 1e-5, 2e-6
# Below this, a tensor is too near zero to match by value.
_NEGLIGIBLE = 1e-6
# Past this error, a tensor of the same size is some other tensor.
_UNRELATED = 0.5
_ACTIVATIONS = ("Relu", "Relu6", "LeakyRelu", "Elu", "Selu", "Sigmoid", "Tanh", "Softplus")
_ARITHMETIC = ("Mul", "RealDiv", "Sub", "Add", "AddV2", "Log", "Log1p", "Minimum", "Maximum")
_PREPROCESSING = ("Rescaling", "Normalization", "Resizing", "GaussianNoise", "Random")


def _shown(shape: Sequence[int], sketch: np.ndarray | None) -> str:
    if sketch is None:
        return f"shape {list(shape)}"
    values = sketch[:-2]
    first = ", ".join(f"{value:.6g}" for value in values[:4])
    return f"shape {list(shape)}: {first}" + (", ..." if values.size > 4 else "")


def _is_telling(value: Value) -> bool:
    values = value.sketch[:-2]
    if values.size == 1:
        return values[0] not in (0, 1) and abs(values[0]) > _NEGLIGIBLE
    return values.min() < values.max() and np.abs(values).max() > _NEGLIGIBLE


class Match:
    def __init__(self, nodes: list[Node], run: Run, trace: Trace, tolerance: float) -> None:
        self._nodes, self._trace, self._tolerance = nodes, trace, tolerance
        self.values = {value.node: value for value in run.values if _is_telling(value)}
        self.counterparts = {
            node: found for node, v in self.values.items() if (found := self.counterparts_of(v))
        }
        self.cleared = self._above(self.counterparts)
        self.missing = [node for node in self.values if node not in self.cleared]
        self._paired = set().union(*self.counterparts.values())

    def counterparts_of(self, value: Value) -> list[Computed]:
        size = math.prod(value.shape)
        allowed = self._tolerance * (_SCALAR_TOLERANCE if size == 1 else _TOLERANCE)
        ways = [(size, value.sketch, 1e-12 if value.is_exact else allowed)]
        if value.classes is not None:
            ways.append((size // value.shape[-1], value.classes, 1e-12))
        return [
            computed
            for count, sketch, most in ways
            for computed in self._trace.by_size[count]
            if samples.distance(computed.sketch, sketch) <= most  # type: ignore[arg-type]
        ]

    def _above(self, starts: Iterable[int], stop_at: Iterable[int] = ()) -> set[int]:
        stops = set(stop_at)
        return walks.reached(starts, lambda n: [] if n in stops else self._nodes[n].parents)

    def nearest(self, value: Value, among: Iterable[Computed] | None = None) -> Computed | None:
        size = math.prod(value.shape)
        alike = [c for c in among or self._trace.by_size[size] if c.sketch is not None]
        alike = [computed for computed in alike if math.prod(computed.shape) == size]
        return min(alike, key=lambda computed: self._error(computed, value), default=None)

    @staticmethod
    def _error(computed: Computed, value: Value) -> float:
        assert computed.sketch is not None
        return samples.distance(computed.sketch, value.sketch)

    def _strangers(self, value: Value) -> list[Computed]:
        """The rewrite's inputs of this size that match no tensor of the original."""
        alike = self._trace.by_size[math.prod(value.shape)]
        return [c for c in alike if c.is_source and c not in self._paired and np.ptp(c.sketch[:-2])]  # type: ignore[index]

    @property
    def has_cleared_layers(self) -> bool:
        layers = (number for number, node in enumerate(self._nodes) if node.is_layer)
        return all(n in self.cleared or not self._is_seen(n) for n in layers)

    def _is_seen(self, layer: int) -> bool:
        """Whether the layer, or any tensor computed from it, was recorded."""
        return layer in self._above(self.missing)

    def other_input(self, node: int) -> Departure:
        value, legacy = self.values[node], self._nodes[node]
        sources = [c for c in self._trace.all if c.is_source and c not in self._paired]
        alike = [c for c in sources if c.shape and c.shape[1:] == tuple(value.shape[1:])]
        is_resized = legacy.is_input and alike and list(alike[-1].shape) != value.shape
        found = alike[-1] if is_resized else self.nearest(value, self._strangers(value) or None)
        how, shown = "has no counterpart in the rewrite", "nothing of that size"
        if found is not None:
            shown = _shown(found.shape, found.sketch)
            if math.prod(found.shape) != math.prod(value.shape):
                how = "has another size in the rewrite"
            elif np.allclose(found.sketch[-2:], value.sketch[-2:], 1e-6, 0):  # type: ignore[index]
                how = "has the same values in another order"
        place = (found or next(iter(sources), None) or _NOWHERE).place
        what = f"the input {legacy.name} {how}"
        return Departure(
            INPUT, what, legacy.place, place, (_shown(value.shape, value.sketch), shown)
        )

    def input_departure(self) -> Departure | None:
        inputs = [node for node in self.values if self._nodes[node].is_input]
        lost = [node for node in inputs if node in self.missing]
        for node in lost:
            feeds_a_layer = any(
                n.is_layer and node in self._above([i]) for i, n in self._first_layers()
            )
            is_replaced = self._strangers(self.values[node])
            # Labels may have another form, and lengths may be unused, with no fault in the data.
            if len(lost) == len(inputs) or (
                is_replaced and (feeds_a_layer or self.has_cleared_layers)
            ):
                return self.other_input(node)
        return None

    def _first_layers(self) -> list[tuple[int, Node]]:
        return [(i, n) for i, n in enumerate(self._nodes) if n.is_layer and i not in self.cleared]

    def _last_counterpart(self, node: int) -> int | None:
        above = self._above(self._nodes[node].parents, self.counterparts)
        matched = above.intersection(self.counterparts)
        return max(matched, key=lambda other: (self._nodes[other].is_learned, other), default=None)

    def _followers(self, counterpart: int | None) -> list[Computed]:
        """The rewrite's tensors computed directly from this one that lead to no matched tensor."""
        explained = walks.reached(self._paired, lambda computed: computed.parents)
        rest = [c for c in self._trace.all if c not in explained and c.is_float and c.parents]
        if counterpart is None:
            return [computed for computed in rest if computed.is_learned]
        starts = set(self.counterparts[counterpart])
        return [computed for computed in rest if not starts.isdisjoint(computed.parents)]

    def _changed_operand(self, first: int) -> int | None:
        """A tensor that the original prepared for this layer from data or noise alone."""
        for node in sorted(self._above(self._nodes[first].parents, self.cleared)):
            legacy = self._nodes[node]
            is_made = legacy.is_noise or legacy.is_input or legacy.op in _ARITHMETIC
            is_dropout = "dropout" in legacy.name.lower()
            if node in self.missing and is_made and not (legacy.is_learned or is_dropout):
                is_mask = set(np.abs(self.values[node].sketch[:-2])) <= {0, 1}
                if not is_mask and not (legacy.is_input and self.values[node].is_exact):
                    return node
        return None

    def departure(self) -> Departure | None:
        """Where the values first differ, or None if they all agree."""
        if found := self.input_departure():
            return found
        first = next((node for node in self.missing if self._nodes[node].is_learned), None)
        if first is None:
            return None
        legacy, value = self._nodes[first], self.values[first]
        counterpart = self._last_counterpart(first)
        followers = self._followers(counterpart)
        follower = followers[0] if followers else _NOWHERE
        is_first_layer = counterpart is None or not self._nodes[counterpart].is_learned
        if is_first_layer and (operand := self._changed_operand(first)) is not None:
            return self.other_input(operand)
        stage = FORWARD
        if is_first_layer and _is_preprocessing(follower):
            stage = INPUT
        elif self.has_cleared_layers and not follower.layer:
            is_output = legacy.op in _ACTIVATIONS and "loss" not in legacy.name.lower()
            stage = FORWARD if is_output else LOSS
        nearest = self.nearest(
            value, [c for c in self._trace.all[follower.order :] if c not in self._paired]
        )
        op = f"{follower.layer}: {follower.op}" if follower.layer else follower.op
        return Departure(
            stage,
            f"{legacy.name} ({legacy.op}) is the first value with no counterpart; "
            "those before it agree. "
            f"There the rewrite has {op}",
            legacy.place,
            follower.place,
            (
                _shown(value.shape, value.sketch),
                _shown(nearest.shape, nearest.sketch) if nearest else "nothing of that size",
            ),
            evidence=" ".join(self._nodes[node].name for node in self.missing[:12]),
        )

    def noise_from_elsewhere(self) -> str | None:
        """A tensor that one side draws with TensorFlow, where the other is fed one of its size."""
        drawn = {math.prod(v.shape) for n, v in self.values.items() if self._nodes[n].is_noise}
        for node in self.missing:
            legacy, value = self._nodes[node], self.values[node]
            size, is_fed = math.prod(value.shape), legacy.is_input and "Placeholder" in legacy.op
            is_drawn_there = size in self._trace.noise_sizes
            if is_fed and is_drawn_there and size not in drawn and not self._strangers(value):
                return legacy.name
            if legacy.is_noise and not is_drawn_there and self._strangers(value):
                return legacy.name
        return None

    def has_counterpart(self, node: int) -> bool:
        """Whether the rewrite computed a different value for this node, rather than omit it."""
        value, counterpart = self.values[node], self._last_counterpart(node)
        if counterpart is None:
            return bool(self._strangers(value))
        reached = set(self._followers(counterpart))
        for computed in self._trace.all:
            if not reached.isdisjoint(computed.parents):
                reached.add(computed)
        return self.nearest(value, reached - self._paired or [_NOWHERE]) is not None

    def rows(self, departure: Departure | None) -> list[Row]:
        """The inputs and layers that the rewrite has too, and those that it should have."""
        rows, is_marked = [], False
        for node, value in self.values.items():
            legacy = self._nodes[node]
            nearest = self.nearest(value, self.counterparts.get(node))
            error = self._error(nearest, value) if nearest else None
            if node in self.counterparts:
                error = error if error is not None and error < _UNRELATED else 0.0
            is_first = bool(departure and not is_marked and f"{legacy.name} " in departure.what)
            is_main = (
                legacy.is_input or legacy.is_layer or legacy.op in _ACTIVATIONS or value.is_fetched
            )
            if is_first or (is_main and (node in self.counterparts or node in self.missing)):
                stage = INPUT if legacy.is_input else FORWARD
                place = nearest.place if nearest and (error or 0) < _UNRELATED else Place()
                rows.append(Row(stage, legacy.name, error, legacy.place, place, is_first))
                is_marked |= is_first
        return rows


def _is_preprocessing(computed: Computed) -> bool:
    if computed.layer:
        return computed.layer.startswith(_PREPROCESSING)
    return not computed.is_learned and computed.op in _ARITHMETIC


_NOWHERE = Computed(0, "nothing", Place(), "", [], False, (), False)
