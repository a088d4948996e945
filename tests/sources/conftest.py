import shutil

import pytest

from tests.sources.support import SAMPLES


@pytest.fixture
def samples(tmp_path):
    """A copy, since opening a database may leave files beside it."""
    return shutil.copytree(SAMPLES, tmp_path / "samples")


@pytest.fixture
def shop(home):
    (home / "shop").mkdir()
    return home / "shop"
