"""hermes's `.hermes-lessons/<id>.json`, and its section of AGENTS.md."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from reflectord.learnings.predecessors.found import Found, folded, list_of, parse_json, text_of
from reflectord.learnings.predecessors.markdown import lines
from reflectord.learnings.routing import triggers
from reflectord.records.base import make_id
from reflectord.records.learnings import ApplyWhen, Learning

_SECTION = "project memory (hermes)"
# What hermes gives as the root cause when it has no model, and no fact either.
_STOCK_CAUSE = re.compile(r"All \d+ fix attempts failed|Auto-heal \w+ for: ")


def lesson_key(dedupe_key: str) -> str:
    """The id of an imported lesson, by which `capture` knows a struggle that hermes stored."""
    return make_id("hermes", dedupe_key)


def read_lesson(text: str, found: Found) -> None:
    try:
        lesson = folded(parse_json(text))
    except ValueError as error:
        return found.skip(str(error))
    if not (old_id := text_of(lesson.get("lessonid"))):
        return found.skip("it has no lesson_id")
    cause, trigger = text_of(lesson.get("rootcause")), text_of(lesson.get("trigger"))[:40]
    return found.take(
        text_of(lesson.get("lesson")) or cause,
        date=lesson.get("created"),
        key=lesson_key(text_of(lesson.get("dedupekey")) or old_id),
        old_id=old_id,
        kind="pitfall" if trigger else "discovery",
        context=cause,
        task=text_of(lesson.get("task")),
        trigger=trigger.lower(),
        apply_when=ApplyWhen(keywords=list_of(lesson.get("tags"))),
    )


def without_stock_text(lessons: Sequence[Learning]) -> list[Learning]:
    """Without a model hermes gives every struggle of a kind one sentence. Put each one's own facts in its place."""
    causes: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    for lesson in lessons:
        causes[lesson.trigger, lesson.learning].add((lesson.task, lesson.context))

    def own(lesson: Learning) -> Learning:
        if not lesson.trigger:
            return lesson
        if _STOCK_CAUSE.match(lesson.context) and lesson.task:
            keywords = ApplyWhen(keywords=triggers(lesson.task))
            text = f"Took several attempts: {lesson.task}"
            return replace(lesson, learning=text, context=lesson.task, confidence="low", apply_when=keywords)
        if len(causes[lesson.trigger, lesson.learning]) > 1 and lesson.context:
            return replace(lesson, learning=lesson.context, action=lesson.learning)
        return lesson

    return [own(lesson) for lesson in lessons]


def read_section(text: str, found: Found) -> None:
    depth = 0
    for line in lines(text):
        if line.level and (not depth or line.level <= depth):
            depth = line.level if " ".join(line.text.lower().split()) == _SECTION else 0
        elif depth and line.bullet:
            found.take(line.text, date=None, line=line.number, kind="preference", confidence="high")
