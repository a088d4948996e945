from datetime import timedelta

import pytest

from benchmarks import verdicts
from reflectord.measure.verdict import judge
from reflectord.records.effects import Occasion
from tests.transcripts import START


def occasions(before, since):
    """Each side is (corrected, conversations), spread evenly, two a day."""
    return [
        Occasion(timestamp=START + sign * timedelta(hours=12 * index + 1), corrected=index * hits % total < hits)
        for sign, (hits, total) in ((-1, before), (1, since))
        for index in range(total)
    ]


def effect(before, since, quiet_days=0):
    return judge(occasions(before, since), START, START + timedelta(hours=12 * since[1], days=quiet_days))


@pytest.mark.parametrize(
    ("before", "since", "verdict"),
    [
        ((6, 20), (1, 40), "helping"),
        ((6, 20), (0, 2), "too_early"),
        ((6, 20), (6, 20), "not_helping"),
        ((3, 100), (0, 40), "too_early"),
        ((0, 0), (4, 10), "not_helping"),
        ((0, 30), (0, 90), "too_early"),
    ],
)
def test_verdicts(before, since, verdict):
    assert effect(before, since).verdict == verdict


def test_the_figures_are_given_in_words_with_an_interval():
    got = effect((6, 20), (1, 25))
    assert got.summary == "corrected in 6 of 20 conversations before, 1 of 25 since"
    assert (got.ratio, got.interval, got.needed) == (0.13, (0.06, 0.55), 10)


def test_a_holiday_is_not_a_success():
    assert [effect((6, 20), (0, 0), days).verdict for days in (27, 28)] == ["too_early", "dormant"]


def test_one_bad_week_is_not_the_baseline():
    spread = occasions((7, 56), (0, 50))
    burst = [Occasion(timestamp=one.timestamp, corrected=index < 7) for index, one in enumerate(spread)]
    now = START + timedelta(days=25)
    assert [judge(each, START, now).verdict for each in (spread, burst)] == ["helping", "too_early"]


def test_the_simulation_keeps_both_promises():
    assert verdicts.called_helping(verdicts.simulate(verdicts.steady(1 / 3), 0, themes=300, seed=1)) <= 0.1
    assert verdicts.recognised(themes=1000, seed=1) >= 0.8
