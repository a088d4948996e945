"""The prompt hook against a bare interpreter's start: `python -m benchmarks.hook`."""

import json
import statistics
import sys

from benchmarks.recall import SIZES, stocked
from benchmarks.support import PROGRAM, scratch

RUNS = 41


def main() -> None:
    with scratch() as box:
        for count in SIZES:
            root, task = stocked(box, count)
            box.measure(PROGRAM, "learn", "search", cwd=root)  # Builds the index.
            pasted = (root / "memory/reflector/learnings.jsonl").read_text()[:20_000]
            for name, prompt in (("a sentence", task), ("a 20 kB paste", pasted)):
                event = {"hook_event_name": "UserPromptSubmit", "cwd": str(root), "prompt": prompt}
                pairs = [
                    (
                        box.measure(
                            PROGRAM, "hook", stdin=json.dumps(event | {"session_id": f"{name} {run}"}).encode()
                        ),
                        box.measure(sys.executable, "-c", "pass"),
                    )
                    for run in range(RUNS)
                ]
                wall = statistics.median(hook.seconds / bare.seconds for hook, bare in pairs)
                cpu = statistics.median(hook.cpu_seconds / bare.cpu_seconds for hook, bare in pairs)
                milliseconds = 1000 * statistics.median(hook.seconds for hook, _ in pairs)
                print(f"{count:,} learnings, {name}: {milliseconds:.0f} ms, {wall:.2f}x the time, {cpu:.2f}x the CPU")
        print(f"{len(list(box.home.rglob('deliveries/*')))} of {4 * RUNS} prompts were given a learning")


if __name__ == "__main__":
    main()
