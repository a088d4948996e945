"""The receipts of past runs, in the cache."""

import contextlib
from itertools import islice
from pathlib import Path

import msgspec

from reflectord.records.receipts import Receipt
from reflectord.store.cache import Cache

KEPT = 500  # For each workspace.


class ReceiptTable:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        cache.table("CREATE TABLE IF NOT EXISTS receipts (number INTEGER PRIMARY KEY, workspace TEXT, body BLOB)")

    def add(self, receipt: Receipt) -> None:
        with self._cache.transaction() as db:
            db.execute("INSERT INTO receipts VALUES (NULL, ?, ?)", (receipt.workspace, msgspec.json.encode(receipt)))
            db.execute(
                "DELETE FROM receipts WHERE number IN"
                " (SELECT number FROM receipts WHERE workspace = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
                (receipt.workspace, KEPT),
            )

    def latest(self, workspace: Path | None, limit: int = KEPT, job: str | None = None) -> list[Receipt]:
        """Newest first; of every workspace for None."""
        rows = self._cache.db.execute(
            "SELECT body FROM receipts WHERE :root IS NULL OR workspace = :root ORDER BY number DESC",
            {"root": workspace and str(workspace)},
        )
        with contextlib.closing(rows):
            receipts = (msgspec.json.decode(body, type=Receipt) for (body,) in rows)
            return list(islice((receipt for receipt in receipts if job in (None, receipt.job)), limit))

    def last_of_each(self, workspace: Path) -> dict[str, Receipt]:
        """By job."""
        return {receipt.job: receipt for receipt in reversed(self.latest(workspace))}
