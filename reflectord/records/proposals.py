"""Changes that wait for the user: `proposals.jsonl`."""

from typing import Literal

from reflectord.records.base import Record
from reflectord.records.learnings import Learning
from reflectord.records.principles import Edit


class Proposal(Record, frozen=True, kw_only=True):
    """Its id comes from what is proposed, so that a rejected proposal does not come back."""

    # `principle` carries an edit; the others carry a learning, to be saved, made global, promoted or made a skill.
    kind: Literal["learning", "global", "promotion", "skill", "principle"]
    title: str
    reason: str = ""
    count: int = 1  # How often it came up.
    status: Literal["pending", "accepted", "rejected", "expired"] = "pending"
    learning: Learning | None = None
    edit: Edit | None = None
    outcomes: tuple[str, ...] = ()  # The ids of the outcomes behind it.
