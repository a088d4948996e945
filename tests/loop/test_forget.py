import pytest

from reflectord.store.cache import cache_file
from tests.transcripts import converse, correct_npm, day, weekly


@pytest.fixture
def session(project):
    project.run("init")
    correct_npm(project.root)
    path = converse(
        project.root,
        day(3),
        "ship Bluebird",
        "Ran npm install.",
        "no, use pnpm not npm. this is BLUEBIRD",
        "Ok.",
        "go on",
    )
    weekly(project.root, day(6))
    return path.stem


def holders(home, word):
    files = (path for path in home.rglob("*") if path.is_file() and ".claude" not in path.parts)
    return [path.name for path in files if word in path.read_bytes().lower()]


@pytest.mark.parametrize("by_session", [False, True])
def test_it_is_gone_from_every_file_and_is_not_read_in_again(project, home, session, by_session):
    assert {"cache.sqlite", "outcomes.jsonl", "report.html"} <= {*holders(home, b"bluebird")}
    project.run("forget", *(("--session", session) if by_session else ("bluebird",)), "--yes")
    assert holders(home, b"bluebird") == []
    cache_file().unlink()
    weekly(project.root, day(13))
    assert holders(home, b"bluebird") == []
    assert [len(one["evidence"]) for one in project.json("principles", "list")] == [3]


def test_text_goes_from_learnings_and_principles_too(project, home):
    project.run("init")
    project.run("principles", "add", "Deploy Bluebird on Mondays only.")
    project.run(
        "learn",
        "add",
        "--type",
        "pattern/high",
        "--context",
        "c",
        "--learning",
        "Bluebird needs a VPN",
        "--action",
        "a",
    )
    assert project.json("forget", "Bluebird", "--yes")["erased"] == {"principles": 1, "learnings": 1}
    assert holders(home, b"bluebird") == []


def test_nothing_is_erased_without_a_yes(project, home, session):
    before = holders(home, b"bluebird")
    assert "add --yes" in project.run("forget", "bluebird", code=2).stderr
    assert "Would erase 3 turns" in project.run("forget", "bluebird", "--dry-run").stdout
    assert holders(home, b"bluebird") == before
