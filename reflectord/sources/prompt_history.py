"""The lists of typed prompts that Claude Code and Codex keep beside their transcripts.

Claude Code's outlives the transcripts, so it fills in older history. Codex's names no project, so only
`turns` reads it.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from reflectord.records.base import make_id
from reflectord.sources.claude_code import config_folder, typed_text
from reflectord.sources.conversation import Conversation, Said
from reflectord.sources.json_lines import JsonLines
from reflectord.sources.values import Json, string, time_of
from reflectord.sources.wrappers import is_command


class _History(JsonLines):
    secondary = True

    @classmethod
    def holds(cls, path: Path) -> bool:
        return path.name == "history.jsonl"

    def read(self) -> Iterator[Said]:
        """Always whole: it is small, it may be trimmed in place, and its conversations are interleaved."""
        self._talks: dict[str, Conversation] = {}
        yield from super().read()
        self.restart()

    def _prompt(self, session: str, cwd: str, text: str, stamp: object) -> list[Said]:
        time, text = time_of(stamp), typed_text(text)
        if time is None or is_command(text):
            return []
        name = session or f"{time:%Y-%m-%d}-{make_id(cwd)[:6]}"
        talk = self._talks.setdefault(name, Conversation(agent=self.agent, session=name))
        talk.cwd = cwd
        heard = talk.heard(text, None, time)
        for said in heard:
            said.unanchored = not session
        return heard


class ClaudeCodeHistory(_History):
    agent = "claude-code"

    @classmethod
    def stores(cls) -> list[Path]:
        return [config_folder() / "history.jsonl"]

    @classmethod
    def recognises(cls, path: Path, head: list[Json]) -> bool:
        return any({"display", "timestamp"} <= record.keys() for record in head)

    def take(self, record: Json) -> Iterable[Said]:
        session, cwd = string(record, "sessionId"), string(record, "project")
        return self._prompt(session, cwd, string(record, "display"), record.get("timestamp"))


class CodexHistory(_History):
    agent = "codex"

    @classmethod
    def recognises(cls, path: Path, head: list[Json]) -> bool:
        return any({"session_id", "ts", "text"} <= record.keys() and "role" not in record for record in head)

    def take(self, record: Json) -> Iterable[Said]:
        return self._prompt(string(record, "session_id"), "", string(record, "text"), record.get("ts"))
