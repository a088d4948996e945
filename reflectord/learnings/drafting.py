"""From what a person said to learnings, by the rules. A learning keeps the problem as well as the fix."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reflectord.learnings import agent_reports, routing
from reflectord.learnings.notes import note, wording
from reflectord.learnings.standalone import names_fault, stands_alone, subject
from reflectord.records.learnings import ApplyWhen, Confidence, Kind, Learning
from reflectord.records.outcomes import CORRECTIVE, Outcome
from reflectord.records.turns import Turn
from reflectord.settings.learnings import LearningSettings
from reflectord.text.sentences import sentences
from reflectord.text.words import clip, is_cjk

MAX_LESSON = 300
MAX_PROBLEM = 160
_OPENER = re.compile(r"^(?:(?:no+|nope|ok|okay|also|and|but|actually|ugh|hmm+|wait|now|so)[,.:!;–—-]* +)+", re.I)

# Meant for good, outright or by its form; feedback that may have been only for that task; or hardly a rule at all.
Reach = Literal["standing", "lasting", "remark", "passing"]


class Rule(NamedTuple):
    text: str  # As a direct instruction.
    said: str
    reach: Reach


class Exchange(NamedTuple):
    turn: Turn
    outcome: Outcome | None
    rules: Sequence[Rule] = ()


@dataclass(frozen=True)
class Drafter:
    settings: LearningSettings
    skills: Sequence[str] = ()  # The installed ones.
    source: str = "reflect"

    def draft(
        self, outcome: Outcome, text: str, kind: Kind, confidence: Confidence, *, context: str = "", action: str = ""
    ) -> Learning:
        lesson = _sentence(text)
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

    def rule(self, outcome: Outcome, rule: Rule) -> Learning:
        corrective = outcome.quality in CORRECTIVE
        types: dict[Reach, tuple[Kind, Confidence]] = {
            "standing": ("preference", "high"),
            "lasting": ("preference", "high" if corrective else "medium"),
            "remark": ("pitfall", "high") if corrective else ("pattern", "medium"),
            "passing": ("pitfall" if corrective else "preference", "low"),
        }
        return self.draft(outcome, rule.text, *types[rule.reach], context=_problem(outcome, rule) if corrective else "")

    def conversation(self, exchanges: Sequence[Exchange]) -> Iterator[Learning]:
        for index, (turn, outcome, rules) in enumerate(exchanges):
            if outcome is None:
                continue
            telling = [rule for rule in rules if rule.reach != "passing"]
            yield from (self.rule(outcome, rule) for rule in telling or rules)
            if telling:
                continue
            if outcome.quality in CORRECTIVE and (problem := _complaint(sentences(turn.text))):
                yield self._problem_report(outcome, problem, exchanges[index + 1 :])
            elif outcome.quality == "praise" and (way := agent_reports.approach(turn.previous)):
                yield self.draft(outcome, f"This was approved: {way}", "pattern", "medium")

    def _problem_report(self, outcome: Outcome, problem: str, later: Sequence[Exchange]) -> Learning:
        """The lesson is in what the agent reported once the complaints had stopped. A complaint alone has none."""
        calm = (one.turn for one in later if not (one.outcome and one.outcome.quality in CORRECTIVE and not one.rules))
        cause, change = agent_reports.remedy(next((turn.previous for turn in calm), ""), problem)
        if not (cause or change):
            return self.draft(outcome, problem, "pitfall", "low")
        context = clip(_sentence(problem), MAX_PROBLEM)
        return self.draft(outcome, cause or change, "pitfall", "high", context=context, action=change if cause else "")


def _sentence(text: str) -> str:
    """Without the "no," that began it, and with a capital and a full stop. A name such as `tasks.md` is left be."""
    line = _OPENER.sub("", clip(text, MAX_LESSON)) or text
    if re.match(r"[a-z']+,? ", line):
        line = line[0].upper() + line[1:]
    return f"{line}." if not any(map(is_cjk, line)) and line[-1] not in ".!?" else line


def _complaint(said: Sequence[str]) -> str:
    """The first sentence that names a fault, else the first that says anything: people lead with the problem."""
    telling = [text for text in said if len(subject(text)) >= 2 and not text.endswith(("?", "？"))]
    return next(filter(names_fault, telling), next(filter(stands_alone, telling), ""))


def _problem(outcome: Outcome, rule: Rule) -> str:
    """What had gone wrong, in one sentence of the person's or the agent's. The rest stays private."""
    stated = [wording(text)[:60] for text in (*outcome.rules, rule.said)]
    for text in sentences(outcome.quote):
        if names_fault(text) and stands_alone(text) and not any(start in wording(text) for start in stated):
            return clip(_sentence(text), MAX_PROBLEM)
    if outcome.source == "log":
        return clip(outcome.delta or "", MAX_PROBLEM)
    deeds = (text for text in agent_reports.deeds(outcome.delta or "") if subject(rule.text) & subject(text))
    return next((clip(f"The agent had reported: {text}", MAX_PROBLEM) for text in deeds), "")
