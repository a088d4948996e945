"""Carrying out the user's answers to proposals."""

from collections.abc import Sequence

from msgspec.structs import replace

from reflectord.errors import InputError
from reflectord.jobs import learnings_edit as edit
from reflectord.jobs.learnings import pending
from reflectord.jobs.run import Run
from reflectord.records.learnings import Learning, Sighting
from reflectord.records.proposals import Proposal


def find(run: Run, wanted: Sequence[str]) -> list[Proposal]:
    """Each by its id, or by the start of it."""
    waiting, found = pending(run), {}
    for key in wanted:
        fitting = [item for item in waiting if key.strip() and item.id.startswith(key.strip().lower())]
        if len(fitting) != 1:
            problem = "fits several proposals" if fitting else "is no waiting proposal"
            raise InputError(f"{key!r} {problem}; `reflectord review list` shows the ids")
        found[fitting[0].id] = fitting[0]
    return list(found.values())


def accept(run: Run, proposal: Proposal) -> str:
    """Returns what was done, in a sentence."""
    if proposal.kind == "principle":
        from reflectord.jobs.principles import settle_proposal

        settle_proposal(run, proposal, True)
        return f"Done: {proposal.title}"
    if proposal.learning is None:
        raise InputError(f"proposal {proposal.id} carries no learning; reject it")
    with run.exclusive():
        done = _carry_out(run, proposal, proposal.learning)
        run.workspace.proposals.save([replace(proposal, status="accepted")])
    return done


def reject(run: Run, proposal: Proposal) -> str:
    if proposal.kind == "principle":
        from reflectord.jobs.principles import settle_proposal

        settle_proposal(run, proposal, False)
    else:
        run.workspace.proposals.save([replace(proposal, status="rejected")])
    return f"Rejected: {proposal.title}"


def save_learnings(run: Run, proposals: Sequence[Proposal]) -> list[Learning]:
    """Accept proposals of kind `learning`, whether or not they ever waited in the inbox."""
    if not proposals:
        return []
    with run.exclusive():
        drafts = [item.learning for item in proposals if item.learning]
        saved = edit.keep(run, drafts, retiring=[item.replaces for item in proposals])
        run.workspace.proposals.save(replace(item, status="accepted") for item in proposals)
    return saved


def untold(run: Run) -> list[Learning]:
    """What `auto` saved since the user last looked."""
    saved = (item.learning for item in run.workspace.proposals.all() if item.untold and item.learning)
    return [kept for item in saved if (kept := run.workspace.learnings.get(item.id))]


def mark_told(run: Run, learnings: Sequence[Learning]) -> None:
    log, ids = run.workspace.proposals, {item.id for item in learnings}
    if told := [item for item in log.all() if item.untold and item.learning and item.learning.id in ids]:
        log.save(replace(item, untold=False) for item in told)


def _carry_out(run: Run, proposal: Proposal, learning: Learning) -> str:
    if proposal.kind == "learning":
        (saved,) = save_learnings(run, [proposal])
        old = run.workspace.learnings.get(proposal.replaces)
        return f"Saved as {saved.shown_id}" + (f", in the place of {old.shown_id}." if old else ".")
    if proposal.kind == "promotion":
        return f"Written to {edit.promote(run, learning).path.name}."
    if proposal.kind == "skill":
        from reflectord.jobs.skills import write_skill

        members = [item for key in proposal.members if (item := run.workspace.learnings.get(key))]
        return f"Wrote {write_skill(run, proposal.title, members).path}; finish it by the checklist at its end."
    # What ties it to one project stays behind.
    seen = (Sighting(origin="review", timestamp=run.now),)
    portable = replace(learning, old_id="", aliases=(), promoted="", seen=seen)
    with edit.store_for(run, global_=True) as everywhere:
        edit.keep(everywhere, [portable])
    return "Saved for every project."
