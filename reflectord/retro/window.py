"""The stretch of time that a retro covers."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from reflectord.errors import InputError
from reflectord.settings.retro import MAX_DAYS


def parse_days(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,5}) ?(d|days?|w|weeks?)?", text.strip().lower())
    days = int(found[1]) * (7 if (found[2] or "d").startswith("w") else 1) if found else 0
    if not 1 <= days <= MAX_DAYS:
        raise InputError(f"{text!r} is not a window; give 1 to {MAX_DAYS} days, like 7d, 14d or 30d")
    return days


@dataclass(frozen=True)
class Window:
    """After `start`, up to and including `end`, so that two in a row share nothing.

    Both are in the configured zone, where Python adds and subtracts by the wall clock: a week may be 167 hours.
    """

    start: datetime
    end: datetime

    @classmethod
    def ending(cls, end: datetime, days: int, zone: tzinfo) -> "Window":
        local = end.astimezone(zone).replace(microsecond=0)
        return cls(local - timedelta(days=days), local)

    @property
    def days(self) -> int:
        return max(round((self.end - self.start) / timedelta(days=1)), 1)

    @property
    def date(self) -> str:
        return self.end.date().isoformat()

    @property
    def previous(self) -> "Window":
        return Window(self.start - (self.end - self.start), self.start)

    def __contains__(self, moment: datetime) -> bool:
        return self.start < moment.astimezone(UTC) <= self.end
