"""Sentence vectors in the cache, keyed by a hash of the text."""

import hashlib
from collections.abc import Mapping, Sequence

from reflectord.store.cache import Cache


class VectorTable:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        cache.table("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")

    def get(self, model: str, texts: Sequence[str]) -> dict[str, bytes]:
        query = "SELECT vector FROM vectors WHERE key = ?"
        rows = ((text, self._cache.db.execute(query, (_key(model, text),)).fetchone()) for text in texts)
        return {text: row[0] for text, row in rows if row}

    def put(self, model: str, vectors: Mapping[str, bytes]) -> None:
        with self._cache.transaction() as db:
            rows = ((_key(model, text), vector) for text, vector in vectors.items())
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    def clear(self) -> None:
        self._cache.db.execute("DELETE FROM vectors")


def _key(model: str, text: str) -> bytes:
    return hashlib.blake2b(f"{model}\0{text}".encode("utf-8", "replace"), digest_size=16).digest()
