"""A model's replies in the cache, keyed by a hash of the request, so that none is paid for twice."""

from reflectord.store.cache import Cache
from reflectord.store.workspace import Workspace


class ReplyTable:
    def __init__(self, cache: Cache, workspace: Workspace) -> None:
        self._workspace = workspace.key
        self._db = cache.table(
            """CREATE TABLE IF NOT EXISTS replies (workspace TEXT NOT NULL, key TEXT NOT NULL, reply TEXT NOT NULL,
               failures INTEGER NOT NULL, PRIMARY KEY (workspace, key))"""
        )

    def get(self, key: str) -> tuple[str, int]:
        """The good reply or "", and how many bad ones there were."""
        query = "SELECT reply, failures FROM replies WHERE workspace = ? AND key = ?"
        reply, failures = self._db.execute(query, (self._workspace, key)).fetchone() or ("", 0)
        return reply, failures

    def put(self, key: str, reply: str, failures: int) -> None:
        self._db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)", (self._workspace, key, reply, failures))

    def clear(self) -> None:
        self._db.execute("DELETE FROM replies WHERE workspace = ?", (self._workspace,))
