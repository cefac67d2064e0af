import os

import pytest
from hypothesis import settings
from tests.support.projects import REPOSITORY, Project

from crossdock.support.cache import store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """Share the user's downloaded tools, and nothing else of their cache, git or CI."""
    cache = tmp_path_factory.mktemp("cache")
    store.tools().mkdir(exist_ok=True)
    (cache / "tools").symlink_to(store.tools())
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("GITHUB_", "TWINE_"))]:
            patch.delenv(name)
        patch.setenv("CROSSDOCK_CACHE", str(cache))
        patch.setenv("CROSSDOCK_CACHE_LIMIT", "1TB")
        patch.setenv("PYTHONPATH", str(REPOSITORY / "src"))
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.delenv("FORCE_COLOR", raising=False)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
        yield


@pytest.fixture
def project(tmp_path):
    """The small C project in tests/fixtures/summer, with one commit on main."""
    return Project.create(tmp_path / "summer")
