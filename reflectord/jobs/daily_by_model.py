"""The model's part in the daily review."""

from reflectord.jobs.run import Run
from reflectord.llm.model import Model
from reflectord.observe.by_model import in_batches, review
from reflectord.records.outcomes import outcome_id
from reflectord.records.turns import Turn
from reflectord.store.turns import TurnTable
from reflectord.text.sentences import own_words
from reflectord.text.words import plural


def unread_turns(run: Run) -> list[Turn]:
    """Those that a model has yet to read. What the user has labelled is never offered."""
    return [
        turn
        for turn in TurnTable(run.cache).unreviewed(run.workspace, run.now, "llm")
        if not ((old := run.workspace.outcomes.get(outcome_id(turn.key))) and old.via in ("llm", "user"))
        and own_words(turn.text).strip()
    ]


def review_turns(run: Run, model: Model) -> None:
    """Revise the rules' outcomes, newest first. One that the model passes over stays as the rules read it."""
    log, settings, turns = run.workspace.outcomes, run.settings.llm, unread_turns(run)
    seen = read = 0
    # The rest of the run's budget is for the replies, and for the weekly refinement.
    for batch in in_batches(turns, settings.batch_tokens, allowance=settings.run_tokens * 2 // 5):
        run.progress("Asking the model", seen, len(turns))
        seen += len(batch)
        if (outcomes := review(batch, model)) is not None:
            old = {one.id: log.get(one.id) for one in outcomes}  # The user may have relabelled one meanwhile.
            saved = log.save(one for one in outcomes if not ((was := old[one.id]) and was.via == "user"))
            run.receipt.changed["outcomes"] += sum(old[one.id] is None for one in saved)
            TurnTable(run.cache).mark(run.workspace, [turn.key for turn in batch], "llm")
            read += len(batch)
    run.progress("Asking the model", len(turns), len(turns))
    if read == len(turns) > 0:
        run.receipt.note(f"the model read {plural(read, 'turn')}")
    elif turns and not run.dry_run:
        run.receipt.note(f"the model read {read:,} of {plural(len(turns), 'turn')}; the rest are offered again later")
