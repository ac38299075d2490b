"""Where today's libraries have drifted from TF 1.15: tables, and the adapters that apply them."""

from compatdata.recording import calls
from compatdata.v1 import _history
from compatdata.v1._drift import (
    members,
    ops,
    savers,
    signatures,
    stored_graphs,
    strategies,
    variables,
)


def adapt() -> None:
    calls.member_makers.append(signatures.adapted_members)
    calls.newer_parameters.append(_history.newer_parameters)
    calls.override_adapters.append(signatures.adapted_override)
    calls.extra_members.update(members.MEMBERS)
    for part in (ops, savers, stored_graphs, strategies, variables):
        part.patch()
