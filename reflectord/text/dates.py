"""Times as people and other programs spell them."""

import contextlib
import re
from datetime import UTC, datetime, tzinfo
from email.utils import parsedate_to_datetime

_NUMERIC = re.compile(r"(\d{1,4})[-/.年](\d{1,2})[-/.月](\d{1,4})日?(?:[T ,]+|$)")
_NAMED = re.compile(r"(?:[a-z]+day,? )?(?:(\d{1,2})[ -]([a-z]{3,9})|([a-z]{3,9})\.? (\d{1,2})),?[ -](\d{4})[, ]*", re.I)
_CLOCK = re.compile(r"(?:at )?(\d{1,2}):(\d\d)(:\d\d(?:[.,]\d+)?)? ?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?", re.I)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MILLISECONDS_FROM = 1e11
_YEARS = range(1900, 3000)  # Far enough from the ends of the calendar that adding days never overflows.
_JAVASCRIPT_ZONE = re.compile(r"\b(?:GMT|UTC)([+-]\d\d):?(\d\d)(?: \(.*)?$")


def parse_time(value: object, zone: tzinfo = UTC) -> datetime:
    """The moment, in UTC; `zone` serves when none is given. Raises ValueError if it is no date, or could be two."""
    try:
        moment = _parse(value)
    except (OverflowError, OSError):
        moment = None
    if moment is None or moment.year not in _YEARS:
        raise ValueError(f"{str(value)[:80]!r} is out of range for a date")
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def _parse(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, str) and value.endswith("Z"):  # As we write them, and by far the most.
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(value)
    if isinstance(value, list | dict):
        raise ValueError("a list or an object is not a date; write it like 2026-03-09T14:30:00Z")
    text = _JAVASCRIPT_ZONE.sub(r"\1\2", " ".join(str(value)[:80].split()))
    if re.fullmatch(r"(\d{9,10}|\d{13})(\.\d+)?", text):
        seconds = float(text)
        return datetime.fromtimestamp(seconds / 1000 if seconds > _MILLISECONDS_FROM else seconds, UTC)
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    if found := _split(text):
        day, rest = found
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(day + _clock(rest))
    with contextlib.suppress(ValueError, IndexError):
        moment = parsedate_to_datetime(text)
        # It passes over what it does not know, such as `PM` or `CET`, and the result would be hours out.
        words = set(re.findall(r"\b[A-Z]{2,5}\b", text.upper().rpartition(":")[2])) - {"UTC", "GMT"}
        if not words & {"AM", "PM"} and (moment.tzinfo or not words):
            return moment
    raise ValueError(f"{text!r} is not a date; write it like 2026-03-09T14:30:00Z")


def _split(text: str) -> tuple[str, str] | None:
    """The day in ISO form, and what follows it."""
    if found := _NUMERIC.match(text):
        year, month, day = map(int, found.groups())
        if len(found[1]) != 4:
            first, second, year = year, month, day
            if len(found[3]) != 4 or (first != second and max(first, second) <= 12):
                raise ValueError(f"{text!r} could be two dates; put the year first, like 2026-03-09")
            month, day = sorted((first, second))
    elif (found := _NAMED.match(re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))) and (
        name := (found[2] or found[3])[:3].lower()
    ) in _MONTHS:
        year, month, day = int(found[5]), _MONTHS.index(name) + 1, int(found[1] or found[4])
    else:
        return None
    return f"{year:04}-{month:02}-{day:02}", found.string[found.end() :]


def _clock(text: str) -> str:
    if not text:
        return ""
    if not (found := _CLOCK.fullmatch(text)):
        raise ValueError(text)
    hour = int(found[1])
    if found[4]:
        hour = hour % 12 + (12 if found[4].lower() == "pm" else 0)
    offset = found[5] or ""
    return f"T{hour:02}:{found[2]}{found[3] or ''}{'Z' if offset.isalpha() else offset}"
