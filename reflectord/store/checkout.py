"""Where a folder stands in git, read from git's own files: this must be quick, and must run nothing."""

import re
from pathlib import Path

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
    if (common := common_dir(root)) is None:
        return None
    if remote := _text(common / "refs/remotes/origin/HEAD"):
        return remote.removeprefix("ref: refs/remotes/origin/")
    packed = re.findall(r" refs/heads/(\S+)", _text(common / "packed-refs"))
    usual = ("main", "master", "trunk", "develop")
    return next((name for name in usual if name in packed or (common / "refs/heads" / name).is_file()), None)


def busy(root: Path) -> str:
    """Why no commit can be added to a branch just now; empty when one can."""
    if (own := git_dir(root)) is None:
        return ""
    for name, operation in _BUSY.items():
        if (own / name).exists():
            return f"{operation} is in progress"
    return "" if _text(own / "HEAD").startswith("ref: ") else "HEAD is detached"


def unsettled(root: Path) -> str:
    """Why a scheduled job must leave tracked files alone just now; empty when it may write."""
    if (own := git_dir(root)) is None:
        return ""
    if why := busy(root):
        return why
    branch, default = _text(own / "HEAD").removeprefix("ref: refs/heads/"), default_branch(root)
    return f"the checkout is on {branch}, not {default}" if default and branch != default else ""


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip() if path.is_file() else ""
    except OSError:
        return ""
