"""The `[schedule]` table."""

import warnings
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import field_validator

from reflectord.settings.base import Section, setting

JOBS = ("daily", "weekly", "retro")  # In the order in which they run.
OFF = "off"


class ScheduleSettings(Section):
    """When the jobs run: five-field cron expressions, or "off"."""

    timezone: str = setting("", "Such as Europe/Helsinki. Empty means the system's.", project=True)
    daily: str = setting("30 3 * * *", "The daily review.", project=True)
    weekly: str = setting("0 3 * * 0", "The weekly refinement. Day 0 is Sunday.", project=True)
    retro: str = setting("15 3 * * 0", "The git retro.", project=True)
    deadline_minutes: float = setting(60, "A scheduled run is stopped after this long, and retried.", gt=0, le=1440)

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else _system_zone()

    @property
    def active(self) -> dict[str, str]:
        """The cron expression of each job that is not off."""
        return {job: expression for job in JOBS if (expression := getattr(self, job)) != OFF}

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        name = name.strip()
        try:
            return str(ZoneInfo(name)) if name else ""
        except (ZoneInfoNotFoundError, ValueError, OSError):
            return _respelt_zone(name)

    @field_validator(*JOBS, mode="before")
    @classmethod
    def _false_is_off(cls, value: object) -> object:
        return OFF if value is False or str(value).strip().lower() in (OFF, "false", "never") else value

    @field_validator(*JOBS)
    @classmethod
    def _cron(cls, expression: str) -> str:
        if expression == OFF:
            return OFF
        if len(expression.split()) != 5:
            raise ValueError('use five cron fields, such as "30 3 * * *", or "off"')
        try:
            next(CronSim(expression, datetime(2000, 1, 1, tzinfo=UTC)))
        except (CronSimError, StopIteration, ValueError) as error:
            raise ValueError(f"not a cron expression that ever fires ({str(error) or 'no such date'})") from None
        return " ".join(expression.split())


def _system_zone() -> tzinfo:
    import tzlocal

    try:
        with warnings.catch_warnings(action="ignore"):  # A container with no zone set is in UTC, and that is fine.
            return tzlocal.get_localzone()
    except (LookupError, ValueError, OSError):  # TZ holds a rule, not a name. The offset of the moment has to serve.
        return datetime.now(UTC).astimezone().tzinfo or UTC


def _respelt_zone(name: str) -> str:
    import difflib

    known = {zone.lower(): zone for zone in available_timezones()}
    wanted = name[:100].lower().replace(" ", "_")
    if wanted in known:
        return known[wanted]
    nearest = [key for key in sorted(known) if key.endswith(f"/{wanted}")] or difflib.get_close_matches(wanted, known)
    raise ValueError(f"not a time zone; use a name such as {known[nearest[0]] if nearest else 'Europe/Helsinki'}")
