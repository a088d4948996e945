"""Taking secrets out of text, where it enters."""

import re

MASK = "[redacted]"
_TOKENS = re.compile(r"\b(?:sk-[\w-]{16,}|gh[pousr]_\w{20,}|AKIA[0-9A-Z]{16})")
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{0,200}:)[^\s@/]{1,200}(?=@)")


def redact(text: str) -> str:
    return _URL_PASSWORD.sub(rf"\1{MASK}", _TOKENS.sub(MASK, text))
