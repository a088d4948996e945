"""The element round all that an agent is given. Readers drop it, so nothing we deliver is read back as evidence."""

LEARNINGS_HEADING = "## Lessons from prior work in this repo"
PRINCIPLES_HEADING = "## How the user wants work done here, from what they have said before"


def wrap(heading: str, lines: list[str]) -> str:
    """Empty without lines. A line cannot close the element."""
    body = "\n".join(
        line.replace("<reflectord-", "< reflectord-").replace("</reflectord-", "< /reflectord-") for line in lines
    )
    return f"<reflectord-context>\n{heading}\n{body}\n</reflectord-context>" if lines else ""
