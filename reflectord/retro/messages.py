"""What a commit's message and files say about it: its type and its pull request."""

import re
from functools import lru_cache

from reflectord.retro.commits import Commit

_REMEMBERED = 1 << 15  # Commits. Many figures ask the same question of each.
_TYPES = {
    "feat": "feat", "feature": "feat", "fix": "fix", "fixes": "fix", "bugfix": "fix", "hotfix": "fix", "bug": "fix",
    "refactor": "refactor", "perf": "perf", "test": "test", "tests": "test", "testing": "test", "docs": "docs",
    "doc": "docs", "chore": "chore", "deps": "chore", "style": "style", "build": "build", "ci": "ci",
    "revert": "revert",
}  # fmt: skip
_VERBS = {"fix": "fix", "fixes": "fix", "fixed": "fix", "hotfix": "fix", "revert": "revert", "refactor": "refactor"}
_PREFIX = re.compile(r"\W{0,4}(?:([a-z]{2,8})(?:\([^()]{0,80}\))?!?:|(?<=\[)([a-z]{2,8})\])")
_FIRST_WORD = re.compile(r"(?:[\w./-]{1,40}: |\[[^\]]{1,40}\] )?([a-z]+)\b")
_MERGED = re.compile(r"Merge pull request #(\d{1,9})\b|Merged PR (\d{1,9}):|Merged in \S+ \(pull request #(\d{1,9})\)")
_TRAILING = re.compile(r"\([#!](\d{1,9})\)$")
_GITLAB = re.compile(r"^See merge request \S{0,300}!(\d{1,9})\b", re.MULTILINE)


@lru_cache(_REMEMBERED)
def commit_type(commit: Commit) -> str:
    """From a conventional prefix, else from the only kind of file touched, else from a plain first verb; or empty."""
    subject = commit.subject.lower()
    word = found[1] if (found := _FIRST_WORD.match(subject)) else ""
    if subject.startswith("revert "):
        return "revert"
    if (prefix := _PREFIX.match(subject)) and (named := _TYPES.get(prefix[1] or prefix[2])):
        return named
    kinds = {change.kind for change in commit.authored}
    if len(kinds) == 1 and kinds <= {"docs", "test", "ci"}:
        return kinds.pop()
    return _VERBS.get(word, "")


@lru_cache(_REMEMBERED)
def pull_request(commit: Commit) -> int | None:
    """Only on the first-parent line, and only in the places where a forge writes it: any other #N may be an issue."""
    if commit.sha != commit.landing:
        return None
    found = _MERGED.match(commit.subject) or _TRAILING.search(commit.subject) or _GITLAB.search(commit.body)
    return int(found[found.lastindex or 1]) if found else None


def is_squash(commit: Commit) -> bool:
    """Its author date is the moment of merging, not of working."""
    return not commit.merge and pull_request(commit) is not None


def without_number(subject: str) -> str:
    return _TRAILING.sub("", subject).rstrip()
