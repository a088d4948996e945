"""The instruction files that the project's agents already read."""

import contextlib
from pathlib import Path

from reflectord.errors import InputError
from reflectord.store.workspace import Workspace

_PATTERNS = (
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".cursorrules",
    ".claude/CLAUDE.md",
    ".claude/rules/**/*.md",
    ".cursor/rules/**/*.mdc",
    ".github/copilot-instructions.md",
)


def instruction_files(workspace: Workspace) -> dict[str, str]:
    """Each file's text by its relative path."""
    found = {}
    for path in (path for pattern in _PATTERNS for path in _matches(workspace, pattern)):
        with contextlib.suppress(InputError, OSError):  # A link out of the workspace is not ours to read.
            found[path.relative_to(workspace.root).as_posix()] = workspace.read(path).plain
    return found


def _matches(workspace: Workspace, pattern: str) -> list[Path]:
    try:
        workspace.inside(workspace.root / pattern.partition("*")[0])  # Or a link to `/` would have us walk the disk.
        return sorted(workspace.root.glob(pattern))
    except (InputError, OSError):
        return []
