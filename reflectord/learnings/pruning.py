"""Which learnings deserve a second look. Nothing here removes one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from reflectord.records.activity import Activity
from reflectord.records.learnings import Learning

TRIAL = timedelta(days=14)  # How long hooks must have been delivering before "never recalled" means anything.


@dataclass(frozen=True)
class Candidate:
    learning: Learning
    reasons: tuple[str, ...]  # The first three kinds are Taku's, in its order.


def candidates(
    learnings: Sequence[Learning], activity: Sequence[Activity], ever: Collection[str], now: datetime, days: int
) -> Iterator[Candidate]:
    """Age counts from when a learning was last stated or recalled. One that the user kept rests for `days`.

    `ever` holds the ids of all that reached an agent, also since the activity was last brought up to date.
    """
    served = sorted((day for day in activity if day.delivered), key=lambda day: day.timestamp)
    recalled = {key: day.timestamp for day in served for key in day.delivered}
    for item in learnings:
        if item.kept and (now - item.kept).days < days:
            continue
        last_recall = recalled.get(item.id) or (now if item.id in ever else None)
        touched = (item.timestamp, item.kept, last_recall, *(seen.timestamp for seen in item.seen))
        age = (now - max(moment for moment in touched if moment)).days
        tried = served and served[-1].timestamp - max(item.timestamp, served[0].timestamp) >= TRIAL
        reasons = {
            "invalid timestamp": item.undated and not item.kept and item.source == "import:taku",
            f"{age} days old": age >= days,
            "low confidence": item.confidence == "low",
            "never recalled": tried and not last_recall and not item.promoted,
        }
        if found := tuple(reason for reason, applies in reasons.items() if applies):
            yield Candidate(item, found)
