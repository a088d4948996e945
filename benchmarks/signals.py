"""How well the rules read labelled turns, and how fast.

    python -m benchmarks.signals turns.jsonl --held-out owner/one owner/two

Each line of the file is an object with `text`, `previous` (the agent's last words, empty for a first turn), `label`
(`correction`, `praise` or `none`), `durable` and `repo`.
"""

import argparse
import json
import statistics
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from reflectord.observe.signals import read_turn
from reflectord.records.outcomes import CORRECTIVE
from reflectord.records.turns import Turn

SIGNALS = ("correction", "praise", "durable")


class Judged(NamedTuple):
    repo: str
    labelled: set[str]
    found: set[str]
    seconds: float


def rows_of(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def turn_of(row: Mapping[str, Any]) -> Turn:
    return Turn(key="", session="", agent="", timestamp=datetime.now(UTC), text=row["text"], previous=row["previous"])


def judge(row: Mapping[str, Any]) -> Judged:
    turn = turn_of(row)
    start = time.process_time()
    reading = read_turn(turn)
    seconds = time.process_time() - start
    quality = "correction" if reading.quality in CORRECTIVE else reading.quality or ""
    labelled = {row["label"], "durable" if row["durable"] else ""}
    return Judged(row["repo"], labelled, {quality, "durable" if reading.durable else ""}, seconds)


def scores(turns: Sequence[Judged], signal: str) -> str:
    return figures([(signal in turn.labelled, signal in turn.found) for turn in turns])


def figures(judged: Sequence[tuple[bool, bool]]) -> str:
    """Precision, recall and F1 of pairs of a label and a reading."""
    labelled = sum(label for label, _ in judged)
    found = sum(reading for _, reading in judged)
    right = sum(map(all, judged))
    shares = ((right, found), (right, labelled), (2 * right, found + labelled))
    return " ".join(f"{part / whole:.2f}" if whole else "   -" for part, whole in shares) + f" ({labelled:3})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--held-out", nargs="+", default=[], metavar="REPO", help="repositories to score apart")
    parser.add_argument("--each", action="store_true", help="also score each repository alone")
    options = parser.parse_args()
    turns = [judge(row) for row in rows_of(options.labelled)]
    repos = {turn.repo for turn in turns}
    if unknown := set(options.held_out) - repos:
        parser.error(f"not in the file: {', '.join(sorted(unknown))}")

    splits = {repo: {repo} for repo in sorted(repos)} if options.each else {}
    if options.held_out:
        splits |= {"tuned on": repos - set(options.held_out), "held out": set(options.held_out)}
    print("Precision, recall, F1 (turns so labelled)")
    print(f"{'':30} turns", *(f"{signal:20}" for signal in SIGNALS), sep="   ")
    for name, members in (splits | {"all": repos}).items():
        chosen = [turn for turn in turns if turn.repo in members]
        print(f"{name[:30]:30} {len(chosen):5}", *(scores(chosen, signal) for signal in SIGNALS), sep="   ")
    print(f"Median CPU time for a turn: {statistics.median(turn.seconds for turn in turns) * 1000:.2f} ms")


if __name__ == "__main__":
    main()
