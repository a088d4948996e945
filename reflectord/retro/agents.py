"""How the work with coding agents went in the same window. The retro is tracked, so nothing here quotes anyone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC

from reflectord.records.activity import Activity
from reflectord.records.outcomes import CORRECTIVE, Outcome
from reflectord.records.themes import Theme
from reflectord.retro.result import AgentWork, CorrectedFile, Hotspot, Tally
from reflectord.retro.window import Window

_FEWEST_TURNS = 20  # Below this, a rate per 100 turns is noise.


@dataclass(frozen=True)
class Conversations:
    activity: Sequence[Activity] = ()
    outcomes: Sequence[Outcome] = ()
    themes: Sequence[Theme] = ()


def agent_work(seen: Conversations, window: Window, hotspots: list[Hotspot]) -> AgentWork | None:
    days, corrections = _within(seen, window)
    if not days:
        return None
    files = [
        CorrectedFile(spot.path, count, spot.changes)
        for spot in hotspots
        if spot.changes > 1 and (count := sum(_edited(outcome, spot.path) for outcome in corrections))
    ]
    return AgentWork(
        conversations=len({day.session for day in days}),
        turns=sum(day.turns for day in days),
        corrections=len(corrections),
        corrections_per_100_turns=_rate(days, corrections),
        previous_per_100_turns=_rate(*_within(seen, window.previous)),
        themes=_repeated(seen.themes, window),
        files=sorted(files, key=lambda file: -file.corrections)[:5],
    )


def _within(seen: Conversations, window: Window) -> tuple[list[Activity], list[Outcome]]:
    """Turns are counted by the day, so corrections are taken from the same days, even across the window's edge."""
    days = [day for day in seen.activity if day.turns and day.timestamp in window]
    keys = {(day.session, day.timestamp.astimezone(UTC).date()) for day in days}
    return days, [
        outcome
        for outcome in seen.outcomes
        if outcome.quality in CORRECTIVE
        and outcome.source == "transcript"
        and (outcome.session, outcome.timestamp.astimezone(UTC).date()) in keys
    ]


def _rate(days: list[Activity], corrections: list[Outcome]) -> float | None:
    turns = sum(day.turns for day in days)
    return round(100 * len(corrections) / turns, 1) if turns >= _FEWEST_TURNS else None


def _repeated(themes: Sequence[Theme], window: Window) -> list[Tally]:
    found = []
    for theme in themes:
        if theme.status in ("waiting", "adopted") and theme.kind != "praise":
            said = {
                (each.session or each.id, each.timestamp.date()) for each in theme.evidence if each.timestamp in window
            }
            if len(said) > 1:
                found.append(Tally(theme.draft.name, len(said)))
    return sorted(found, key=lambda tally: (-tally.count, tally.name))[:3]


def _edited(outcome: Outcome, path: str) -> bool:
    """An agent names a file from the project's top, or in full and perhaps in another worktree."""
    names = (name.replace("\\", "/").removeprefix("./") for name in outcome.files)
    return any(name == path or ((name[:1] in "/~" or name[1:2] == ":") and name.endswith(f"/{path}")) for name in names)
