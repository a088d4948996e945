"""Cutting a long list into requests."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from reflectord.text.tokens import estimate_tokens

Item = TypeVar("Item")


def size_of(data: object) -> int:
    """In tokens."""
    return estimate_tokens(json.dumps(data, ensure_ascii=False))


def batches(items: Iterable[Item], size: Callable[[Item], int], tokens: int, most: int) -> Iterator[list[Item]]:
    """In order, each of at most `tokens` and `most` items. An item that is larger goes alone."""
    batch: list[Item] = []
    filled = 0
    for item in items:
        needed = size(item)
        if batch and (filled + needed > tokens or len(batch) >= most):
            yield batch
            batch, filled = [], 0
        batch.append(item)
        filled += needed
    if batch:
        yield batch
