"""Whatever a file holds, and however it is spelt or cut, reading it is calm, bounded and complete."""

import json
import random
import tracemalloc

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reflectord.sources import streams
from reflectord.sources.claude_code import ClaudeCode
from reflectord.sources.conversation import MAX_TEXT
from reflectord.sources.read import read_path, read_paths
from reflectord.sources.reader import Bookmark
from tests.sources.fuzz import fuzz
from tests.sources.support import REJECTION, Claude, append, export, texts

TRAPS = ['"type":"tool_result"', '"role":"assistant"', "tool_use", "\u2028", '\\"', "}\n", "é", "不对", " "]
WORDS = st.lists(st.sampled_from(TRAPS), max_size=4).map(lambda traps: f"say {''.join(traps)}.")
STEPS = st.lists(st.tuples(st.sampled_from(["user", "reply", "call", "reject", "queue", "answer"]), WORDS), max_size=12)


def session(steps):
    """The records, and the turns among them."""
    talk = Claude("/p")
    records, typed = [talk.user("start")], ["start"]
    for kind, text in steps:
        answers = {"questions": [{"options": [{"label": "Yes"}]}], "answers": {"a": "Yes", "b": text}}
        records += {
            "user": [talk.user(text)],
            "reply": [talk.reply(text)],
            "call": [talk.call(command=text), talk.result(REJECTION + text)],
            "reject": [talk.call(command="rm"), talk.result(REJECTION + text, error=True)],
            "queue": [talk.enqueue(text), talk.reply("Busy."), talk.user(text)],
            "answer": [talk.call("AskUserQuestion"), talk.result(toolUseResult=answers)],
        }[kind]
        records += [talk.call(command="ls"), talk.result()]
        typed += [] if kind in ("reply", "call") else [text]
    return records, typed


def shuffled(value, rng):
    if isinstance(value, dict):
        return {key: shuffled(value[key], rng) for key in rng.sample(list(value), len(value))}
    return [shuffled(item, rng) for item in value] if isinstance(value, list) else value


@settings(max_examples=60)
@given(STEPS, st.integers(), st.sampled_from([(",", ":"), (", ", ": "), (" ,\t", " : ")]), st.booleans())
def test_key_order_and_spacing_lose_no_turn(tmp_path, steps, seed, separators, ascii_only):
    records, typed = session(steps)
    lines = [
        json.dumps(one, separators=separators, ensure_ascii=ascii_only)
        for one in shuffled(records, random.Random(seed))
    ]
    (path := tmp_path / "s.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")
    assert texts(read_path(path)) == typed


@settings(max_examples=60)
@given(STEPS, st.lists(st.floats(0, 1), max_size=4))
def test_reading_in_pieces_equals_reading_at_once(tmp_path, steps, cuts):
    data = "".join(json.dumps(record) + "\n" for record in session(steps)[0]).encode()
    path, bookmark, turns = tmp_path / "s.jsonl", None, []
    for cut in (*sorted(cuts), 1):
        path.write_bytes(data[: int(cut * len(data))])
        reader = ClaudeCode(path, bookmark)
        turns += [said.turn() for said in reader.read()]
        assert not reader.skipped
        bookmark = msgspec.json.decode(reader.saved(words=True), type=Bookmark)
    assert turns == read_path(path)


def test_damaged_samples_never_raise(tmp_path):
    assert fuzz(tmp_path, seed=1, rounds=300) > 0


@pytest.mark.parametrize("bomb", [b"[" * 100_000, b'{"a":' * 100_000, b'{"a":[' + b"[]," * 1_100_000 + b"1]}"], ids=len)
def test_a_line_too_deep_or_too_wide_is_counted(shop, bomb):
    talk, problems = Claude(shop), []
    talk.write(talk.user("one"), bomb + b"\n", talk.user("two"))
    assert texts(read_paths([talk.path], problems.append)) == ["one", "two"]
    assert problems[0].startswith(f"{talk.path}:2:")


def test_an_oversized_line_is_passed_over_in_bounded_memory(shop, monkeypatch):
    monkeypatch.setattr(streams, "MAX_LINE", 1 << 20)
    talk, problems = Claude(shop), []
    talk.write(talk.user("one"), talk.result("x" * (20 << 20)), talk.user("two"))
    tracemalloc.start()
    turns = read_paths([talk.path], problems.append)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert texts(turns) == ["one", "two"]
    assert problems[0].startswith(f"{talk.path}:2: over")
    assert peak < 6 << 20


def test_a_long_turn_keeps_its_start_and_its_end(shop):
    text, talk = "this fails:\n" + "a line of a log\n" * 50_000 + "never skip tests", Claude(shop)
    for path in (talk.write(talk.user(text)), export(shop, "a.md", text)):
        (turn,) = read_path(path)
        assert len(turn.text) <= MAX_TEXT
        assert (turn.text[:11], turn.text[-16:]) == ("this fails:", "never skip tests")


def test_a_lone_surrogate_is_replaced(tmp_path):
    assert texts(read_path(append(tmp_path / "s.jsonl", Claude("/p").user("cut \ud83c here")))) == ["cut \ufffd here"]
