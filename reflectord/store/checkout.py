"""Where a folder stands in git, read from git's own files, since this must be quick."""

import re
from pathlib import Path
from typing import NamedTuple

_ORIGIN = "refs/remotes/origin/HEAD"
_USUAL = ("main", "master", "trunk", "develop")
_BUSY = {
    "MERGE_HEAD": "a merge",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick or revert",
    "BISECT_LOG": "a bisect",
}


def git_dir(root: Path) -> Path | None:
    marker = root / ".git"
    if marker.is_dir():
        return marker
    pointer = _text(marker)
    return (root / pointer.removeprefix("gitdir:").strip()).resolve() if pointer.startswith("gitdir:") else None


def common_dir(root: Path) -> Path | None:
    own = git_dir(root)
    return own and (own / _text(own / "commondir")).resolve()


def main_checkout(root: Path) -> Path:
    """The checkout that a worktree was made from; any other folder is its own."""
    own, common = git_dir(root), common_dir(root)
    # The link back is what shows that git made this worktree, and not a stranger's `.git` file.
    if own and common and common.name == ".git" and (own / _text(own / "gitdir")).resolve() == root / ".git":
        return common.parent
    return root


def default_branch(root: Path) -> str | None:
    return _refs(root).default


def busy(root: Path) -> str:
    """Why no commit can be added to a branch just now; empty when one can."""
    return _refs(root).busy


def unsettled(root: Path) -> str:
    """Why a scheduled job must leave tracked files alone just now; empty when it may write."""
    refs = _refs(root)
    elsewhere = refs.default and refs.branch != refs.default
    return refs.busy or (f"the checkout is on {refs.branch}, not {refs.default}" if elsewhere else "")


class _Refs(NamedTuple):
    branch: str = ""
    default: str | None = None
    busy: str = ""


def _refs(root: Path) -> _Refs:
    own, common = git_dir(root), common_dir(root)
    if own is None or common is None:
        return _Refs()
    markers = [name for name in _BUSY if (own / name).exists()]
    if (common / "reftable").is_dir():
        return _ask_git(root, markers)
    packed = re.findall(r" refs/heads/(\S+)", _text(common / "packed-refs"))
    usual = [name for name in _USUAL if name in packed or (common / "refs/heads" / name).is_file()]
    head, origin = (_text(path).partition("ref: ")[2] for path in (own / "HEAD", common / _ORIGIN))
    return _judge(head, origin, usual, markers)


def _ask_git(root: Path, markers: list[str]) -> _Refs:
    """Refs in the reftable format are in no file that we can read."""
    from reflectord.store.git import GitError, open_git

    try:
        with open_git(root) as git:
            head, origin = (git.attempt("symbolic-ref", "--quiet", name) or "" for name in ("HEAD", _ORIGIN))
            usual = [name for name in _USUAL if git.attempt("show-ref", "--verify", f"refs/heads/{name}")]
            markers += [
                name for name in ("CHERRY_PICK_HEAD", "REVERT_HEAD") if git.attempt("show-ref", "--verify", name)
            ]
    except GitError as error:
        return _Refs(busy=f"git cannot tell the branch ({error})")
    return _judge(head, origin, usual, markers)


def _judge(head: str, origin: str, usual: list[str], markers: list[str]) -> _Refs:
    default = origin.removeprefix("refs/remotes/origin/") or next(iter(usual), None)
    why = f"{_BUSY[markers[0]]} is in progress" if markers else "" if head else "HEAD is detached"
    return _Refs(head.removeprefix("refs/heads/"), default, why)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip() if path.is_file() else ""
    except OSError:
        return ""
