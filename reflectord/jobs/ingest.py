"""Bringing the cache of turns up to date with the transcripts on disk."""

import contextlib
import os
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from reflectord.jobs.audience import Listener, other_listeners
from reflectord.jobs.run import Run
from reflectord.records.outcomes import outcome_id
from reflectord.records.turns import Origin, Turn
from reflectord.sources.find import Store, agent_stores, project_stores, walk
from reflectord.sources.formats import recognise
from reflectord.sources.reader import Bookmark, Reader
from reflectord.store import registry
from reflectord.store.cursors import Cursor, CursorTable
from reflectord.store.owners import Owners, checkouts
from reflectord.store.turns import TurnTable
from reflectord.text.redact import redact
from reflectord.text.words import plural

_BATCH = 500  # Turns held in memory before they are stored.
_TELLING_SIZE = 4096  # A conversation that was opened and closed leaves less than this.
_SILENT = "but no human turns; the format may have changed. `reflectord turns` shows how a file is read"


@dataclass(frozen=True)
class StoreHealth:
    agent: str
    folder: Path
    files: int
    bytes: int
    turns: int  # In the files that are there now, whichever project they belong to.
    problem: str = ""


@dataclass(frozen=True)
class _File:
    path: Path
    store: Store
    reader: type[Reader] | None
    signature: str
    size: int
    modified: float

    @property
    def name(self) -> bytes:
        return os.fsencode(self.path)


def ingest(run: Run) -> None:
    """Store what is new for this workspace, and for the other registered ones that stand at the same place."""
    _Pass(run).read_all()


def survey(run: Run) -> list[StoreHealth]:
    """Each place that transcripts are read from. It catches up first, so a dry run suits a caller that only looks."""
    reading = _Pass(run)
    reading.read_all()
    return [reading.health(store) for store in reading.stores]


class _Pass:
    def __init__(self, run: Run) -> None:
        self._run, self._table, self._cursors = run, TurnTable(run.cache), CursorTable(run.cache)
        self._own = Listener(run.workspace, run.settings.sources, self._table)
        self._problems: dict[Store, str] = {}
        self._shared = agent_stores()
        extra = [Store(Path(folder).expanduser()) for folder in run.settings.sources.folders]
        self.stores = [*self._shared, *project_stores(checkouts(run.workspace.home)), *extra]

    def read_all(self) -> None:
        self._apply_settings()
        known = self._cursors.signatures(self._run.workspace, self._own.policy)
        files = {file.name: file for store in reversed(self.stores) for file in self._files(store)}
        self._cursors.drop(self._run.workspace, known.keys() - files.keys())
        changed = [self._recognised(file) for name, file in files.items() if known.get(name) != file.signature]
        # An original is older than its fork, and an agent's own file is preferred to an export of it.
        changed.sort(key=lambda file: (bool(file.reader and file.reader.secondary), file.modified, file.path))
        grown: Counter[Store] = Counter()
        turns: Counter[Store] = Counter()
        done, total = 0, sum(file.size for file in changed)
        for file in changed:
            self._run.progress("Reading transcripts", done, total)
            done += file.size
            try:
                turns[file.store] += self._read(file)
                grown[file.store] += file.size
            except OSError as error:
                self._unreadable(file, error)
        self._run.progress("Reading transcripts", total, total)
        for store, size in grown.items():
            if size >= _TELLING_SIZE and not turns[store]:
                self._alert(store, f"{store.path} has new transcripts {_SILENT}")

    def health(self, store: Store) -> StoreHealth:
        files = self._files(store)
        cursors = (self._cursors.get(self._run.workspace, file.name, self._own.policy) for file in files)
        size, turns = sum(file.size for file in files), sum(cursor.turns for cursor in cursors if cursor)
        silent = not turns and (size >= _TELLING_SIZE or (not files and _holds_data(store.path)))
        problem = self._problems.get(store) or (f"it has files {_SILENT}" if silent else "")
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

    def _files(self, store: Store) -> list[_File]:
        if not os.access(store.path, os.R_OK):
            self._alert(store, f"{store.path} is missing or cannot be read, so its transcripts are passed over")
        files = []
        for path in store.files():
            with contextlib.suppress(OSError):  # Agents delete transcripts while we look.
                files.append(_describe(path, store, store.reader))
        return files

    def _recognised(self, file: _File) -> _File:
        with contextlib.suppress(OSError):  # Reading it will say what is wrong.
            return file if file.reader else replace(file, reader=recognise(file.path))
        return file

    def _read(self, file: _File) -> int:
        """Returns how many turns the file has given so far, to anyone."""
        listeners, bookmark, before = self._start(file)
        if file.reader is None:
            file.path.open("rb").close()
            self._cursors.move(self._run.workspace, file.name, Cursor(self._own.policy, file.signature, 0, "", ""))
            return 0
        reader = file.reader(file.path, bookmark, self._owners.folders)
        batch: defaultdict[Path, list[tuple[Turn, Origin]]] = defaultdict(list)
        sessions, count = set(), 0
        try:
            for count, said in enumerate(reader.read(), 1):
                if not reader.secondary:
                    sessions.add(_storable(said.session))
                elif said.session in self._native:
                    continue
                listener, origin = listeners.get(self._owners.of(said.cwd)), said.origin(_storable(str(file.path)))
                if listener and (refusal := listener.refusal(said, origin)):
                    if listener is self._own:
                        self._run.receipt.skipped[refusal] += 1
                elif listener and (turn := listener.admit(said, origin)):
                    batch[listener.workspace.home].append((turn, origin))
                if count % _BATCH == 0:
                    with self._run.cache.transaction():
                        self._store(batch, listeners)
        except OSError:  # What came before the damage is good, and the cursor stays.
            with self._run.cache.transaction():
                self._store(batch, listeners)
            raise
        turns = reader.talk.turns if reader.bookmark.offset else max(count, before)
        with self._run.cache.transaction():
            self._store(batch, listeners)
            self._cursors.add_native_sessions(sessions)
            self._move(file, reader, turns, listeners)
        self._account(reader)
        return turns

    def _start(self, file: _File) -> tuple[dict[Path | None, Listener], Bookmark | None, int]:
        """Who shares this reading, and from where: all that lag if it is from the start, else those level with us."""
        own = self._cursors.get(self._run.workspace, file.name, self._own.policy)
        listeners: dict[Path | None, Listener] = {self._run.workspace.home: self._own}
        state = own.words or own.bookmark if own else ""
        for other in self._others if file.store in self._shared else ():
            cursor = self._cursors.get(other.workspace, file.name, other.policy)
            if own is None and (cursor is None or cursor.signature != file.signature):
                listeners[other.workspace.home] = other
            elif own and cursor and cursor.bookmark == own.bookmark:
                listeners[other.workspace.home], state = other, cursor.words or state
        return listeners, msgspec.json.decode(state, type=Bookmark) if state else None, own.turns if own else 0

    def _store(self, batch: dict[Path, list[tuple[Turn, Origin]]], listeners: dict[Path | None, Listener]) -> None:
        for home, turns in batch.items():
            self._table.add(listeners[home].workspace, turns)
        if turns := batch.get(self._run.workspace.home, []):
            self._run.receipt.read["new turns"] += len(turns)
        batch.clear()

    def _move(self, file: _File, reader: Reader, turns: int, listeners: dict[Path | None, Listener]) -> None:
        talk, bare = reader.talk, reader.saved(words=False)
        owner = listeners.get(self._owners.of(talk.cwd)) if reader.bookmark.offset else None
        for listener in listeners.values():
            keeps = listener is owner and listener.may_keep_words(talk, str(file.path))
            cursor = Cursor(listener.policy, file.signature, turns, bare, reader.saved(words=True) if keeps else "")
            self._cursors.move(listener.workspace, file.name, cursor)

    def _account(self, reader: Reader) -> None:
        receipt = self._run.receipt
        receipt.read["transcripts"] += 1
        for what, count in reader.skipped.items():
            receipt.skipped[what] += count
        if reader.skipped and not any(note.startswith("skipped ") for note in receipt.notes):
            receipt.note(f"skipped {redact(_storable(reader.first_problem))}")

    def _unreadable(self, file: _File, error: OSError) -> None:
        self._run.receipt.skipped["unreadable transcripts"] += 1
        self._alert(file.store, f"could not read {file.path}: {error.strerror or error}")

    def _alert(self, store: Store, problem: str) -> None:
        """Only a store's first problem is told."""
        self._run.receipt.alert(self._problems.setdefault(store, redact(_storable(problem))))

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


def _describe(path: Path, store: Store, reader: type[Reader] | None) -> _File:
    # In a folder of unknown formats, any file may be a database with a write-ahead log.
    companions = reader.companions(path) if reader else [Path(f"{path}-wal")]
    stats = [path.stat(), *(other.stat() for other in companions if other.exists())]
    signature = " ".join(f"{stat.st_size}:{stat.st_mtime_ns}" for stat in stats)
    return _File(path, store, reader, signature, stats[0].st_size, stats[0].st_mtime)


def _holds_data(folder: Path) -> bool:
    return any(path.stat().st_size >= _TELLING_SIZE and path.suffix != ".md" for path in walk(folder))


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()
