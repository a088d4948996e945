"""From typed words to the words of a principle."""

import pytest

from reflectord.refine.drafting import draft, name, spelt_as_in
from reflectord.refine.phrasing import clauses, phrase
from reflectord.refine.tidying import Force
from tests.refine.histories import adopted, material, turns


@pytest.mark.parametrize(
    ("typed", "instruction"),
    [
        ("no, dont squash the commits please", "don't squash the commits"),
        ("ugh, why didn't you run the linter??", "run the linter"),
        ("why are you editing the lock file?", "don't edit the lock file"),
        ("STOP ADDING COMMENTS", "don't add comments"),
        ("use the fucking staging database", "use the staging database"),
        ("from now on, make sure to tag releases, ok?", "tag releases"),
        ("you should not be guessing versions", "don't guess versions"),
        ("we use tabs here", "use tabs here"),
        ("tabs please, not spaces", "use tabs, not spaces"),
        ("I don't want any semicolons", "avoid semicolons"),
        ("can you sort the imports for me?", "sort the imports"),
        ("thanks for asking before the deploy", "ask before the deploy"),
        ("routes must be lower case", "routes must be lower case"),
    ],
)
def test_indirect_words_give_a_direct_instruction(typed, instruction):
    assert phrase(typed).instruction == instruction


@pytest.mark.parametrize(
    "typed",
    ["what does this flag do?", "I don't know", "never mind", "it is always slow", "you edited the lock file", "ok"],
)
def test_other_words_give_none(typed):
    assert phrase(typed).instruction == ""


def test_force_tells_a_rule_from_a_request():
    said = ["how are releases tagged?", "the tag is old", "tag the release", "did you tag it?", "always tag releases"]
    assert [phrase(words).force for words in said] == list(Force)


def test_clauses_keep_conditions_and_contrasts_with_their_instruction():
    assert clauses("fix the header, then tag the release") == ["fix the header", "tag the release"]
    assert len(clauses("if the build is red, fix the code, not the test")) == 1


def test_a_statement_loses_the_files_of_the_moment():
    said = [
        (f"Added a sleep to {file}.", f"no, don't use sleep in {file}") for file in ("cart.py", "feed.py", "tax.py")
    ]
    assert adopted(material(turns(said))) == ["Don't use sleep."]


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("use tabs instead of spaces", "Use tabs over spaces"),
        ("don't deploy unless I say so", "Don't deploy unless I say so"),
        ("when the build is red, fix the code first", "Fix the code first"),
        ("keep `<b>` tags out; use classes", "Keep b tags out"),
        (
            "write the release notes in plain words so that support can read them",
            "Write the release notes in plain words",
        ),
    ],
)
def test_a_name_is_short_and_plain(text, short):
    assert name(text) == short


def test_in_practice_is_another_wording_or_follows_from_the_form():
    assert draft("no semicolons", "never end a line with one").in_practice == "Never end a line with one."
    assert "in every task" in draft("don't deploy on Fridays").in_practice


def test_names_are_spelt_as_usual_but_shouting_is_not():
    sources = ["the PR on GitHub, with YARN", "a PR for GitHub. YARN!"]
    assert spelt_as_in("open a pr on github with yarn", sources) == "open a PR on GitHub with yarn"
