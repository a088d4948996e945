"""Running git safely."""

import contextlib
import os

import pytest

from reflectord.store.git import GitError, NotARepository, open_git
from tests.retro.repos import Repo


@pytest.fixture
def marker(home):
    """A program that leaves a file beside itself if anything starts it."""
    program = home / "program"
    program.write_text(f"#!/bin/sh\ntouch {home}/started\nexit 1\n")
    program.chmod(0o755)
    return program


@pytest.mark.parametrize(
    "key",
    ["core.fsmonitor", "core.pager", "core.editor", "diff.external", "diff.x.textconv", "diff.x.command",
     "filter.x.clean", "filter.x.process", "gpg.program", "gpg.openpgp.program"],
)  # fmt: skip
def test_a_repositorys_own_settings_start_no_program(repo, home, marker, key):
    repo.commit("03-10T10:00")
    repo.write(".git/info/attributes", "* diff=x filter=x\n")
    repo.write(".git/extra", "[user]\nname=Ada\nemail=a@example.com\n[log]\nshowSignature=true\n")
    repo.git("config", "include.path", "extra")
    repo.git("config", "--file", ".git/extra", key, str(marker))
    for hook in ("pre-commit", "post-index-change", "reference-transaction"):
        (repo.root / ".git/hooks").mkdir(exist_ok=True)
        (repo.root / ".git/hooks" / hook).symlink_to(marker)
    repo.write("app.py", "changed\n")
    assert repo.retro().insertions == 1
    with open_git(repo.root) as git:
        for command in ("status", "diff", "add app.py", "commit -m Saved", "log -p"):
            git.run(*command.split())
        git.attempt("commit", "--allow-empty", "-S", "-m", "Signed")
    assert not (home / "started").exists()


def test_the_users_own_program_replaces_the_repositorys(repo, home, marker):
    (home / ".gitconfig").write_text('[filter "x"]\nclean=tr a-z A-Z\n')
    repo.write(".git/info/attributes", "* filter=x\n")
    repo.git("config", "filter.x.clean", str(marker))
    repo.write("app.py", "loud\n")
    with open_git(repo.root) as git:
        git.run("add", "app.py")
        assert git.run("show", ":app.py") == "LOUD"


def test_a_required_filter_that_is_switched_off_stops_the_add(repo, marker):
    """Otherwise a file that should be encrypted would be committed in the clear."""
    repo.write(".git/info/attributes", "* filter=crypt\n")
    repo.git("config", "filter.crypt.clean", str(marker))
    repo.git("config", "filter.crypt.required", "true")
    repo.write("app.py", "secret\n")
    with open_git(repo.root) as git, pytest.raises(GitError, match="crypt"):
        git.run("add", "app.py")


@pytest.mark.parametrize(("key", "prefix"), [("remote.origin.uploadpack", ""), ("remote.origin.url", "ext::")])
def test_fetching_starts_no_program_of_the_repositorys(repo, home, marker, key, prefix):
    clone = repo.clone("clone")
    clone.git("config", "protocol.ext.allow", "always")
    clone.git("config", key, f"{prefix}{marker}")
    _, receipt = clone.perform(fetch=True)
    assert receipt.status == "ok" and receipt.attention
    assert not (home / "started").exists()


def test_a_push_reaches_a_remote_beside_the_checkout_but_not_one_inside_it(repo, home, marker):
    for name, place in (("beside", "../beside.git"), ("inside", "inside.git")):
        repo.git("init", "-q", "--bare", "--template=", place)
        repo.git("remote", "add", name, place)
        with open_git(repo.root) as git:
            if name == "inside":
                (repo.root / place / "hooks").mkdir()
                (repo.root / place / "hooks/pre-receive").symlink_to(marker)
            assert (git.attempt("push", name, "main") is not None) == (name == "beside")
    assert not (home / "started").exists()


def test_an_inherited_git_dir_is_ignored(repo, make_project, monkeypatch):
    repo.commit("03-10T10:00")
    monkeypatch.setenv("GIT_DIR", str(make_project("other").root / ".git"))
    assert repo.retro().commits == 1


def test_a_repository_of_another_users_is_refused_in_gits_words(repo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    _, receipt = repo.perform()
    assert receipt.status == "failed"
    assert f"safe.directory {repo.root}" in receipt.reason


def test_a_missing_git_is_one_clear_line(repo, home):
    done = Repo(repo.root).run("retro", code=1, env={"PATH": str(home)})
    assert done.stderr == "reflectord: git is not on PATH; install it\n"


def test_a_missing_folder_is_not_taken_for_the_current_one(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    with pytest.raises(NotARepository), open_git(repo.root / "gone"):
        pass


def test_closing_ends_a_stream_that_was_not_read_to_its_end(repo):
    head = repo.commit("03-10T10:00")
    with open_git(repo.root) as git:
        stream = git.fields("check-attr", "-z", "--stdin", "diff", stdin=f"{head}\0" * 50_000)
        assert next(stream) == head
        (process,) = git._running
    with contextlib.closing(stream), pytest.raises(ProcessLookupError):
        os.kill(process.pid, 0)
