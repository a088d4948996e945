"""Which learnings are close to a task in meaning.

A task that shares one striking word with a learning is close to it for that word alone. So the task is also compared
with each word left out in turn, and the worst of those counts too: a real match survives the loss of any one word.
"""

from collections.abc import Sequence

import numpy as np

from reflectord.recall.words import Place, score
from reflectord.text.embedding import DIMENSIONS, Embedder
from reflectord.text.words import terms

_READ_WORDS = 70  # About what the model reads.
_MOST_LEFT_OUT = 20
_WHOLE, _WORST, _SHARED_WORD = 0.6, 0.4, 0.05
_ENOUGH = 0.275
_CANDIDATES = 200


def readable(task: str) -> bool:
    """The model knows English. To it, any two texts in another script look alike."""
    letters = [letter for letter in task[:2000] if letter.isalpha()]
    return bool(terms(task[:2000])) and sum(letter.isascii() for letter in letters) > 0.8 * len(letters)


def pack_vectors(texts: Sequence[str], embedder: Embedder) -> bytes:
    return embedder.embed(texts).astype(np.float16).tobytes()


def meaning_scores(
    packed: Sequence[bytes], task: str, shared: dict[Place, float], embedder: Embedder
) -> dict[Place, float]:
    """`packed` holds each index's vectors, and `shared` the evidence of the words."""
    readings = embedder.embed(_readings(task))
    scores = {}
    for which, data in enumerate(packed):
        close = readings @ np.frombuffer(data, dtype=np.float16).reshape(-1, DIMENSIONS).astype(np.float32).T
        fit = _WHOLE * close[0] + _WORST * close.min(axis=0)
        for (owner, number), evidence in shared.items():
            if owner == which:
                fit[number] += _SHARED_WORD * evidence
        for number in np.argsort(-fit, kind="stable")[:_CANDIDATES].tolist():
            scores[which, number] = score(14 * (float(fit[number]) - _ENOUGH))
    return scores


def _readings(task: str) -> list[str]:
    """The task, then the task without each of its words."""
    words = task[:2000].split()[:_READ_WORDS]
    content = [position for position, word in enumerate(words) if terms(word)][:_MOST_LEFT_OUT]
    shortened = (words[:position] + words[position + 1 :] for position in content if len(content) > 1)
    return [" ".join(reading) for reading in (words, *shortened)]
