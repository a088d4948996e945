"""Erasing a conversation, or matching text, from all that is stored for a workspace.

Tombstones without text stay behind, so that the turns are not read in again. The cache is cleaned last: after a death
half way, running it again still finds the turns, and finishes the job.
"""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from reflectord.errors import InputError
from reflectord.jobs.publish import publish
from reflectord.jobs.report import write_report
from reflectord.jobs.run import Run
from reflectord.records.outcomes import outcome_id
from reflectord.records.themes import Theme
from reflectord.store import document, files
from reflectord.store.cursors import CursorTable
from reflectord.store.receipts import ReceiptTable
from reflectord.store.replies import ReplyTable
from reflectord.store.turns import TurnTable
from reflectord.store.vectors import VectorTable
from reflectord.text.plain import unescape_markdown

_SHORTEST = 3
_QUOTE_START = 60  # Enough to know a quote that a summary has clipped.


def _fold(text: str) -> str:
    return " ".join(text.casefold().split())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


@dataclass
class Target:
    text: str = ""
    session: str = ""
    outcomes: set[str] = field(default_factory=set)  # The ids of those found so far.

    def __post_init__(self) -> None:
        self.text = _fold(self.text)
        if bool(self.text) == bool(self.session):
            raise InputError("give either the text to erase, or --session ID")
        if len((self.text or self.session).encode()) < _SHORTEST:
            raise InputError(f"that would match nearly everything; give at least {_SHORTEST} characters")

    def is_in(self, text: str) -> bool:
        return bool(self.text) and any(self.text in _fold(form) for form in {text, unescape_markdown(text)})

    def is_in_record(self, record: object) -> bool:
        return any(
            value in self.outcomes or (value == self.session != "") or self.is_in(value)
            for value in _strings(msgspec.to_builtins(record))
        )

    def is_in_line(self, line: str) -> bool:
        try:
            return self.is_in_record(msgspec.json.decode(line))
        except (msgspec.DecodeError, RecursionError):
            return self.is_in(line) or bool(self.session and self.session in line)


def forget(run: Run, text: str = "", session: str = "") -> Counter[str]:
    """Returns how many of each kind were erased. Where the user's own words in a file match, the receipt says so."""
    workspace, target, table = run.workspace, Target(text, session), TurnTable(run.cache)
    with run.exclusive():
        turns = [turn for turn in table.all(workspace) if target.is_in_record(turn)]
        target.outcomes |= {outcome_id(turn.key) for turn in turns}
        target.outcomes |= {one.id for one in workspace.outcomes.all() if target.is_in_record(one)}
        erased = Counter(turns=len(turns))
        erased["report lines"] = _erase_from_reports(run, target)
        erased["principles"] = _erase_principles(run, target)
        erased["themes"] = _erase_themes(run, target)
        erased["learnings"] = _erase_learnings(run, target)
        erased["proposals"] = len(workspace.proposals.erase(target.is_in_line))
        erased["outcomes"] = len(workspace.outcomes.erase(target.is_in_line))
        workspace.outcomes.remove(target.outcomes)
        if session:
            workspace.activity.erase(target.is_in_line)
        if +erased and not run.dry_run:
            publish(run)
        _clean_cache(run, target, [turn.key for turn in turns])
        if workspace.path("report.html").exists():
            write_report(run)
    return +erased


def _erase_themes(run: Run, target: Target) -> int:
    """A theme that waits is found again next week. One that was decided on keeps the rest of its evidence."""

    def cleaned(theme: Theme) -> Theme:
        kept = tuple(item for item in theme.evidence if not target.is_in_record(item))
        return replace(theme, evidence=kept, count=min(theme.count, len(kept)), rev=0, revised=None)

    log = run.workspace.themes
    before = log.all()
    gone = log.erase(target.is_in_line, tombstones=False)
    decided = [cleaned(theme) for theme in before if theme.id in gone and theme.status != "waiting"]
    log.add(theme for theme in decided if not target.is_in_record(theme))
    return len(gone)


def _erase_learnings(run: Run, target: Target) -> int:
    """A learning that other conversations taught too outlives this one."""
    log = run.workspace.learnings
    if target.text:
        return len(log.erase(target.is_in_line))
    own = {one.id for one in log.all() if one.seen and all(map(target.is_in_record, one.seen))}
    return len(log.erase(lambda line: any(key in line for key in own)))


def _erase_principles(run: Run, target: Target) -> int:
    """A principle is a lesson and not a conversation, so only matching text removes one."""
    workspace, removed = run.workspace, 0
    old = workspace.read(workspace.principles_file)
    text = old.text
    for section in reversed(document.sections(text)):
        if section.id and target.is_in(section.text):
            text, removed = document.remove(text, section), removed + 1
    if removed:
        workspace.edit(workspace.principles_file, old, text)
    if target.is_in(text):
        run.receipt.alert(f"it also stands in your own part of {workspace.principles_file}, which was left alone")
    if target.text:
        for log in (workspace.journal, workspace.history):
            log.erase(target.is_in_line)
    return removed


def _erase_from_reports(run: Run, target: Target) -> int:
    workspace, count = run.workspace, 0
    doomed = (item for theme in workspace.themes.all() for item in theme.evidence if item.id in target.outcomes)
    quotes = {_fold(item.quote)[:_QUOTE_START].strip(" .…") for item in doomed} - {""}
    folders = (workspace.path("weekly-summaries"), workspace.path("retros"))
    paths: list[Path] = [*(workspace.data / "waiting-files").rglob("*.md")]
    for path in (path for folder in folders for path in folder.glob("*.md")):
        with contextlib.suppress(InputError):  # A link that leads elsewhere is none of our files.
            paths.append(workspace.inside(path))
    for path in paths:
        old = files.read_text(path)
        lines = old.text.splitlines(keepends=True)
        folded = (_fold(unescape_markdown(line)) for line in lines)
        kept = [
            line
            for line, plain in zip(lines, folded, strict=True)
            if not (target.is_in(line) or any(quote in plain for quote in quotes))
        ]
        count += len(lines) - len(kept)
        if len(kept) < len(lines) and not run.dry_run:
            files.replace(path, old.encode("".join(kept)))
    return count


def _clean_cache(run: Run, target: Target, keys: list[str]) -> None:
    if run.dry_run:
        return
    CursorTable(run.cache).erase(run.workspace, target.is_in_line)
    ReceiptTable(run.cache).erase(target.is_in_record)
    VectorTable(run.cache).clear()  # They are kept by a hash of their text, so the right ones cannot be picked out.
    ReplyTable(run.cache, run.workspace).clear()  # A reply may say the same in other words.
    TurnTable(run.cache).delete(run.workspace, keys)
    run.cache.scrub()
