"""The git retro."""

from reflectord.jobs.run import Run
from reflectord.store.git import NotARepository, open_git
from reflectord.store.workspace import Workspace


def retro(run: Run) -> None:
    try:
        with open_git(run.workspace.root):
            run.receipt.status, run.receipt.reason = "skipped", "the retro is not built yet"
    except NotARepository as error:
        run.receipt.status, run.receipt.reason = "skipped", str(error)


def latest_retro(workspace: Workspace) -> None:
    return None
