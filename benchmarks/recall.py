"""`learn search` and `inject` with 10,000 learnings against 100: `python -m benchmarks.recall [--lexical]`."""

import json
import random
import sys
from itertools import accumulate
from pathlib import Path

from benchmarks.support import PROGRAM, Scratch, median, scratch

SIZES = (100, 10_000)
RUNS = 5
_SYLLABLES = ("ba", "ce", "di", "fo", "gu", "ka", "le", "mi", "no", "pu", "ra", "se", "ti", "vo", "wu", "za")
_VOCABULARY = [a + b + c + "n" for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES]


def stocked(box: Scratch, count: int) -> tuple[Path, str]:
    """A workspace with this many learnings, whose words are as unevenly used as a language's, and a task for one."""
    rng, weights = random.Random(1), list(accumulate(1 / rank for rank in range(1, len(_VOCABULARY) + 1)))

    def words(how_many: int) -> str:
        return " ".join(rng.choices(_VOCABULARY, cum_weights=weights, k=how_many))

    rows = [
        {
            "id": f"{number:012x}",
            "timestamp": "2026-09-01T12:00:00Z",
            "context": words(4),
            "learning": words(12),
            "action": words(8),
            "apply_when": {"keywords": words(4).split()},
            "v": 1,
        }
        for number in range(count)
    ]
    root = box.project(f"shop-{count}")
    (root / "memory/reflector/learnings.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return root, f"{rows[0]['context']} {rows[0]['learning']}"


def main() -> None:
    prefix = ("env", "REFLECTORD_SEMANTIC=false", PROGRAM) if "--lexical" in sys.argv else (PROGRAM,)
    with scratch() as box:
        places = {count: stocked(box, count) for count in SIZES}
        for count, (root, task) in places.items():
            print(f"building the index of {count:,}: {box.measure(*prefix, 'inject', '--task', task, cwd=root)}")
        for command in (("learn", "search", "--query", _VOCABULARY[0]), ("inject", "--task", task)):
            # In turns, so that a busy moment slows both alike.
            turns = [[box.measure(*prefix, *command, cwd=root) for root, _ in places.values()] for _ in range(RUNS)]
            few, many = (median(list(runs)) for runs in zip(*turns, strict=True))
            print(f"{' '.join(command[:-2])}: {few} with 100; {many} with 10,000")
            print(f"  {many.seconds / few.seconds:.2f}x the time, {many.cpu_seconds / few.cpu_seconds:.2f}x the CPU")


if __name__ == "__main__":
    main()
