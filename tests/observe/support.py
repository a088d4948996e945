from datetime import UTC, datetime

from reflectord.observe.signals import read_turn
from reflectord.records.turns import Turn

WHEN = datetime(2026, 3, 2, 9, 30, tzinfo=UTC)


def turn(text, previous="I added the export to the orders module.", **fields):
    return Turn(key="k1", session="s1", agent="codex", timestamp=WHEN, text=text, previous=previous, **fields)


def read(text, **fields):
    return read_turn(turn(text, **fields))
