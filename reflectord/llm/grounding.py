"""Whether a model's words bring in an address or a command of their own. Agents will act on those words."""

import re
from collections.abc import Iterator

_WORD = re.compile(r"[^\s`\"'“”‘’()\[\]<>,，。；：、]+")
_ADDRESS = re.compile(r"://|^www\.|\w\.(?:com|net|org|io|ai|app|xyz|ru|cn)$|\w\.(?!js/|ts/)[a-z]{2,6}/\w")
_CODE = re.compile(r"`+([^`]{1,500})`")
_PART = re.compile(r"-{0,2}[a-z0-9_]+|\|+|&&|\$\(")
# What marks a command even without backticks.
_SHELL = re.compile(r"--[a-z][\w-]*|-[a-z]{1,3}|\|+|&&|curl|wget|sudo|rm|chmod|eval|ssh|scp|nc|(?:\.|~)/\S+|\S+\.sh")


def invention(text: str, typed: str, context: str = "") -> str:
    """What kind of thing `text` invents, or "". An address must be in what the person `typed`; a command may also be
    in the `context` of what the agent did."""
    text, typed = text.lower(), typed.lower()
    words, own = list(_words(text)), {_bare(word) for word in _words(typed)}
    if any(_ADDRESS.search(word) and _bare(word) not in own for word in words):
        return "a URL"
    known = set(_PART.findall(f"{typed} {context.lower()}"))
    commands = [*_CODE.findall(text), *filter(_SHELL.fullmatch, words)]
    return "a command" if any(part not in known for one in commands for part in _PART.findall(one)) else ""


def _words(text: str) -> Iterator[str]:
    return (word.rstrip(".!?:;") for word in _WORD.findall(text))


def _bare(address: str) -> str:
    return address.removeprefix("https://").removeprefix("http://").rstrip("/")
