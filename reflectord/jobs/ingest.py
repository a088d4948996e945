"""Bringing the cache of turns up to date with the transcripts on disk."""

import contextlib
import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from reflectord.jobs.audience import Listener, other_listeners
from reflectord.jobs.run import Run
from reflectord.records.outcomes import outcome_id
from reflectord.sources.conversation import Said
from reflectord.sources.find import Store, Transcript, agent_stores, project_stores, walk
from reflectord.sources.reader import Bookmark, Reader
from reflectord.sources.values import encodable
from reflectord.store import registry
from reflectord.store.cursors import Cursor, CursorTable
from reflectord.store.owners import Owners, checkouts
from reflectord.store.turns import TurnTable
from reflectord.text.redact import redact
from reflectord.text.words import plural

_BATCH = 500  # Turns held in memory before they are stored.
_TELLING_SIZE = 4096  # A conversation that was opened and closed leaves less than this.
_SILENT = "but no human turns; the format may have changed. `reflectord turns FILE` shows how one is read"

_Listeners = dict[Path | None, Listener]  # By their home.


@dataclass(frozen=True)
class StoreHealth:
    agent: str
    folder: Path
    files: int
    bytes: int
    turns: int  # In the files that are there now, whichever project they belong to.
    problem: str = ""


def ingest(run: Run) -> None:
    """Store what is new for this workspace, and for the other registered ones that stand at the same place."""
    _Pass(run).read_all()


def survey(run: Run) -> list[StoreHealth]:
    """Each place that transcripts are read from. It catches up first, so a caller that only looks needs a dry run."""
    reading = _Pass(run)
    reading.read_all()
    return [reading.health(store) for store in reading.stores]


class _Pass:
    def __init__(self, run: Run) -> None:
        self._run, self._table, self._cursors = run, TurnTable(run.cache), CursorTable(run.cache)
        self._own = Listener(run.workspace, run.settings.sources, self._table)
        self._problems: dict[Store, str] = {}
        self._understood: set[Store] = set()
        self._shared = agent_stores()
        self.stores = [*self._shared, *project_stores(checkouts(run.workspace.home)), *self._own.folders]

    def read_all(self) -> None:
        self._apply_settings()
        changed = self._changed_files()
        grown: Counter[Store] = Counter()
        done, total = 0, sum(file.size for file in changed)
        for file in changed:
            self._run.progress("Reading transcripts", done, total)
            done += file.size
            try:
                self._read(file)
                grown[file.store] += file.size if file.reader or file.path.suffix == ".jsonl" else 0
            except OSError as error:
                self._run.receipt.skipped["unreadable transcripts"] += 1
                self._alert(file.store, f"could not read {file.path}: {error.strerror or error}")
        self._run.progress("Reading transcripts", total, total)
        for store, size in grown.items():
            if size >= _TELLING_SIZE and store not in self._understood:
                self._alert(store, f"{store.path} has new transcripts {_SILENT}")

    def health(self, store: Store) -> StoreHealth:
        files = store.files()
        cursors = (self._cursors.get(self._run.workspace, file.name, self._own.policy) for file in files)
        size, turns = sum(file.size for file in files), sum(cursor.turns for cursor in cursors if cursor)
        silent = not turns and (size >= _TELLING_SIZE or (not files and _holds_data(store.path)))
        problem = self._problems.get(store) or (f"{store.path} has files {_SILENT}" if silent else "")
        return StoreHealth(store.agent, store.path, len(files), size, turns, problem)

    def _apply_settings(self) -> None:
        """Let go of the turns that the settings no longer take. Their outcomes are the user's to forget."""
        workspace, own = self._run.workspace, self._own
        if self._cursors.policy(workspace) == own.policy:
            return
        keys = [turn.key for turn, origin in self._table.with_origins(workspace) if own.refusal(turn, origin)]
        with self._run.cache.transaction():
            self._table.drop(workspace, keys)
            self._cursors.set_policy(workspace, own.policy)
        if keys and (kept := len({*map(outcome_id, keys)} & {outcome.id for outcome in workspace.outcomes.all()})):
            self._run.receipt.alert(
                f"conversations that `[sources]` now leaves out had given {plural(kept, 'outcome')}; "
                "`reflectord forget` erases a conversation's outcomes"
            )

    def _changed_files(self) -> list[Transcript]:
        """In the order to read them: an original before its fork, and an agent's own file before an export of it."""
        for store in self.stores:
            if not os.access(store.path, os.R_OK):
                self._alert(store, f"{store.path} is missing or cannot be read, so its transcripts are passed over")
        known = self._cursors.signatures(self._run.workspace, self._own.policy)
        files = {file.name: file for store in reversed(self.stores) for file in store.files()}
        if gone := known.keys() - files.keys():
            with self._run.cache.transaction():
                self._cursors.drop(self._run.workspace, gone)
        changed = (file for name, file in files.items() if known.get(name) != file.signature)
        return sorted(changed, key=lambda file: (_is_secondary(file), file.modified, file.path))

    def _read(self, file: Transcript) -> None:
        listeners, bookmark, turns = self._start(file)
        if file.reader is None:
            self._cursors.move(self._run.workspace, file.name, Cursor(self._own.policy, file.signature, 0, "", ""))
            return
        reader = file.reader(file.path, bookmark, self._owners.folders)
        sessions, count = set(), 0
        try:
            for count, said in enumerate(reader.read(), 1):
                if not reader.secondary:
                    sessions.add(encodable(said.session))
                if not reader.secondary or said.session not in self._native:
                    self._offer(said, file, listeners)
                if count % _BATCH == 0:
                    self._store(listeners)
        except OSError:  # What came before the damage is good, but the cursor stays.
            self._store(listeners)
            raise
        turns = reader.talk.turns if reader.bookmark.offset else max(count, turns)
        with self._run.cache.transaction():
            for listener in listeners.values():
                listener.store()
            self._cursors.add_native_sessions(sessions)
            self._move_cursors(file, reader, turns, listeners)
        self._account(file, reader, turns)

    def _start(self, file: Transcript) -> tuple[_Listeners, Bookmark | None, int]:
        """Who shares this reading, and from where: all that lag if it is from the start, else those level with us."""
        own = self._cursors.get(self._run.workspace, file.name, self._own.policy)
        listeners: _Listeners = {self._run.workspace.home: self._own}
        state = (own.words or own.bookmark) if own else ""
        for other in self._others:
            if file.store not in self._shared and file.store not in other.folders:
                continue
            cursor = self._cursors.get(other.workspace, file.name, other.policy)
            if own is None and (cursor is None or cursor.signature != file.signature):
                listeners[other.workspace.home] = other
            elif own and cursor and cursor.bookmark == own.bookmark:
                listeners[other.workspace.home], state = other, cursor.words or state
        return listeners, msgspec.json.decode(state, type=Bookmark) if state else None, own.turns if own else 0

    def _offer(self, said: Said, file: Transcript, listeners: _Listeners) -> None:
        receipt, owner = self._run.receipt, self._owners.of(said.cwd)
        if listener := listeners.get(owner):
            origin = said.origin(encodable(str(file.path)))
            refusal = listener.refusal(said, origin)
            if refusal and listener is self._own:
                receipt.skipped[refusal] += 1
            elif not refusal and listener.admit(said, origin) and listener is self._own:
                receipt.read["new turns"] += 1
        elif owner is None and file.store.reader is None and said.cwd in ("", str(file.path.parent)):
            receipt.skipped["turns without a project"] += 1
            self._alert(file.store, f"{file.path} names no project; give it a `cwd`, or keep it in the project")

    def _store(self, listeners: _Listeners) -> None:
        with self._run.cache.transaction():
            for listener in listeners.values():
                listener.store()

    def _move_cursors(self, file: Transcript, reader: Reader, turns: int, listeners: _Listeners) -> None:
        wordless = "" if reader.secondary else reader.saved(words=False)
        owner = listeners.get(self._owners.of(reader.talk.cwd)) if reader.bookmark.offset else None
        for listener in listeners.values():
            keeps = listener is owner and listener.may_keep_words(reader.talk, str(file.path))
            cursor = Cursor(listener.policy, file.signature, turns, wordless, reader.saved(words=True) if keeps else "")
            self._cursors.move(listener.workspace, file.name, cursor)

    def _account(self, file: Transcript, reader: Reader, turns: int) -> None:
        receipt = self._run.receipt
        receipt.read["transcripts"] += 1
        if turns or reader.talk.commanded:
            self._understood.add(file.store)
        for what, count in reader.skipped.items():
            if not receipt.skipped.get(what):
                receipt.note(f"skipped {redact(encodable(reader.first_problem))}")
            receipt.skipped[what] += count

    def _alert(self, store: Store, problem: str) -> None:
        """Only a store's first problem is told."""
        self._run.receipt.alert(self._problems.setdefault(store, redact(encodable(problem))))

    @cached_property
    def _others(self) -> list[Listener]:
        return other_listeners(self._run, self._table)

    @cached_property
    def _owners(self) -> Owners:
        return Owners([self._run.workspace.home, *(Path(entry.root) for entry in registry.registered())])

    @cached_property
    def _native(self) -> set[str]:
        """First needed when every native file has been read."""
        return self._cursors.native_sessions()


def _is_secondary(file: Transcript) -> bool:
    with contextlib.suppress(OSError):  # Reading it will say what is wrong.
        return bool(file.reader and file.reader.secondary)
    return False


def _holds_data(folder: Path) -> bool:
    """The sign of transcripts under names that we do not know."""
    return any(".jsonl" in path.name or path.suffix in (".db", ".sqlite") for path in walk(folder))
