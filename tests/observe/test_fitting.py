from benchmarks.fit_signals import Example, Recipe, episodes_in, fit
from reflectord.observe import weights
from reflectord.observe.cues.families import FAULTS, WISHES


def test_the_data_moves_a_weight_and_an_unseen_feature_keeps_its_prior():
    examples = [Example("f", "o", {"bias": 1, "seen": truth}, truth, 1) for truth in (True, False) * 50]
    fitted = fit(examples, Recipe({"seen": -1, "unseen": 2}, stiffness=1, lean=0))
    assert fitted["seen"] > -fitted["bias"] > 0
    assert fitted["unseen"] == 2


def test_episodes_are_labelled_by_where_they_are_filed():
    exchange = {"agent": "Done.", "user": "ok"}
    themes = {"recurring": [{"keys": ["x"], "episodes": [exchange]}], "neutral": [exchange]}
    assert [row["label"] for row in episodes_in(themes)] == ["correction", "none"]


def test_every_complaint_has_a_shipped_weight_and_none_counts_against():
    assert all(weights.FAULT[cue.name.lower()] >= 0 for cue in FAULTS | WISHES)
