"""Several projects' retros as one, as `retro --all --json` prints it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from reflectord.retro.result import Lines, Retro, Tally
from reflectord.retro.window import Window


@dataclass(frozen=True)
class Skipped:
    root: str
    reason: str


@dataclass(frozen=True)
class Member:
    name: str
    you: bool
    commits: int
    projects: list[Tally]


@dataclass(frozen=True, kw_only=True)
class Overview:
    """A total leaves out the projects in which its figure is unknown."""

    start: datetime
    end: datetime
    days: int
    commits: int
    bot_commits: int
    ai_assisted_commits: int
    contributors: int
    pull_requests: int | None
    insertions: int | None
    deletions: int | None
    authored: Lines
    hotspots: list[dict[str, str | int]]
    people: list[Member]
    projects: list[Retro]
    skipped: list[Skipped]


def combine(window: Window, retros: list[Retro], skipped: list[Skipped]) -> Overview:
    people = _members(retros)
    spots = sorted(((spot, retro) for retro in retros for spot in retro.hotspots), key=lambda pair: -pair[0].changes)
    return Overview(
        start=window.start,
        end=window.end,
        days=window.days,
        commits=sum(retro.commits for retro in retros),
        bot_commits=sum(retro.bot_commits for retro in retros),
        ai_assisted_commits=sum(retro.ai_assisted_commits for retro in retros),
        contributors=len(people),
        pull_requests=_total(retro.pull_requests for retro in retros if retro.commits),
        insertions=_total(retro.insertions for retro in retros),
        deletions=_total(retro.deletions for retro in retros),
        authored=Lines(
            _total(retro.authored.insertions for retro in retros),
            _total(retro.authored.deletions for retro in retros),
            _total(retro.authored.net for retro in retros),
        ),
        hotspots=[{"project": retro.project, "path": spot.path, "changes": spot.changes} for spot, retro in spots[:10]],
        people=people,
        projects=sorted(retros, key=lambda retro: (retro.bot_commits - retro.commits, retro.project)),
        skipped=skipped,
    )


def _total(figures: Iterable[int | None]) -> int | None:
    listed = list(figures)
    return None if listed and set(listed) == {None} else sum(filter(None, listed))


def _members(retros: list[Retro]) -> list[Member]:
    names: dict[str, str] = {}
    commits: dict[str, Counter[str]] = defaultdict(Counter)
    for retro in retros:
        for person in retro.people:
            if person.commits:
                key = "you" if person.you else person.email  # One may commit under another address in each.
                names.setdefault(key, person.name)
                commits[key][retro.project] += person.commits
    found = [
        Member(names[key], key == "you", counts.total(), [Tally(*item) for item in counts.most_common()])
        for key, counts in commits.items()
    ]
    return sorted(found, key=lambda member: (not member.you, -member.commits, member.name))
