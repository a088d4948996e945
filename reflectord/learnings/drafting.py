"""From what a person said to learnings, by the rules. A learning keeps the problem as well as the fix."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from reflectord.learnings import routing
from reflectord.learnings.notes import note, wording
from reflectord.records.learnings import ApplyWhen, Confidence, Kind, Learning
from reflectord.records.outcomes import CORRECTIVE, Outcome
from reflectord.records.turns import Turn
from reflectord.settings.learnings import LearningSettings
from reflectord.text.sentences import sentences
from reflectord.text.words import clip, terms

MAX_LESSON = 300
MAX_PROBLEM = 160
_SUBSTANCE = 2  # Content words, below which a sentence says nothing out of its conversation.
_OPENER = re.compile(
    r"(?:(?:no+|nope|wrong|ok|okay|also|and|but|again|actually|ugh|hmm+|wait|stop|remember|perfect|great|exactly"
    r"|yes|good|nice|thanks)[,.:!;–—-]+ +|(?:and|also|but|please|remember to|remember that) +)+",
    re.I,
)
_FAULT = frozenset(terms("broken broke fail error bug crash wrong lost missing"))
_VERDICT = _FAULT | frozenset(
    terms(
        "work problem issue fix try told said asked want right correct perfect "
        "great good nice exactly love awesome excellent job look done well happen keep way"
    )
)


@dataclass(frozen=True)
class Drafter:
    settings: LearningSettings
    skills: Sequence[str] = ()  # The installed ones.
    source: str = "reflect"

    def draft(
        self, outcome: Outcome, text: str, kind: Kind, confidence: Confidence, *, context: str = "", action: str = ""
    ) -> Learning:
        lesson = tidy(text)
        return note(
            lesson,
            outcome.timestamp,
            outcome.session or outcome.id,
            kind=kind,
            confidence=confidence,
            context=clip(context, MAX_LESSON),
            action=clip(action, MAX_LESSON),
            apply_when=ApplyWhen(keywords=routing.triggers(lesson, action)),
            category=routing.category(f"{lesson} {context} {action}", self.settings),
            skill=routing.named_skill(f"{outcome.quote} {text} {outcome.task}", self.skills),
            source=self.source,
        )

    def rules(self, outcome: Outcome) -> list[Learning]:
        """One for each rule that the person stated."""
        corrective = outcome.quality in CORRECTIVE
        kind: Kind = "preference" if outcome.durable or not corrective else "pitfall"
        confidence: Confidence = "high" if corrective or outcome.standing else "medium" if outcome.durable else "low"
        if outcome.quality == "praise" and not outcome.standing:
            kind, confidence = "pattern", "medium"
        stated = [text for text in outcome.rules or (outcome.lesson or "",) if terms(text)]
        return [self.draft(outcome, text, kind, confidence, context=_problem(outcome, text)) for text in stated]

    def conversation(self, turns: Sequence[Turn], outcomes: Mapping[str, Outcome]) -> Iterator[Learning]:
        """`outcomes` are by turn key."""
        for index, turn in enumerate(turns):
            if not (outcome := outcomes.get(turn.key)):
                continue
            if stated := [item for item in self.rules(outcome) if _substance(item.learning) or outcome.rules]:
                yield from stated
            elif outcome.quality in CORRECTIVE and (problem := _complaint(sentences(turn.text))):
                fix = _fix(turns[index + 1 :], outcomes)
                unanswered = problem.endswith(("?", "？")) and not fix
                yield self.draft(
                    outcome, problem, "pitfall", "low" if unanswered else "high", context=_place(outcome), action=fix
                )
            elif outcome.quality == "praise" and (done := _most_telling(sentences(turn.previous))):
                yield self.draft(outcome, f"This was approved: {done}", "pattern", "medium")


def tidy(text: str) -> str:
    """A sentence that can stand alone: without the "no," that began it, and with a capital."""
    line = clip(text, MAX_LESSON)
    opener = _OPENER.match(line)
    line = (line[opener.end() :] if opener else "") or line
    first = line.partition(" ")[0]
    # A name such as `npm` keeps its spelling; only words that commonly open a rule are certain not to be one.
    common = not terms(first) or first.lower() in ("use", "run", "keep", "make", "write", "put", "prefer", "avoid")
    return line[:1].upper() + line[1:] if common else line


def _substance(text: str) -> int:
    count = len(set(terms(text)) - _VERDICT)
    return count if count >= _SUBSTANCE else 0


def _most_telling(candidates: Sequence[str]) -> str:
    return max((text for text in candidates if _substance(text)), key=_substance, default="")


def _complaint(said: Sequence[str]) -> str:
    """The first sentence that names a fault, else the first that says anything: people lead with the problem."""
    telling = [text for text in said if _substance(text)]
    return next((text for text in telling if set(terms(text)) & _FAULT), next(iter(telling), ""))


def _problem(outcome: Outcome, lesson: str) -> str:
    """What had gone wrong: in the person's words if they gave any, else what the agent had done."""
    if outcome.quality not in CORRECTIVE:
        return ""
    stated = [wording(text)[:60] for text in (*outcome.rules, lesson)]
    others = [
        text for text in sentences(outcome.quote) if not any(wording(text) in s or s in wording(text) for s in stated)
    ]
    faults = [text for text in others if set(terms(text)) & _FAULT and set(terms(text)) - _VERDICT]
    return clip(tidy(_most_telling(faults) or next(iter(faults), "")), MAX_PROBLEM) or _deed(outcome, lesson)


def _deed(outcome: Outcome, lesson: str) -> str:
    """The one sentence of the agent's that the lesson is about. The rest of the conversation stays private."""
    subject = set(terms(lesson))
    best = max(sentences(outcome.delta or ""), key=lambda text: len(subject & set(terms(text))), default="")
    if subject & set(terms(best)):
        return clip(best if outcome.source == "log" else f"The agent had reported: {best}", MAX_PROBLEM)
    return _place(outcome)


def _place(outcome: Outcome) -> str:
    names = ", ".join(dict.fromkeys(name.replace("\\", "/").rpartition("/")[2] for name in outcome.files[-3:]))
    return clip(f"After a change to {names}", MAX_PROBLEM) if names else ""


def _fix(later: Sequence[Turn], outcomes: Mapping[str, Outcome]) -> str:
    """What the agent reported last before the person stopped saying that it was still wrong."""
    for turn in later:
        outcome = outcomes.get(turn.key)
        if not (outcome and outcome.quality in CORRECTIVE and not outcome.rules):
            return _most_telling(sentences(turn.previous))
    return ""
