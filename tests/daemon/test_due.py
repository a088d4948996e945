import json
import shutil
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from reflectord.daemon.due import run_due
from reflectord.errors import ReflectordError
from reflectord.store import files, registry
from reflectord.store.cache import cache_file
from reflectord.store.slots import read_slots
from reflectord.store.workspace import Workspace

at = datetime.fromisoformat
WEDNESDAY = at("2030-10-16T12:00Z")


def ran(moment, **options):
    return [receipt.job for receipt in run_due(at(moment) if isinstance(moment, str) else moment, **options)]


@pytest.fixture
def daily(monkeypatch, configure):
    """Only the daily job is on. Its body is what `daily[name]` holds for a workspace, or nothing."""
    bodies = {}
    configure('[schedule]\nweekly = "off"\nretro = "off"\n')
    monkeypatch.setattr("reflectord.jobs.daily.daily", lambda run: bodies.get(run.workspace.name, id)(run))
    return bodies


def fail(run):
    raise ReflectordError("the disk is full")


def test_each_missed_job_runs_once_and_a_lost_cache_doubles_none(shop):
    assert ran(WEDNESDAY) == ["daily", "weekly", "retro"]
    cache_file().unlink()
    assert ran("2030-10-17T03:29Z") == []
    assert ran("2030-10-19T09:00Z") == ["daily"]
    assert ran("2030-11-30T09:00Z") == ["daily", "weekly", "retro"]
    assert ran("2030-11-30T09:01Z") == []


@pytest.mark.parametrize(
    ("zone", "cron", "start", "expected"),
    [
        ("Europe/Helsinki", "30 3 * * *", "2030-03-30T23:00Z", "2030-03-31T04:00+03:00"),
        ("Europe/Helsinki", "30 3 * * *", "2030-10-26T23:00Z", "2030-10-27T03:30+03:00"),
        ("America/New_York", "30 2 * * *", "2030-03-10T05:00Z", "2030-03-10T03:00-04:00"),
        ("America/New_York", "30 1 * * *", "2030-11-03T04:00Z", "2030-11-03T01:30-04:00"),
    ],
)
def test_cron_calling_through_a_clock_change_runs_the_job_once(shop, daily, cli, zone, cron, start, expected):
    shop.write("memory/reflector/config.toml", f'[schedule]\ntimezone = "{zone}"\ndaily = "{cron}"\n')
    assert cli("run-now", "--due", "--as-of", start) == (0, "", "")
    started = []
    for step in range(1, 9):
        started += [receipt.started for receipt in run_due(at(start) + timedelta(minutes=30 * step))]
    assert started == [at(expected)]


def test_a_failing_job_is_backed_off_and_holds_up_nobody(shop, make_project, daily):
    registry.register(make_project("zoo").root)
    daily["shop"] = fail
    assert [receipt.status for receipt in run_due(WEDNESDAY)] == ["failed", "ok"]
    assert [n for n in range(1, 80) if ran(WEDNESDAY + timedelta(minutes=n))] == [5, 15, 35, 75]
    assert read_slots(Workspace(shop.root))["daily"].reason == "the disk is full"
    daily.clear()
    assert ran("2030-10-16T15:00Z") == ["daily"]
    assert ran("2030-10-16T23:00Z") == []


def test_a_run_that_dies_is_still_owed_but_not_at_once(shop, daily):
    def die(run):
        raise SystemExit

    daily["shop"] = die
    with pytest.raises(SystemExit):
        ran(WEDNESDAY)
    daily.clear()
    assert ran("2030-10-16T12:01Z") == []
    assert ran("2030-10-16T12:05Z") == ["daily"]


def test_a_run_is_stopped_at_its_deadline(shop, daily):
    daily["shop"] = lambda run: time.sleep(60)
    (receipt,) = run_due(WEDNESDAY, flags={"schedule.deadline_minutes": 0.01})
    assert receipt.status == "failed"
    assert "deadline" in receipt.reason


def test_a_vanished_workspace_is_reported_daily_and_made_up_when_it_returns(shop, make_project, daily, home):
    zoo = make_project("zoo")
    registry.register(zoo.root)
    shutil.move(zoo.root, home / "away")
    served, gone = run_due(WEDNESDAY)
    assert (served.status, gone.status) == ("ok", "skipped")
    assert f"workspaces remove {zoo.root}" in gone.reason
    assert not zoo.root.exists()
    assert ran("2030-10-16T12:15Z") == []
    assert ran("2030-10-17T12:15Z") == ["daily", "schedule"]
    shutil.move(home / "away", zoo.root)
    assert [receipt.workspace for receipt in run_due(at("2030-10-17T12:30Z"))] == [str(zoo.root)]


def test_bad_settings_fail_one_workspace_aloud(shop, make_project, daily, cli):
    registry.register(make_project("zoo").root)
    shop.write("memory/reflector/config.toml", '[schedule]\ndaily = "soon"\n')
    code, out, err = cli("run-now", "--due", "--json")
    assert (code, [run["status"] for run in json.loads(out)["runs"]]) == (1, ["failed", "ok"])
    assert "config.toml:2: schedule.daily" in err


def test_paused_disabled_and_dry_runs_use_up_no_slot(shop, daily):
    registry.register(shop.root, paused=True)
    assert ran(WEDNESDAY) == []
    registry.register(shop.root)
    assert ran(WEDNESDAY, flags={"enabled": False}) == []
    assert ran(WEDNESDAY, dry_run=True) == ["daily"]
    assert not (shop.root / "memory").exists()
    assert ran(WEDNESDAY) == ["daily"]


def test_a_workspace_that_another_process_serves_is_left_to_it(shop, daily):
    found = []
    with files.lock(f"the schedule of {shop.root}"):
        other = threading.Thread(target=lambda: found.append(ran(WEDNESDAY)))
        other.start()
        other.join()
    assert found == [[]]


@pytest.mark.parametrize(
    "damage", [b"", b'{"v": 1, "jo', b"\xff\xfe", b'{"v":1,"jobs":{"daily":{"served":"2030-01-01T00:00:00"}}}']
)
def test_damaged_slots_cost_one_early_run(shop, daily, damage):
    ran(WEDNESDAY)
    (Workspace(shop.root).data / "slots.json").write_bytes(damage)
    assert (ran(WEDNESDAY), ran(WEDNESDAY)) == (["daily"], [])


def test_a_complaint_is_announced_once_until_it_clears(shop, daily, inbox):
    for night, count in enumerate([0, 3, 4, 4, 0, 1]):
        daily["shop"] = lambda run, count=count: count and run.receipt.alert(f"{count} files cannot be read")
        ran(WEDNESDAY + timedelta(days=night), flags={"notify.urls": [inbox.url]})
    firsts = [message["message"].splitlines()[0] for message in inbox.messages]
    assert firsts == ["- 3 files cannot be read", "- 1 files cannot be read"]


def test_a_failure_is_announced_only_when_retries_have_not_helped(shop, daily, inbox):
    daily["shop"], heard = fail, []
    for hour in range(5):
        ran(datetime(2030, 10, 16, 12 + hour, tzinfo=UTC), flags={"notify.urls": [inbox.url]})
        heard.append(len(inbox.messages))
    assert heard == [0, 0, 1, 1, 1]
    assert "the disk is full" in inbox.messages[0]["message"]
