"""Finding learnings again, from indexes that are built whenever they change."""

import heapq
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import msgspec

from reflectord.jobs import deliveries
from reflectord.jobs.run import Run
from reflectord.recall import index, snippet
from reflectord.recall.search import search_scores
from reflectord.recall.words import Place, word_scores
from reflectord.recall.wrapper import LEARNINGS_HEADING, wrap
from reflectord.records.learnings import Learning
from reflectord.store import indexes
from reflectord.store.lookup import Damaged, Lookup
from reflectord.store.workspace import Workspace
from reflectord.text import words


@dataclass(frozen=True)
class Hit:
    learning: Learning
    score: float
    is_global: bool = False


@dataclass(frozen=True)
class Lesson:
    """A hit as `inject` prints it. The first six keys are hermes's."""

    lesson_id: str
    trigger: str
    task: str
    root_cause: str
    lesson: str
    score: float
    action: str
    type: str
    scope: str


@dataclass(frozen=True)
class Lessons:
    lessons: list[Lesson]
    snippet: str


def search(
    run: Run, query: str | None = "", task_type: str | None = "", keywords: Sequence[str] = (), limit: int = 5
) -> list[Hit]:
    """The project's and the global learnings that match, by relevance and then confidence. No criteria match all."""
    return _best(run, lambda found: search_scores(found, query or "", task_type or "", keywords), limit, 0)


def relevant(
    run: Run, task: str, task_type: str | None = "", limit: int = 3, threshold: float | None = None
) -> list[Hit]:
    """The learnings that a task needs, best first; usually none."""
    least = run.settings.recall.threshold if threshold is None else threshold
    return _best(run, lambda found: word_scores(found, task), limit, least)


def lessons_for(
    run: Run, asker: str, task: str, task_type: str = "", limit: int = 3, threshold: float | None = None
) -> Lessons:
    """The relevant learnings for an agent. They are noted as recalled, which `learn prune` goes by."""
    hits = relevant(run, task, task_type, limit, threshold)
    deliveries.note(run.workspace, asker, [hit.learning.id for hit in hits])
    lines = [snippet.learning_line(hit.learning) for hit in hits]
    return Lessons([_lesson(hit) for hit in hits], wrap(LEARNINGS_HEADING, lines))


def refresh_index(run: Run) -> None:
    """Bring the indexes up to date. Afterwards none, of any workspace, holds text that its log has lost."""
    if run.dry_run:
        return
    indexes.discard()
    for workspace in _shelves(run.workspace):
        _word_index(workspace)


def collect_deliveries(run: Run) -> None:
    """Copy what the hooks handed over into activity.jsonl."""
    deliveries.collect(run)


def _lesson(hit: Hit) -> Lesson:
    learning = hit.learning
    return Lesson(
        lesson_id=learning.shown_id,
        trigger=learning.trigger or learning.kind,
        task=learning.context,
        root_cause=learning.context if learning.trigger else "",
        lesson=learning.learning,
        score=hit.score,
        action=learning.action,
        type=f"{learning.kind}/{learning.confidence}",
        scope="global" if hit.is_global else "project",
    )


def _shelves(workspace: Workspace) -> list[Workspace]:
    """Whose learnings apply here: this checkout's, the main checkout's if this is a worktree, and the global ones."""
    others = (Workspace(workspace.home, workspace.dry_run), Workspace.global_(dry_run=workspace.dry_run))
    return list(
        {
            shelf.root: shelf for shelf in (workspace, *others) if shelf is workspace or shelf.root != workspace.root
        }.values()
    )


def _word_index(workspace: Workspace) -> Lookup:
    # An upgrade that reads words differently must not meet an old index.
    sources = (*indexes.learning_files(workspace), index.__file__, snippet.__file__, words.__file__)
    return indexes.open_index(
        workspace, "words", sources, lambda: index.word_entries(index.in_order(workspace.learnings.all()))
    )


def _best(run: Run, score: Callable[[list[Lookup]], Mapping[Place, float]], limit: int, least: float) -> list[Hit]:
    try:
        return _ranked(run, score, limit, least)
    except Damaged:
        indexes.discard(everything=True)
        return _ranked(run, score, limit, least)


def _ranked(run: Run, score: Callable[[list[Lookup]], Mapping[Place, float]], limit: int, least: float) -> list[Hit]:
    shelves = _shelves(run.workspace)
    found = [_word_index(shelf) for shelf in shelves]
    confidences = [lookup.get("confidences") for lookup in found]
    order = [
        (-round(value, 3), confidences[which][number], which, number)
        for (which, number), value in score(found).items()
        if value >= least
    ]
    heapq.heapify(order)
    hits: dict[str, Hit] = {}
    while order and len(hits) < limit:
        value, _, which, number = heapq.heappop(order)
        learning = msgspec.json.decode(found[which].get(f"record:{number}"), type=Learning)
        hits.setdefault(learning.learning, Hit(learning, -value, which == len(shelves) - 1))
    return list(hits.values())
