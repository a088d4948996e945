"""`themes`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from reflectord.cli.options import AsOf, DryRun, Json, Root, commands, moment, open_run, open_workspace
from reflectord.cli.output import print_json, say, skipped
from reflectord.cli.principles import report_changes, show_quotes
from reflectord.jobs.themes import accept, dismiss, ranked
from reflectord.records.themes import Theme
from reflectord.store.principles import Principles
from reflectord.store.workspace import Workspace

app = commands()
themes = commands("Show what you keep repeating; accept or dismiss a theme.")
app.add_typer(themes, name="themes", no_args_is_help=False)

ThemeId = Annotated[str, typer.Argument(metavar="ID", help="The theme's id, or the start of it.")]


@themes.callback(invoke_without_command=True)
def list_(
    context: typer.Context,
    every: Annotated[bool, typer.Option("--all", help="Show every theme, the dismissed ones too.")] = False,
    root: Root = None,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Show what you keep repeating, most repeated first, and how each theme stands at the gates."""
    if context.invoked_subcommand:
        if root or as_of or as_json or every:
            context.fail("Put the options after the subcommand.")
        return
    workspace = open_workspace(root)
    found = ranked(workspace, moment(as_of, workspace) if as_of else None, dismissed=every)
    skipped(workspace.themes.problems)
    if as_json:
        print_json([_data(theme) for theme in found])
    elif found:
        show_themes(workspace, found, most=len(found) if every else 20, quotes=3)
    else:
        say("Nothing recurs yet. `reflectord run-now` looks for themes.")


@themes.command("accept")
def accept_(
    theme_id: ThemeId,
    statement: Annotated[str | None, typer.Option(help="Your own wording for it.")] = None,
    name: Annotated[str | None, typer.Option(help="Your own heading for it.")] = None,
    root: Root = None,
    as_of: AsOf = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Make a theme a principle, whatever the gates say."""
    with open_run(root, as_of=as_of, dry_run=dry_run) as run:
        report_changes(accept(run, theme_id, statement, name), dry_run=dry_run, as_json=as_json)


@themes.command("dismiss")
def dismiss_(theme_id: ThemeId, root: Root = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Keep a theme, and its paraphrases, from ever becoming a principle."""
    with open_run(root, dry_run=dry_run) as run:
        theme = dismiss(run, theme_id)
    if as_json:
        print_json(_data(theme) | {"status": "dismissed"})
    else:
        say(f"{'Would dismiss' if dry_run else 'Dismissed'}: {theme.draft.statement}")


def show_themes(workspace: Workspace, found: Sequence[Theme], *, most: int, quotes: int) -> None:
    statements = {principle.id: principle.statement for principle in Principles(workspace).active()}
    for index, theme in enumerate(found[:most]):
        if index:
            say()
        statement = statements.get(theme.principle or "", theme.draft.statement)
        say((f"{theme.count:3}× ", "cyan"), (statement, "bold"), (f"  {theme.id[:6]}", "dim"))
        show_quotes(theme.quotes(quotes), indent=5)
        standing = {
            "adopted": ("✓ a principle", "green"),
            "dismissed": ("dismissed", "dim"),
        }.get(theme.status, (f"waits · {theme.why_waiting()}", "yellow"))
        written = f" · written in {theme.written_in}, but you still repeat it" if theme.written_in else ""
        say(standing, written, indent=5)
    if len(found) > most:
        say((f"\n{len(found) - most} more: reflectord themes --all", "dim"))
    if any(theme.status == "waiting" for theme in found[:most]):
        say(("\n`reflectord themes accept ID` makes a waiting theme a principle.", "dim"))


def _data(theme: Theme) -> dict[str, object]:
    plain = ("id", "status", "kind", "count", "evidence", "gates", "principle", "written_in")
    words = {"name": theme.draft.name, "statement": theme.draft.statement, "waits": theme.why_waiting()}
    return {name: getattr(theme, name) for name in plain} | words
