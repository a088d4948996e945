"""The weekly refinement: outcomes become themes, and themes that pass the gates become principles."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from reflectord.jobs.approval import APPROVAL, ask, may_change
from reflectord.jobs.daily import report_broken_lines
from reflectord.jobs.daily_by_model import unread_turns
from reflectord.jobs.learnings import suggest
from reflectord.jobs.measure import note_subjects
from reflectord.jobs.principles import apply_edits, notice_hand_edits
from reflectord.jobs.publish import publish
from reflectord.jobs.run import Run
from reflectord.jobs.summary import summarise
from reflectord.jobs.verdicts import act_on_verdicts
from reflectord.observe.outcomes import build_outcome
from reflectord.observe.signals import Reading
from reflectord.records.outcomes import outcome_id
from reflectord.records.principles import Edit
from reflectord.records.sorting import Sorting
from reflectord.records.themes import Theme
from reflectord.refine.by_model import Sorter
from reflectord.refine.by_model_groups import Nominator, standing_groups
from reflectord.refine.decide import Decision, decide
from reflectord.refine.material import Group, Material
from reflectord.refine.upkeep import questions
from reflectord.store.instructions import instruction_files
from reflectord.store.principles import Principles
from reflectord.store.sorting import read_sorting, saving_sorting
from reflectord.store.turns import TurnTable

# A little under seven days, so that last week's run does not count against this week's.
_CAP_WINDOW = timedelta(days=6, hours=12)


def weekly(run: Run) -> None:
    Principles(run.workspace).refuse_conflict()
    notice_hand_edits(run)
    material = gather(run)
    run.receipt.read["outcomes"] += len(material.outcomes)
    sorter = Sorter(material, read_sorting(run.workspace))
    if run.model:
        sorter.sort(run.model, run.settings.llm.batch_tokens, run.progress)
        run.receipt.skipped.update(+sorter.dropped)
    nominator = Nominator(sorter.sorting, lambda: unread_turns(run), run.embedder)
    if _enact(run, material, nominator.nominate(material, sorter.groups), sorter.sorting):
        # The themes' standing depends on the principles, so it is judged again beside the new ones.
        material = gather(run)
        _enact(run, material, nominator.nominate(material, standing_groups(material)), sorter.sorting)
    note_subjects(run, material.turns)
    act_on_verdicts(run, gather(run))
    if not run.workspace.held:  # Another branch's PRINCIPLES.md says nothing about what is missing.
        ask(run, [*sorter.merges, *questions(gather(run), run.embedder)])
    suggest(run)
    publish(run)
    report_broken_lines(run, run.workspace.themes, run.workspace.history, run.workspace.learnings)
    summarise(run)
    if not run.dry_run:
        (run.workspace.data / "refined").touch()


def gather(run: Run) -> Material:
    workspace, book = run.workspace, Principles(run.workspace)
    recent = [
        change
        for change in book.history()
        if change.author == "reflectord" and not change.replaced_by and change.timestamp > run.now - _CAP_WINDOW
    ]
    first_run = not (workspace.data / "refined").exists()
    return Material(
        now=run.now,
        settings=run.settings.principles,
        outcomes=workspace.outcomes.all(run.now),
        turns=TurnTable(run.cache).all(workspace, until=run.now),
        principles=book.all(),
        themes=workspace.themes.all(),
        instructions=instruction_files(workspace),
        room=None if first_run else max(run.settings.principles.max_changes - len(recent), 0),
    )


def _enact(run: Run, material: Material, groups: Sequence[Group], sorting: Sorting) -> bool:
    """Decide, and write the result. Returns whether a principle changed."""
    decision = decide(material, groups, run.embedder)
    allowed = [edit for edit in decision.edits if may_change(run, edit)]
    asked = [edit for edit in decision.edits if edit not in allowed]
    _keep_recognised(run, material, decision.themes)
    with saving_sorting(run.workspace, sorting):
        _save_themes(run, decision, asked)
    ask(run, asked)
    changes = apply_edits(run, allowed, "reflectord")
    run.receipt.changed["principles"] += len(changes)
    return bool(changes)


def _keep_recognised(run: Run, material: Material, themes: Sequence[Theme]) -> None:
    """A turn that was only recognised beside a firm theme becomes an outcome, and so outlives its transcript."""
    turns = {outcome_id(turn.key): turn for turn in material.turns}
    firm = (theme for theme in themes if theme.principle or not (theme.held or theme.gates.failed()))
    added = run.workspace.outcomes.add(
        build_outcome(turns[item.id], Reading(quality="instruction", lesson=item.quote), "theme")
        for theme in firm
        for item in theme.evidence
        if item.id in turns and run.workspace.outcomes.get(item.id) is None
    )
    run.receipt.changed["outcomes"] += len(added)


def _save_themes(run: Run, decision: Decision, asked: Sequence[Edit]) -> None:
    log, waiting = run.workspace.themes, {edit.theme for edit in asked if edit.action == "add"}
    themes = [replace(theme, held=APPROVAL) if theme.id in waiting else theme for theme in decision.themes]
    log.save(themes, revive=True)
    log.remove({theme.id for theme in log.all()} - {theme.id for theme in themes})
