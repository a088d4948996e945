"""What each agent needs in a project's files."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from reflectord.agents.pieces import Block, Member, Piece, Table
from reflectord.recall.channels import AGENTS, BLOCK, CURSOR_RULE
from reflectord.store import files

_HOOK_SECONDS = 10
_END_SECONDS = 3  # It only starts a process.
_CURSOR_HEAD = "---\ndescription: How the user wants work done in this project\nalwaysApply: true\n---\n"
_OUR_HOOK = re.compile(r"""reflectord(?:\.exe)?['"\\]{0,2} hook\b""")


def program() -> list[str]:
    """The bare name suits a file that teammates share, but a virtual environment is not on every agent's PATH."""
    scripts = Path(sys.executable).parent
    folders = [folder for folder in os.get_exec_path() if sys.prefix == sys.base_prefix or Path(folder) != scripts]
    if shutil.which("reflectord", path=os.pathsep.join(folders)):
        return ["reflectord"]
    own = shutil.which("reflectord", path=scripts)
    return [own] if own else [sys.executable, "-P", "-m", "reflectord"]


def principle_channels(agent: str, root: Path, body: str) -> list[Piece]:
    """The files that can carry principles to this agent, the best first."""
    if agent == "codex":  # It follows no import, and runs no hook until the user has trusted it.
        both = [Block("AGENTS.md", BLOCK, body), Block("AGENTS.override.md", BLOCK, body)]
        return [*reversed(both)] if files.read_text(root / "AGENTS.override.md").text else [*both]
    channels: dict[str, Piece] = {
        "claude-code": Block("CLAUDE.md", "agents-import", "@AGENTS.md"),
        "gemini": Block("GEMINI.md", "import", "@./PRINCIPLES.md"),
        "opencode": Member(_opencode_file(root), "instructions", "PRINCIPLES.md", lambda item: item == "PRINCIPLES.md"),
        "openclaw": Block("AGENTS.md", BLOCK, body),
        "cursor": Block(CURSOR_RULE, BLOCK, body, _CURSOR_HEAD),
    }
    return [channels[agent]]


def hooks(agent: str) -> list[Piece]:
    command = shlex.join([*program(), "hook", "--agent", agent])
    file, pieces = AGENTS[agent].hooks, list[Piece]()
    for event in AGENTS[agent].events:
        seconds = _END_SECONDS if event.endswith("End") else _HOOK_SECONDS
        if agent == "cursor":
            pieces.append(Member(file, f"hooks/{event}", {"command": command}, _is_hook, '{\n  "version": 1\n}\n'))
        else:
            hook = {"type": "command", "command": command, "timeout": seconds * (1000 if agent == "gemini" else 1)}
            pieces.append(Member(file, f"hooks/{event}", {"hooks": [hook]}, _is_hook))
    return pieces


def server(agent: str, root: Path) -> list[Piece]:
    command, *arguments = (*program(), "mcp")
    if agent == "opencode":
        return [Member(_opencode_file(root), "mcp/reflectord", {"type": "local", "command": [command, *arguments]})]
    if agent == "codex":
        return [Table(AGENTS[agent].mcp, "mcp_servers.reflectord", {"command": command, "args": arguments})]
    if agent == "cursor":  # It does not start servers in the project.
        arguments += ["--project-root", "${workspaceFolder}"]
    entry = {"command": command, "args": arguments}
    return [Member(AGENTS[agent].mcp, "mcpServers/reflectord", entry)] if AGENTS[agent].mcp else []


def _opencode_file(root: Path) -> str:
    return "opencode.jsonc" if (root / "opencode.jsonc").is_file() else "opencode.json"


def _is_hook(item: object) -> bool:
    return bool(_OUR_HOOK.search(json.dumps(item)))
