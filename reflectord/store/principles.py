"""The principles: PRINCIPLES.md, read together with its history.

A change touches two files, so it goes into the journal first. `settle` then edits the document, appends to the
history and empties the journal, and can be repeated after a death at any point. While the workspace is held the
journal simply waits. Readers see its changes as made.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reflectord.errors import InputError, ReflectordError
from reflectord.records.base import make_id
from reflectord.records.principles import Change, Principle
from reflectord.store import document, files
from reflectord.store.document import Section
from reflectord.store.workspace import Workspace
from reflectord.text.encoding import Decoded


@dataclass(frozen=True)
class _View:
    file: Decoded
    text: str  # With the journal's changes made.
    pending: list[Change]  # Those of the journal that still apply.
    history: dict[str, list[Change]]  # By principle id, in order, the pending ones included.
    sections: dict[str, Section]  # By principle id.


class Principles:
    """A snapshot: make a new one after a change."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._view = _read(workspace)

    def all(self) -> list[Principle]:
        """Those in the file, in its order, then those that only the history knows."""
        history, present = self._view.history, self._view.sections
        return [_active(key, section, history.get(key, [])) for key, section in present.items()] + [
            _gone(key, changes) for key, changes in history.items() if key not in present
        ]

    def active(self) -> list[Principle]:
        return [principle for principle in self.all() if principle.status == "active"]

    def find(self, wanted: str) -> Principle:
        """By id, the start of an id, or name."""
        folded, known = wanted.strip().casefold(), self.all()
        exact = [one for one in known if folded in (one.id, one.name.casefold())]
        matches = exact[:1] or [one for one in known if one.id.startswith(folded) or folded in one.name.casefold()]
        if len(matches) != 1:
            problem = f"matches {len(matches)} principles" if matches else "is no principle's id or name"
            raise InputError(f"{wanted!r} {problem}; `reflectord principles list --all` shows them")
        return matches[0]

    def history(self, principle_id: str | None = None) -> list[Change]:
        """Oldest first."""
        if principle_id:
            return self._view.history.get(principle_id, [])
        changes = (change for changes in self._view.history.values() for change in changes)
        return sorted(changes, key=lambda change: (change.timestamp, change.step))

    def text_of(self, principle_id: str) -> str | None:
        section = self._view.sections.get(principle_id)
        return section.text if section else None

    def refuse_conflict(self) -> None:
        files.refuse_conflict(self._workspace.principles_file, self._view.file.plain)

    def record(self, changes: Sequence[Change]) -> None:
        """Make these changes, each of which gives its section's text before and after."""
        self.refuse_conflict()
        _, fitting = _apply(self._view.text, self._view.file.newline, list(changes), self._view.history)
        if len(fitting) < len(changes):
            raise ReflectordError(f"{self._workspace.principles_file} has an unclosed comment or code fence; close it")
        self._workspace.journal.add(changes)
        settle(self._workspace)


def settle(workspace: Workspace) -> None:
    """Carry out the journal, unless the workspace is held. The caller keeps other jobs out."""
    if workspace.held or workspace.dry_run or not workspace.journal.path.exists():
        return
    view = _read(workspace)
    if view.pending:
        workspace.edit(workspace.principles_file, view.file, view.text)
        workspace.history.add(view.pending)
    workspace.journal.path.unlink()


def _read(workspace: Workspace) -> _View:
    file = workspace.read(workspace.principles_file)
    history = _by_principle(workspace.history.all())
    journal = [change for change in workspace.journal.all() if workspace.history.get(change.id) is None]
    text, pending = _apply(file.text, file.newline, journal, history)
    history = _by_principle(workspace.history.all() + pending)
    return _View(file, text, pending, history, _identify(text, history))


def _id_from_name(name: str) -> str:
    return make_id("principle", " ".join(name.casefold().split()))


def _by_principle(changes: list[Change]) -> dict[str, list[Change]]:
    grouped = defaultdict(list)
    for change in sorted(changes, key=lambda change: (change.step, change.timestamp)):
        grouped[change.principle_id or _id_from_name(change.principle)].append(change)
    return dict(grouped)


def _identify(text: str, history: dict[str, list[Change]]) -> dict[str, Section]:
    """A section without an id comment is known by its name."""
    named = {changes[-1].principle.casefold(): key for key, changes in history.items()}
    found: dict[str, Section] = {}
    for section in document.sections(text):
        key = section.id or named.get(section.name.casefold()) or _id_from_name(section.name)
        while key in found:
            key = make_id("twin", key)
        found[key] = section
    return found


def _apply(
    text: str, newline: str, changes: list[Change], history: dict[str, list[Change]]
) -> tuple[str, list[Change]]:
    """The text with these changes, and those that hold in it. One to a section since edited by hand is dropped."""
    made: list[Change] = []
    for key, steps in _by_principle(changes).items():
        section, wanted = _identify(text, history).get(key), steps[-1].updated
        current = section.text if section else None
        if document.same(current, wanted):
            made += steps
        elif any(document.same(current, step.previous) for step in steps):
            edited = _edit(text, section, wanted, newline)
            if wanted is None or any(document.same(one.text, wanted) for one in document.sections(edited)):
                text = edited
                made += steps
    return text, made


def _edit(text: str, section: Section | None, wanted: str | None, newline: str) -> str:
    if section is None:
        return document.insert(text if text.strip() else document.NEW_FILE, wanted or "", newline)
    return document.remove(text, section) if wanted is None else document.replace(text, section, wanted, newline)


def _active(key: str, section: Section, changes: list[Change]) -> Principle:
    ours = changes and changes[-1].author == "reflectord" and document.same(changes[-1].updated, section.text)
    added = [change for change in changes if change.updated and not change.previous]
    adopted = added[-1].timestamp if added else None
    rewordings = [change.timestamp for change in changes if change.updated and change.previous]
    return Principle(
        id=key,
        name=section.name,
        statement=section.statement,
        in_practice=section.in_practice,
        origin=section.origin,
        owner="reflectord" if ours else "user",
        adopted=adopted,
        reworded=max((moment for moment in rewordings if not adopted or moment >= adopted), default=None),
        theme=_theme(changes),
    )


def _gone(key: str, changes: list[Change]) -> Principle:
    last = changes[-1]
    text = next((text for change in reversed(changes) if (text := change.updated or change.previous)), "")
    parsed = document.sections(text)  # reflector's history holds a bare excerpt instead of a section.
    ended = last.action in ("archive", "reject") or (last.action == "undo" and not last.updated)
    return Principle(
        id=key,
        name=last.principle,
        statement=parsed[0].statement if parsed else text or last.principle,
        in_practice=parsed[0].in_practice if parsed else "",
        owner=changes[0].author,
        status="missing" if not ended else "archived" if last.action == "archive" else "rejected",
        adopted=changes[0].timestamp,
        ended=last.timestamp if ended else None,
        theme=_theme(changes),
    )


def _theme(changes: list[Change]) -> str | None:
    return next((change.theme for change in reversed(changes) if change.theme), None)
