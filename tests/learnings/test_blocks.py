import pytest
from hypothesis import given
from hypothesis import strategies as st

from reflectord.errors import InputError, ReflectordError
from reflectord.store.blocks import read_block, remove_block, write_block
from reflectord.store.workspace import Workspace

START, END = "<!-- reflectord:a:start -->", "<!-- reflectord:a:end -->"


@pytest.fixture
def file(home):
    return Workspace(home), home / "AGENTS.md"


@given(
    lines=st.lists(st.sampled_from(["", " ", "# Título", "- item", "```\ncode\n```"]), max_size=5),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    order=st.permutations(["a", "b"]),
)
def test_removing_blocks_in_any_order_restores_every_byte(file, lines, newline, encoding, order):
    workspace, path = file
    path.write_bytes(before := "\n".join(lines).replace("\n", newline).encode(encoding))
    for name, body in (("a", "one"), ("b", "two"), ("a", "three\nfour")):
        assert write_block(workspace, path, name, body)
    assert read_block(workspace, path, "a") == "three\nfour"
    for name in order:
        assert remove_block(workspace, path, name)
    assert path.read_bytes() == before


def test_a_marker_in_an_example_or_in_the_body_is_only_text(file):
    workspace, path = file
    path.write_text(before := f"```\n{START}\n```\n")
    write_block(workspace, path, "a", f"x\n{END}\n```\ny")
    assert read_block(workspace, path, "a").endswith("y")
    remove_block(workspace, path, "a")
    assert path.read_text() == before


def test_two_blocks_left_by_a_merge_become_one(file):
    workspace, path = file
    path.write_text(f"{START}\n1\n{END}\n\nmine\n\n{START}\n2\n{END}\n")
    write_block(workspace, path, "a", "3")
    assert path.read_text() == f"{START}\n3\n{END}\n\nmine\n"


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (f"top\n{START}\nmine\n", InputError, "AGENTS.md:2: this marker"),
        ("```\nopen\n", InputError, "code fence"),
        ("<<<<<<< HEAD\n", ReflectordError, "merge conflict"),
    ],
)
def test_a_damaged_file_is_left_alone(file, text, error, message):
    workspace, path = file
    path.write_text(text)
    with pytest.raises(error, match=message):
        write_block(workspace, path, "a", "x")
    assert path.read_text() == text
