"""The tokens spent in each month, in all workspaces. It is in the data folder: deleting the cache resets no budget."""

from collections.abc import Callable
from datetime import UTC, datetime

import msgspec

from reflectord import paths
from reflectord.errors import InputError
from reflectord.store import files


class Month(msgspec.Struct):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    reserved: int = 0  # For calls under way, and for those whose process died.

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.reserved


class SpendLedger:
    """The month is the real one, whatever `--as-of` says: that is when the money goes."""

    def __init__(self, *, dry_run: bool = False) -> None:
        self._path, self._dry_run = paths.data_dir() / "spend.json", dry_run
        self.month = f"{datetime.now(UTC):%Y-%m}"

    def spent(self) -> Month:
        return self._read().get(self.month, Month())

    def reserve(self, tokens: int, limit: int) -> int:
        """Book as many of these tokens as the month still has, and return how many."""

        def book(month: Month) -> int:
            granted = max(min(tokens, limit - month.tokens), 0)
            month.reserved += granted
            return granted

        return self._change(book)

    def settle(self, reserved: int, input_tokens: int, output_tokens: int) -> None:
        def book(month: Month) -> int:
            month.reserved = max(month.reserved - reserved, 0)
            month.calls += bool(input_tokens)
            month.input_tokens += input_tokens
            month.output_tokens += output_tokens
            return month.tokens

        self._change(book)

    def _change(self, book: Callable[[Month], int]) -> int:
        if self._dry_run:
            return book(self.spent())
        with files.lock(str(self._path)):
            months = self._read()
            result = book(months.setdefault(self.month, Month()))
            files.private_dir(self._path.parent)
            files.replace(self._path, msgspec.json.format(msgspec.json.encode(months)) + b"\n", private=True)
        return result

    def _read(self) -> dict[str, Month]:
        try:
            return msgspec.json.decode(files.read_text(self._path).plain.strip() or "{}", type=dict[str, Month])
        except msgspec.DecodeError as error:
            raise InputError(f"{self._path} is broken ({error}); delete it to count the month afresh") from None
