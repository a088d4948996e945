"""Changes to principles beside hand edits, merges and forgetting; and the commands' flags."""

import json

import pytest

from reflectord.errors import InputError
from reflectord.store.principles import Principles
from reflectord.store.workspace import Workspace
from tests.daemon.conftest import cli  # noqa: F401
from tests.loop.test_principles import HISTORY, log_thrice, statements
from tests.transcripts import correct_npm, day, questions, weekly


@pytest.fixture
def run(cli, project, monkeypatch):  # noqa: F811
    monkeypatch.chdir(project.root)
    return cli


def test_undoing_a_replacement_spares_the_users_rewording(project, run):
    log_thrice(project, "Indent with tabs, not spaces")
    weekly(project.root, day(6))
    log_thrice(project, "Indent with spaces, not tabs", first_day=14)
    weekly(project.root, day(20))
    project.write("PRINCIPLES.md", edited := project.read("PRINCIPLES.md").replace("tabs.", "tabs, in Go too."))
    assert (run("principles", "undo")[0], project.read("PRINCIPLES.md")) == (2, edited)


def test_undoing_a_confirmed_deletion_puts_the_principle_back(project, run):
    log_thrice(project, "Indent with tabs, not spaces")
    weekly(project.root, day(6))
    project.write("PRINCIPLES.md", "# Principles\n")
    weekly(project.root, day(13))
    run("review", "accept", questions(project)[0]["id"], "--as-of", day(45).isoformat())
    run("principles", "undo")
    assert statements(project) == ["Indent with tabs, not spaces."]


def test_a_forgotten_principle_can_be_added_and_undone_again(project, run):
    run("principles", "add", "Call it bluebird")
    run("forget", "bluebird", "--yes")
    run("principles", "add", "Call it bluebird")
    assert (run("principles", "undo")[0], statements(project)) == (0, [])


def test_of_two_clones_equal_steps_the_one_in_the_file_holds(project, run):
    log_thrice(project, "Indent with tabs, not spaces")
    weekly(project.root, day(6))
    ours = json.loads(project.read(HISTORY))
    theirs = ours | {"id": "b", "timestamp": day(7).isoformat(), "updated": ours["updated"].replace("3 occ", "4 occ")}
    project.write(HISTORY, f"{json.dumps(ours)}\n{json.dumps(theirs)}\n")
    assert Principles(Workspace(project.root)).active()[0].owner == "reflectord"
    assert (run("principles", "undo")[0], statements(project)) == (0, [])


def test_a_code_page_that_lacks_a_character_loses_none(project, run):
    (project.root / "PRINCIPLES.md").write_bytes("# Café\n".encode("cp1252"))
    run("principles", "add", "Answer in 中文")
    assert statements(project) == ["Answer in 中文"]
    assert run("principles", "undo")[0] == 0


@pytest.mark.parametrize(
    ("content", "cause"), [(b"\n" * 200_000, "100,000 lines"), ("## Use tabs".encode("utf-16")[:-1], "cut short")]
)
def test_a_file_that_is_no_list_of_principles_is_refused(project, content, cause):
    (project.root / "PRINCIPLES.md").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        Principles(Workspace(project.root))


def test_a_time_without_a_zone_is_in_the_schedules(project, run):
    run("init", "--timezone", "Asia/Tokyo")
    logged = json.loads(run("log", "--task", "x", "--quality", "edit", "--as-of", "2026-09-07 09:00", "--json")[1])
    due = json.loads(run("run-now", "--due", "--as-of", "2026-09-07 09:00", "--json")[1])["runs"]
    assert {logged["timestamp"], due[0]["started"]} == {"2026-09-07T00:00:00Z"}


def test_each_dry_run_writes_nothing_and_prints_only_json(project, run, home):
    correct_npm(project.root)
    weekly(project.root, day(6))
    for number in (0, 1):
        run("log", "--task", "x", "--quality", "edit", "--lesson", "Indent with tabs", "--as-of", day(number))
    weekly(project.root, day(6))
    workspace = Workspace(project.root)
    waiting = next(theme.id for theme in workspace.themes.all() if theme.status == "waiting")
    commands = [
        ("log", "--task", "a\x9b2J\udcff", "--quality", "edit"),
        ("outcomes", "relabel", workspace.outcomes.all()[0].id, "none"),
        ("themes", "accept", waiting, "--name", "Tabs token=ghp_" + "a1B2" * 9),
        ("themes", "dismiss", waiting),
        ("principles", "add", "Use \x1b[2Jtabs \udcff"),
        ("principles", "archive", "pnpm"),
        ("principles", "undo"),
        ("forget", "pnpm"),
    ]

    def stored():
        return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}

    before = stored()
    for command in commands:
        code, printed, _ = run(*command, "--dry-run", "--json")
        assert (code, bool(json.loads(printed)), stored()) == (0, True, before), command
        assert printed.replace("\n", "").isprintable()
        assert "ghp_" not in printed
    assert run("principles", "archive", "")[0] == run("themes", "--json", "dismiss", waiting)[0] == 2
