"""When a job is next owed. This is arithmetic only: it is told the time, and reads nothing.

A job is owed once a slot has passed since its last run, however many have. So sleep, a reboot and a stopped daemon
are all one case, and no timer has to fire at the right second.
"""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, tzinfo

from cronsim import CronSim

from reflectord.settings.schedule import ScheduleSettings
from reflectord.store.slots import Slot

FIRST_RETRY = timedelta(minutes=5)
LONGEST_RETRY = timedelta(hours=6)
# A run recorded further ahead than this was made under a wrong clock, and must not silence the schedule until then.
CLOCK_ERROR = timedelta(days=2)


def next_slot(expression: str, zone: tzinfo, after: datetime) -> datetime:
    """In UTC. A time that the clocks skip falls when the gap ends, and one that they repeat counts the first time."""
    # Started inside a repeated hour, cronsim can yield a time that has passed.
    slots = (slot.astimezone(UTC) for slot in CronSim(expression, after.astimezone(zone)))
    return next(slot for slot in slots if slot > after)


def back_off(attempts: int) -> timedelta:
    return min(FIRST_RETRY * (1 << min(max(attempts - 1, 0), 16)), LONGEST_RETRY)


def next_run(expression: str, zone: tzinfo, slot: Slot, now: datetime) -> datetime:
    """A time that is not after `now` means that the job is owed. One that has never run is owed at once."""
    last = slot.tried or slot.served
    if last is None or last > now + CLOCK_ERROR:
        return now
    regular = next_slot(expression, zone, last)
    return min(regular, slot.tried + back_off(slot.attempts)) if slot.tried else regular


def next_runs(schedule: ScheduleSettings, slots: Mapping[str, Slot], now: datetime) -> dict[str, datetime]:
    """For each job that is not off."""
    zone = schedule.zone
    return {job: next_run(cron, zone, slots.get(job, Slot()), now) for job, cron in schedule.active.items()}


def owed(schedule: ScheduleSettings, slots: Mapping[str, Slot], now: datetime) -> list[str]:
    return [job for job, moment in next_runs(schedule, slots, now).items() if moment <= now]
