"""Which way each remark of a group points, and where the person changed their mind."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from reflectord.refine.phrasing import clauses, phrase
from reflectord.refine.remarks import Remark
from reflectord.refine.vocabulary import EVERYDAY, content, removed
from reflectord.text.relation import opposed
from reflectord.text.sentences import sentences
from reflectord.text.stance import stance

Sides = Mapping[str, int]  # 1 for each word that is wanted, and -1 for each that is refused.

_WATCHED = 8  # So many of a group's commonest words are watched for a turn.
_TURNED = 0.12  # The product of a word's mean sides before and after, if it has changed sides.
_REVERSED = 0.5  # The same, if no other word went the opposite way.
_CUTS = 3  # So many of the sharpest contrasts are tried.
_NEAR = 8  # Remarks on each side of a turning point whose instructions are compared.


@lru_cache(maxsize=8192)
def stated(text: str) -> Sides:
    """What the grammar alone says."""
    phrases = stance(text).phrases
    wanted, unwanted = (
        {term for part in phrases if part.role == role for term in content(part.text)}
        for role in ("wanted", "unwanted")
    )
    return dict.fromkeys(sorted(wanted - unwanted), 1) | dict.fromkeys(sorted(unwanted - wanted | removed(text)), -1)


@lru_cache(maxsize=1024)
def leanings(remark: Remark) -> Sides:
    """What the agent had just done counts against, since it drew the remark. A passing mention counts a little for."""
    if remark.cites:
        return {}
    score: Counter[str] = Counter()
    for clause in (clause for sentence in sentences(remark.text) for clause in clauses(sentence)):
        said = phrase(clause)
        for term, side in stated(said.instruction or clause).items():
            score[term] += -2 * side if said.reproaches else 2 * side if said.instruction or side < 0 else 1
    score.update(dict.fromkeys((*remark.echoed, *remark.context_terms), -2))
    return {term: 1 if total > 0 else -1 for term, total in score.items() if total}


def agreement(sides: Sides, remark: Remark, terms: Iterable[str]) -> int:
    """Below zero if, on these words, the remark asks for what `sides` refuses or the other way round."""
    leaning = leanings(remark)
    # A word that only the agent used may be no more than the subject.
    return sum(
        sides.get(term, 0) * leaning.get(term, 0) for term in terms if term in remark.terms or sides.get(term) == -1
    )


def split_by_mind(members: Sequence[Remark]) -> list[Sequence[Remark]]:
    """The members, oldest first, as one run for each position that the person held."""
    cut = _turning_point(members)
    return [members] if cut is None else [*split_by_mind(members[:cut]), *split_by_mind(members[cut:])]


def _turning_point(members: Sequence[Remark]) -> int | None:
    """Where one word goes from wanted to refused as another goes the other way, or an instruction is reversed."""
    held = Counter(term for remark in members for term in remark.words if term not in EVERYDAY)
    # Among five remarks, a word that only two use changes sides by chance.
    watched = [term for term, count in held.most_common(_WATCHED) if count >= (3 if len(members) >= 5 else 2)]
    if not watched or len(members) < 3 or sum(remark.insists for remark in members) < 2:
        return None
    table = np.array([[leaning.get(term, 0) for term in watched] for leaning in map(leanings, members)], float)
    sizes = np.arange(1, len(members))[:, None]
    sums = table.cumsum(axis=0)[:-1]
    before, after = sums / sizes, (table.sum(axis=0) - sums) / sizes[::-1]
    turned = np.maximum(-before * after, 0)
    contrast = (np.abs(before - after) * (turned > 0)).sum(axis=1) * np.sqrt(sizes * sizes[::-1])[:, 0]
    weaker, stronger = np.sort([(turned * (sign * before > 0)).max(axis=1) for sign in (1, -1)], axis=0)
    for cut in np.argsort(-contrast, kind="stable")[:_CUTS].tolist():
        earlier, later = members[: cut + 1], members[cut + 1 :]
        if {remark.occasion for remark in earlier} & {remark.occasion for remark in later}:
            continue
        swapped = cut > 0 and weaker[cut] >= _TURNED and stronger[cut] >= 3 * _TURNED
        if swapped and any(remark.insists for remark in later):
            return len(earlier)
        if stronger[cut] >= _REVERSED and _reverses(earlier[-_NEAR:], later[:_NEAR]):
            return len(earlier)
    return None


def _reverses(earlier: Sequence[Remark], later: Sequence[Remark]) -> bool:
    """Whether most later remarks insist on the opposite of an earlier instruction. A plain request is an exception."""
    old = [text for remark in earlier if remark.insists for text in remark.instructions]
    against = [one for one in later if one.insists and any(opposed(a, b) for a in one.instructions for b in old)]
    return 2 * len(against) > len(later) or (bool(against) and min(len(earlier), len(later)) >= 3)
