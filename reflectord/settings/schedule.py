"""The `[schedule]` table."""

from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from pydantic import field_validator

from reflectord.settings.base import Section, setting


class ScheduleSettings(Section):
    """When the jobs run: five-field cron expressions, or "off"."""

    timezone: str = setting("", "Such as Europe/Helsinki. Empty means the system's.", project=True)
    daily: str = setting("30 3 * * *", "The daily review.", project=True)
    weekly: str = setting("0 3 * * 0", "The weekly refinement. Day 0 is Sunday.", project=True)
    retro: str = setting("15 3 * * 0", "The git retro.", project=True)

    @property
    def zone(self) -> tzinfo:
        import tzlocal

        return ZoneInfo(self.timezone) if self.timezone else tzlocal.get_localzone()

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return str(ZoneInfo(name)) if name else ""
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("not a time zone; use a name such as Europe/Helsinki") from None

    @field_validator("daily", "weekly", "retro")
    @classmethod
    def _cron(cls, expression: str) -> str:
        if expression.strip().lower() == "off":
            return "off"
        if len(expression.split()) != 5:
            raise ValueError('use five cron fields, such as "30 3 * * *", or "off"')
        try:
            next(CronSim(expression, datetime(2000, 1, 1, tzinfo=UTC)))
        except (CronSimError, StopIteration) as error:
            raise ValueError(f"not a cron expression that ever fires ({error})") from None
        return " ".join(expression.split())
