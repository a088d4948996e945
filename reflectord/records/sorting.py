"""What a model has made of each remark, beyond what the themes show. It holds ids and no text."""

from typing import Literal

import msgspec

# `alone` is a lesson that has no company yet. `left` is one that the model did not account for, so the rules keep it.
Place = Literal["placed", "alone", "no_rule", "left"]


class Sorting(msgspec.Struct):
    places: dict[str, Place] = {}  # By remark.
    opposites: list[tuple[list[str], list[str]]] = []  # Two themes, each by its principle or its remarks.
