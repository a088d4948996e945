"""A model sorts new remarks into themes, words them and judges them. It only nominates: `decide` does the rest."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Literal

import msgspec

from reflectord.llm.batches import batches, size_of
from reflectord.llm.grounding import invention
from reflectord.llm.model import Model
from reflectord.records.principles import Edit
from reflectord.records.sorting import Sorting
from reflectord.records.themes import Draft, Evidence, Gate
from reflectord.refine.by_model_groups import marks, standing_groups
from reflectord.refine.by_model_remarks import Said, Sources, all_said, key_of
from reflectord.refine.material import Group, Material
from reflectord.text.words import clip

_MOST_NEW, _MOST_EARLIER, _MOST_THEMES = 400, 150, 150  # In a request.
_REASON = 200  # Characters.


class Judgement(msgspec.Struct):
    reason: str
    passed: bool


class Proposed(msgspec.Struct):
    id: str
    name: str
    statement: str
    in_practice: str
    remarks: list[int]
    kind: Literal["correction", "reminder", "praise"]
    tension: Judgement
    specificity: Judgement


class Addition(msgspec.Struct):
    id: str
    remarks: list[int]


class Pair(msgspec.Struct):
    first: str
    second: str
    reason: str


class Refinement(msgspec.Struct):
    additions: list[Addition]
    themes: list[Proposed]
    opposites: list[Pair]
    twins: list[Pair]
    alone: list[int]
    no_rule: list[int]


@dataclass
class Sorter:
    """Its `groups` and its `sorting` grow with each reply."""

    material: Material
    sorting: Sorting
    groups: list[Group] = field(init=False)
    merges: list[Edit] = field(default_factory=list)  # Of principles, which only the user may decide on.
    dropped: Counter[str] = field(default_factory=Counter)  # What of the replies did not hold up, by plural noun.

    def __post_init__(self) -> None:
        self.groups = standing_groups(self.material)
        if places := self.sorting.places:  # Where a theme has gone, as by `forget`, its other remarks are new again.
            cited = {item.id for group in self.groups for item in group.evidence}
            for one in all_said(self.material):
                if places.get(one.key) == "placed" and one.evidence.id not in cited:
                    del places[one.key]

    def sort(self, model: Model, size: int, progress: Callable[[str, int, int], None]) -> None:
        """Offer every remark that the model has not seen, newest first, in requests of about `size` tokens."""
        said = sorted(all_said(self.material), key=lambda one: (one.evidence.timestamp, one.key), reverse=True)
        placed = {key_of(item) for group in self.groups if group.via == "llm" for item in group.evidence}
        new = [one for one in said if one.key not in placed and one.key not in self.sorting.places]
        for batch in batches(new, _size, size, _MOST_NEW):
            progress("Asking the model", new.index(batch[0]), len(new))
            since = batch[-1].evidence.timestamp - timedelta(self.material.settings.evidence_days)
            single = [
                one
                for one in said
                if self.sorting.places.get(one.key) in ("alone", "left") and one.evidence.timestamp > since
            ]
            self._ask(model, batch + next(batches(single, _size, size // 2, _MOST_EARLIER), []))
        progress("Asking the model", len(new), len(new))

    def _ask(self, model: Model, batch: Sequence[Said]) -> None:
        remarks = dict(enumerate(sorted(batch, key=lambda one: (one.evidence.timestamp, one.key)), 1))
        known = self._known()
        reply = model.ask(
            "weekly",
            Refinement,
            known=[self._shown(name, group) for name, group in known.items()],
            remarks=[{"remark": number, **one.shown()} for number, one in remarks.items()],
        )
        if reply is None:
            return
        unshown = [group for group in self.groups if not any(group is one for one in known.values())]
        for addition in reply.additions:
            if addition.id in known and (evidence := self._evidence(addition.remarks, remarks)):
                known[addition.id] = replace(_joined(known[addition.id], evidence), via="llm")
        known |= dict(self._new_groups(reply, remarks, set(known)))
        for pair in _pairs(reply.opposites, known):
            self.sorting.opposites.append((marks(known[pair.first]), marks(known[pair.second])))
        for pair in _pairs(reply.twins, known):
            self._merge(pair, known)
        self.groups = [*known.values(), *unshown]
        if self._note_places(reply, remarks):
            model.used()

    def _known(self) -> dict[str, Group]:
        ranked = sorted(self.groups, key=lambda one: (not one.principle, -len(one.evidence), one.draft.statement))
        return {f"K{number}": group for number, group in enumerate(ranked[:_MOST_THEMES], 1)}

    def _shown(self, name: str, group: Group) -> dict[str, object]:
        status = next((one.status for one in self.material.principles if one.id == group.principle), None)
        data: dict[str, object] = {"id": name, "is": f"{status} principle" if status else "theme"}
        if group.evidence:
            data["last_said"] = f"{max(item.timestamp for item in group.evidence):%F}"
        return data | {"name": group.draft.name, "statement": clip(group.draft.statement, 400)}

    def _evidence(self, numbers: Sequence[int], remarks: dict[int, Said]) -> list[Evidence]:
        self.dropped["unknown ids"] += sum(number not in remarks for number in numbers)
        return [self._as_cited(remarks[number].evidence) for number in numbers if number in remarks]

    def _as_cited(self, item: Evidence) -> Evidence:
        """A theme that the rules found keeps its id only if its evidence keeps their cut of the sentence."""
        cited = (old for theme in self.material.themes if theme.via == "rules" for old in theme.evidence)
        same = (old for old in cited if old.id == item.id and (old.quote in item.quote or item.quote in old.quote))
        return next(same, item)

    def _new_groups(self, reply: Refinement, remarks: dict[int, Said], taken: set[str]) -> Iterator[tuple[str, Group]]:
        sources = Sources(self.material)
        for index, theme in enumerate(reply.themes):
            if not (evidence := self._evidence(theme.remarks, remarks)):
                continue
            words = Draft(name=theme.name, statement=theme.statement, in_practice=theme.in_practice)
            if (draft := sources.checked(words, evidence)) is None:
                self.dropped["ungrounded drafts"] += 1
                continue
            group = Group(draft, (), theme.kind, tension=_gate(theme.tension), specificity=_gate(theme.specificity))
            yield f"#{index}" if theme.id in taken else theme.id, replace(_joined(group, evidence), via="llm")
            taken.add(theme.id)

    def _merge(self, pair: Pair, known: dict[str, Group]) -> None:
        """Themes are simply joined. A principle gives way only if the user agrees."""
        kept, spare = sorted((pair.first, pair.second), key=lambda name: not known[name].principle)
        active = {one.id for one in self.material.principles if one.status == "active"}
        if not known[spare].principle:
            known[kept] = replace(_joined(known[kept], known.pop(spare).evidence), via="llm")
        elif {known[kept].principle, known[spare].principle} <= active:
            reason = f'merge it into "{known[kept].draft.name}": {_reason(pair.reason)}'
            self.merges.append(Edit(action="archive", principle=known[spare].principle, reason=reason))

    def _note_places(self, reply: Refinement, remarks: dict[int, Said]) -> bool:
        """Returns whether the reply accounted for any remark."""
        placed = {item.id for group in self.groups if group.via == "llm" for item in group.evidence}
        cited = {number for addition in reply.additions for number in addition.remarks}
        cited |= {number for theme in reply.themes for number in theme.remarks}
        places = self.sorting.places
        for number, one in remarks.items():
            if number in cited:
                places[one.key] = "placed" if one.evidence.id in placed else "left"
            else:
                places[one.key] = "alone" if number in reply.alone else "no_rule" if number in reply.no_rule else "left"
        return any(places[one.key] != "left" for one in remarks.values())


def _size(said: Said) -> int:
    return size_of(said.shown())


def _pairs(pairs: Sequence[Pair], known: dict[str, Group]) -> Iterator[Pair]:
    return (pair for pair in pairs if pair.first != pair.second and pair.first in known and pair.second in known)


def _joined(group: Group, more: Sequence[Evidence]) -> Group:
    """A turn is cited once in a group, in the words that it was first cited by."""
    evidence = {item.id: item for item in reversed((*group.evidence, *more))}
    return replace(group, evidence=tuple(sorted(evidence.values(), key=lambda item: (item.timestamp, item.id))))


def _gate(judgement: Judgement) -> Gate:
    return Gate(passed=judgement.passed, reason=_reason(judgement.reason))


def _reason(text: str) -> str:
    """It reaches tracked files too."""
    plain = clip(text.replace("`", ""), _REASON).rstrip(".")
    return plain if plain and invention(plain, "") != "a URL" else "in the model's judgement"
