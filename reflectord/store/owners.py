"""Which workspace the folder of a conversation belongs to."""

import os
from collections.abc import Iterable
from pathlib import Path

from reflectord.store import checkout, files
from reflectord.store.workspace import FOLDER


def checkouts(home: Path) -> list[Path]:
    """A main checkout and its worktrees, the deleted ones too until git prunes them."""
    common = checkout.common_dir(home)
    found = [home]
    for link in sorted(common.glob("worktrees/*/gitdir")) if common and common.parent == home else ():
        tree = (link.parent / files.read_text(link).text.strip()).resolve().parent
        # A folder that is still there must agree, since it may have been put to another use.
        if not tree.exists() or checkout.main_checkout(tree) == home:
            found.append(tree)
    return found


class Owners:
    def __init__(self, homes: Iterable[Path]) -> None:
        """`homes` are the workspaces that we know of. Any other is recognised by its files."""
        homes = list(homes)
        self._homes = {tree: home for home in homes for tree in checkouts(home)} | {home: home for home in homes}
        self._known: dict[str, Path | None] = {}

    @property
    def folders(self) -> list[Path]:
        return list(self._homes)

    def of(self, cwd: str) -> Path | None:
        """The nearest workspace at or above the folder, which need not exist any more."""
        if cwd not in self._known:
            try:
                self._known[cwd] = self._find(Path(os.path.realpath(cwd))) if Path(cwd).is_absolute() else None
            except (OSError, ValueError):
                self._known[cwd] = None
        return self._known[cwd]

    def _find(self, start: Path) -> Path | None:
        in_repository = False
        for folder in (start, *start.parents):
            if folder in self._homes:
                # A workspace in the home folder does not take in every project below it.
                return None if in_repository and folder == Path.home().resolve() else self._homes[folder]
            if (folder / FOLDER).is_dir():
                return checkout.main_checkout(folder)
            in_repository = in_repository or (folder / ".git").exists()
        return None
