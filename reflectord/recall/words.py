"""Which learnings share telling words with a task. The prompt hook runs this, so its cost has a fixed bound."""

from math import exp, log

from reflectord.store.lookup import Lookup
from reflectord.text.words import terms

_READ_CHARACTERS = 2000
_MOST_TERMS = 80
_MOST_HOLDERS = 3000
_CANDIDATES = 24

Place = tuple[int, int]  # Which index, and the learning's number in it.


def holders(index: Lookup, key: str) -> memoryview:
    return memoryview(index.get(key, b"")).cast("I")


def rarity(holding: int, count: int) -> float:
    return log(1 + (count + 20) / holding) / log(21 + count)


def word_scores(indexes: list[Lookup], task: str) -> dict[Place, float]:
    wanted = list(dict.fromkeys(terms(task[:_READ_CHARACTERS])))[:_MOST_TERMS]
    count = sum(index.get("count") for index in indexes)
    found = {term: [holders(index, f"term:{term}") for index in indexes] for term in wanted}
    worth = {term: rarity(holding, count) for term in wanted if (holding := sum(map(len, found[term])))}
    rough: dict[Place, float] = {}
    room = _MOST_HOLDERS
    for term in sorted(worth, key=worth.__getitem__, reverse=True):
        for which, numbers in enumerate(found[term]):
            for number in numbers[: max(room, 0)]:
                rough[which, number] = rough.get((which, number), 0) + worth[term]
            room -= len(numbers)
    scores = {}
    for which, number in sorted(rough, key=rough.__getitem__, reverse=True)[:_CANDIDATES]:
        weights = indexes[which].get(f"brief:{number}")[3]
        total = sum(value * weights.get(term, 0) for term, value in worth.items())
        scores[which, number] = 1 / (1 + 19 * exp(-4 * (total - 1.02)))
    return scores
