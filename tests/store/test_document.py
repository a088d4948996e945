from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reflectord.records.themes import Draft
from reflectord.store import document
from reflectord.text.plain import printable

SAMPLES = Path(__file__).parents[1] / "samples/reflector"
LAYOUTS = {
    "mature": ["Rehearse Migrations On A Copy", "Small Diffs Over Tidy Neighbours"],
    "fresh": [],
    "fresh-plus-one": ["Small Diffs Over Tidy Neighbours"],
    "grouped": ["Read the failing test first", "One concern per commit"],
    "numbered": ["Boring Libraries Win", "Say What Was Skipped"],
}
PNPM = document.render("abc123", Draft(name="Use pnpm", statement="Use pnpm, not npm."), "Corrections.", "3 occasions.")


def sample(layout):
    return (SAMPLES / f"PRINCIPLES.{layout}.md").read_text(encoding="utf-8")


def names(text):
    return [section.name for section in document.sections(text)]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_adding_then_removing_gives_back_every_byte(layout, newline):
    before = sample(layout).replace("\n", newline)
    assert names(before) == LAYOUTS[layout]
    after = document.insert(before, PNPM, newline)
    assert names(after) == [*LAYOUTS[layout], "Use pnpm"]
    assert after.count("\n") + after.count("\r") == after.count(newline) * len(newline)
    assert document.remove(after, document.sections(after)[-1]) == before


def test_wrapped_paragraphs_and_labels_are_read_apart():
    section = document.sections(sample("mature"))[1]
    assert (
        section.statement
        == "When a fix sits beside untidy code, ship the fix alone even though the cleanup is tempting."
    )
    assert section.origin == "The reviewer split four pull requests that mixed a fix with renames."
    assert section.in_practice.startswith("Touch only the lines")


def test_a_subheading_such_as_why_belongs_to_its_principle():
    (section,) = document.sections("# P\n\n## Squash\n\nSquash before merging.\n\n### Why\n\nShort history.\n")
    assert (section.name, section.statement) == ("Squash", "Squash before merging.")


line = st.text(min_size=1).map(lambda text: " ".join(printable(text).split())).filter(bool)
markup = st.lists(
    st.sampled_from(["## ", "<!--", "-->", "```", "`a`", "---", "\\", "**Origin:**", "#", "x", " ", "1. "]), min_size=1
)


@given(
    st.one_of(line, markup.map("".join).map(lambda text: " ".join(text.split())).filter(bool)),
    st.sampled_from(list(LAYOUTS)),
)
def test_any_wording_stays_text_inside_its_own_section(words, layout):
    before = sample(layout)
    after = document.insert(before, document.render("abc123", Draft(name=words, statement=words), "", ""), "\n")
    *others, added = document.sections(after)
    assert [section.text for section in others] == [section.text for section in document.sections(before)]
    assert (added.id, added.statement) == ("abc123", words)
    assert document.remove(after, added) == before


@given(st.lists(st.sampled_from(["# T", "## A", "### B", "text ", "", "---", "```", "<!--", "-->", "## Notes"])))
def test_inserting_keeps_every_line_of_any_file_in_order(lines):
    before = "\n".join(lines)
    remaining = iter(document.insert(before, PNPM, "\n").split("\n"))
    assert all(line in remaining for line in lines if line)
