"""`reflectord retro`."""

from typing import TYPE_CHECKING, Annotated

import typer

from reflectord.cli.options import AsOf, DryRun, Json, NoLlm, Root, commands, open_run
from reflectord.cli.output import print_json, remark, shown
from reflectord.errors import InputError, ReflectordError

if TYPE_CHECKING:
    from reflectord.jobs.run import Run
    from reflectord.retro.result import Retro

app = commands()


@app.command()
def retro(
    window: Annotated[
        str | None, typer.Argument(metavar="[WINDOW]", help="7d, 14d, 30d or any number of days.")
    ] = None,
    branch: Annotated[str | None, typer.Option("--branch", metavar="REF", help="The ref to report on.")] = None,
    everywhere: Annotated[bool, typer.Option("--all", help="One view across the registered workspaces.")] = False,
    team: Annotated[bool, typer.Option("--team", help='Write for the whole team, with no "your week".')] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the whole report as Markdown.")] = False,
    no_llm: NoLlm = False,
    as_json: Json = False,
    dry_run: DryRun = False,
    as_of: AsOf = None,
    root: Root = None,
) -> None:
    """Write the git retro: what shipped, the figures, and what to improve."""
    from reflectord.cli.retro_view import show
    from reflectord.jobs.retro import report_name
    from reflectord.jobs.retro_all import retro_all
    from reflectord.reports.retro import overview_document, retro_document
    from reflectord.reports.retro_document import to_markdown
    from reflectord.retro.window import parse_days

    if markdown and as_json:
        raise InputError("give --markdown or --json, not both")
    given = {"retro.days": None if window is None else parse_days(window), "retro.branch": branch, "retro.team": team}
    flags = {name: value for name, value in given.items() if value}
    data: object
    with open_run(root, as_of=as_of, dry_run=dry_run, no_llm=no_llm, flags=flags) as run:
        if everywhere:
            overview = retro_all(run, flags)
            if not overview.projects and not overview.skipped:
                raise InputError("no workspace is registered; run `reflectord init` in each project")
            data, document, saved = overview, overview_document(overview), None
        else:
            data = result = _perform(run)
            document, saved = retro_document(result, brief=not markdown), run.workspace.path(report_name(result))
    if as_json:
        print_json(data)
    elif markdown:
        print(to_markdown(document), end="")
    else:
        show(document)
    for problem in run.receipt.attention:
        remark(problem)
    if saved and not as_json:
        remark(f"\n{'Would save' if dry_run else 'Saved'} the whole report as {shown(saved)}")


def _perform(run: "Run") -> "Retro":
    """The job, with its receipt; but a failure is raised, and bad input keeps its own exit code."""
    from reflectord.jobs import retro as job

    results: list[Retro | None] = []
    bad_input: list[InputError] = []

    def attempt(run: "Run") -> None:
        try:
            results.append(job.retro(run))
        except InputError as error:
            bad_input.append(error)
            raise

    receipt = run.perform("retro", attempt)
    if results and results[-1]:
        return results[-1]
    raise (InputError if bad_input or receipt.status == "skipped" else ReflectordError)(receipt.reason)
