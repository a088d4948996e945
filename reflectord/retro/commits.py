"""What is read from git: the records from which every figure is computed."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

from reflectord.retro.window import Window

Kind = Literal["code", "test", "docs", "ci", "other", "generated"]


@dataclass(frozen=True)
class Identity:
    name: str
    email: str  # In lower case, after the mailmap.
    kind: Literal["human", "bot", "agent"]

    @property
    def key(self) -> str:
        """A person is an address. A bot is a name, since it may borrow a person's address."""
        return self.email if self.kind == "human" and self.email else f"{self.kind} {self.name.casefold()}"


class Change(NamedTuple):
    """One file in one commit. A binary file has no lines."""

    path: str
    insertions: int = 0
    deletions: int = 0
    status: str = "M"  # Git's letter, or S for a submodule.
    old_path: str = ""
    kind: Kind = "other"

    @property
    def lines(self) -> int:
        return self.insertions + self.deletions


@dataclass(eq=False)
class Commit:
    sha: str
    subject: str
    body: str
    author: Identity
    co_authors: tuple[Identity, ...]
    written: datetime  # The author date, in the author's own offset.
    committed: datetime
    assisted: bool
    merge: bool
    landing: str  # The commit on the first-parent line that brought it in; itself, if it is on that line.
    landed: datetime
    changes: list[Change] = field(default_factory=list)
    reformat: bool = False  # It is listed in `.git-blame-ignore-revs`.

    @property
    def short(self) -> str:
        return self.sha[:9]

    @property
    def by_bot(self) -> bool:
        return self.author.kind == "bot"

    @cached_property
    def authored(self) -> list[Change]:
        return [] if self.by_bot or self.reformat else [each for each in self.changes if each.kind != "generated"]


@dataclass(frozen=True)
class Ref:
    name: str
    commit: str
    date: datetime
    unpushed: int  # Commits on the local branch of the same name that it lacks.


@dataclass
class History:
    """Each list is in the order of landing, oldest first, merges included."""

    window: Window
    ref: Ref | None = None  # None in an empty repository.
    tip: str = ""  # Where the branch stood at the window's end.
    commits: list[Commit] = field(default_factory=list)
    previous: list[Commit] | None = None  # None if the clone does not reach back through the previous window.
    earlier: list[Commit] = field(default_factory=list)  # Before the window: `previous`, and paths from further back.
    veterans: set[str] | None = None  # Addresses and names from before the window; None if they cannot be known.
    tags: dict[str, str] = field(default_factory=dict)  # Each tag in the window, and its commit.
    you: str = ""  # The key of the user's own identity.
    url: str = ""  # The project's page on a forge.
    lines_known: bool = True
    complete: bool = True
    notes: list[str] = field(default_factory=list)


def without_merges(commits: list[Commit]) -> list[Commit]:
    return [commit for commit in commits if not commit.merge]


def team_work(commits: list[Commit]) -> list[Commit]:
    """What people and their agents wrote."""
    return [commit for commit in commits if not commit.merge and not commit.by_bot]
