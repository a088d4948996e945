"""PRINCIPLES.md as text: finding its principles, and changing one without moving a byte of the rest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reflectord.records.themes import Draft
from reflectord.text.plain import markdown, unescape_markdown

NEW_FILE = """\
# Principles

How to work in this project, drawn from what its people kept repeating. Edit freely: a section that you change is
yours, and one that you delete does not come back.
"""

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_RULE = re.compile(r" {0,3}(?:-{3,}|\*{3,}|_{3,})\s*")
_ID = re.compile(r"<!--\s*reflectord:id\s+([\w-]+)\s*-->", re.IGNORECASE)
_LABEL = re.compile(r"\*\*(origin|evidence|in practice|applied)(?::\*\*|\*\*:)", re.IGNORECASE)
_NUMBERING = re.compile(r"^\d{1,3}[.)]\s+")
# Headings that are about the file, templates and dated log entries.
_ASIDE = re.compile(
    r"\[|\d{4}-\d\d-\d\d|\W{0,4}(?:how (?:this file works|to use(?: this.*)?)|change ?log|(?:revision )?history|"
    r"(?:table of )?contents|about(?: this.*)?|introduction|overview|purpose|notes?|template|references|regressions|"
    r"decision framework|(?:archived?|retired)(?: principles)?)\W{0,4}$",
    re.IGNORECASE,
)
_SUBPART = re.compile(r"(?:why|rationale|examples?|exceptions?|in practice|origin|evidence|how)\W{0,4}$", re.IGNORECASE)


@dataclass(frozen=True)
class Section:
    start: int  # Offsets in the text, from the heading to the end of the last line that is not blank.
    end: int
    text: str  # With `\n` line ends.
    id: str | None
    name: str
    statement: str
    origin: str
    in_practice: str


@dataclass(frozen=True)
class _Line:
    start: int
    raw: str
    visible: str  # Empty in a code fence or a comment.

    @property
    def heading(self) -> tuple[int, str] | None:
        found = _HEADING.match(self.visible)
        return (len(found[1]), found[2].strip().removesuffix(f" {found[1]}").strip()) if found else None


def sections(text: str) -> list[Section]:
    """The principles, in order: `##` sections, or `###` ones under a group."""
    blocks = list(_blocks(text))
    found, aside_level = [], 7
    for index, (level, title, lines) in enumerate(blocks):
        if level <= aside_level:
            aside_level = 7
        marked = any(_ID.search(line.raw) for line in lines)
        if not marked and level > 1 and _ASIDE.match(title):
            aside_level = min(aside_level, level)
        next_level, next_title, _ = blocks[index + 1] if index + 1 < len(blocks) else (0, "", [])
        is_group = next_level > level and not _ASIDE.match(next_title)
        labelled = any(_LABEL.match(line.visible) for line in lines)
        if marked or (level > 1 and level < aside_level and (labelled or not is_group)):
            found.append(_section(title, lines))
    return found


def render(principle_id: str, draft: Draft, origin: str, evidence: str) -> str:
    labelled = (("Origin", origin), ("Evidence", evidence), ("In practice", draft.in_practice))
    paragraphs = [
        f"## {markdown(draft.name)}\n<!-- reflectord:id {principle_id} -->",
        markdown(draft.statement),
        *(f"**{label}:** {markdown(value)}" for label, value in labelled if value),
    ]
    return "\n\n".join(paragraphs)


def same(one: str | None, other: str | None) -> bool:
    """Whether two sections say the same, however an editor or a formatter has wrapped them."""
    return unescape_markdown(one or "").split() == unescape_markdown(other or "").split()


def insert(text: str, section: str, newline: str) -> str:
    """Add a section after the last principle, or at the end, with a rule after it if that one has one."""
    present = sections(text)
    at = present[-1].end if present else len(text.rstrip())
    ruled = _rule_after(text, at) if present else 0
    addition = f"\n\n{section}" + ("\n\n---" if ruled else "")
    at += ruled
    if not present:  # Leave the last line whole, with its trailing spaces.
        at += len(re.split(r"[\r\n]", text[at:], maxsplit=1)[0])
    return text[:at] + addition.replace("\n", newline) + text[at:]


def replace(text: str, old: Section, section: str, newline: str) -> str:
    return text[: old.start] + section.replace("\n", newline) + text[old.end :]


def remove(text: str, old: Section) -> str:
    """The reverse of `insert`."""
    before = text[: old.start].rstrip("\r\n")
    ruled = _RULE.fullmatch(re.split(r"[\r\n]", before[-200:])[-1])
    return before + text[old.end + (_rule_after(text, old.end) if ruled else 0) :]


def _rule_after(text: str, offset: int) -> int:
    found = re.compile(r"\s*[\r\n]-{3,}[ \t]*(?=[\r\n]|$)").match(text, offset)
    return len(found[0]) if found else 0


def _lines(text: str) -> Iterator[_Line]:
    fence, in_comment = "", False
    front_matter = re.match(r"---\r?\n\w+:.{0,4000}?\n---\r?\n", text, re.DOTALL)
    for found in _LINE.finditer(text, front_matter.end() if front_matter else 0):
        raw, visible = found[0].rstrip("\r\n"), ""
        if fence:
            fence = "" if raw.strip().startswith(fence) and not raw.strip().strip(fence[0]) else fence
        elif in_comment or raw.lstrip().startswith("<!--"):
            in_comment = "-->" not in raw
        elif opening := _FENCE.match(raw):
            fence = opening[1]
        else:
            visible = _ID.sub("", raw)
        yield _Line(found.start(), raw, visible)


def _blocks(text: str) -> Iterator[tuple[int, str, list[_Line]]]:
    """Each heading of level 1 to 3, with its lines up to the next such heading or rule."""
    level, title, ended = 0, "", False
    lines: list[_Line] = []
    for line in _lines(text):
        heading = line.heading
        if heading and heading[0] <= 3 and not (heading[0] > level > 1 and _SUBPART.match(heading[1])):
            if lines:
                yield level, title, lines
            (level, title), lines, ended = heading, [line], False
        elif _RULE.fullmatch(line.visible):
            ended = True
        elif lines and not ended:
            lines.append(line)
    if lines:
        yield level, title, lines


def _section(title: str, lines: list[_Line]) -> Section:
    while not lines[-1].raw.strip():
        lines = lines[:-1]
    parts: dict[str, list[str]] = {"": []}
    label = ""
    for line in lines[1:]:
        words = line.visible.strip()
        if labelled := _LABEL.match(words):
            label, words = labelled[1].lower().replace("applied", "in practice"), words[labelled.end() :]
        elif line.heading:
            label, words = line.heading[1].lower().rstrip(":"), ""
        parts.setdefault(label, []).append(words)
    prose = {name: unescape_markdown(" ".join(" ".join(words).split())) for name, words in parts.items()}
    name = unescape_markdown(_NUMBERING.sub("", title))
    text = "\n".join(line.raw for line in lines)
    marker = _ID.search(text)
    return Section(
        start=lines[0].start,
        end=lines[-1].start + len(lines[-1].raw),
        text=text,
        id=marker[1].lower() if marker else None,
        name=name,
        statement=prose[""] or name,
        origin=prose.get("origin", ""),
        in_practice=prose.get("in practice", ""),
    )
