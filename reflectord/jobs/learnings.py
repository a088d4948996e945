"""What the scheduled jobs do about learnings: notice, suggest and render. They save nothing unless `auto` is on."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path

from msgspec.structs import replace

from reflectord.errors import ReflectordError
from reflectord.jobs import learnings_files as files
from reflectord.jobs.learnings_edit import active, keep
from reflectord.jobs.run import Run
from reflectord.learnings import proposing, routing
from reflectord.learnings.drafting import Drafter
from reflectord.learnings.lookalikes import Lookalikes
from reflectord.learnings.notes import note
from reflectord.records.learnings import RANK, ApplyWhen, Learning
from reflectord.records.outcomes import Outcome
from reflectord.records.proposals import Proposal
from reflectord.records.turns import Turn
from reflectord.store import registry
from reflectord.store.workspace import Workspace
from reflectord.text.words import clip

MAX_COMPARED = 300  # The most of one workspace's themes and preferences that are looked for in the others.
MAX_SKILLS = 3  # Offered at a time: the inbox should take two minutes.


def propose(run: Run, proposals: Iterable[Proposal]) -> list[Proposal]:
    """Put them in the inbox, and return those that now wait there. What was rejected stays so, in any wording."""
    log, wanted = run.workspace.proposals, list(proposals)
    if not wanted:
        return []
    with run.exclusive():
        before = {proposal.id: proposal for proposal in log.all()}
        others = [item for item in wanted if item.kind != "learning"]
        result = [proposing.renewed(before[item.id], item) if item.id in before else item for item in others]
        if offers := [item for item in wanted if item.kind == "learning"]:
            kept = active(run)
            embedder = run.embedder if before or kept or len(offers) > 1 else None
            result += proposing.folded_in(offers, list(before.values()), kept, embedder)
        log.save(result)
    waiting = [item for item in result if item.status == "pending" and log.get(item.id)]
    if new := sum(item.id not in before for item in waiting):
        run.receipt.changed["proposals"] += new
    return waiting


def pending(run: Run) -> list[Proposal]:
    """The inbox, most repeated first."""
    days = run.settings.learnings.retention_days
    waiting = [
        item
        for item in run.workspace.proposals.all(until=run.now)
        if item.status == "pending" and not proposing.overdue(item, run.now, days)
    ]
    return sorted(waiting, key=lambda item: (-item.count, -proposing.last_raised(item).timestamp()))


def render_learnings(run: Run) -> None:
    """Bring every file that shows learnings up to date."""
    learnings = [item for item in run.workspace.learnings.all() if item.status == "active"]
    if not learnings and not run.workspace.learnings.path.exists():
        return
    files.render_categories(run.workspace, learnings)
    if run.settings.learnings.skill_memory:
        files.render_skill_memory(run, learnings)
    files.refresh_promoted(run, learnings)


def notice_rules(run: Run, outcomes: Iterable[Outcome]) -> None:
    """Propose each outright "always", "never" or "remember", and let old proposals expire."""
    settings, log = run.settings.learnings, run.workspace.proposals
    noticed = {key for proposal in log.all() if proposal.kind == "learning" for key in proposal.outcomes}
    stated = [
        outcome
        for outcome in outcomes
        if outcome.standing
        and outcome.source in ("transcript", "log")
        and outcome.id not in noticed
        and timedelta(0) <= run.now - outcome.timestamp <= timedelta(days=settings.retention_days)
    ]
    if stated:
        drafter = Drafter(settings, list(files.installed_skills(run.workspace)), "daily")
        offers = [
            proposing.offer(learning, "you stated it as a standing rule", outcomes=[outcome.id])
            for outcome in sorted(stated, key=lambda outcome: (outcome.timestamp, outcome.id))
            for learning in drafter.rules(_outright(outcome))
        ]
        propose(run, offers)
    late = [item for item in log.all() if proposing.overdue(item, run.now, settings.retention_days)]
    if late:
        run.receipt.changed["expired proposals"] += len(log.save(replace(item, status="expired") for item in late))
    save_automatically(run, pending(run) if settings.auto else [])


def _outright(outcome: Outcome) -> Outcome:
    """With only its standing rules; its other sentences may be about the task in hand."""
    from reflectord.observe.signals import read_turn

    def stands(rule: str) -> bool:
        turn = Turn(key="", session="", agent="", timestamp=outcome.timestamp, text=rule)
        return rule == outcome.lesson or read_turn(turn).standing

    reworded = outcome.lesson and outcome.lesson not in outcome.rules
    return replace(outcome, rules=() if reworded else tuple(filter(stands, outcome.rules)))


def save_automatically(run: Run, waiting: Iterable[Proposal]) -> list[Learning]:
    """With `auto` on, accept what the user said with enough confidence. A contradiction is theirs to settle."""
    settings = run.settings.learnings
    chosen = [
        (proposal, learning)
        for proposal in waiting
        if settings.auto
        and proposal.kind == "learning"
        and not proposal.replaces
        and (learning := proposal.learning)
        and learning.source != "agent"
        and RANK[learning.confidence] >= RANK[settings.confidence]
    ]
    if not chosen:
        return []
    saved = keep(run, [learning for _, learning in chosen], revive=False)
    ids = {learning.id for learning in saved}
    run.workspace.proposals.save(replace(item, status="accepted", untold=own.id in ids) for item, own in chosen)
    for learning in saved:
        run.receipt.note(f"saved without asking, as {learning.shown_id}: {clip(learning.learning, 80)}")
    return saved


def suggest(run: Run) -> None:
    """Offer promotions, skills and global learnings, and withdraw what a principle has come to cover."""
    _withdraw_covered(run)
    propose(run, [*promotion_suggestions(run), *_global_suggestions(run)])


def promotion_suggestions(run: Run) -> list[Proposal]:
    """For the instruction file and for skills, leaving out what the user has settled."""
    log = run.workspace.proposals
    learnings = proposing.with_sightings(active(run), log.all())
    offers = list(proposing.promotions(learnings, files.promotion_target(run.workspace) or "AGENTS.md", run.now))
    skills = list(proposing.skills(learnings, list(files.installed_skills(run.workspace)), run.now))
    settled = [item for item in log.all() if item.status in ("accepted", "rejected")]
    ids, refused = {item.id for item in settled}, {key for item in settled for key in item.members}
    skills = [item for item in skills if item.id not in ids and not refused.issuperset(item.members)]
    return [item for item in offers if item.id not in ids] + skills[:MAX_SKILLS]


def _withdraw_covered(run: Run) -> None:
    from reflectord.store.principles import Principles

    waiting = [item for item in pending(run) if item.kind == "learning" and not item.replaces]
    if waiting and (principles := Principles(run.workspace).active()):
        stated = Lookalikes(run.embedder, ((item.statement, item.id) for item in principles))
        run.workspace.proposals.save(replace(item, status="covered") for item in waiting if stated.first(item.title))


def _global_suggestions(run: Run) -> list[Proposal]:
    elsewhere: dict[str, Sequence[str]] = {}
    for entry in registry.registered():
        if entry.root != str(run.workspace.home) and not entry.paused and Path(entry.root).is_dir():
            try:
                elsewhere[entry.root] = [item.learning for item in _lessons(run, Workspace(Path(entry.root), True))]
            except (ReflectordError, OSError):
                run.receipt.skipped["unreadable workspaces"] += 1
    if not any(elsewhere.values()) or not (own := _lessons(run, run.workspace)):
        return []
    settled = [item.learning for item in Workspace.global_().learnings.all()]
    settled += [item.title for item in run.workspace.proposals.all() if item.kind == "global"]
    return list(proposing.globals_(own, elsewhere, settled, run.embedder, run.now))


def _lessons(run: Run, workspace: Workspace) -> list[Learning]:
    """A workspace's themes, as learnings, and then its preferences."""
    themes = sorted(workspace.themes.all(until=run.now), key=lambda theme: -theme.count)
    lessons = [
        note(
            theme.draft.statement,
            theme.timestamp,
            theme.id,
            kind="preference",
            confidence="high",
            apply_when=ApplyWhen(keywords=routing.triggers(theme.draft.statement)),
            category=routing.category(theme.draft.statement, run.settings.learnings),
            source="theme",
        )
        for theme in themes[:MAX_COMPARED]
        if theme.status in ("waiting", "adopted") and theme.gates.tension.passed and theme.draft.statement.strip()
    ]
    lessons += [
        item for item in workspace.learnings.all(until=run.now) if item.kind == "preference" and item.status == "active"
    ]
    return lessons[:MAX_COMPARED]
