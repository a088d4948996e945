"""What every line of a log has in common."""

import hashlib
from datetime import datetime
from typing import ClassVar

import msgspec

FORMAT_VERSION = 1


def make_id(*origin: str) -> str:
    """An id from a record's origin, so that reading it twice, or on two machines, gives the same one."""
    return hashlib.sha256("\0".join(origin).encode("utf-8", "replace")).hexdigest()[:12]


class Value(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Plain immutable data. Subclasses repeat `frozen=True, kw_only=True`."""


class Record(Value, frozen=True, kw_only=True):
    """One revision of one item in an append-only log. The log sets `rev` and `revised`."""

    # Keys that are written first, and even when they hold their default, because other programs expect them.
    always_written: ClassVar[tuple[str, ...]] = ()
    # Keys whose values come from a fixed set, and are read in any letter case.
    lower_case: ClassVar[tuple[str, ...]] = ("status", "kind", "confidence", "source", "via", "outputQuality")

    id: str
    timestamp: datetime
    rev: int = 0
    revised: datetime | None = None
