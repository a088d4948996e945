import gc
import json
import logging
import shutil
from collections import Counter
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import structlog

from reflectord import logs, paths
from reflectord.daemon.due import serve
from reflectord.daemon.planner import Planner
from reflectord.daemon.scheduler import log_receipt
from reflectord.store import registry

NOON = datetime.fromisoformat("2030-01-01T12:00Z")
CONFIG = "memory/reflector/config.toml"


@pytest.fixture(autouse=True)
def log(home):
    path = home / "daemon.log"
    logs.configure(as_json=True, level=logging.INFO, file=path)
    yield lambda: [json.loads(line)["event"] for line in path.read_text().splitlines()]
    structlog.reset_defaults()


@pytest.fixture(autouse=True)
def empty_jobs(monkeypatch):
    monkeypatch.setattr("reflectord.jobs.catalogue._job", lambda name: lambda run: None)


def step(planner, now):
    """One tick, with the children's work done in this process."""
    tasks = list(planner.tick(now))
    for task in tasks:
        for receipt in serve(task.root, task.settings, now):
            log_receipt(receipt)
        planner.done(task)
    return [(task.root.name, job) for task in tasks for job in task.jobs]


def test_new_workspaces_and_changed_settings_are_picked_up(shop, make_project):
    planner = Planner()
    step(planner, NOON)
    registry.register(make_project("zoo").root)
    assert {name for name, _ in step(planner, NOON)} == {"zoo"}
    shop.write(CONFIG, '[schedule]\ndaily = "0 13 * * *"\n')
    assert step(planner, NOON + timedelta(hours=1)) == [("shop", "daily")]
    registry.register(shop.root, paused=True)
    assert step(planner, NOON + timedelta(days=2)) == [("zoo", "daily")]


def test_bad_settings_leave_the_last_good_ones_and_are_logged_once(shop, log):
    planner = Planner()
    shop.write(CONFIG, '[schedule]\ndaily = "0 13 * * *"\n')
    step(planner, NOON)
    shop.write(CONFIG, "[schedule\n")
    assert [hour for hour in range(30) if step(planner, NOON + timedelta(hours=hour))] == [1, 25]
    assert sum("last good settings" in event for event in log()) == 1
    assert step(Planner(), NOON + timedelta(days=9)) == []


def test_a_broken_list_leaves_the_last_good_one(shop, log):
    planner = Planner()
    step(planner, NOON)
    registry.registry_file().write_text("{")
    assert [step(planner, NOON + timedelta(days=day)) for day in (1, 2)] == [[("shop", "daily")]] * 2
    assert sum("last good list" in event for event in log()) == 1


def test_a_vanished_workspace_is_logged_once(shop, home, log, monkeypatch):
    monkeypatch.chdir(home)
    shutil.rmtree(shop.root)
    planner = Planner()
    assert not any(step(planner, NOON + timedelta(days=day)) for day in range(5))
    assert sum("has vanished" in event for event in log()) == 1


def test_a_workspace_has_one_child_at_a_time_and_one_that_never_starts_is_backed_off(shop):
    planner, started = Planner(), []
    for minute in range(40):
        now = NOON + timedelta(minutes=minute)
        for task in list(planner.tick(now)):
            assert list(planner.tick(now)) == []
            planner.done(task)
            started.append(minute)
    assert started == [0, 5, 15, 35]


def test_a_simulated_year_runs_every_slot_once_and_grows_nothing(shop, home, monkeypatch):
    monkeypatch.setattr(logs, "MAX_FILE_BYTES", 10_000)
    monkeypatch.setattr("reflectord.store.receipts.KEPT", 50)
    monkeypatch.setattr("os.fsync", lambda handle: None)
    shop.write(CONFIG, '[schedule]\ntimezone = "Europe/Helsinki"\n')
    planner, runs, sizes = Planner(), Counter(), []
    step(planner, NOON)
    for tick in range(1, 364 * 8 + 1):
        now = NOON + timedelta(hours=3 * tick)
        runs.update(f"{job} {now.astimezone(ZoneInfo('Europe/Helsinki')):%a %F}" for _, job in step(planner, now))
        if tick % (182 * 8) == 0:
            gc.collect()
            kept = [path for folder in (paths.data_dir(), paths.state_dir()) for path in folder.rglob("*")]
            sizes.append((len(gc.get_objects()), len(kept), sum(path.stat().st_size for path in kept)))
    assert set(runs.values()) == {1}
    assert sum(key.startswith("daily") for key in runs) == 364
    assert Counter(key[:-11] for key in runs if "daily" not in key) == {"weekly Sun": 52, "retro Sun": 52}
    objects, paths_, size = (late - early for early, late in zip(*sizes, strict=True))
    assert (objects < 100, paths_, size <= 8192) == (True, 0, True)
    assert sum(path.stat().st_size for path in home.glob("daemon.log*")) < 21_000
