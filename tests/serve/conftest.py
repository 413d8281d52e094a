import pytest

from distill import Snapshot
from tests.serve.library import EVERYTHING, publish


@pytest.fixture(scope="package")
def root(tmp_path_factory):
    """The indexes/ of a workspace. No test may change it."""
    folder = tmp_path_factory.mktemp("workspace") / "indexes"
    publish(folder, EVERYTHING)
    return folder


@pytest.fixture(scope="package")
def snapshot(root):
    return Snapshot.open(root)
