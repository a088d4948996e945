"""From a turn to the outcome that is kept of it."""

from reflectord.observe.signals import Reading, read_turn
from reflectord.records.outcomes import Outcome, Reader, outcome_id
from reflectord.records.turns import Turn
from reflectord.text.sentences import fingerprint, own_words
from reflectord.text.words import clip


def outcome_of(turn: Turn) -> Outcome | None:
    """None for a turn without feedback: silence is never negative."""
    reading = read_turn(turn)
    return build_outcome(turn, reading, "rules") if reading.quality else None


def build_outcome(turn: Turn, reading: Reading, via: Reader) -> Outcome:
    """The outcome of a turn, whoever read it."""
    return Outcome(
        id=outcome_id(turn.key),
        timestamp=turn.timestamp,
        task=clip(turn.task or own_words(turn.text), 160),
        channel=turn.channel,
        quality=reading.quality or "unknown",
        delta=clip(turn.previous[-240:], 240) or None,
        lesson=reading.lesson,
        candidate=reading.durable,
        quote=clip(own_words(turn.text), 300),
        rules=reading.rules,
        durable=reading.durable,
        standing=reading.standing,
        fingerprint=fingerprint(turn.text),
        files=turn.files,
        session=turn.session,
        agent=turn.agent,
        source="transcript",
        via=via,
    )
