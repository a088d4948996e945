"""Writing a conversation where Claude Code would, for tests of whole jobs."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2026, 9, 7, 9, tzinfo=UTC)  # A Monday.


def day(number):
    return START + timedelta(days=number)


def converse(root, when, *messages):
    """The messages alternate: the person, the agent, the person. Returns the transcript's path."""
    session = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{root}{when}"))
    lines, parent = [], None
    for index, text in enumerate(messages):
        role = "assistant" if index % 2 else "user"
        own = str(uuid.uuid5(uuid.UUID(session), str(index)))
        content = [{"type": "text", "text": text}] if index % 2 else text
        record = {"type": role, "message": {"role": role, "content": content}, "uuid": own, "parentUuid": parent}
        record |= {"sessionId": session, "cwd": str(root), "timestamp": (when + timedelta(minutes=index)).isoformat()}
        lines.append(json.dumps(record) + "\n")
        parent = own
    path = Path.home() / ".claude/projects" / Path(root).name / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines), encoding="utf-8")
    return path


def correct_npm(root, days=(0, 1, 2)):
    """One correction on each day, in other words each time: enough for a principle."""
    scolds = ("no, use pnpm not npm", "don't use npm here, use pnpm", "always use pnpm instead of npm")
    packages = ("zod", "dayjs", "pino", "clsx", "immer")
    return [
        converse(
            root,
            day(number),
            f"add {packages[index % 5]}",
            f"Ran npm install {packages[index % 5]}.",
            scolds[index % 3],
        )
        for index, number in enumerate(days)
    ]
