"""Which agents `connect` was run for. It is kept with the user: a cloned repository must not connect anything."""

from datetime import datetime

import msgspec

from reflectord.errors import ReflectordError
from reflectord.records.base import Value
from reflectord.store import files
from reflectord.store.workspace import Workspace


class Original(Value, frozen=True, kw_only=True):
    """What it takes to put a settings file back as it was."""

    existed: bool = False
    keys: tuple[str, ...] = ()  # The paths of the keys that we had to create.
    folders: tuple[str, ...] = ()  # Those that we had to create.


class Connection(Value, frozen=True, kw_only=True):
    since: datetime
    originals: dict[str, Original] = {}  # noqa: RUF012


class _File(msgspec.Struct):
    v: int
    agents: dict[str, Connection]


def connections(workspace: Workspace) -> dict[str, Connection]:
    path = workspace.data / "connections.json"
    text = files.read_text(path).text
    try:
        return msgspec.json.decode(text, type=_File).agents if text.strip() else {}
    except msgspec.DecodeError as error:
        raise ReflectordError(f"{path}: {error}; delete it and run `connect` again") from None
