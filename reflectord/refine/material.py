"""What the weekly refinement works from, and what grouping makes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from reflectord.records.outcomes import Outcome
from reflectord.records.principles import Principle
from reflectord.records.themes import Draft, Evidence, Gate, Theme
from reflectord.records.turns import Turn
from reflectord.settings.principles import PrincipleSettings


@dataclass(frozen=True)
class Material:
    """Nothing in it is later than `now`."""

    now: datetime
    settings: PrincipleSettings
    outcomes: Sequence[Outcome]
    turns: Sequence[Turn] = ()  # Every human turn still in the cache. An outcome may have outlived its turn.
    principles: Sequence[Principle] = ()  # Of every status.
    themes: Sequence[Theme] = ()  # As the last refinement left them.
    instructions: Mapping[str, str] = field(default_factory=dict)  # AGENTS.md and the like, by relative path.
    room: int | None = None  # How many more changes this week allows; None on a first run.


@dataclass(frozen=True)
class Group:
    """Evidence that seems to teach one lesson. The rules or a model nominate it; `decide` does the rest."""

    draft: Draft
    evidence: tuple[Evidence, ...]  # A turn that has no outcome yet goes by `outcome_id(turn.key)`.
    kind: Literal["correction", "reminder", "praise"] = "correction"
    loose: str = ""  # Why it did not pass verification. A loose group waits as a theme.
    principle: str | None = None  # The id of the principle, of any status, that this is evidence for.
    opposes: frozenset[str] = frozenset()  # The ids of principles, and of outcomes, that say the opposite.
    tension: Gate | None = None  # A model's judgement; otherwise the rules judge.
    specificity: Gate | None = None
    via: Literal["rules", "llm"] = "rules"
