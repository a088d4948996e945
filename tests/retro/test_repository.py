"""The state that a repository may be in, and the user's git settings."""

import dataclasses

import pytest

from tests.retro.repos import BO, Repo, hotspots, noted, titles


def test_a_shallow_clone_does_not_add_the_whole_tree(repo):
    repo.commit("03-10T10:00")
    repo.commit("03-11T10:00", added={"app.py": 2}, by=BO)
    result = repo.clone("shallow", "--depth=2").retro()
    assert (result.commits, result.insertions, result.complete, result.previous) == (2, 2, False, None)
    assert noted(result, "--unshallow")
    assert not any(each.new for each in result.people)
    assert repo.retro().insertions == 3  # The cache, which they share, was not misled.


@pytest.mark.parametrize(("left_out", "files"), [("blob:none", {"app.py": 2}), ("tree:0", {})])
def test_a_partial_clone_downloads_nothing(repo, left_out, files):
    repo.commit("03-10T10:00")
    repo.commit("03-11T10:00")
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone("partial", f"--filter={left_out}")
    objects = sorted((clone.root / ".git/objects").rglob("*"))
    result = clone.retro()
    assert (result.commits, result.insertions, result.authored.insertions, hotspots(result)) == (2, None, None, files)
    assert sorted((clone.root / ".git/objects").rglob("*")) == objects
    assert "lines are unknown" in clone.report()


def test_the_ref_is_the_configured_one_then_the_remotes_then_main_then_head(repo):
    repo.git("checkout", "-q", "-b", "topic")
    tip = repo.commit("03-10T10:00")
    assert (repo.retro().ref.name, repo.retro(branch="topic").ref.commit) == ("main", tip)
    clone = repo.clone("clone")
    assert (clone.retro().ref.name, clone.retro(branch="main").ref.name) == ("origin/topic", "origin/main")
    repo.git("checkout", "-q", "--detach")
    repo.git("branch", "-q", "-D", "main", "topic")
    assert (repo.retro().ref.name, repo.retro().commits) == ("HEAD", 1)
    assert f"on HEAD, up to `{tip[:9]}`" in repo.report()


def test_a_stale_origin_is_shown_and_fetched_only_when_asked(repo):
    clone = repo.clone("clone")
    clone.commit("03-10T10:00", "Local")
    repo.commit("03-11T10:00", "Remote")
    clone.write("memory/reflector/config.toml", "[retro]\nfetch = true\n")  # A project cannot ask.
    result = clone.retro()
    assert result.commits == 0
    assert noted(result, "origin/main lacks 1 local commit") and noted(result, "is from 2025-06-01")
    assert titles(clone.retro(fetch=True)) == ["Remote"]
    clone.git("remote", "set-url", "origin", str(repo.root / "gone"))
    assert noted(clone.retro(fetch=True), "Fetching failed")


def test_an_empty_repository_gets_a_short_report(empty):
    assert empty.retro().commits == 0
    assert empty.report().endswith("## What shipped\n\nThe repository has no commits yet.\n")


def test_a_quiet_window_does_not_show_head(repo):
    result = repo.retro()
    assert (result.commits, result.insertions, result.pull_requests, result.people) == (0, 0, 0, [])


def test_outside_a_repository_the_job_is_skipped(home):
    folder = Repo(home / "notes")
    folder.root.mkdir()
    _, receipt = folder.perform()
    assert (receipt.status, receipt.reason) == ("skipped", f"{folder.root} is not in a git repository")
    Repo(home).git("init", "-q")  # Dotfiles.
    assert folder.perform()[1].status == "skipped"
    assert not (folder.root / "memory").exists()


def test_no_setting_of_the_users_moves_a_figure(empty, home):
    empty.write("web/moved.py", "a\nb\nc\n")
    empty.write("web/order.py", "x\nx\nx\nx\nonly\n")
    empty.commit("03-10T10:00", "Süß", by="Bø <bo@example.com>")
    empty.git("mv", "web/moved.py", "web/there.py")
    empty.write("web/order.py", "only\nx\nx\nx\nx\n")
    empty.commit("03-11T10:00")
    plain = Repo(empty.root / "web").retro()
    for path in home.rglob("cache.sqlite*"):
        path.unlink()
    (home / ".gitconfig").write_text(
        "[diff]\nrenames=false\nrenameLimit=1\nalgorithm=patience\nrelative=true\nexternal=false\n"
        "[log]\nshowSignature=true\nshowRoot=false\ndate=relative\ndecorate=full\nabbrevCommit=true\nmailmap=false\n"
        "[i18n]\nlogOutputEncoding=ISO-8859-1\n[color]\nui=always\ndiff=always\n[format]\npretty=oneline\n"
    )
    assert dataclasses.asdict(Repo(empty.root / "web").retro()) == dataclasses.asdict(plain)
    assert (plain.insertions, plain.deletions, titles(plain)) == (11, 1, ["Süß", "Work"])


def test_the_users_own_identity_and_mailmap_stay_in_force(repo, home):
    (home / "mailmap").write_text("Bo Real <bo@example.com>\n")
    (home / ".gitconfig").write_text(f"[user]\nemail=bo@example.com\n[mailmap]\nfile={home}/mailmap\n")
    repo.commit("03-10T10:00", by=BO)
    assert [(each.name, each.you) for each in repo.retro().people] == [("Bo Real", True)]


def test_a_repeat_run_measures_no_commit_again(repo, home, monkeypatch):
    repo.commit("03-10T10:00")
    monkeypatch.setenv("GIT_TRACE", str(home / "trace"))
    assert [repo.retro().insertions for _ in range(2)] == [1, 1]
    assert (home / "trace").read_text().count("--numstat") == 1
