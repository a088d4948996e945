"""Counting a turn once, though forks, exports and prompt histories repeat it."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from reflectord.records.turns import Origin, Turn, digest, secondary_key

_SAME_MOMENT = 600  # Seconds for which a queued message may wait before it is written again.


class Seen:
    """The turns so far. Secondary sources must be offered after the agents' own files."""

    def __init__(self, turns: Iterable[tuple[Turn, Origin]] = ()) -> None:
        self._secondary: dict[str, bool] = {}
        self._twins: set[str] = set()
        self._moments: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
        for turn, origin in turns:
            self._add(turn, origin)

    def has(self, key: str) -> bool:
        return key in self._secondary

    def admit(self, turn: Turn, origin: Origin, *, unanchored: bool = False) -> Turn | None:
        """The turn to keep, or None for a copy. One that replaces its own export takes over that key."""
        if turn.key in self._secondary or origin.twin in self._twins or (unanchored and self._elsewhere(turn)):
            return None
        exported = secondary_key(turn.session, turn.text)
        if not origin.secondary and exported in self._secondary:
            if self._secondary[exported]:
                turn = msgspec.structs.replace(turn, key=exported)
            elif (turn.session, turn.timestamp.timestamp()) in self._moments[digest(turn.text)]:
                return None  # It took over that key before.
        self._add(turn, origin)
        return turn

    def _add(self, turn: Turn, origin: Origin) -> None:
        self._secondary[turn.key] = origin.secondary
        self._moments[digest(turn.text)].append((turn.session, turn.timestamp.timestamp()))
        if origin.twin:
            self._twins.add(origin.twin)

    def _elsewhere(self, turn: Turn) -> bool:
        time = turn.timestamp.timestamp()
        others = self._moments[digest(turn.text)]
        return any(session != turn.session and abs(time - other) <= _SAME_MOMENT for session, other in others)
