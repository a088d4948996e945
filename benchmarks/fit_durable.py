"""Fit the weights that tell a durable rule from a passing one, and score them on repositories left out of the fit.

    python -m benchmarks.fit_durable turns.jsonl more.jsonl --made-up written.jsonl --write

The files are those of `benchmarks.signals`. A word or a pair of words gets a weight only if three owners used it, so
the weights hold ordinary language and nobody's text.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.signals import figures, rows_of, turn_of
from reflectord.observe.durable import WEIGHTS, may_last, of_turn
from reflectord.observe.features import Features, score
from reflectord.observe.signals import lesson_in, read_turn, rules_in, said_in
from reflectord.records.outcomes import CORRECTIVE
from reflectord.text.pasted import take_apart

OWNERS = 3
MADE_UP = 0.4  # What a made-up turn counts for, beside a real one.
STIFFNESS = {"cues": 4.0, "words": 2.0}  # How hard each weight is held to its prior.
PRIOR = {("cues", "strength"): 2.0}
LEAN = 1.5  # Added to the bias. Durable rules are rare, so F1 is best far below even odds.
NEGLIGIBLE = 0.03
STEPS = 400

Tables = dict[str, Features]


class Example(NamedTuple):
    file: str
    owner: str | None  # None for a made-up turn.
    features: Tables
    truth: bool
    settled: bool | None = None  # The answer, where no weight can change it.


def example_of(row: Mapping[str, Any], file: Path, owner: str | None) -> Example:
    """A turn that can never be read as durable is kept, since its words teach as much as any."""
    turn = turn_of(row)
    said, reading = said_in(take_apart(turn.text)), read_turn(turn)
    if not said:
        return Example(str(file), owner, {"cues": {}, "words": {}}, row["durable"], settled=False)
    corrects = reading.quality in CORRECTIVE
    ranked = rules_in(said, corrects=corrects)
    possible = may_last(ranked, lesson_in(ranked, said, corrects=corrects))
    settled = True if reading.standing else None if possible else False
    return Example(str(file), owner, of_turn(ranked, said, turn), row["durable"], settled)


def common_words(examples: Sequence[Example]) -> set[str]:
    owners = defaultdict(set)
    for example in examples:
        for term in example.features["words"] if example.owner else ():
            owners[term].add(example.owner)
    return {term for term, users in owners.items() if len(users) >= OWNERS}


def fit(examples: Sequence[Example]) -> Tables:
    """A logistic regression. There are too many words for Newton's method, so it descends with momentum."""
    common = common_words(examples)
    names: dict[tuple[str, str], int] = {}
    cells = [
        (row, names.setdefault((table, name), len(names)), value)
        for row, example in enumerate(examples)
        for table, features in example.features.items()
        for name, value in features.items()
        if table == "cues" or name in common
    ]
    rows, columns, values = map(np.array, zip(*cells, strict=True))
    truth = np.array([example.truth for example in examples])
    weight = np.array([1 if example.owner else MADE_UP for example in examples])
    prior = np.array([PRIOR.get(name, 0) for name in names], dtype=float)
    stiffness = np.array([0.01 if name == ("cues", "bias") else STIFFNESS[name[0]] for name in names])
    steepest = stiffness + np.bincount(columns, values * (weight * np.bincount(rows, values, len(truth)))[rows]) / 4
    fitted = ahead = prior
    for step in range(STEPS):
        chance = 1 / (1 + np.exp(-np.bincount(rows, values * ahead[columns], len(truth))))
        slope = np.bincount(columns, values * (weight * (chance - truth))[rows]) + stiffness * (ahead - prior)
        fitted, before = ahead - slope / steepest, fitted
        ahead = fitted + step / (step + 3) * (fitted - before)
    return as_tables(dict(zip(names, fitted.tolist(), strict=True)))


def as_tables(fitted: Mapping[tuple[str, str], float]) -> Tables:
    tables: Tables = {"cues": {}, "words": {}}
    for (table, name), value in sorted(fitted.items()):
        leant = value + LEAN * ((table, name) == ("cues", "bias"))
        if abs(leant) >= NEGLIGIBLE:
            tables[table][name] = round(leant, 2)
    return tables


def answer(example: Example, weights: Tables) -> bool:
    if example.settled is not None:
        return example.settled
    return sum(score(features, weights[table]) for table, features in example.features.items()) > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", type=Path, nargs="+")
    parser.add_argument("--made-up", type=Path, nargs="+", default=[], help="files of turns that nobody really typed")
    parser.add_argument("--write", action="store_true", help="replace reflectord/observe/durable.json")
    options = parser.parse_args()

    real = [example_of(row, file, row["repo"].split("/")[0]) for file in options.labelled for row in rows_of(file)]
    examples = real + [example_of(row, file, None) for file in options.made_up for row in rows_of(file)]
    owners = {example.owner for example in real}
    if len(owners) <= OWNERS:
        parser.error(f"the turns must come from the repositories of more than {OWNERS} owners")

    without = {owner: fit([example for example in examples if example.owner != owner]) for owner in owners}
    print("Precision, recall, F1 (turns so labelled), each owner's repositories left out in turn")
    for file in map(str, options.labelled):
        judged = [(example.truth, answer(example, without[example.owner])) for example in real if example.file == file]
        print(f"{'durable':12}{figures(judged)}   {file}")
    if options.write:
        WEIGHTS.write_text(json.dumps(fit(examples), ensure_ascii=False, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
