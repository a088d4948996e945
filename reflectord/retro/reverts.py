"""Pairing each revert with what it took back."""

import re
from datetime import timedelta

from reflectord.retro.commits import Commit, History, without_merges
from reflectord.retro.messages import commit_type, pull_request, without_number
from reflectord.retro.result import Revert
from reflectord.text.words import plural

_BY_HASH = re.compile(r"^This reverts commit ([0-9a-f]{7,64})\b", re.MULTILINE)
_BY_NUMBER = re.compile(r"^(?:This )?reverts [\w./-]{0,200}(?:#|https://\S{1,200}/pull/)(\d{1,9})\b", re.I | re.M)
_BY_SUBJECT = re.compile(r'revert:? "?(.+?)"?$', re.IGNORECASE)


def reverted_sha(commit: Commit) -> str:
    return found[1] if (found := _BY_HASH.search(commit.body)) else ""


def pair_reverts(history: History) -> dict[Commit, Commit | None]:
    """Each revert in the window, and its original if that can be found."""
    known = history.earlier + history.commits
    return {
        commit: _original(commit, known[: known.index(commit)])
        for commit in without_merges(history.commits)
        if commit_type(commit) == "revert" or (reverted_sha(commit) and not commit.subject.startswith("Reapply"))
    }


def undone(pairs: dict[Commit, Commit | None]) -> set[str]:
    """Neither a revert nor its original is something that shipped."""
    return {commit.sha for pair in pairs.items() for commit in pair if commit}


def describe(revert: Commit, original: Commit | None) -> Revert:
    if original is None:
        return Revert(revert.short, revert.subject, None, None, None)
    hours = round((revert.landed - original.landed) / timedelta(hours=1), 2)
    return Revert(revert.short, revert.subject, original.short, without_number(original.subject), hours)


def span(hours: float) -> str:
    if hours < 1:
        return plural(max(round(hours * 60), 1), "minute")
    return plural(round(hours), "hour") if hours < 48 else plural(round(hours / 24), "day")


def _original(revert: Commit, before: list[Commit]) -> Commit | None:
    sha = reverted_sha(revert)
    number = int(found[1]) if (found := _BY_NUMBER.search(revert.body)) else None
    title = without_number(found[1]) if (found := _BY_SUBJECT.match(without_number(revert.subject))) else None
    named = (each for each in before if (sha and each.sha.startswith(sha)) or (number and pull_request(each) == number))
    return next(named, None) or next((each for each in reversed(before) if without_number(each.subject) == title), None)
