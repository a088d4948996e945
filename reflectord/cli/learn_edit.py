"""`learn add`, `update`, `remove` and `prune`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from msgspec.structs import replace

from reflectord.cli.learn_shared import choose, edited, one_line, open_learnings, show, wants_json
from reflectord.cli.options import AsOf, DryRun, Global, Json, Root
from reflectord.cli.output import interactive, print_json, remark, say
from reflectord.errors import InputError
from reflectord.learnings import notes
from reflectord.records.learnings import ApplyWhen, Learning
from reflectord.text.words import clip, plural

if TYPE_CHECKING:
    from reflectord.jobs.run import Run
    from reflectord.learnings.lookalikes import Lookalike
    from reflectord.learnings.pruning import Candidate

Type = Annotated[
    str | None,
    typer.Option("--type", help="pattern, pitfall, preference or discovery, then /high, /medium or /low."),
]
Text = Annotated[str | None, typer.Option("--learning", help="What was learnt.")]
Context = Annotated[str | None, typer.Option(help="The problem or circumstance.")]
Action = Annotated[str | None, typer.Option(help="What to do about it.")]
TaskTypes = Annotated[str | None, typer.Option(help="A comma list, such as bugfix,refactor.")]
Keywords = Annotated[str | None, typer.Option(help="A comma list of trigger words.")]
Category = Annotated[str | None, typer.Option(help="By default it follows from the words.")]
Skill = Annotated[str | None, typer.Option(help="The skill that it belongs to.")]


def add(
    text: Annotated[str, typer.Argument(metavar="[TEXT]", help="The same as --learning.", show_default=False)] = "",
    type_: Type = "preference/medium",
    context: Context = None,
    learning: Text = None,
    action: Action = None,
    task_types: TaskTypes = None,
    keywords: Keywords = None,
    category: Category = None,
    skill: Skill = None,
    replaces: Annotated[str | None, typer.Option("--replace", metavar="ID", help="Remove this one for it.")] = None,
    global_: Global = False,
    root: Root = None,
    as_of: AsOf = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Keep a learning.

    The same words again confirm it. A paraphrase or a contradiction is pointed out, and in a terminal you choose.
    """
    from reflectord.jobs import learnings_edit as job
    from reflectord.jobs.learnings_files import installed_skills
    from reflectord.learnings import routing

    if bool(text) == bool(learning):
        raise InputError("give the learning once: as an argument, or with --learning")
    with open_learnings(root, as_of=as_of, dry_run=dry_run, global_=global_) as run:
        said = " ".join(part[: notes.MAX_FIELD] for part in (text, learning, context, action, keywords) if part)
        fields = {
            "category": routing.category(said, run.settings.learnings),
            "skill": routing.named_skill(said, installed_skills(run.workspace)),
            "apply_when": ApplyWhen(task_types=notes.words(task_types or ""), keywords=notes.words(keywords or "")),
        } | _given(type_, category, skill, context=context, action=action)
        new = notes.note(learning or text, run.now, f"add@{run.now:%H%M%S%f}", source="add", **fields)
        replacing = [job.find(run, replaces)] if replaces else []
        similar = [one for one in job.lookalikes(run, new) if one.item not in replacing][:3]
        if similar and interactive() and not as_json:
            if (decided := _decide(new, similar[0])) is None:
                return say("Nothing saved.")
            new, replacing, similar = decided[0], replacing + decided[1], []
        added = job.add(run, new, replacing=replacing)
        for one in similar:
            old = one.item
            remark(f"It {_verb(one)} {old.shown_id}: {clip(old.learning, 100)} (both are kept; see `learn remove`)")
        if wants_json(as_json):
            alike = [{"id": one.item.shown_id, "relation": one.relation} for one in similar]
            if not added.new:
                remark(f"A duplicate of {added.learning.shown_id}, which is now confirmed.")
            return print_json(notes.entry(added.learning) | {"duplicate": not added.new, "similar": alike})
        say(("Saved." if added.new else "You have this one already; it is now confirmed.", "bold"))
        return show(added.learning)


def _verb(one: "Lookalike[Learning]") -> str:
    return "contradicts" if one.relation == "opposite" else "looks like a duplicate of"


def _decide(new: Learning, closest: "Lookalike[Learning]") -> tuple[Learning, list[Learning]] | None:
    """What to save, and what it replaces."""
    old = closest.item
    say((f"It {_verb(closest)}:", "yellow"))
    show(old, indent=2)
    options = ("replace it", "keep both", "cancel")
    answer = choose(*(options if closest.relation == "opposite" else ("merge", *options)), default="keep both")
    if answer == "merge":
        twin = replace(new, learning=old.learning, action=old.action)
        return replace(twin, id=notes.identity(old)), []
    return None if answer == "cancel" else (new, [old] if answer == "replace it" else [])


def _given(type_: str | None, category: str | None, skill: str | None, **texts: str | None) -> dict[str, Any]:
    """The record's fields for the flags that were given."""
    fields: dict[str, Any] = {name: value for name, value in texts.items() if value is not None}
    if type_ is not None:
        fields["kind"], fields["confidence"] = notes.parse_type(type_)
    if category is not None:
        fields["category"] = notes.checked_name(category, "category")
    if skill is not None:
        fields["skill"] = notes.checked_name(skill, "skill") if skill else None
    return fields


def update(
    wanted: Annotated[str, typer.Argument(metavar="ID")],
    type_: Type = None,
    context: Context = None,
    learning: Text = None,
    action: Action = None,
    task_types: TaskTypes = None,
    keywords: Keywords = None,
    category: Category = None,
    skill: Skill = None,
    status: Annotated[str | None, typer.Option(help="Only an `active` one is recalled; try `archived`.")] = None,
    global_: Global = False,
    root: Root = None,
    as_of: AsOf = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Change a learning; its id stays. Without flags, a terminal asks for each field."""
    from reflectord.jobs import learnings_edit as job

    changes = _given(type_, category, skill, context=context, learning=learning, action=action)
    if status is not None:
        changes["status"] = notes.checked_name(status, "status")
    with open_learnings(root, as_of=as_of, dry_run=dry_run, global_=global_) as run:
        old = job.find(run, wanted)
        lists = {"task_types": task_types, "keywords": keywords}
        if given := {name: notes.words(value) for name, value in lists.items() if value is not None}:
            changes["apply_when"] = replace(old.apply_when, **given)
        if not changes and not interactive():
            raise InputError("say what to change, such as --learning or --type")
        new = job.update(run, old, **(changes or edited(old)))
        return print_json(notes.entry(new)) if as_json else show(new, full=True)


def remove(
    wanted: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", show_default=False)] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every learning.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --all: do not ask.")] = False,
    global_: Global = False,
    root: Root = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Remove learnings. No import or job brings them back."""
    from reflectord.jobs import learnings_edit as job

    if bool(wanted) == everything:
        raise InputError("give the ids to remove, or --all")
    with open_learnings(root, dry_run=dry_run, global_=global_) as run:
        doomed = run.workspace.learnings.all() if everything else [job.find(run, key) for key in wanted or ()]
        if everything and doomed and interactive() and not (yes or dry_run):
            question = f"Remove all {plural(len(doomed), 'learning')}?"
            if choose("yes", "no", default="no", question=question) == "no":
                return say("Nothing removed.")
        job.remove(run, doomed)
        if as_json:
            return print_json({"removed": [item.shown_id for item in doomed]})
        return say(f"{'Would remove' if dry_run else 'Removed'} {plural(len(doomed), 'learning')}.")


def prune(
    days: Annotated[int, typer.Option(min=0, help="Stale after this many days without being stated or recalled.")] = 30,
    global_: Global = False,
    root: Root = None,
    as_of: AsOf = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """List stale, low-confidence and never-recalled learnings. A terminal asks about each; nothing else deletes."""
    from reflectord.jobs.learnings_edit import prune_candidates

    with open_learnings(root, as_of=as_of, dry_run=dry_run, global_=global_) as run:
        found = prune_candidates(run, days)
        if as_json:
            listed = [
                {"reason": one.reasons[0], "reasons": one.reasons, "entry": notes.entry(one.learning)} for one in found
            ]
            return print_json(listed)
        say(("PRUNE CANDIDATES", "bold"))
        for one in found:
            item = one.learning
            say("- ", (item.shown_id, "cyan"), f" [{item.type}] {', '.join(one.reasons)}: {one_line(item.learning)}")
            if interactive() and not _tend(run, one):
                break
        return None if found else say("- none")


def _tend(run: "Run", candidate: "Candidate") -> bool:
    """Returns whether to go on."""
    from reflectord.jobs import learnings_edit as job

    answer = choose("remove", "keep", "update", "skip", "quit", default="skip")
    if answer == "remove":
        job.remove(run, [candidate.learning])
    elif answer in ("keep", "update"):
        job.update(run, candidate.learning, **(edited(candidate.learning) if answer == "update" else {}))
    return answer != "quit"
