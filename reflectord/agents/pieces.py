"""The kinds of thing that `connect` puts in a file. Each can be put in again without effect, and taken out exactly.

`empty` remembers what was there but empty, since taking a piece out otherwise removes whatever that leaves empty.
"""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reflectord.agents import jsonc
from reflectord.agents.staging import Staged
from reflectord.errors import InputError
from reflectord.store import blocks, files

Empty = dict[str, str]

_TOML_START, _TOML_END = "# reflectord:start", "# reflectord:end"


@dataclass(frozen=True)
class Piece:
    file: str
    name: str

    @property
    def key(self) -> str:
        return f"{self.file}#{self.name}"

    def present(self, project: Staged) -> bool:
        raise NotImplementedError

    def put(self, project: Staged, empty: Empty) -> None:
        raise NotImplementedError

    def take(self, project: Staged, empty: Empty) -> None:
        raise NotImplementedError

    def _path(self, project: Staged) -> Path:
        return project.root / self.file

    def _start(self, project: Staged, empty: Empty, bare: bool, skeleton: str) -> None:
        """Make sure of a file to add to."""
        if bare:
            if project.has(path := self._path(project)):
                empty[self.file] = project.read(path).text
            project.put(path, skeleton)

    def _finish(self, project: Staged, empty: Empty, bare: bool) -> None:
        if bare:
            project.put(self._path(project), empty.pop(self.file, None))


@dataclass(frozen=True)
class Block(Piece):
    """A marked block in Markdown."""

    body: str
    head: str = ""  # What a new file starts with.

    def present(self, project: Staged) -> bool:
        return False  # Whoever wrote it, what stands in our markers is ours.

    def put(self, project: Staged, empty: Empty) -> None:
        self._start(project, empty, not project.read(self._path(project)).text, self.head)
        blocks.write_block(project, self._path(project), self.name, self.body)

    def take(self, project: Staged, empty: Empty) -> None:
        if blocks.remove_block(project, self._path(project), self.name):
            self._finish(project, empty, project.read(self._path(project)).text == self.head)


@dataclass(frozen=True)
class Member(Piece):
    """A member of a JSON object or list. Its name is the path there, with `/` between keys."""

    value: Any
    ours: Callable[[Any], bool] | None = None  # For a list: which of its items is this one.
    skeleton: str = "{}\n"

    def present(self, project: Staged) -> bool:
        return self._member(self._containers(project)) is not None

    def put(self, project: Staged, empty: Empty) -> None:
        if (old := self._member(self._containers(project))) and old.value == self.value:
            return
        self.take(project, empty)
        self._start(project, empty, self._bare(project), self.skeleton)
        file, chain = project.read(self._path(project)), self._containers(project)
        depth, container = len(chain) - 1, chain[-1]
        inside = file.text[container.opening : container.end]
        if depth and not inside[1:-1].strip():
            empty[self._place(depth)] = inside
        key, value = None if self.ours else self._keys[-1], self.value
        for missing in reversed(self._parents[depth:]):
            key, value = missing, [value] if key is None else {key: value}
        project.put(self._path(project), jsonc.append(file.text, container, key, value, file.newline))

    def take(self, project: Staged, empty: Empty) -> None:
        chain, text = self._containers(project), project.read(self._path(project)).text
        if (member := self._member(chain)) is None:
            return
        for depth, container in reversed(list(enumerate(chain))):
            edited = jsonc.remove(text, container, member)
            end = container.end - (len(text) - len(edited))
            if not depth or edited[container.opening + 1 : end - 1].strip():
                break
            if self._place(depth) in empty:
                edited = edited[: container.opening] + empty.pop(self._place(depth)) + edited[end:]
                break
            member = container
        project.put(self._path(project), edited)
        self._finish(project, empty, self._bare(project))

    @property
    def _keys(self) -> list[str]:
        return self.name.split("/")

    @property
    def _parents(self) -> list[str]:
        return self._keys if self.ours else self._keys[:-1]

    def _place(self, depth: int) -> str:
        return f"{self.file}#{'/'.join(self._keys[:depth])}"

    def _bare(self, project: Staged) -> bool:
        return "".join(project.read(self._path(project)).text.split()) in ("", "{}", "".join(self.skeleton.split()))

    def _containers(self, project: Staged) -> list[jsonc.Node]:
        """From the outermost, as far as they exist."""
        path = self._path(project)
        text = project.read(path).text
        files.refuse_conflict(path, text)
        try:
            chain = [jsonc.parse(text if text.strip() else "{}")]
        except json.JSONDecodeError as error:
            raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}; nothing was changed") from None
        for depth, key in enumerate([*self._parents, None]):
            kind, noun = (list, "a list") if key is None and self.ours else (dict, "an object")
            if not isinstance(chain[-1].value, kind):
                what = f"`{self._keys[depth - 1]}`" if depth else "the file"
                line = text.count("\n", 0, chain[-1].opening) + 1
                raise InputError(f"{path}:{line}: {what} should be {noun}; nothing was changed")
            if key is None or (child := chain[-1].child(key)) is None:
                break
            chain.append(child)
        return chain

    def _member(self, chain: list[jsonc.Node]) -> jsonc.Node | None:
        if len(chain) <= len(self._parents):
            return None
        if self.ours is None:
            return chain[-1].child(self._keys[-1])
        return next((child for child in chain[-1].children if self.ours(child.value)), None)


@dataclass(frozen=True)
class Table(Piece):
    """A table at the end of a TOML file, between two comments. Its name is the table's."""

    values: dict[str, Any]

    def present(self, project: Staged) -> bool:
        found: Any = self._parse(project, project.read(self._path(project)).plain)
        for key in self.name.split("."):
            found = found.get(key) if isinstance(found, dict) else None
        return found is not None

    def put(self, project: Staged, empty: Empty) -> None:
        path = self._path(project)
        settings = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in self.values.items())
        table = "\n".join((_TOML_START, f"[{self.name}]", *settings, _TOML_END))
        if table in project.read(path).plain:
            return
        self.take(project, empty)
        if self.present(project):  # The user has made it theirs.
            return
        self._start(project, empty, not project.read(path).text, "")
        old = project.read(path)
        text = old.text + (("\n" if old.text else "") + table + "\n").replace("\n", old.newline)
        self._parse(project, text)
        project.put(path, text)

    def take(self, project: Staged, empty: Empty) -> None:
        old = project.read(path := self._path(project))
        self._parse(project, old.plain)
        lines = old.text.split(old.newline)
        if _TOML_START not in lines or _TOML_END not in lines[(start := lines.index(_TOML_START)) :]:
            return
        end = lines.index(_TOML_END, start)
        # Codex writes to this file too, and may have put a table of its own before the closing comment.
        foreign = (
            n for n in range(start, end) if lines[n].startswith("[") and not lines[n].startswith(f"[{self.name}")
        )
        kept = lines[next(foreign, end) : end] + lines[end + 1 :]
        before = lines[:start]
        if before and (not before[-1] or kept == [""]):  # The line end that `put` added.
            before, kept = (before[:-1], kept) if not before[-1] else (before, [])
        project.put(path, text := old.newline.join(before + kept))
        self._finish(project, empty, not text)

    def _parse(self, project: Staged, text: str) -> dict[str, Any]:
        files.refuse_conflict(self._path(project), text)
        try:
            return tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{self._path(project)}: not valid TOML: {error}; nothing was changed") from None
