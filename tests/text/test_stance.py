import pytest
from hypothesis import given
from hypothesis import strategies as st

from reflectord.text.stance import stance
from reflectord.text.words import terms


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("Yarn, not npm.", "yarn", "npm"),
        ("No, yarn instead of npm", "yarn", "npm"),
        ("Instead of npm, yarn", "yarn", "npm"),
        ("Prefer grid to floats", "grid", "floats"),
        ("Replace moment with dayjs", "dayjs", "moment"),
        ("Don’t push until asked", "", "push"),
        ("dont push", "", "push"),
        ("Don't forget to lint", "lint", ""),
        ("Never skip the linter", "linter", ""),
        ("No emojis, headers or tables", "", "emojis headers tables"),
        ("The database is never mocked", "", "database mocked"),
        ("If it does not build, revert", "revert", ""),
        ("Skip it rather than crash", "skip", "crash"),
        ("注释用英文，不要用中文。", "注释 英文", "中文"),
        ("Tabs statt Leerzeichen", "tabs", "leerzeichen"),
    ],
)
def test_what_a_sentence_is_for_and_against(text, wanted, unwanted):
    read = stance(text)
    assert (read.wanted, read.unwanted) == (set(terms(wanted)), set(terms(unwanted)))


@pytest.mark.parametrize(
    "text",
    ["Lint before pushing", "Before pushing, lint", "Push only after linting", "Never push without linting",
     "Only push after linting", "Lint, then push", "Don't push until you lint"],
)  # fmt: skip
def test_one_order_however_it_is_said(text):
    assert [terms(step) for step in stance(text).order] == [["lint"], ["push"]]


@given(st.text() | st.lists(st.sampled_from(["not", "before", ",", "不要", "前", "only", "x", "or"])).map(" ".join))
def test_nothing_is_both_wanted_and_unwanted(text):
    read = stance(text)
    assert not read.wanted & read.unwanted
    assert read.wanted | read.unwanted <= read.topic
