import pytest

from tests.retro.repos import Repo


@pytest.fixture
def empty(project):
    return Repo(project.root)


@pytest.fixture
def repo(empty):
    """With one commit from long before the window."""
    empty.commit("2025-06-01T10:00", "Start", {"app.py": 10})
    return empty
