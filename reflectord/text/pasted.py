"""Telling what a person typed from what they pasted."""

import re

_FENCE = re.compile(r"```.*?(?:```|\Z)", re.S)
_MACHINE = re.compile(r"^(?:>|\$ |at \S+|Traceback|\w*Error:|\[|\d\d+[-:]\d\d|Stop hook feedback)|[{};]$")


def typed_lines(text: str) -> list[str]:
    lines = (line.strip() for line in _FENCE.sub("\n", text[:20_000]).splitlines())
    return [line for line in lines if line and not _MACHINE.search(line)]
