"""`connect` and `disconnect`: hand principles and learnings to an agent, and undo that."""

from typing import TYPE_CHECKING, Annotated

import typer

from reflectord.cli.options import DryRun, Json, Root, commands, open_run
from reflectord.cli.output import interactive, print_json, say

if TYPE_CHECKING:
    from reflectord.agents.connect import Plan

app = commands()

Agent = Annotated[
    str, typer.Argument(metavar="AGENT", help="claude-code, codex, gemini, opencode, openclaw or cursor.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask. Without a terminal it never asks.")]


@app.command()
def connect(
    agent: Agent,
    no_mcp: Annotated[bool, typer.Option("--no-mcp", help="Leave out the MCP tools.")] = False,
    yes: Yes = False,
    root: Root = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Hand this project's principles and learnings to an agent. The changes to its files are shown first."""
    from reflectord.agents import connect as connecting

    with open_run(root, dry_run=dry_run) as run:
        plan = connecting.connect(run, agent, mcp=not no_mcp)
    done = f"Connected {plan.agent}. Undo it with `reflectord disconnect {plan.agent}`."
    _carry_out(plan, done, f"{plan.agent} is connected; no file needs to change.", yes, dry_run, as_json)


@app.command()
def disconnect(
    agent: Agent, yes: Yes = False, root: Root = None, dry_run: DryRun = False, as_json: Json = False
) -> None:
    """Take out what `connect` put in, and nothing else."""
    from reflectord.agents import connect as connecting

    with open_run(root, dry_run=dry_run) as run:
        plan = connecting.disconnect(run, agent)
    _carry_out(plan, f"Disconnected {plan.agent}.", f"Nothing to take out for {plan.agent}.", yes, dry_run, as_json)


def _carry_out(plan: "Plan", done: str, unchanged: str, yes: bool, dry_run: bool, as_json: bool) -> None:
    changes = plan.project.changes()
    for change in changes if not as_json else ():
        say((f"{change.action.capitalize()} {change.path}", "bold"))
        for line in change.diff.splitlines() if change.action != "delete" else ():
            say((line, {"+": "green", "-": "red"}.get(line[:1], "dim")), indent=2)
        say()
    if changes and interactive() and not (yes or dry_run or as_json) and not typer.confirm("Go ahead?", default=True):
        say("Nothing was changed.")
        raise typer.Exit(1)
    if not dry_run:
        plan.apply()
    if as_json:
        print_json({"agent": plan.agent, "applied": not dry_run, "changes": changes, "notes": plan.notes})
        return
    say(unchanged if not changes else "Dry run: nothing was changed." if dry_run else done)
    for note in plan.notes:
        say(note)
