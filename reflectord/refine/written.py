"""Whether the project's instruction files already state a theme."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

from reflectord.text.relation import relate
from reflectord.text.words import terms

if TYPE_CHECKING:
    from reflectord.text.embedding import Embedder

_CANDIDATES = 5
_LINE_LENGTHS = range(12, 400)


class WrittenRules:
    def __init__(self, instructions: Mapping[str, str], embedder: "Embedder | None") -> None:
        self._embedder = embedder
        lines = ((name, line.strip(" \t-*#>")) for name, text in instructions.items() for line in text.splitlines())
        self._lines = [(name, line) for name, line in lines if len(line) in _LINE_LENGTHS]
        self._holding: dict[str, list[int]] = defaultdict(list)
        for number, (_, line) in enumerate(self._lines):
            for term in set(terms(line)):
                self._holding[term].append(number)

    def stating(self, statement: str) -> str:
        """The name of a file that says the same, or nothing."""
        shared = Counter(number for term in sorted(set(terms(statement))) for number in self._holding.get(term, ()))
        nearest = [self._lines[number] for number, _ in shared.most_common(_CANDIDATES)]
        matches = relate(statement, [line for _, line in nearest], self._embedder)
        return next(
            (name for (name, _), match in zip(nearest, matches, strict=True) if match.relation == "duplicate"), ""
        )
