import sys

import building
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "edgequant",
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("edgequant")

# Before any test module imports it.
sys.path.insert(0, str(building.package()))
import edgequant  # noqa: E402


@pytest.fixture(params=edgequant.usable_paths())
def path(request):
    """Runs a test on each code path that this CPU has."""
    edgequant.use_path(request.param)
    yield request.param
    edgequant.use_path(None)
