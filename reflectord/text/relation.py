"""Whether two rules say the same, the opposite, or different things."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from reflectord.records.themes import Relation
from reflectord.text.stance import stance

if TYPE_CHECKING:
    from reflectord.text.embedding import Embedder


class Match(NamedTuple):
    relation: Relation
    score: float  # How close the two are in topic, from 0 to 1, whatever their direction.


def relate(candidate: str, existing: Sequence[str], embedder: "Embedder | None") -> list[Match]:
    """One match for each existing text, in order."""
    mine = stance(candidate).topic
    topics = [stance(text).topic for text in existing]
    scores = [len(mine & topic) / (len(mine | topic) or 1) for topic in topics]
    if embedder and existing:
        vectors = embedder.embed([candidate, *existing])
        scores = [max(pair) for pair in zip(scores, (vectors[1:] @ vectors[0]).tolist(), strict=True)]
    return [
        Match("opposite" if opposed(candidate, text) else "duplicate" if score >= 0.7 else "distinct", score)
        for text, score in zip(existing, scores, strict=True)
    ]


def opposed(one: str, other: str) -> bool:
    """Whether following one rule would break the other."""
    a, b = stance(one), stance(other)
    return any(bool(x.unwanted) and x.unwanted - {"use"} <= y.wanted for x, y in ((a, b), (b, a)))
