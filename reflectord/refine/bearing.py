"""Whether single remarks bear on a principle. One is enough, since nothing is adopted on its word."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from reflectord.records.principles import Principle
from reflectord.refine.remarks import Remark, as_remark
from reflectord.refine.sides import agreement, stated
from reflectord.refine.similarity import Space
from reflectord.refine.support import CLOSE, Index
from reflectord.refine.vocabulary import EVERYDAY
from reflectord.text.embedding import Embedder
from reflectord.text.relation import relate
from reflectord.text.sentences import sentences

_NEAR = 0.25  # The least likeness of a remark that repeats most of a principle's words, or paraphrases it.
_REQUEST = 0.6  # A plain request must be nearly the principle itself.
_MOST_OF_IT = 0.6
_COMPARED = 25  # So many doubtful remarks for each principle are read closely.
_SENTENCES = 3
_BATCH = 2000


@dataclass
class Bearing:
    """The remarks that bear on one principle."""

    backing: list[Remark] = field(default_factory=list)
    plausible: list[Remark] = field(default_factory=list)  # Only if a group puts them beside the backing.
    against: list[Remark] = field(default_factory=list)


def bearing(principle: Principle, index: Index, space: Space, embedder: Embedder | None) -> Bearing:
    found = Bearing()
    for text in sentences(principle.statement or principle.name)[:_SENTENCES]:
        _compare(as_remark(text), index, space, embedder, found)
    backing = dict.fromkeys(found.backing)
    return Bearing(
        list(backing), found.plausible, [remark for remark in dict.fromkeys(found.against) if remark not in backing]
    )


def _compare(rule: Remark, index: Index, space: Space, embedder: Embedder | None, found: Bearing) -> None:
    terms = [term for term in rule.terms if term not in EVERYDAY]
    weights = {term: space.weight(term) for term in terms}
    sides = stated(rule.text)
    doubtful: list[Remark] = []
    for remark, likeness in _near(rule, terms, index, space):
        # The agent's words count half: it may have named the thing, and been corrected for something else.
        held = sum(weights.get(term, 0) for term in remark.terms + remark.words) / 2
        share = held / sum(weights.values())
        each = [agreement(sides, remark, [term]) for term in terms]
        agrees = min(each) if min(each) < 0 else sum(each)
        if not remark.insists:
            if remark.instructions and likeness >= _REQUEST and share >= _MOST_OF_IT and agrees > 0:
                found.backing.append(remark)
        elif agrees > 0 and (share >= _MOST_OF_IT or (likeness >= CLOSE and 2 * share >= _MOST_OF_IT)):
            found.backing.append(remark)
        else:
            found.plausible += [remark] * (agrees > 0)
            doubtful += [remark] * bool(remark.instructions)
    for remark in doubtful[:_COMPARED]:
        relations = Counter(match.relation for match in relate(rule.text, remark.instructions, embedder))
        agrees = agreement(sides, remark, terms)
        if relations["duplicate"] and not relations["opposite"] and agrees >= 0:
            found.backing.append(remark)
        elif relations["opposite"] and not relations["duplicate"] and agrees < 0:
            found.against.append(remark)


def _near(rule: Remark, terms: Sequence[str], index: Index, space: Space) -> list[tuple[Remark, float]]:
    """The remarks that use a word of the rule and are like it, the most alike first."""
    holders = [remark for remark in index.holding_any(terms) if not {*terms}.isdisjoint(remark.terms)]
    near: list[tuple[Remark, float]] = []
    for start in range(0, len(holders), _BATCH):
        batch = holders[start : start + _BATCH]
        scores = space.between(batch, [rule])[:, 0].round(3).tolist()
        near += [pair for pair in zip(batch, scores, strict=True) if pair[1] >= _NEAR]
    return sorted(near, key=lambda pair: -pair[1])
