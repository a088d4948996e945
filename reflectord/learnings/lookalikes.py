"""Finding, among many learnings, the ones that a text repeats or contradicts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from reflectord.learnings.notes import wording
from reflectord.records.themes import Relation
from reflectord.text.relation import relate
from reflectord.text.words import terms

if TYPE_CHECKING:
    from reflectord.text.embedding import Embedder

SHORTLIST = 40  # Past this many texts, only those that share the most words are compared closely.

T = TypeVar("T")


@dataclass(frozen=True)
class Lookalike(Generic[T]):
    item: T
    relation: Relation
    score: float


class Lookalikes(Generic[T]):
    def __init__(self, embedder: "Embedder | None", items: Iterable[tuple[str, T]] = ()) -> None:
        self._embedder = embedder
        self._items: list[tuple[str, T]] = []
        self._by_wording: dict[str, T] = {}
        self._by_term: dict[str, list[int]] = defaultdict(list)
        for text, item in items:
            self.add(text, item)

    def add(self, text: str, item: T) -> None:
        for term in set(terms(text)):
            self._by_term[term].append(len(self._items))
        self._by_wording.setdefault(wording(text), item)
        self._items.append((text, item))

    def like(self, text: str) -> list[Lookalike[T]]:
        """Duplicates and opposites, closest first."""
        if not (close := self._shortlist(text)):
            return []
        matches = relate(text, [other for other, _ in close], self._embedder)
        found = [
            Lookalike(item, "duplicate", 1.0) if wording(other) == wording(text) else Lookalike(item, *match[:2])
            for (other, item), match in zip(close, matches, strict=True)
        ]
        return sorted((one for one in found if one.relation != "distinct"), key=lambda one: -one.score)

    def first(self, text: str, relation: Relation = "duplicate") -> T | None:
        if relation == "duplicate" and wording(text) in self._by_wording:
            return self._by_wording[wording(text)]
        return next((one.item for one in self.like(text) if one.relation == relation), None)

    def _shortlist(self, text: str) -> list[tuple[str, T]]:
        if len(self._items) <= SHORTLIST:
            return self._items
        shared: Counter[int] = Counter()
        for term in sorted(set(terms(text))):
            holders = self._by_term.get(term, [])
            shared.update(dict.fromkeys(holders, len(self._items) // (len(holders) or 1)))  # A rare word tells more.
        return [self._items[index] for index, _ in shared.most_common(SHORTLIST)]
