"""Learnings and principles in the words that an agent is given."""

from reflectord.records.learnings import Learning
from reflectord.text.plain import printable
from reflectord.text.words import clip


def learning_line(learning: Learning) -> str:
    """In the shape of hermes's snippet."""
    line = f"- [{_part(learning.trigger or learning.kind, 40)}] {_part(learning.learning, 600)}"
    if learning.action and learning.action not in learning.learning:
        line += f"{'' if line.endswith(('.', '!', '?', '。', '…')) else '.'} Action: {_part(learning.action, 400)}"
    if learning.context:
        line += f" ({'root cause' if learning.trigger else 'context'}: {_part(learning.context, 300)})"
    return line


def _part(text: str, limit: int) -> str:
    return printable(clip(text, limit))
