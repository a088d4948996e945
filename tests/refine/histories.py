"""Small histories in memory, for tests of grouping."""

from datetime import timedelta

from reflectord.observe.outcomes import outcome_of
from reflectord.records.outcomes import Outcome
from reflectord.records.principles import Principle
from reflectord.records.turns import Turn
from reflectord.refine.decide import decide
from reflectord.refine.grouping import find_groups
from reflectord.refine.material import Material
from reflectord.settings.principles import PrincipleSettings
from tests.transcripts import day

LONG_REPLY = "I looked through the module and made the changes that we discussed. " * 5
YARN = [
    ("Ran npm install left-pad.", "no, use yarn not npm"),
    ("Added the script and ran npm run build.", "wrong, we use yarn here and not npm"),
    ("Ran npm ci in the workflow.", "don't use npm, use yarn"),
]
NPM = [
    ("Ran yarn add chalk.", "we dropped yarn. use npm from now on"),
    ("Ran yarn build.", "no, use npm not yarn"),
    ("Ran yarn upgrade.", "stop using yarn, use npm"),
]


def turns(exchanges, first_day=0, session=None):
    """One conversation a day, unless `session` puts them all in one sitting."""
    for number, (previous, text) in enumerate(exchanges):
        moment = day(first_day) + (timedelta(minutes=number) if session else timedelta(days=number))
        key = f"{moment}{text}"
        yield Turn(key=key, session=session or key, agent="codex", timestamp=moment, text=text, previous=previous)


def logged(number, **fields):
    return Outcome(**{"id": f"log{number}", "timestamp": day(number), "quality": "correction"} | fields)


def principle(statement, **fields):
    return Principle(**{"id": "house", "name": "House rule", "statement": statement} | fields)


def material(*said, **fields):
    every = [turn for some in said for turn in some]
    fields.setdefault("outcomes", [outcome for turn in every if (outcome := outcome_of(turn))])
    return Material(now=day(80), settings=fields.pop("settings", PrincipleSettings()), turns=every, **fields)


def refine(given, embedder=None):
    return decide(given, find_groups(given, embedder), embedder)


def adopted(given, embedder=None):
    return [edit.draft.statement for edit in refine(given, embedder).edits]
