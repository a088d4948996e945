"""The daily review of a large history, against merely parsing each of its lines with `json`.

    python -m benchmarks.daily [--megabytes 1000] [--workspaces 1] [--extremes]

Three conversations in four are Claude Code's and the rest are Codex's. Nearly all of the bytes are tool output.
"""

import argparse
import json
import os
import sys
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.support import PROGRAM, Measurement, Scratch, scratch

CONVERSATIONS = 200
OUTPUT = "".join(f'{line:6}\t    total += price("item-{line}") * count  # in cents\n' for line in range(42))
PROMPTS = ("add a discount field to the order form", "no, keep money in cents, never in floats", "good, now the tests")
PARSE_EVERY_LINE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open(encoding="utf-8"):
        json.loads(line)
"""
DAILY = (PROGRAM, "run-now", "daily")
Record = dict[str, Any]


def claude_code(session: str, root: Path, start: datetime, calls: int) -> Iterator[Record]:
    def record(role: str, content: object, minute: int, **more: object) -> Record:
        stamp = (start + timedelta(minutes=minute)).isoformat()
        message = {"type": role, "message": {"role": role, "content": content}, **more}
        return {"isSidechain": False, **message, "uuid": str(uuid.uuid4()), "timestamp": stamp} | place

    place = {"entrypoint": "cli", "cwd": str(root), "sessionId": session, "gitBranch": "main"}
    for minute, prompt in enumerate(PROMPTS):
        yield record("user", prompt, minute)
        for call in range(calls):
            use = {"type": "tool_use", "id": f"toolu_{call}", "name": "Bash", "input": {"command": f"cat {call}.py"}}
            result = {"tool_use_id": f"toolu_{call}", "type": "tool_result", "content": OUTPUT, "is_error": False}
            yield record("assistant", [use], minute)
            yield record("user", [result], minute, toolUseResult={"stdout": OUTPUT, "stderr": ""})
        yield record("assistant", [{"type": "text", "text": "I stored it as a float."}], minute)


def codex(session: str, root: Path, start: datetime, calls: int) -> Iterator[Record]:
    def record(kind: str, minute: int, **payload: object) -> Record:
        return {"timestamp": (start + timedelta(minutes=minute)).isoformat(), "type": kind, "payload": payload}

    yield record("session_meta", 0, id=session, cwd=str(root), source="cli")
    for minute, prompt in enumerate(PROMPTS):
        yield record("event_msg", minute, type="user_message", message=prompt)
        for call in range(calls):
            arguments = json.dumps({"cmd": f"cat {call}.py"})
            yield record("response_item", minute, type="function_call", name="exec_command", arguments=arguments)
            yield record("response_item", minute, type="function_call_output", call_id=str(call), output=OUTPUT)
        yield record("event_msg", minute, type="agent_message", message="I stored it as a float.")


def write_history(home: Path, roots: list[Path], megabytes: int, conversations: int = CONVERSATIONS) -> list[Path]:
    calls = max(round(megabytes * 1e6 / (conversations * len(PROMPTS) * 2.1 * len(json.dumps(OUTPUT)))), 1)
    paths = []
    for number in range(conversations):
        session, start = str(uuid.uuid4()), datetime.now(UTC) - timedelta(hours=5 * (number + 1))
        folder, agent = (".codex/sessions", codex) if number % 4 == 3 else (".claude/projects/p", claude_code)
        paths.append(path := home / folder / f"{session}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            for record in agent(session, roots[number % len(roots)], start, calls):
                file.write(json.dumps(record, separators=(",", ":")) + "\n")
    os.sync()
    return paths


def compare(box: Scratch, megabytes: int, workspaces: int) -> None:
    roots = [box.project(f"shop-{number}") for number in range(workspaces)]
    box.measure(*DAILY, cwd=roots[0])  # So that compiling the program is not measured.
    size = sum(path.stat().st_size for path in write_history(box.home, roots, megabytes))
    baseline = box.median(sys.executable, "-c", PARSE_EVERY_LINE, str(box.home))

    def show(label: str, run: Measurement) -> None:
        ratios = (
            f"{run.seconds / baseline.seconds:.2f}x the time, {run.cpu_seconds / baseline.cpu_seconds:.2f}x the CPU"
        )
        print(f"{label:<22}{run} ({ratios})")

    print(f"{f'parsing {size / 1e6:,.0f} MB':<22}{baseline}")
    show("first review", box.measure(*DAILY, cwd=roots[0]))
    show("nothing new", box.median(*DAILY, cwd=roots[0]))
    if workspaces > 1:
        show(f"workspace {workspaces} of {workspaces}", box.measure(*DAILY, cwd=roots[-1]))


def extremes(box: Scratch, megabytes: int) -> None:
    root = box.project()
    (path,) = write_history(box.home, [root], megabytes, conversations=1)
    print(f"one file of {path.stat().st_size / 1e6:,.0f} MB: {box.measure(*DAILY, cwd=root)}")
    for length in (24, 100):  # Just within the limit, and far over it.
        with path.open("ab") as file:
            file.write(b'{"type":"user","message":{"content":"')
            file.writelines(b"x " * 500_000 for _ in range(length))
            file.write(b'"}}\n')
        print(f"one line of {length} MB: {box.measure(*DAILY, cwd=root)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--workspaces", type=int, default=1, help="share the history among this many")
    parser.add_argument("--extremes", action="store_true", help="put it all in one file, and add very long lines")
    options = parser.parse_args()
    with scratch() as box:
        if options.extremes:
            extremes(box, options.megabytes)
        else:
            compare(box, options.megabytes, options.workspaces)


if __name__ == "__main__":
    main()
