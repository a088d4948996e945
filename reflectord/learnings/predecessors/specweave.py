"""SpecWeave's six layouts. They mix within a file, so each line is recognised by itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from reflectord.learnings.notes import slug
from reflectord.learnings.predecessors.found import Found, folded, list_of, parse_json
from reflectord.learnings.predecessors.markdown import Line, lines
from reflectord.records.learnings import RANK, ApplyWhen, Confidence, Kind
from reflectord.text.words import terms

_RECORD = re.compile(r"(LRN-[\w-]+)(.*)", re.I)
_FIELD = re.compile(r"\*\*(\w+)(?:\*\*:|:\*\*)(.*)")
_SHORT = re.compile(r"(L\d{4}-\w{4}) ?\(([HML])\):(.*)", re.I)
_ARROW = re.compile(r"([✗?] ?(?:→|->|\?) ?[✓?]|→|->)(.*)")
_DATED = re.compile(r"\*\*([^*]{0,20}\d{4}[^*]{0,20}?):?\*\*:?(.*)")
_DEBRIS = re.compile(r"^(?:\[Extracted from (correction|approval)\] ?)?(?:(?:User|Human): ?)?", re.I)
_NO_SUBJECT = re.compile(r"(?:should(?:n't| not)? be|be|is|are|was|were|and|or|but)\b", re.I)
_KINDS: dict[str, Kind] = {
    "correction": "pitfall", "approval": "pattern", "pattern": "pattern", "observation": "discovery",
    "rule": "preference",
}  # fmt: skip
_LETTERS: dict[str, Confidence] = {"h": "high", "m": "medium", "l": "low"}
_SETTINGS = {"confidencethreshold": "learnings.confidence", "maxlearningspersession": "learnings.max_per_session"}
# A repository may come from a stranger, so its files never switch on saving, committing or pushing.
_SWITCHES = {
    "autoreflect": "autoReflect was on; `reflectord auto on` does that here",
    "gitcommit": "gitCommit was on; `git.commit` in your own settings does that here",
    "gitpush": "gitPush was on; `git.push` in your own settings does that here",
    "model": "the model is chosen under [llm] in your own settings",
}


@dataclass
class _Raw:
    line: int
    fields: dict[str, str] = field(default_factory=dict)


def read_memory(text: str, found: Found, *, category: str = "", skill: str = "") -> None:
    """A file of layouts A to E."""
    records = list(_records(lines(text)))
    for raw in records:
        _take(raw, found, category, skill)
    if not records:
        found.skip("it holds no learnings")


def read_instructions(text: str, found: Found) -> None:
    """Layout F: a section of CLAUDE.md, whose heading may be gone."""
    inside, skill = False, ""
    for line in lines(text):
        if line.text.lower().startswith("<!-- auto-captured by specweave reflect"):
            inside = True
        elif line.level in (1, 2):
            inside, skill = line.text.lower() == "skill memories", ""
        elif line.level:
            skill = line.text
        elif inside and line.bullet:
            _take(_bullet(line) or _Raw(line.number, {"learning": line.text}), found, "", skill)


def read_settings(text: str, found: Found, table: str = "") -> dict[str, object]:
    """The settings that carry over, by our names."""
    try:
        values = folded(parse_json(text))
    except ValueError as error:
        found.skip(str(error))
        return {}
    values = folded(values.get(table)) if table else values
    if values.get("enabled") is False:
        found.skip("reflect was switched off; here it runs only when you ask, or after `reflectord auto on`")
    for key, advice in _SWITCHES.items():
        if values.get(key):
            found.skip(advice)
    carried: dict[str, object] = {}
    for key in sorted(_SETTINGS.keys() & values.keys()):
        value = str(values[key]).strip().lower()
        if key == "confidencethreshold" and value in RANK:
            carried[_SETTINGS[key]] = value
        elif key != "confidencethreshold" and re.fullmatch(r"[1-9]\d{0,5}", value):
            carried[_SETTINGS[key]] = int(value)
        else:
            found.skip(f"{value[:40]!r} is no value for {_SETTINGS[key]}")
    return carried


def _records(source: list[Line]) -> Iterator[_Raw]:
    current: _Raw | None = None
    section = ""
    for line in source:
        if line.level:
            if current:
                yield current
            current = _headed(line)
            section = line.text.lower() if line.level <= 2 and not current else section
        elif current and (named := _FIELD.match(line.text)):
            current.fields[named[1].lower()] = named[2].strip()
        elif line.bullet and section != "user notes":
            if raw := _bullet(line):
                yield raw
            elif section == "learnings":
                yield _Raw(line.number, {"learning": line.text})
    if current:
        yield current


def _headed(line: Line) -> _Raw | None:
    """Layouts A and D: `LRN-… (High Confidence)` and `LRN-… (correction, high)`."""
    if not (head := _RECORD.match(line.text)):
        return None
    raw = _Raw(line.number, {"id": head[1]})
    for word in re.findall("[a-z]+", head[2].lower()):
        if word in RANK or word in _KINDS:
            raw.fields["confidence" if word in RANK else "type"] = word
    return raw


def _bullet(line: Line) -> _Raw | None:
    """Layouts B, C and E."""
    if short := _SHORT.match(line.text):
        confidence = _LETTERS[short[2].lower()]
        kind = "correction" if confidence == "high" else "approval"
        return _Raw(line.number, {"id": short[1], "confidence": confidence, "type": kind, "learning": short[3]})
    if arrow := _ARROW.match(line.text):
        correction = {"type": "correction", "confidence": "high"} if arrow[1][0] in "✗?" else {}
        return _Raw(line.number, {"learning": arrow[2], **correction})
    if dated := _DATED.match(line.text):
        return _Raw(line.number, {"added": dated[1], "learning": dated[2]})
    return None


def _take(raw: _Raw, found: Found, category: str, skill: str) -> None:
    written = (raw.fields.get("learning") or raw.fields.get("content", "")).strip()
    text, context = (_DEBRIS.sub("", part).strip() for part in (written, raw.fields.get("context", "")))
    if text and (not terms(text) or (_NO_SUBJECT.match(text) and len(terms(text)) < 3)):
        return found.skip(f"a fragment with no subject: {text[:60]!r}", raw.line)
    prefix = _DEBRIS.match(written)
    kind = raw.fields.get("type") or (prefix and prefix[1]) or "rule"
    confidence = raw.fields.get("confidence", "").lower()
    fields: dict[str, Any] = {
        "old_id": raw.fields.get("id", ""),
        "kind": _KINDS.get(kind.lower(), "discovery"),
        "confidence": confidence if confidence in RANK else "medium",
        "context": "" if context == text else context,
        "apply_when": ApplyWhen(keywords=list_of(raw.fields.get("triggers"))),
        "category": slug(category) or "general",
        "skill": slug(skill) if slug(skill) not in ("", "general") else None,
    }
    return found.take(text, date=raw.fields.get("added"), line=raw.line, **fields)
