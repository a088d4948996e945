import pytest

from reflectord.observe.outcomes import build_outcome, outcome_of
from reflectord.observe.signals import Reading
from reflectord.records.outcomes import outcome_id
from tests.observe.support import WHEN, turn

FILLER = "The shop sells tea to offices all over town. " * 9


def test_an_outcome_keeps_the_circumstance_and_the_fix():
    outcome = outcome_of(
        turn("No. Use uv, not pip.\n```\npip 24.0\n```", "I ran pip install.", task="add httpx", files=("setup.cfg",))
    )
    assert (outcome.id, outcome.timestamp, outcome.session) == (outcome_id("k1"), WHEN, "s1")
    assert (outcome.task, outcome.delta, outcome.lesson) == ("add httpx", "I ran pip install.", "Use uv, not pip.")
    assert (outcome.quote, outcome.files) == ("No. Use uv, not pip.", ("setup.cfg",))
    assert (outcome.quality, outcome.source, outcome.via) == ("correction", "transcript", "rules")


def test_silence_is_no_outcome():
    assert outcome_of(turn("now the invoices", failed=True)) is None


def test_a_first_turn_is_its_own_task():
    outcome = outcome_of(turn("Add a cache. Never commit to main.", previous=""))
    assert (outcome.task, outcome.delta, outcome.standing) == ("Add a cache. Never commit to main.", None, True)


@pytest.mark.parametrize(
    ("fields", "delta"),
    [
        (
            {"previous": "Pushing.", "commands": ("ls", "git push"), "rejected": True},
            "Pushing. (Refused. Last command: git push)",
        ),
        ({"previous": "", "interrupted": True}, "(Interrupted.)"),
        ({"previous": "", "files": ("cart.py",)}, "Last edit: cart.py"),
    ],
)
def test_the_agents_action_is_named_when_its_words_do_not_tell(fields, delta):
    assert outcome_of(turn("that is wrong", **fields)).delta == delta


def test_long_last_words_are_cut_at_a_sentence():
    delta = outcome_of(turn("that is wrong", FILLER + "I dropped the index.")).delta
    assert delta.startswith("The shop") and delta.endswith("I dropped the index.") and len(delta) <= 240


@pytest.mark.parametrize(
    "feedback", ["Always run the tests before you push.", "Why did you break the same test again?"]
)
def test_the_quote_of_a_long_turn_shows_its_feedback(feedback):
    assert outcome_of(turn(FILLER + feedback)).quote == f"… {feedback}"


def test_a_reading_from_elsewhere_makes_the_same_outcome():
    outcome = build_outcome(turn("cents, as integers"), Reading("edit", durable=True, lesson="Store cents."), "llm")
    assert (outcome.id, outcome.via, outcome.lesson, outcome.candidate) == (
        outcome_id("k1"),
        "llm",
        "Store cents.",
        True,
    )
