"""Taku's `.taku/learnings/<slug>.jsonl`, in its three shapes."""

from reflectord.errors import InputError
from reflectord.learnings.notes import parse_type, slug
from reflectord.learnings.predecessors.found import Found, folded, list_of, parse_json, text_of
from reflectord.records.learnings import ApplyWhen
from reflectord.text.encoding import conflict_line


def read_log(text: str, found: Found) -> None:
    for number, raw in enumerate(text.split("\n"), 1):
        if not (line := raw.strip().strip("\ufeff\x00\x1a")):
            continue
        try:
            _read_line(line, number, found)
        except (ValueError, InputError) as error:
            found.skip("a merge-conflict marker" if conflict_line(line) else str(error), number)


def _read_line(line: str, number: int, found: Found) -> None:
    if not (entry := folded(parse_json(line))):
        raise ValueError("not a JSON object with fields")
    written = text_of(entry.get("type")) or "discovery"
    if "/" not in written:  # The older shapes keep the confidence apart.
        written += "/" + (text_of(entry.get("confidence")) or "medium")
    kind, confidence = parse_type(written[:40])
    when = folded(entry.get("applywhen"))
    found.take(
        text_of(entry.get("learning")),
        date=entry.get("timestamp"),
        line=number,
        old_id=text_of(entry.get("id")),
        kind=kind,
        confidence=confidence,
        context=text_of(entry.get("context")),
        action=text_of(entry.get("action")),
        apply_when=ApplyWhen(task_types=list_of(when.get("tasktypes")), keywords=list_of(when.get("keywords"))),
        status=slug(text_of(entry.get("status"))) or "active",
    )
