"""The element round all that an agent is given. Readers drop it, so nothing we deliver is read back as evidence."""

LEARNINGS_HEADING = "## Lessons from prior work in this repo"
PRINCIPLES_HEADING = "## How the user wants work done here, from what they have said before"


def wrap(heading: str, lines: list[str]) -> str:
    """Empty without lines. They come from `snippet.py`, which sees to it that none can close the element."""
    body = "\n".join(lines)
    return f"<reflectord-context>\n{heading}\n{body}\n</reflectord-context>" if lines else ""
