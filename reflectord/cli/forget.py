"""`forget`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from reflectord.cli.options import DryRun, Json, Root, commands, open_run, open_workspace
from reflectord.cli.output import interactive, print_json, remark, say
from reflectord.errors import InputError
from reflectord.jobs.forget import forget
from reflectord.records.receipts import counted
from reflectord.store import registry
from reflectord.store.workspace import Workspace

app = commands()


@app.command("forget")
def forget_(
    text: Annotated[str, typer.Argument(metavar="[TEXT]", help="Erase whatever holds this, in any letter case.")] = "",
    session: Annotated[str, typer.Option(metavar="ID", help="Erase this conversation instead.")] = "",
    everywhere: Annotated[bool, typer.Option("--all", help="In every registered workspace too.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    root: Root = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Erase a conversation, or matching text, from this workspace, the global one and the cache. There is no undo."""
    others = [Workspace.global_().root, *(Path(entry.root) for entry in registry.registered() if everywhere)]
    roots = list(dict.fromkeys([open_workspace(root).root, *(other for other in others if Workspace(other).exists)]))

    def erase(*, dry_run: bool) -> Counter[str]:
        total: Counter[str] = Counter()
        for folder in filter(Path.is_dir, roots):
            with open_run(folder, dry_run=dry_run) as run:
                total += forget(run, text, session.strip())
                for line in run.receipt.attention:
                    remark(line)
        return total

    if not (yes or dry_run) and (found := erase(dry_run=True)):
        if not interactive():
            raise InputError(f"this erases {counted(found)} for good; add --yes")
        typer.confirm(f"Erase {counted(found)} for good?", abort=True, err=True)
    erased = erase(dry_run=dry_run)
    if as_json:
        print_json({"erased": erased})
    elif erased:
        say(f"{'Would erase' if dry_run else 'Erased'} {counted(erased)}.")
        say(("The agent's own transcript, and anything already committed to git, still hold it.", "dim"))
    else:
        say("Nothing that is stored matches.")
