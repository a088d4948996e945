"""Each workspace's human turns, redacted, and how far each has been reviewed."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal

import msgspec

from reflectord.records.outcomes import outcome_id
from reflectord.records.turns import Origin, Turn, secondary_key
from reflectord.store.cache import Cache
from reflectord.store.cursors import CursorTable
from reflectord.store.workspace import Workspace

Reviewer = Literal["rules", "llm"]
_LEVELS = {"rules": 1, "llm": 2}
_TURN, _ORIGIN = msgspec.json.Decoder(Turn), msgspec.json.Decoder(Origin)
_AMONG = "workspace = ? AND key IN (SELECT value FROM json_each(?))"


class TurnTable:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._db = cache.table(
            """CREATE TABLE IF NOT EXISTS turns (workspace TEXT NOT NULL, key TEXT NOT NULL, time REAL NOT NULL,
               reviewed INTEGER NOT NULL DEFAULT 0, origin TEXT NOT NULL, turn TEXT NOT NULL,
               PRIMARY KEY (workspace, key))""",
            "CREATE INDEX IF NOT EXISTS turns_by_time ON turns (workspace, time, reviewed)",
        )

    def all(self, workspace: Workspace, until: datetime | None = None, since: datetime | None = None) -> list[Turn]:
        """Oldest first. Both ends are included."""
        return self._select(workspace, until, since, below=len(_LEVELS) + 1)

    def unreviewed(self, workspace: Workspace, until: datetime | None, by: Reviewer) -> list[Turn]:
        """A turn that a model has reviewed needs no review by the rules."""
        return self._select(workspace, until, None, below=_LEVELS[by])

    def with_origins(self, workspace: Workspace) -> Iterator[tuple[Turn, Origin]]:
        for turn, origin in self._db.execute("SELECT turn, origin FROM turns WHERE workspace = ?", (workspace.key,)):
            yield _TURN.decode(turn), _ORIGIN.decode(origin)

    def mark(self, workspace: Workspace, keys: Iterable[str], by: Reviewer) -> None:
        values = (_LEVELS[by], workspace.key, json.dumps(list(keys)))
        self._db.execute(f"UPDATE turns SET reviewed = max(reviewed, ?) WHERE {_AMONG}", values)

    def reset_reviews(self, workspace: Workspace) -> None:
        self._db.execute("UPDATE turns SET reviewed = 0 WHERE workspace = ?", (workspace.key,))

    def delete(self, workspace: Workspace, keys: Iterable[str]) -> None:
        """For good: their copies in exports get tombstones, and the cursors of their conversations lose their words."""
        keys = list(keys)
        rows = self._db.execute(f"SELECT turn FROM turns WHERE {_AMONG}", (workspace.key, json.dumps(keys)))
        turns = [_TURN.decode(turn) for (turn,) in rows]
        workspace.outcomes.remove(outcome_id(secondary_key(turn.session, turn.text)) for turn in turns)
        sessions = {json.dumps(turn.session, ensure_ascii=False) for turn in turns}
        CursorTable(self._cache).erase(workspace, lambda words: any(session in words for session in sessions))
        self.drop(workspace, keys)

    def drop(self, workspace: Workspace, keys: Iterable[str]) -> None:
        """Until they are read again."""
        self._db.execute(f"DELETE FROM turns WHERE {_AMONG}", (workspace.key, json.dumps(list(keys))))

    def save(self, workspace: Workspace, turns: Iterable[Turn]) -> None:
        """Add turns or replace their content. Their origins and reviews stay."""
        with self._cache.transaction():
            self._write(workspace, ((turn, Origin()) for turn in turns), "")

    def add(self, workspace: Workspace, turns: Iterable[tuple[Turn, Origin]]) -> None:
        """As `save`, with their origins, and in the caller's transaction."""
        self._write(workspace, turns, ", origin = excluded.origin")

    def _write(self, workspace: Workspace, turns: Iterable[tuple[Turn, Origin]], also: str) -> None:
        key, encode = workspace.key, msgspec.json.encode
        self._db.executemany(
            f"""INSERT INTO turns (workspace, key, time, origin, turn) VALUES (?, ?, ?, ?, ?)
                ON CONFLICT (workspace, key) DO UPDATE SET time = excluded.time, turn = excluded.turn{also}""",
            (
                (key, turn.key, turn.timestamp.timestamp(), encode(origin).decode(), encode(turn).decode())
                for turn, origin in turns
            ),
        )

    def _select(self, workspace: Workspace, until: datetime | None, since: datetime | None, below: int) -> list[Turn]:
        span = (since.timestamp() if since else float("-inf"), until.timestamp() if until else float("inf"))
        rows = self._db.execute(
            "SELECT turn FROM turns WHERE workspace = ? AND time BETWEEN ? AND ? AND reviewed < ? ORDER BY time, key",
            (workspace.key, *span, below),
        )
        return [_TURN.decode(turn) for (turn,) in rows]
