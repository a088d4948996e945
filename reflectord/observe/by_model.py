"""Turns as a model reads them. It labels and generalises; every id and quote that it gives is checked here."""

from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from reflectord.llm.batches import batches, size_of
from reflectord.llm.grounding import invention
from reflectord.llm.model import Model
from reflectord.observe.outcomes import build_outcome
from reflectord.observe.signals import Reading, read_turn
from reflectord.records.outcomes import Outcome
from reflectord.records.turns import Turn
from reflectord.text.sentences import own_words, sentences
from reflectord.text.words import clip, terms, tokens

_MOST_TURNS = 160  # In a request, so that the reply stays short enough.
_HEAD, _TAIL, _AGENT, _ACTION, _LONGEST = 1400, 700, 280, 100, 300  # Characters.
_MOST_LESSONS = 6  # Of one turn.
_SURELY_SOME = 8  # Where the rules see this many signals, a model that sees none has not read the turns.


class Lesson(msgspec.Struct):
    quote: str
    lesson: str
    standing: bool


class Signal(msgspec.Struct):
    turn: int
    label: Literal["correction", "edit", "praise", "instruction"]
    circumstance: str
    lessons: list[Lesson]


class Review(msgspec.Struct):
    signals: list[Signal]


def size_of_turn(turn: Turn) -> int:
    return size_of(_excerpt(turn))


def in_batches(turns: Sequence[Turn], size: int, allowance: int) -> Iterator[list[Turn]]:
    """The newest turns first, for as long as the allowance of tokens lasts."""
    newest = sorted(turns, key=lambda turn: (turn.timestamp, turn.key), reverse=True)
    for batch in batches(newest, size_of_turn, size, _MOST_TURNS):
        yield batch
        if (allowance := allowance - sum(map(size_of_turn, batch))) <= 0:
            return


def review(turns: Sequence[Turn], model: Model) -> list[Outcome] | None:
    """The outcomes of the turns that carry a signal. None if there was no reply, or nothing in it held up."""
    starts = {turn.session: turn.timestamp for turn in sorted(turns, key=lambda turn: turn.timestamp, reverse=True)}
    ordered = sorted(turns, key=lambda turn: (starts[turn.session], turn.session, turn.timestamp, turn.key))
    numbered = dict(enumerate(ordered, 1))
    chats = {session: number for number, session in enumerate(dict.fromkeys(turn.session for turn in ordered), 1)}
    shown = [{"turn": number, "chat": chats[turn.session], **_excerpt(turn)} for number, turn in numbered.items()]
    reply = model.ask("daily", Review, turns=shown)
    if reply is None:
        return None
    known = (signal for signal in reply.signals if signal.turn in numbered)
    outcomes = {outcome.id: outcome for signal in known if (outcome := _outcome(numbered[signal.turn], signal))}
    if not outcomes and (reply.signals or sum(bool(read_turn(turn).quality) for turn in turns) >= _SURELY_SOME):
        return None
    model.used()
    return list(outcomes.values())


def _excerpt(turn: Turn) -> dict[str, object]:
    """All that is sent of a turn. Pasted logs and code stay behind."""
    words, previous = own_words(turn.text), " ".join(turn.previous.split())
    before = {
        "agent_said": previous if len(previous) <= _AGENT else f"…{previous[-_AGENT:]}",
        "agent_ran": [clip(command, _ACTION) for command in turn.commands[-2:]],
        "agent_edited": [_short_path(file, turn.cwd) for file in turn.files[-2:]],
        "stopped": turn.rejected or turn.interrupted,
    }
    person = words if len(words) <= _HEAD + _TAIL else f"{words[:_HEAD]} […] {words[-_TAIL:]}"
    return {name: value for name, value in before.items() if value} | {"person": person}


def _short_path(file: str, cwd: str) -> str:
    """The folders above the project say who the user is, and nothing about the work."""
    inside = file.removeprefix(f"{cwd}/") if cwd else file
    return ("…/" + "/".join(inside.split("/")[-3:]) if inside.startswith("/") else inside)[-_ACTION:]


def _outcome(turn: Turn, signal: Signal) -> Outcome | None:
    words = own_words(turn.text)
    context = " ".join((turn.previous, turn.task, *turn.commands, *turn.files))
    lessons = [
        Lesson(quote, clip(one.lesson, _LONGEST), one.standing)
        for one in signal.lessons[:_MOST_LESSONS]
        if (quote := _as_typed(one.quote, words)) and terms(one.lesson) and not invention(one.lesson, words, context)
    ]
    if not lessons and (signal.lessons or signal.label == "instruction"):
        return None
    standing = [one for one in lessons if one.standing]
    reading = Reading(
        quality=signal.label,
        durable=bool(lessons),
        standing=bool(standing),
        rules=tuple(dict.fromkeys(one.quote for one in lessons)),
        lesson=" ".join(dict.fromkeys(one.lesson for one in standing[:1] or lessons)) or None,
    )
    outcome = build_outcome(turn, reading, "llm")
    if not signal.circumstance.strip() or invention(signal.circumstance, words, context):
        return outcome
    return msgspec.structs.replace(outcome, delta=clip(signal.circumstance, _LONGEST))


def _as_typed(quote: str, words: str) -> str:
    """The person's own words for a quote: itself, or the sentence in which the model has mended a slip. Else ""."""
    quote, line = " ".join(quote.split()), " ".join(words.split())
    if not (wanted := set(tokens(quote))):
        return ""
    if quote in line:
        return clip(quote, _LONGEST)
    best = max([*sentences(words), line[:_LONGEST]], key=lambda sentence: len(wanted.intersection(tokens(sentence))))
    return clip(best, _LONGEST) if len(wanted.intersection(tokens(best))) >= 0.7 * len(wanted) else ""
