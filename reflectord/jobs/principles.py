"""Changing principles: by a job, on the user's word, or by noticing what they did to the file."""

import contextlib
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

from msgspec.structs import replace

from reflectord.errors import InputError
from reflectord.jobs.publish import publish
from reflectord.jobs.run import Run
from reflectord.records.base import make_id
from reflectord.records.principles import Author, Change, Edit, Principle
from reflectord.records.proposals import Proposal
from reflectord.records.themes import Draft, Theme
from reflectord.store import document
from reflectord.store.principles import Principles
from reflectord.text.plain import printable
from reflectord.text.redact import redact
from reflectord.text.words import clip, plural

MAX_LENGTH = 4000
_ORIGINS = {"correction": "Repeated corrections", "reminder": "Repeated reminders", "praise": "Repeated praise"}
_CITED = 20  # Evidence ids in a line of the history.


def draft_of(statement: str, name: str | None = None, in_practice: str = "") -> Draft:
    """A principle in the user's own words."""
    given = (statement, name or "", in_practice)
    statement, name, in_practice = (" ".join(redact(printable(text)).split()) for text in given)
    if not statement or len(statement) + len(name) + len(in_practice) > MAX_LENGTH:
        raise InputError(f"a principle needs a statement, and at most {MAX_LENGTH:,} characters in all")
    return Draft(
        name=name or clip(statement, 60).rstrip(".") or statement, statement=statement, in_practice=in_practice
    )


def apply_edits(run: Run, edits: Sequence[Edit], author: Author) -> list[Change]:
    """Make the edits as one step: after a death, all of them are made or none."""
    with run.exclusive():
        book = Principles(run.workspace)
        changes = [change for edit in edits for change in _changes(run, book, edit, author)]
        if changes:
            book.record(changes)
            _link_themes(run, changes)
            publish(run)
    return changes


def settle_proposal(run: Run, proposal: Proposal, accepted: bool) -> None:
    """Carry out the user's answer to a proposal of kind `principle`."""
    edit = proposal.edit
    with run.exclusive():
        book = Principles(run.workspace)
        if edit and edit.principle and book.find(edit.principle).status == "missing":
            _confirm_or_restore(run, book, book.find(edit.principle), gone=accepted)
        elif edit and accepted:
            apply_edits(run, [edit], "user")
        elif edit and edit.action == "add" and (theme := run.workspace.themes.get(edit.theme or "")):
            run.workspace.themes.save([replace(theme, status="dismissed")])
        run.workspace.proposals.save([replace(proposal, status="accepted" if accepted else "rejected")])


def undo(run: Run, principle: Principle | None) -> list[Change]:
    """Take back the last change to this principle, or to any. Undoing a replacement restores what it replaced."""
    with run.exclusive():
        book = Principles(run.workspace)
        undone = {change.undoes for change in book.history()}
        open_ = [
            change
            for change in book.history(principle.id if principle else None)
            if change.principle_id and change.id not in undone and change.action != "undo" and not change.noticed
            if not _lost_in_merge(change, book.history(change.principle_id))
        ]
        if not open_:
            raise InputError("there is no change to undo; `reflectord principles history` shows them all")
        last = open_[-1]
        together = [
            change
            for change in book.history()
            if change.id not in undone and (change.replaced_by == last.id or last.replaced_by == change.id)
        ]
        changes = [_reverse(run, book, old) for old in (last, *together)]
        book.record(changes)
        _link_themes(run, changes)
        publish(run)
    return changes


def _reverse(run: Run, book: Principles, old: Change) -> Change:
    if not document.same(book.text_of(old.principle_id), old.updated):
        raise InputError(f'"{old.principle}" has been edited since that change; edit PRINCIPLES.md instead')
    past, text = book.history(old.principle_id), old.previous
    if old.action == "reject":  # The section was gone already, so its text is in an earlier change.
        text = next((change.updated for change in reversed(past) if change.updated), None)
    return replace(
        _step(run, book, old.principle_id, old.principle, "undo", text, f"undoes `{old.action}`"), undoes=old.id
    )


def _lost_in_merge(change: Change, past: Sequence[Change]) -> bool:
    return [one for one in past if one.step == change.step][-1].id != change.id


def notice_hand_edits(run: Run) -> None:
    """Enter in the history what the user wrote or reworded, so that measuring can start from there."""
    book, changes = Principles(run.workspace), []
    if run.workspace.held:  # What stands in another branch's file may never reach the default one.
        return
    committed = cache(lambda: _first_committed(run))
    for principle in book.active():
        past, text = book.history(principle.id), book.text_of(principle.id)
        if past and not past[-1].principle_id:
            continue  # reflector's history dates it, but holds only an excerpt to compare with.
        known = past[-1].updated if past else None
        if not document.same(known, text):
            reason = "reworded by hand" if known else "written by hand"
            change = _step(run, book, principle.id, principle.name, "modify" if known else "add", text, reason)
            when = run.now if past else committed().get((text or "").partition("\n")[0].strip(), run.now)
            changes.append(replace(change, timestamp=when, previous=known, noticed=True))
    if changes:
        book.record(changes)


def _first_committed(run: Run) -> dict[str, datetime]:
    """When each line first stood in the file: a principle may be much older than reflectord's first look at it."""
    from reflectord.store.git import GitError, open_git

    first: dict[str, datetime] = {}
    with contextlib.suppress(GitError, ValueError, OverflowError), open_git(run.workspace.root) as git:
        patches = git.run("log", "--format=%x00%ct", "--patch", "--unified=0", "--", "PRINCIPLES.md", timeout=30)
        for seconds, *lines in (patch.split("\n") for patch in patches.split("\0")[1:]):
            when = datetime.fromtimestamp(int(seconds), UTC)
            for added in (line[1:].strip() for line in lines if line.startswith("+")):
                first[added] = min(when, first.get(added, run.now))
    return first


def _confirm_or_restore(run: Run, book: Principles, principle: Principle, *, gone: bool) -> None:
    text = book.history(principle.id)[-1].updated
    if gone:
        change = _step(run, book, principle.id, principle.name, "reject", None, "deleted by hand")
    else:
        change = _step(run, book, principle.id, principle.name, "add", text, "put back")
    book.record([change])
    _link_themes(run, [change])
    publish(run)


def _changes(run: Run, book: Principles, edit: Edit, author: Author) -> list[Change]:
    theme = run.workspace.themes.get(edit.theme or "")
    replaced = book.find(edit.replaces) if edit.replaces and book.text_of(edit.replaces) else None
    if edit.action == "add" and edit.draft:
        key = (theme and theme.principle) or make_id("principle", edit.theme or edit.draft.statement)
        if book.text_of(key):
            raise InputError(f'"{book.find(key).name}" is a principle already')
        origin = _ORIGINS[theme.kind] if theme else "Added by hand"
        origin += f'; replaces "{replaced.name}".' if replaced else "."
        name, text = edit.draft.name, document.render(key, edit.draft, origin, _evidence(theme))
    else:
        old = book.find(edit.principle or "")
        if old.status != "active":
            raise InputError(f'"{old.name}" is not active: it is {old.status}')
        key, name = old.id, edit.draft.name if edit.draft else old.name
        text = document.render(key, edit.draft, old.origin, _evidence(theme)) if edit.draft else ""
    change = replace(_step(run, book, key, name, edit.action, text or None, edit.reason), author=author)
    if theme:
        cited = tuple(item.id for item in theme.evidence[-_CITED:])
        change = replace(change, theme=theme.id, evidence_ids=cited, evidence_count=theme.count, gates=theme.gates)
    if replaced is None:
        return [change]
    retired = _step(run, book, replaced.id, replaced.name, "archive", None, f'replaced by "{name}"')
    return [replace(retired, author=author, replaced_by=change.id), change]


def _step(run: Run, book: Principles, key: str, name: str, action: str, updated: str | None, reason: str) -> Change:
    past = book.history(key)
    change_id = make_id("change", key, action, past[-1].id if past else "", updated or "")
    while change_id in book.forgotten:  # A tombstone would swallow the same change made again.
        change_id = make_id("again", change_id)
    return Change(
        id=change_id,
        timestamp=run.now,
        action=action,
        principle=name,
        evidence=reason,
        previous=book.text_of(key),
        updated=updated,
        principle_id=key,
        step=past[-1].step + 1 if past else 1,
    )


def _evidence(theme: Theme | None) -> str:
    if theme is None or not theme.evidence:
        return ""
    days = dict.fromkeys(f"{item.timestamp:%Y-%m-%d}" for item in (theme.evidence[0], theme.evidence[-1]))
    return f"{plural(theme.count, 'occasion')}, {' to '.join(days)}."


def _link_themes(run: Run, changes: Sequence[Change]) -> None:
    """Show the change in `themes` at once; the next refinement would reach the same."""
    principles = {principle.id: principle for principle in Principles(run.workspace).all()}
    owners = {change.theme: change.principle_id for change in changes if change.theme}
    touched, revised = {change.principle_id for change in changes}, []
    for theme in run.workspace.themes.all():
        principle = principles.get(owners.get(theme.id) or theme.principle or "")
        if principle is None or principle.id not in touched:
            continue
        if principle.status == "active":
            revised.append(replace(theme, principle=principle.id, status="adopted", held=""))
        elif principle.status == "rejected":
            revised.append(replace(theme, status="dismissed"))
        else:
            revised.append(replace(theme, status="waiting", held="its principle was archived"))
    run.workspace.themes.save(revised)
