from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from reflectord.daemon.schedule import back_off, next_run, next_slot, owed
from reflectord.settings.schedule import ScheduleSettings
from reflectord.store.slots import Slot

at = datetime.fromisoformat
# Each zone, and a day in 2030 on which its clocks change. Santiago changes at midnight, Lord Howe by half an hour.
CHANGES = [
    ("Europe/Helsinki", "2030-03-31"), ("Europe/Helsinki", "2030-10-27"),
    ("America/New_York", "2030-03-10"), ("America/New_York", "2030-11-03"),
    ("America/Santiago", "2030-04-07"), ("America/Santiago", "2030-09-08"),
    ("Australia/Lord_Howe", "2030-04-07"), ("Australia/Lord_Howe", "2030-10-06"),
]  # fmt: skip
expressions = st.builds(
    "{} {} {} * {}".format,
    st.sampled_from(["0", "30", "*", "*/20", "15,45"]),
    st.sampled_from(["0", "1", "2", "3", "23", "*", "1-4"]),
    st.sampled_from(["*", "1", "L"]),
    st.sampled_from(["*", "0", "7", "1-5"]),
)


def start_of(change):
    return at(f"{change[1]}T00:00Z") - timedelta(days=2)


@pytest.mark.parametrize(
    ("expression", "zone", "after", "expected"),
    [
        ("0 3 * * 0", "UTC", "2030-10-16T12:00Z", "2030-10-20T03:00Z"),
        ("0 3 * * 7", "UTC", "2030-10-16T12:00Z", "2030-10-20T03:00Z"),
        ("0 3 * * 1-5", "UTC", "2030-10-18T12:00Z", "2030-10-21T03:00Z"),
        ("0 3 1 * mon", "UTC", "2030-10-29T12:00Z", "2030-11-01T03:00Z"),
        ("30 3 * * *", "UTC", "2030-10-16T03:30Z", "2030-10-17T03:30Z"),
        ("30 3 * * *", "Europe/Helsinki", "2030-03-30T12:00Z", "2030-03-31T04:00+03:00"),
        ("30 3 * * *", "Europe/Helsinki", "2030-10-26T12:00Z", "2030-10-27T03:30+03:00"),
        ("30 3 * * *", "Europe/Helsinki", "2030-10-27T03:10+02:00", "2030-10-28T03:30+02:00"),
        ("30 2 * * *", "America/New_York", "2030-03-09T12:00Z", "2030-03-10T03:00-04:00"),
        ("30 1 * * *", "America/New_York", "2030-11-03T01:30-04:00", "2030-11-04T01:30-05:00"),
    ],
)
def test_the_next_slot(expression, zone, after, expected):
    assert next_slot(expression, ZoneInfo(zone), at(after)) == at(expected)


@given(expressions, st.sampled_from(CHANGES), st.integers(0, 4 * 86400), st.floats(0, 0.999))
def test_a_slot_is_the_same_from_any_moment_before_it(expression, change, seconds, fraction):
    zone, after = ZoneInfo(change[0]), start_of(change) + timedelta(seconds=seconds)
    slot = next_slot(expression, zone, after)
    assert slot > after
    assert next_slot(expression, zone, after + (slot - after) * fraction) == slot


@given(st.sampled_from(CHANGES), st.integers(0, 4), st.integers(0, 59), st.integers(41, 200))
def test_a_nightly_job_runs_once_each_night_across_a_clock_change(change, hour, minute, step):
    zone, now = ZoneInfo(change[0]), start_of(change)
    slot, nights = Slot(served=now), []
    while len(nights) < 4:
        now += timedelta(minutes=step)
        if (due := next_run(f"{minute} {hour} * * *", zone, slot, now)) <= now:
            nights.append(due.astimezone(zone).date())
            slot = Slot(served=now)
    assert nights == [nights[0] + timedelta(days=number) for number in range(4)]


@given(st.sampled_from(CHANGES), st.integers(8, 900))
def test_however_long_the_sleep_each_job_is_owed_once(change, days):
    settings, slept = ScheduleSettings(timezone=change[0]), start_of(change)
    woke = slept + timedelta(days=days)
    assert owed(settings, dict.fromkeys(settings.active, Slot(served=slept)), woke) == ["daily", "weekly", "retro"]
    assert owed(settings, dict.fromkeys(settings.active, Slot(served=woke)), woke) == []


def test_retries_come_ever_later_but_never_after_the_next_slot():
    assert [back_off(n) // timedelta(minutes=1) for n in (1, 2, 3, 7, 8, 10**6)] == [5, 10, 20, 320, 360, 360]
    tried = at("2030-10-16T02:00Z")
    assert next_run("30 3 * * *", UTC, Slot(tried=tried, attempts=2), tried) == at("2030-10-16T02:10Z")
    assert next_run("30 3 * * *", UTC, Slot(tried=tried, attempts=9), tried) == at("2030-10-16T03:30Z")


def test_a_clock_set_back_doubles_nothing_and_a_wrong_year_does_not_silence_the_job():
    settings, now = ScheduleSettings(timezone="UTC", weekly="off", retro="off"), at("2030-10-16T03:00Z")
    assert owed(settings, {"daily": Slot(served=at("2030-10-16T03:31Z"))}, now + timedelta(minutes=30)) == []
    assert owed(settings, {"daily": Slot(served=at("2040-01-01T00:00Z"))}, now) == ["daily"]


def test_settings_as_people_write_them():
    settings = ScheduleSettings(timezone=" america/new york", daily=False, weekly="OFF", retro=" 0  9 * * FRI ")
    assert (settings.timezone, settings.active) == ("America/New_York", {"retro": "0 9 * * FRI"})


def test_a_system_zone_without_a_name_still_gives_a_schedule(project):
    project.run("init", env={"TZ": "XYZ-3"})
    assert project.json("status", env={"TZ": "XYZ-3"})["next_runs"]["daily"].endswith("T03:30:00+03:00")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"daily": "@daily"}, "five cron fields"),
        ({"daily": "0 30 3 * * *"}, "five cron fields"),
        ({"daily": "0 3 30 2 *"}, "ever fires"),
        ({"daily": "61 3 * * *"}, "Bad minute"),
        ({"timezone": "Berlin"}, "Europe/Berlin"),
        ({"timezone": "../../etc/passwd"}, "not a time zone"),
    ],
)
def test_bad_schedules_are_explained(values, message):
    with pytest.raises(ValidationError, match=message):
        ScheduleSettings(**values)


@given(st.lists(st.text("0123456789*/,-#LW", min_size=1, max_size=3) | st.just("*"), min_size=5, max_size=5))
def test_any_expression_is_refused_or_has_a_next_slot(fields):
    try:
        settings = ScheduleSettings(daily=" ".join(fields))
    except ValidationError:
        return
    now = at("2030-01-01T00:00Z")
    assert next_slot(settings.daily, ZoneInfo("Europe/Helsinki"), now) > now
