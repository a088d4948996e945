"""Where a model's sorting of remarks is kept. Without it, the remarks that are in no theme are offered again."""

import contextlib
from collections.abc import Iterator

import msgspec

from reflectord.records.sorting import Sorting
from reflectord.store import files
from reflectord.store.workspace import Workspace

_NAME = "sorting.json"


def read_sorting(workspace: Workspace) -> Sorting:
    try:
        return msgspec.json.decode((workspace.data / _NAME).read_bytes(), type=Sorting)
    except (FileNotFoundError, msgspec.DecodeError):
        return Sorting()


@contextlib.contextmanager
def saving_sorting(workspace: Workspace, sorting: Sorting) -> Iterator[None]:
    """Round the saving of the themes. After a death at any point, no theme lacks its opposite, and no remark counts
    as sorted while its theme is lost."""
    _write(workspace, Sorting(read_sorting(workspace).places, sorting.opposites))
    yield
    _write(workspace, sorting)


def _write(workspace: Workspace, sorting: Sorting) -> None:
    if sorting != Sorting() and not workspace.dry_run:
        files.replace(files.private_dir(workspace.data) / _NAME, msgspec.json.encode(sorting), private=True)
