"""Finding the groups of evidence that teach one lesson."""

from reflectord.records.outcomes import Outcome
from reflectord.records.themes import Draft, Evidence
from reflectord.refine.material import Group, Material
from reflectord.text.embedding import Embedder
from reflectord.text.words import clip, terms

_OVERLAP = 0.5


def find_groups(material: Material, embedder: Embedder | None) -> list[Group]:
    """Group the outcomes whose lessons share most of their words, around a principle or the shortest lesson."""
    left = [outcome for outcome in material.outcomes if outcome.quality not in ("unknown", "silence", "praise")]
    left.sort(key=lambda outcome: (len(_lesson(outcome)), outcome.id))
    seeds: list[tuple[str, str | None]] = [(principle.statement, principle.id) for principle in material.principles]
    groups = []
    for text, principle in [*seeds, *((_lesson(outcome), None) for outcome in left)]:
        words = set(terms(text))
        members = [outcome for outcome in left if _shares(words, outcome)]
        if len(members) >= (1 if principle else 2):
            left = [outcome for outcome in left if outcome not in members]
            statement = text[:1].upper() + text[1:].rstrip(".") + "."
            evidence = tuple(
                Evidence(id=item.id, timestamp=item.timestamp, session=item.session, quote=item.quote or _lesson(item))
                for item in sorted(members, key=lambda outcome: outcome.timestamp)
            )
            groups.append(
                Group(Draft(name=clip(statement[:-1], 50), statement=statement), evidence, principle=principle)
            )
    return groups


def _lesson(outcome: Outcome) -> str:
    return outcome.lesson or outcome.quote or outcome.delta or ""


def _shares(words: set[str], outcome: Outcome) -> bool:
    return len(words) > 1 and len(words & set(terms(_lesson(outcome)))) > _OVERLAP * len(words)
