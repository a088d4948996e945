import json

import pytest

from reflectord.daemon.due import run_due
from tests.transcripts import correct_npm, day

HISTORY = "memory/reflector/principles-history.jsonl"


@pytest.fixture(autouse=True)
def committing(configure, shop):
    configure('[git]\ncommit = true\n[schedule]\nretro = "off"\n')
    correct_npm(shop.root)


@pytest.fixture
def remote(shop, home, configure):
    configure('[git]\ncommit = true\npush = true\n[schedule]\nretro = "off"\n')
    shop.git("init", "-q", "--bare", "-b", "main", str(home / "remote.git"))
    shop.git("remote", "add", "origin", str(home / "remote.git"))
    shop.git("push", "-qu", "origin", "main")
    return lambda: shop.git("--git-dir", str(home / "remote.git"), "log", "--format=%s", "main").splitlines()


def committed(shop):
    return shop.git("show", "--name-only", "--format=").split()


def test_only_our_files_are_committed_and_the_message_says_what_was_learnt(shop, cli):
    shop.write("app.py", "staged\n")
    shop.write("new.py", "staged\n")
    shop.git("add", "app.py", "new.py")
    shop.write("app.py", "unstaged\n")
    shop.write("memory/reflector/notes.md", "mine\n")
    staged = shop.git("diff", "--cached")
    run_due(day(6))
    assert {"PRINCIPLES.md", HISTORY} <= set(committed(shop))
    assert not [name for name in committed(shop) if name.endswith((".py", "notes.md", "outcomes.jsonl", ".toml"))]
    assert "pnpm" in shop.git("log", "-1", "--format=%s")
    assert (shop.git("diff", "--cached"), shop.read("app.py")) == (staged, "unstaged\n")
    assert json.loads(cli("runs", "--json")[1])["runs"][0]["changed"]["commits"] == 1
    head = shop.git("rev-parse", "HEAD")
    run_due(day(13))
    assert shop.git("rev-parse", "HEAD") == head


def test_nothing_is_committed_by_default_or_in_a_dry_run(shop, configure):
    run_due(day(6), dry_run=True)
    configure("")
    run_due(day(6))
    assert (shop.git("log", "--format=%s"), shop.git("diff", "--cached")) == ("Start\n", "")


def test_our_change_to_a_committed_file_is_committed(shop):
    run_due(day(-1))
    run_due(day(6))
    assert "pnpm" in shop.git("show", "HEAD:PRINCIPLES.md")


@pytest.mark.parametrize("staged", [True, False])
def test_the_users_own_edit_of_the_principles_is_not_committed_for_them(shop, staged):
    run_due(day(-1))
    shop.write("PRINCIPLES.md", shop.read("PRINCIPLES.md") + "\nA half-finished thought\n")
    if staged:
        shop.git("add", "PRINCIPLES.md")
    index = shop.git("show", ":PRINCIPLES.md")
    receipts = run_due(day(6))
    assert "thought" not in shop.git("show", "HEAD:PRINCIPLES.md")
    assert shop.git("show", ":PRINCIPLES.md") == index
    assert any("PRINCIPLES.md was not committed" in text for text in receipts[-1].attention)


def test_a_commit_that_fails_leaves_the_index_alone_and_the_job_well(shop):
    shop.git("config", "user.name", "")
    receipts = run_due(day(6))
    assert {receipt.status for receipt in receipts} == {"ok"}
    assert receipts[-1].attention[0].startswith("could not commit")
    assert shop.git("ls-files") == "app.py\n"
    shop.git("config", "user.name", "Ada")
    run_due(day(7))
    assert "PRINCIPLES.md" in committed(shop)


def test_the_repositorys_hooks_do_not_run(shop, home):
    shop.write(".git/hooks/pre-commit", f"#!/bin/sh\ntouch {home}/ran\n").chmod(0o755)
    run_due(day(6))
    assert "PRINCIPLES.md" in committed(shop)
    assert not (home / "ran").exists()


def test_what_waited_for_the_default_branch_is_committed_there(shop):
    shop.git("switch", "-qc", "topic")
    run_due(day(6))
    shop.git("switch", "-q", "main")
    run_due(day(6.1))
    assert shop.git("log", "--format=%s", "topic") == "Start\n"
    assert "pnpm" in shop.git("show", "main:PRINCIPLES.md")
    assert "pnpm" in shop.git("log", "-1", "--format=%B")


def test_our_commit_is_pushed(shop, remote):
    run_due(day(6))
    assert "pnpm" in remote()[0]
    assert shop.git("rev-list", "origin/main..main") == ""


def test_the_users_unpushed_commits_are_never_published(shop, remote):
    shop.git("commit", "-qm", "Not ready", "--allow-empty")
    receipts = run_due(day(6))
    assert remote() == ["Start"]
    assert "not pushed: main also has commits of your own" in receipts[-1].notes


def test_a_remote_that_has_moved_on_is_not_forced(shop, remote):
    shop.git("commit", "-qm", "A colleague's", "--allow-empty")
    shop.git("push", "-q")
    shop.git("reset", "-q", "--hard", "HEAD~")
    receipt = run_due(day(6))[-1]
    assert remote() == ["A colleague's", "Start"]
    assert (receipt.status, receipt.attention[0][:14]) == ("ok", "could not push")


def test_nothing_is_committed_through_a_git_file_that_points_at_another_checkout(shop, home):
    (home / "other").mkdir()
    (shop.root / ".git").rename(home / "other/.git")
    shop.write(".git", "gitdir: ../other/.git\n")
    assert "leads to another checkout" in run_due(day(6))[-1].attention[-1]
    assert shop.git("log", "--format=%s") == "Start\n"
