"""Engines that are programs: the user's own coding agent, or any command."""

import contextlib
import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from reflectord.llm.engine import Answer, Engine, EngineError, Request
from reflectord.llm.process import run_program

_ROLE = "You answer one request from the program reflectord, with JSON in the shape that it asks for."
# Given as settings, since Codex ignores one that it does not know but refuses an unknown `--disable`.
_CODEX_FEATURES = (
    "shell_tool", "unified_exec", "view_image", "multi_agent", "apps", "plugins", "hooks", "memories", "goals",
    "image_generation", "browser_use", "computer_use", "tool_suggest", "shell_snapshot", "sleep_tool",
    "daemon_auto_start", "unbounded_connection_retries",
)  # fmt: skip
_CODEX_SETTINGS = ('web_search="disabled"', 'history.persistence="none"', "project_doc_max_bytes=0", "notify=[]")


@dataclass(frozen=True)
class Command:
    arguments: tuple[str, ...]
    timeout: float
    files: dict[str, str] = field(default_factory=dict)
    structured: bool = False

    @property
    def identity(self) -> str:
        return shlex.join(self.arguments)

    def answer(self, request: Request) -> Answer:
        done = run_program(self.arguments, request.text, self.timeout, self.files)
        if done.code:
            raise done.failure()
        return Answer(done.output)


class _Usage(msgspec.Struct):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0

    def answer(self, text: str) -> Answer:
        read = self.input_tokens + self.cache_creation_input_tokens + self.cache_read_input_tokens
        return Answer(text, read or None, self.output_tokens or None)


class _ClaudeResult(msgspec.Struct):
    is_error: bool = False
    result: str = ""
    structured_output: Any = None
    usage: _Usage = msgspec.field(default_factory=_Usage)


@dataclass(frozen=True)
class ClaudeCode:
    model: str
    timeout: float
    structured: bool = True

    @property
    def identity(self) -> str:
        return f"claude-code {self.model}"

    def answer(self, request: Request) -> Answer:
        arguments = ["claude", "--print", "--safe-mode", "--no-session-persistence", "--strict-mcp-config"]
        arguments += ["--tools", "", "--max-turns", "3", "--system-prompt", _ROLE, "--output-format", "json"]
        arguments += ["--json-schema", json.dumps(request.schema), *_choice(self.model)]
        done = run_program(arguments, request.text, self.timeout)
        try:
            found = msgspec.json.decode(done.output, type=_ClaudeResult | list[_ClaudeResult])
            result = found[-1] if isinstance(found, list) else found  # Its `verbose` setting lists every event.
        except (msgspec.DecodeError, IndexError):
            raise done.failure() from None
        if (done.code or result.is_error) and not result.usage.output_tokens:
            raise done.failure(result.result)
        given = result.structured_output
        return result.usage.answer(result.result if given is None else json.dumps(given))


class _CodexPart(msgspec.Struct):
    type: str = ""
    text: str = ""
    message: str = ""


class _CodexEvent(msgspec.Struct):
    item: _CodexPart | None = None
    error: _CodexPart | None = None
    usage: _Usage | None = None


@dataclass(frozen=True)
class Codex:
    model: str
    timeout: float
    structured: bool = True

    @property
    def identity(self) -> str:
        return f"codex {self.model}"

    def answer(self, request: Request) -> Answer:
        settings = [*_CODEX_SETTINGS, *(f"features.{name}=false" for name in _CODEX_FEATURES)]
        settings += [f"mcp_servers.{name}.enabled=false" for name in self._servers(settings)]
        arguments = ["codex", "exec", "--ephemeral", "--sandbox", "read-only", "--skip-git-repo-check", "--json"]
        arguments += [*_overrides(settings), "--output-schema", "schema.json", *_choice(self.model), "-"]
        done = run_program(arguments, request.text, self.timeout, {"schema.json": json.dumps(request.schema)})
        events: list[_CodexEvent] = []
        for line in done.output.split("\n"):
            with contextlib.suppress(msgspec.DecodeError):
                events.append(msgspec.json.decode(line, type=_CodexEvent))
        if done.code:
            raise done.failure(next((event.error.message for event in events if event.error), ""))
        said = [event.item.text for event in events if event.item and event.item.type == "agent_message"]
        return next((event.usage for event in events if event.usage), _Usage()).answer("".join(said[-1:]))

    def _servers(self, settings: list[str]) -> list[str]:
        """The user's MCP servers, which can only be turned off by name."""
        done = run_program(["codex", *_overrides(settings), "mcp", "list", "--json"], "", self.timeout)
        if done.code:
            raise done.failure()
        try:
            return [server["name"] for server in json.loads(done.output)]
        except (ValueError, TypeError, KeyError):
            raise EngineError("codex did not list its MCP servers, so they cannot be turned off") from None


def opencode(model: str, timeout: float) -> Command:
    """Not tested against the real program."""
    settings = json.dumps({"permission": {"*": "deny"}, "share": "disabled"})
    return Command(("opencode", "run", *_choice(model)), timeout, {"opencode.json": settings})


def antigravity(model: str, timeout: float) -> Command:
    """Not tested against the real program."""
    return Command(("agy", *_choice(model), "--print", "Answer the request on standard input. Use no tools."), timeout)


def _choice(model: str) -> list[str]:
    return ["--model", model] if model else []


def _overrides(settings: list[str]) -> list[str]:
    return [part for setting in settings for part in ("-c", setting)]


AGENTS: dict[str, Callable[[str, float], Engine]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "opencode": opencode,
    "antigravity": antigravity,
}
