"""The workspaces that one pass over the transcripts serves, and which turns each of them takes."""

import contextlib
import os
from collections import defaultdict
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

import msgspec

from reflectord.errors import ReflectordError
from reflectord.jobs.run import Run, settings_for
from reflectord.records.base import make_id
from reflectord.records.outcomes import outcome_id
from reflectord.records.turns import Origin, Turn, secondary_key
from reflectord.settings.sources import SourceSettings
from reflectord.sources.conversation import MAX_TASK, Conversation, Said
from reflectord.sources.copies import Seen
from reflectord.sources.find import Store
from reflectord.store import registry
from reflectord.store.turns import TurnTable
from reflectord.store.workspace import Workspace
from reflectord.text.words import clip

_READERS_VERSION = "1"  # Raise it when a reader learns to find more, and every transcript is read again.
_SHORTEST_ID = 8


@dataclass
class Listener:
    workspace: Workspace
    settings: SourceSettings
    table: TurnTable
    _admitted: list[tuple[Turn, Origin]] = field(default_factory=list)
    _unspoken: set[str] = field(default_factory=set)  # Forgotten turns, as they would be quoted as a task.
    _censored: set[str] = field(default_factory=set)  # Their conversations.

    @cached_property
    def policy(self) -> str:
        """What was passed over under one policy is read again under another."""
        return make_id(_READERS_VERSION, self.settings.model_dump_json(exclude={"folders"}))

    @cached_property
    def folders(self) -> list[Store]:
        return [Store(Path(folder).expanduser()) for folder in self.settings.folders]

    def refusal(self, turn: Turn | Said | Conversation, origin: Origin) -> str:
        """What the settings leave this turn out as; empty if they take it."""
        if origin.speaker == "machine":
            return "machine prompts"
        if origin.speaker == "headless" and not self.settings.headless:
            return "headless prompts"
        if origin.speaker == "group" and not self.settings.group_chats:
            return "group chat turns"
        return "excluded turns" if self._excludes(turn.session, turn.agent, turn.cwd, origin.file) else ""

    def _excludes(self, session: str, agent: str, *paths: str) -> bool:
        for entry in self.settings.exclude:
            if entry.lower() in (agent, session.lower()) or (len(entry) >= _SHORTEST_ID and session.startswith(entry)):
                return True
            pattern = os.path.expanduser(entry).rstrip("/")  # noqa: PTH111
            if pattern and any(fnmatchcase(f"{path}/", f"{pattern.removesuffix('/*')}/*") for path in paths):
                return True
        return False

    def admit(self, said: Said, origin: Origin) -> bool:
        """Take the turn for the next `store`, unless the workspace has it or has forgotten it."""
        turn = said.turn()
        exported = secondary_key(turn.session, turn.text)
        if self._forgotten and {outcome_id(turn.key), outcome_id(exported)} & self._forgotten:
            self._unspoken.add(clip(turn.text, MAX_TASK))
            self._censored.add(said.session)
            return False
        if turn.task in self._unspoken:
            turn = msgspec.structs.replace(turn, task="")
        # With a new cache, only the outcomes can tell from which copy a turn was first read.
        if origin.secondary and self._has_other_outcome(turn):
            return False
        if not origin.secondary and outcome_id(exported) in self._outcomes and not self._seen.has(exported):
            turn = msgspec.structs.replace(turn, key=exported)
        if new := self._seen.admit(turn, origin, unanchored=said.unanchored):
            self._admitted.append((new, origin))
        return new is not None

    def store(self) -> None:
        """In the caller's transaction."""
        admitted, self._admitted = self._admitted, []
        if admitted:
            self.table.add(self.workspace, admitted)

    def may_keep_words(self, talk: Conversation, file: str) -> bool:
        """Whether a conversation's last words may wait in the cursor for its next turn."""
        return talk.session not in self._censored and not self.refusal(talk, Origin(file=file, speaker=talk.speaker))

    def _has_other_outcome(self, turn: Turn) -> bool:
        words = " ".join(turn.text.split())
        quotes = self._quotes.get(turn.session, ())
        return outcome_id(turn.key) not in self._outcomes and any(quote in words for quote in quotes)

    @cached_property
    def _seen(self) -> Seen:
        return Seen(self.table.with_origins(self.workspace))

    @cached_property
    def _forgotten(self) -> set[str]:
        return self.workspace.outcomes.removed()

    @cached_property
    def _outcomes(self) -> dict[str, tuple[str, str]]:
        return {outcome.id: (outcome.session, outcome.quote) for outcome in self.workspace.outcomes.all()}

    @cached_property
    def _quotes(self) -> dict[str, list[str]]:
        quotes = defaultdict(list)
        for session, quote in self._outcomes.values():
            if session and quote:
                quotes[session].append(" ".join(quote.split()).strip("…"))
        return quotes


def other_listeners(run: Run, table: TurnTable) -> list[Listener]:
    """The registered workspaces that are neither paused nor disabled. A broken one is left to its own run."""
    listeners = []
    for entry in registry.registered():
        workspace = Workspace(Path(entry.root), run.dry_run)
        if entry.paused or workspace.home == run.workspace.home or not workspace.root.is_dir():
            continue
        with contextlib.suppress(ReflectordError, OSError):
            settings = settings_for(workspace)
            workspace.outcomes.removed()
            if settings.enabled:
                listeners.append(Listener(workspace, settings.sources, table))
    return listeners
