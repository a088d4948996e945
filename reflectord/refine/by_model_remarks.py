"""What a model is shown for the weekly refinement, and the check of its drafts against that."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from reflectord.llm.grounding import invention
from reflectord.records.base import make_id
from reflectord.records.outcomes import Outcome, outcome_id
from reflectord.records.themes import Draft, Evidence
from reflectord.refine.material import Material
from reflectord.refine.said import withdrawn
from reflectord.text.sentences import own_words
from reflectord.text.words import clip, terms

_NAME, _SENTENCE, _CONTEXT = 70, 400, 200  # Characters.


def key_of(item: Evidence) -> str:
    """One turn can hold several remarks."""
    return make_id(item.id, item.quote)


@dataclass(frozen=True)
class Said:
    """One remark, with the outcome that it is a part of."""

    key: str
    evidence: Evidence
    outcome: Outcome

    def shown(self) -> dict[str, object]:
        outcome, quote = self.outcome, self.evidence.quote
        data = {
            "day": f"{outcome.timestamp:%F}",
            "label": outcome.quality,
            "after": clip(outcome.delta or "", _CONTEXT),
            "said": quote,
            "gist": clip(outcome.lesson or "", _SENTENCE) if outcome.via == "llm" else "",
        }
        return {name: value for name, value in data.items() if value}


def evidence_ids(material: Material) -> set[str]:
    """The outcomes and turns that may still be cited."""
    ids = {outcome_id(turn.key) for turn in material.turns} | {outcome.id for outcome in material.outcomes}
    return ids - withdrawn(material)


def all_said(material: Material) -> Iterator[Said]:
    """A bare complaint has no remark: it teaches nothing."""
    gone = withdrawn(material)
    for outcome in (outcome for outcome in material.outcomes if outcome.id not in gone):
        words = outcome.lesson
        if not words and outcome.via == "user":  # A person has logged or relabelled it, so it is meant.
            words = outcome.quote or outcome.delta
        for quote in outcome.rules or ([clip(words, _SENTENCE)] if words else []):
            evidence = Evidence(id=outcome.id, timestamp=outcome.timestamp, session=outcome.session, quote=quote)
            yield Said(key_of(evidence), evidence, outcome)


class Sources:
    """The words behind evidence."""

    def __init__(self, material: Material) -> None:
        self._outcomes = {outcome.id: outcome for outcome in material.outcomes}
        self._turns = {outcome_id(turn.key): turn for turn in material.turns}

    def checked(self, draft: Draft, evidence: Iterable[Evidence], standing: str = "") -> Draft | None:
        """None if its name or statement has a URL or command that is in no evidence; such an example is left out."""
        typed, context = self._words(evidence)
        typed += f" {standing}"
        name, statement = clip(draft.name, _NAME), clip(draft.statement, _SENTENCE)
        if not (name and len(terms(statement)) > 1) or invention(f"{name} {statement}", typed, context):
            return None
        practice = clip(draft.in_practice, _SENTENCE)
        return Draft(
            name=name, statement=statement, in_practice="" if invention(practice, typed, context) else practice
        )

    def bears_on(self, item: Evidence, draft: Draft) -> bool:
        """Whether they have a word in common. The daily review's lesson bridges other wordings and languages."""
        outcome = self._outcomes.get(item.id)
        said = f"{item.quote} {outcome.lesson or ''} {outcome.delta or ''}" if outcome else item.quote
        return not set(terms(said)).isdisjoint(terms(f"{draft.name} {draft.statement} {draft.in_practice}"))

    def _words(self, evidence: Iterable[Evidence]) -> tuple[str, str]:
        """What the person typed, and what the agent did. Nothing that a model wrote vouches for a model."""
        typed, context = [], []
        for item in evidence:
            typed.append(item.quote)
            if outcome := self._outcomes.get(item.id):
                typed.append(outcome.quote)
                context += [outcome.task, *outcome.files, "" if outcome.via == "llm" else outcome.delta or ""]
            if turn := self._turns.get(item.id):
                typed.append(own_words(turn.text))
                context += [turn.previous, *turn.commands]
        return " ".join(typed), " ".join(context)
