"""One retro across the registered workspaces. It saves nothing and asks no model."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from reflectord.errors import ReflectordError
from reflectord.jobs.retro import open_project, survey
from reflectord.jobs.run import Run, settings_for
from reflectord.retro.overview import Overview, Skipped, combine
from reflectord.retro.result import Retro
from reflectord.retro.window import Window
from reflectord.store import registry
from reflectord.store.workspace import Workspace


def retro_all(run: Run, flags: Mapping[str, object]) -> Overview:
    """`run` gives the window and the zone; each project keeps its own branch, bots and patterns."""
    window = Window.ending(run.now, run.settings.retro.days, run.settings.schedule.zone)
    retros: dict[Path, Retro] = {}  # By the repository's common folder, which its worktrees share.
    skipped = []
    for entry in registry.registered():
        workspace = Workspace(Path(entry.root), run.dry_run)
        try:
            settings = settings_for(workspace, flags)
            if entry.paused or not settings.enabled:
                raise ReflectordError("it is paused" if entry.paused else "`enabled` is false")
            with open_project(workspace) as git:
                common = (git.root / git.run("rev-parse", "--git-common-dir")).resolve()
            if common not in retros:
                with contextlib.closing(Run(workspace, settings, run.now, progress=run.progress)) as own:
                    retros[common] = survey(own, window)
        except (ReflectordError, OSError) as error:
            skipped.append(Skipped(entry.root, str(error)))
    return combine(window, list(retros.values()), skipped)
