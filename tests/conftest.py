import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import pytest
from hypothesis import HealthCheck, Phase, settings

_shared = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
# The quick profile does not shrink: at a tenth of a second a try, that takes minutes.
settings.register_profile(
    "quick", max_examples=40, derandomize=True, phases=[Phase.explicit, Phase.generate], **_shared
)

settings.register_profile("long", max_examples=4600, derandomize=False, **_shared)
settings.load_profile("quick")


@pytest.fixture
def tf():
    """The drop-in, on a graph of its own."""
    from compatdata.testing._sides import on_drop_in

    with on_drop_in() as drop_in:
        yield drop_in
