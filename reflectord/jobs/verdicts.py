"""Acting on the verdicts: rewording what is ignored, and asking about what has gone quiet."""

from reflectord.jobs.approval import ask, may_change
from reflectord.jobs.measure import effects
from reflectord.jobs.principles import apply_edits
from reflectord.jobs.run import Run
from reflectord.measure.verdict import DORMANT_AFTER
from reflectord.records.effects import Effect
from reflectord.records.principles import Edit, Principle
from reflectord.refine.by_model_sharpen import sharpen_by_model
from reflectord.refine.material import Material
from reflectord.refine.sharpen import sharpen


def act_on_verdicts(run: Run, material: Material) -> None:
    measured = effects(run)
    active = [(one, measured[one.id]) for one in material.principles if one.status == "active"]
    rewordings = [edit for principle, effect in active if (edit := _rewording(run, material, principle, effect))]
    allowed = [edit for edit in rewordings if may_change(run, edit)]
    run.receipt.changed["principles"] += len(apply_edits(run, allowed[: material.room], "reflectord"))
    ask(run, [edit for edit in rewordings if edit not in allowed])
    # After a holiday everything is dormant, and none of it is worth a question.
    if any(day.turns and day.timestamp > run.now - DORMANT_AFTER for day in run.workspace.activity.all(run.now)):
        dormant = [(one, effect) for one, effect in active if effect.verdict == "dormant" and effect.before.corrected]
        ask(run, [Edit(action="archive", principle=one.id, reason=effect.advice) for one, effect in dormant])


def _rewording(run: Run, material: Material, principle: Principle, effect: Effect) -> Edit | None:
    """Other words cannot help a principle that never reached the agent, and a second rewording seldom does."""
    if effect.verdict != "not_helping" or principle.reworded or not effect.ignored_by:
        return None
    theme = next((theme for theme in material.themes if theme.principle == principle.id and theme.evidence), None)
    if theme is None or effect.start is None:
        return None
    since = [item for item in theme.evidence if item.timestamp > effect.start]
    draft = sharpen_by_model(principle, since, material, run.model, run.embedder) if run.model else None
    draft = draft or sharpen(principle, {item.id for item in since}, material, run.embedder)
    reason = f"it was not helping: {effect.summary}"
    return Edit(action="modify", principle=principle.id, draft=draft, theme=theme.id, reason=reason) if draft else None
