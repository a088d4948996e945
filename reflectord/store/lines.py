"""One log line to one record and back, forgiving of how people and the predecessors wrote it."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from reflectord.records.base import FORMAT_VERSION, Record, make_id
from reflectord.text.dates import parse_time
from reflectord.text.encoding import decode, sniff
from reflectord.text.redact import redact

MAX_LINE = 4 << 20  # Characters.
_NEVER = datetime.min.replace(tzinfo=UTC)

R = TypeVar("R", bound=Record)


@dataclass(frozen=True, slots=True)
class Entry(Generic[R]):
    """One revision. Without a record it is a tombstone."""

    id: str
    rev: int
    revised: datetime | None
    record: R | None
    extra: dict[str, Any] | None = None  # Keys that this release does not know; later revisions keep them.

    def supersedes(self, other: "Entry[R]") -> bool:
        """Whatever the line order, and on every machine, the same revision wins."""
        mine, theirs = ((entry.rev, entry.record is None, entry.revised or _NEVER) for entry in (self, other))
        return mine > theirs if mine != theirs else repr(self.record) > repr(other.record)


def read_lines(path: Path) -> Iterator[tuple[int, str | None]]:
    """Each line that is not blank, with its number. One that is too long is None, and is never held whole."""
    with path.open("rb") as raw:
        mark, encoding = sniff(raw.read(4))
        raw.seek(len(mark))
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
        with io.TextIOWrapper(raw, encoding, errors) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                if len(line) == MAX_LINE and not line.endswith("\n"):
                    while (rest := file.readline(MAX_LINE)) and not rest.endswith("\n"):
                        pass
                    yield number, None
                elif text := line.strip().strip("\ufeff\x00\x1a"):
                    yield number, text if text.isascii() else decode(text.encode("utf-8", "surrogateescape")).text


def parse(line: str, kind: type[R]) -> Entry[R]:
    """Raises ValueError with the cause."""
    try:
        raw = msgspec.json.decode(line)
    except (msgspec.DecodeError, RecursionError):
        raise ValueError("not a whole line of JSON") from None
    if not isinstance(raw, dict):
        raise ValueError("not a JSON object")
    spellings, extra = _spellings(kind), {}
    data: dict[str, Any] = {}
    for key, value in raw.items():
        if (name := spellings.get(key) or spellings.get(_fold(key))) is None:
            extra[key] = value
        elif value is not None:
            data[name] = value.strip().lower() if name in kind.lower_case and isinstance(value, str) else value
    for name in ("timestamp", "revised"):
        if name in data:
            data[name] = parse_time(data[name])
    if "v" not in data:  # Another program wrote it, so this is where its text enters.
        data = {name: redact(value.strip()) if isinstance(value, str) else value for name, value in data.items()}
    data["id"] = str(data.get("id") or make_id("line", msgspec.json.encode(data, order="sorted").decode()))
    try:
        if data.get("deleted"):
            return Entry(data["id"], msgspec.convert(data.get("rev", 0), int), data.get("revised"), None)
        record = msgspec.convert(data, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
    return Entry(record.id, record.rev, record.revised, record, extra or None)


def serialise(entry: Entry[R]) -> str:
    if (record := entry.record) is None:
        data = {"id": entry.id, "deleted": True, "rev": entry.rev, "revised": entry.revised}
    else:
        names = dict(zip(record.__struct_encode_fields__, record.__struct_fields__, strict=True))
        data = {key: getattr(record, names[key]) for key in record.always_written} | msgspec.to_builtins(record)
    return msgspec.json.encode(data | (entry.extra or {}) | {"v": FORMAT_VERSION}).decode()


def _fold(key: str) -> str:
    return "".join(filter(str.isalnum, key.lower()))


@cache
def _spellings(kind: type[Record]) -> dict[str, str]:
    names = (*kind.__struct_encode_fields__, "v", "deleted")
    return {_fold(name): name for name in names} | {name: name for name in names}
