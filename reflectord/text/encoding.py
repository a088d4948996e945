"""Text files as people really save them."""

import codecs
import re
from dataclasses import dataclass

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)


def sniff(head: bytes) -> tuple[bytes, str]:
    """The byte order mark and the encoding, from a file's first bytes."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return mark, encoding
    if len(head) >= 4 and head[0] and head[2] and not head[1] and not head[3]:
        return b"", "utf-16-le"
    if len(head) >= 4 and head[1] and head[3] and not head[0] and not head[2]:
        return b"", "utf-16-be"
    return b"", "utf-8"


@dataclass(frozen=True)
class Decoded:
    """A file's text, line ends untouched, and what it takes to write the same bytes back."""

    text: str = ""
    mark: bytes = b""
    encoding: str = "utf-8"

    @property
    def newline(self) -> str:
        found = re.search(r"\r\n|\r|\n", self.text)
        return found[0] if found else "\n"

    @property
    def plain(self) -> str:
        """The text with `\\n` line ends."""
        return self.text.replace("\r\n", "\n").replace("\r", "\n")

    def encode(self, text: str) -> bytes:
        # Markdown and HTML both read a character reference, should an old code page lack the character.
        return self.mark + text.encode(self.encoding, "xmlcharrefreplace")


def decode(data: bytes) -> Decoded:
    mark, sniffed = sniff(data[:4])
    for encoding in (sniffed, "cp1252"):
        try:
            return Decoded(data[len(mark) :].decode(encoding), mark, encoding)
        except UnicodeDecodeError:
            continue
    return Decoded(data[len(mark) :].decode("latin-1"), mark, "latin-1")


def conflict_line(text: str) -> int | None:
    """The number of the first line that is a merge-conflict marker."""
    found = _CONFLICT.search(text)
    return text.count("\n", 0, found.start()) + 1 if found else None
