"""Who made each commit, when, and with what message."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, timezone
from functools import cache, partial
from typing import NamedTuple

from reflectord.retro.changes import valid_text
from reflectord.retro.commits import Commit, Identity
from reflectord.retro.graph import Graph
from reflectord.retro.identities import identify, is_assisted
from reflectord.retro.refs import git_time
from reflectord.settings.retro import RetroSettings
from reflectord.store.git import Git
from reflectord.text.plain import printable
from reflectord.text.redact import redact
from reflectord.text.words import clip

_MAX_BODY = 20_000
_CONTACT = re.compile(r"([^<>\n]{0,200})<([^<>\n]{1,200})>")
_FORMAT = ("%H", "%an", "%ae", "%aN", "%aE", "%ad", "%s", "%b", "%(trailers:key=Co-authored-by,valueonly,unfold)")


class _Header(NamedTuple):
    sha: str
    name: str
    email: str
    mapped_name: str
    mapped_email: str
    date: str
    subject: str
    body: str
    trailers: str


def read_commits(git: Git, graph: Graph, shas: Sequence[str], settings: RetroSettings) -> dict[str, Commit]:
    if not shas:  # Given nothing, git would show HEAD.
        return {}
    log = ("log", "-z", "--no-walk=unsorted", "--stdin", "--encoding=UTF-8", "--date=raw", "--no-notes")
    fields = map(valid_text, git.fields(*log, f"--format={'%x00'.join(_FORMAT)}", stdin="\n".join(shas) + "\n"))
    headers = [_Header(*row) for row in zip(*[fields] * len(_FORMAT), strict=True)]
    known = map_contacts(git, (contact for header in headers for contact in _contacts(header.trailers)), settings)
    author_of = cache(partial(identify, settings=settings))
    commits = {}
    for header in headers:
        author = author_of(header.name, header.email, header.mapped_name, header.mapped_email)
        others = {known[contact].key: known[contact] for contact in _contacts(header.trailers)}
        others.pop(author.key, None)
        node, landing, body = graph.nodes[header.sha], graph.landing[header.sha], header.body[:_MAX_BODY]
        commits[header.sha] = Commit(
            sha=header.sha,
            subject=one_line(header.subject),
            body=body,
            author=author,
            co_authors=tuple(others.values()),
            written=_local_time(header.date),
            committed=git_time(node.time),
            assisted=is_assisted([author, *others.values()], header.name, body),
            merge=len(node.parents) > 1,
            landing=landing,
            landed=git_time(graph.landed[landing]),
        )
    return commits


def map_contacts(
    git: Git, contacts: Iterable[tuple[str, str]], settings: RetroSettings
) -> dict[tuple[str, str], Identity]:
    """Names and addresses that git hands over unmapped, put through the mailmap."""
    asked = sorted(set(contacts))
    if not asked:
        return {}
    answers = git.run("check-mailmap", "--stdin", stdin="".join(f"{name} <{email}>\n" for name, email in asked))
    mapped = [next(iter(_contacts(line)), ("", "")) for line in valid_text(answers).split("\n")]
    return {old: identify(*old, *new, settings=settings) for old, new in zip(asked, mapped, strict=True)}


def one_line(text: str) -> str:
    """A long one loses its middle, since a pull request's number is at the end."""
    line = clip(redact(printable(text[:4000].replace("\r", " "))), 4000)
    return line if len(line) <= 200 else f"{line[:170]}…{line[-29:]}"


def _contacts(lines: str) -> list[tuple[str, str]]:
    found = (_CONTACT.match(line) for line in lines.split("\n") if line)
    return [(contact[1].strip(), contact[2].strip()) for contact in found if contact]


def _local_time(raw: str) -> datetime:
    seconds, _, offset = raw.partition(" ")
    try:
        shift = timedelta(hours=int(offset[1:3]), minutes=int(offset[3:]))
        return git_time(seconds).astimezone(timezone(-shift if offset.startswith("-") else shift))
    except ValueError:
        return git_time(seconds)
