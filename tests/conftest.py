import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Warnings are errors in commands, workers and servers too.
CHILD_WARNING_FILTERS = (
    "error",
    "ignore::ResourceWarning",  # A command exits without waiting for its workers.
    "ignore:html5lib's sanitizer is deprecated",  # From TensorBoard's vendored copy.
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """The cache folder of this process and its children."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TB_TIMELINE_CACHE", str(folder))
        patch.setenv("PYTHONWARNINGS", ",".join(CHILD_WARNING_FILTERS))
        yield folder


@pytest.fixture(scope="session")
def corpus():
    """Other people's real profiles, which are not in the repository."""
    if not os.environ.get("TB_TIMELINE_CORPUS"):
        pytest.skip("TB_TIMELINE_CORPUS is not set")
    return Path(os.environ["TB_TIMELINE_CORPUS"]).resolve()


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    """A value of TB_TIMELINE_CACHE for one test, in this process and its children."""
    directory = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("TB_TIMELINE_CACHE", str(directory))
    return directory
