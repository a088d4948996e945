"""A retro's time, as a multiple of one `git log --numstat` pass over the same commits.

python -m benchmarks.retro PATH/TO/CLONE [--days 365] [--as-of 2026-08-20]
"""

import argparse
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.support import PROGRAM, Measurement, Scratch, median, scratch
from reflectord.text.dates import parse_time


def one_pass(box: Scratch, clone: Path, start: datetime, end: datetime) -> Measurement:
    def tip(moment: datetime) -> str:
        command = ["git", "rev-list", "-1", "--first-parent", f"--before={moment.isoformat()}", "HEAD"]
        return subprocess.run(
            command, cwd=clone, env=box.env, check=True, capture_output=True, text=True
        ).stdout.strip()

    commits = "..".join(filter(None, (tip(start), tip(end))))
    return box.measure("git", "log", "-z", "-M", "--numstat", "--no-merges", commits, cwd=clone)


def one_round(box: Scratch, clone: Path, days: int, end: datetime) -> dict[str, Measurement]:
    def retro(moment: datetime, *, fresh: bool = False) -> Measurement:
        if fresh:
            shutil.rmtree(box.home / ".local", ignore_errors=True)
            shutil.rmtree(box.home / "Library", ignore_errors=True)
        return box.measure(PROGRAM, "retro", f"{days}d", "--no-llm", "--as-of", moment.isoformat(), cwd=clone)

    start = end - timedelta(days=days)
    found = {"one git log --numstat": one_pass(box, clone, start, end)}
    found["first retro, with the previous window"] = retro(end, fresh=True)
    retro(start, fresh=True)  # Only the previous window is in the cache now.
    found["first retro, previous window aside"] = retro(end)
    return found | {"repeat retro": retro(end)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--as-of", type=parse_time, default=datetime.now(UTC).replace(microsecond=0))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with scratch() as box:
        clone = box.home / "clone"
        box.measure("git", "clone", "-q", "--shared", str(options.repository.resolve()), str(clone))
        rounds = [one_round(box, clone, options.days, options.as_of) for _ in range(options.runs)]
    results = {name: median([each[name] for each in rounds]) for name in rounds[0]}
    base = next(iter(results.values()))
    for name, result in results.items():
        ratios = f"{result.seconds / base.seconds:.2f}x wall, {result.cpu_seconds / base.cpu_seconds:.2f}x CPU"
        print(f"{name:<38} {ratios}  ({result})")


if __name__ == "__main__":
    main()
