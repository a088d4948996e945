"""`learn`: the group, and the commands that read. Flags and JSON are Taku's, where Taku has the command."""

from typing import Annotated

import typer

from reflectord.cli import learn_edit, learn_files
from reflectord.cli.learn_shared import one_line, open_learnings, show
from reflectord.cli.options import AsOf, Global, Json, Root, commands
from reflectord.cli.output import print_json, remark, say
from reflectord.learnings.notes import entry, slug, words
from reflectord.records.learnings import Learning
from reflectord.text.plain import markdown

app = commands()
learn = commands("Add, search, tend and promote learnings: notes that are recalled when they are relevant.")
app.add_typer(learn, name="learn")
learn.command()(learn_edit.add)


@learn.command()
def search(
    text: Annotated[str, typer.Argument(metavar="[QUERY]", help="The same as --query.", show_default=False)] = "",
    query: Annotated[str, typer.Option(help="Words to look for.")] = "",
    task_type: Annotated[str, typer.Option(help="Such as bugfix or refactor.")] = "",
    keywords: Annotated[str, typer.Option(help="A comma list.")] = "",
    limit: Annotated[int, typer.Option(min=0, help="The most results.")] = 5,
    global_: Global = False,
    root: Root = None,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Find learnings, by relevance and then confidence."""
    from reflectord.cli.options import open_run
    from reflectord.jobs import recall

    with open_run(root, as_of=as_of, global_=global_) as run:
        hits = recall.search(run, query or text, task_type, words(keywords), limit)
        for line in run.receipt.attention:
            remark(line)
    if as_json:
        return print_json([entry(hit.learning) | {"score": round(hit.score, 3)} for hit in hits])
    say(("RELEVANT LEARNINGS", "bold"))
    for item in (hit.learning for hit in hits):
        say("- ", (item.shown_id, "cyan"), f" [{item.type}]: {one_line(item.learning)}")
        if item.action:
            say(f"Action: {one_line(item.action)}", indent=2)
    return None if hits else say("- none")


@learn.command("list")
def list_(
    category: Annotated[str, typer.Option(help="Only this category.")] = "",
    skill: Annotated[str, typer.Option(help="Only those routed to this skill.")] = "",
    global_: Global = False,
    root: Root = None,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """List the learnings, oldest first."""
    with open_learnings(root, as_of=as_of, global_=global_) as run:
        learnings = [
            item
            for item in _in_order(run.workspace.learnings.all(until=run.now if as_of else None))
            if slug(category) in ("", slug(item.category)) and slug(skill) in ("", slug(item.skill or ""))
        ]
    if as_json:
        return print_json([entry(item) for item in learnings])
    for item in learnings:
        show(item, item.shown_id + ("" if item.status == "active" else f" ({item.status})"))
    return None if learnings else say("No learnings. Add one with `reflectord learn add` or `reflectord reflect`.")


learn.command()(learn_edit.update)
learn.command()(learn_edit.remove)
learn.command()(learn_edit.prune)


@learn.command()
def export(global_: Global = False, root: Root = None, as_json: Json = False) -> None:
    """Print every learning as Markdown."""
    with open_learnings(root, global_=global_) as run:
        learnings = _in_order(run.workspace.learnings.all())
    if as_json:
        return print_json([entry(item) for item in learnings])
    print("# Learnings\n")
    for item in learnings:
        task_types, keywords = (
            [markdown(word) for word in listed] for listed in (item.apply_when.task_types, item.apply_when.keywords)
        )
        print(f"## {markdown(item.shown_id)} [{item.type}]")
        for name in ("context", "learning", "action"):
            print(f"- {name.capitalize()}: {markdown(getattr(item, name))}".rstrip())
        print(f"- Applies when: task_types={task_types}, keywords={keywords}\n")
    return None


learn.command()(learn_files.promote)
learn.command()(learn_files.bootstrap_check)
learn.command()(learn_files.bootstrap_install)


def _in_order(learnings: list[Learning]) -> list[Learning]:
    return sorted(learnings, key=lambda item: (item.timestamp, item.shown_id))
