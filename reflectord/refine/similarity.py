"""How alike two remarks are: meaning and shared words together, each against what is usual in this history."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reflectord.refine.remarks import Remark
from reflectord.refine.tidying import is_foreign
from reflectord.refine.vocabulary import EVERYDAY
from reflectord.text.embedding import DIMENSIONS, Embedder, Vectors

_MEANING = 0.6  # The share of meaning, where the model can read both remarks.
_WORDS_ALONE = 1.2  # Where it cannot, words are scaled to about the same range.
_NO_MODEL = 0.9  # With no model at all, nothing tells two uses of a word apart, so more must be shared.
_CONTEXT = 0.7  # The weight of the agent's words beside the person's.
_EVERYDAY = 0.4
_UNSHARED = 0.7  # A word that occurs once can match nothing, so it counts less against a match.
_TYPICAL = 11  # The length of a typical remark's word vector. Two shorter ones match by chance more easily.
_DAMPING = 1.35  # But the same few words, said again, must still be close.
_PRIOR = 200  # A short history is read as if this many unrelated remarks stood beside it.
_SCALE = 400  # Meanings are kept as bytes. No component of a unit vector comes near a third.
_SAMPLE = 1000
_BATCH = 1024

_Words = NDArray[np.float32]  # Two rows: the number of each term, and its weight.


class Space:
    def __init__(self, remarks: Sequence[Remark], embedder: Embedder | None) -> None:
        self._embedder = embedder
        self._size = len(remarks) + _PRIOR
        self._frequency = Counter(term for remark in remarks for term in remark.words)
        self._numbers: dict[str, int] = {}
        self._words: dict[Remark, _Words] = {}
        self._meanings: dict[Remark, bytes] = {}
        sample = [remark for remark in remarks[:: len(remarks) // _SAMPLE + 1] if not is_foreign(remark.text)]
        self._usual_gist = self._usual([remark.gist for remark in sample])
        self._usual_context = self._usual([remark.context for remark in sample if remark.context])
        self._learn(remarks)

    @property
    def reads_meaning(self) -> bool:
        return self._embedder is not None

    def uses(self, term: str) -> int:
        """How many remarks hold it."""
        return self._frequency[term]

    def weight(self, term: str) -> float:
        """How much it says that two remarks share this term."""
        count = self._frequency[term]
        rarity = math.log(self._size / (count + 1))
        return rarity * (_EVERYDAY if term in EVERYDAY else 1) * (_UNSHARED if count < 2 else 1)

    def between(self, rows: Sequence[Remark], columns: Sequence[Remark]) -> Vectors:
        """About 0 for unrelated remarks, and up to 1 for the same words."""
        self._learn([remark for remark in (*rows, *columns) if remark not in self._words])
        alike = self._shared_words(rows, columns)
        if self._embedder is None:
            return alike * _NO_MODEL
        left, right = self._vectors(rows), self._vectors(columns)
        read = np.outer(left.any(axis=1), right.any(axis=1))
        alike *= np.where(read, np.float32(1 - _MEANING), np.float32(_WORDS_ALONE))
        alike += _MEANING * (left @ right.T)
        return alike

    def _learn(self, remarks: Sequence[Remark]) -> None:
        for start in range(0, len(remarks), _BATCH):
            batch = remarks[start : start + _BATCH]
            self._words |= {remark: self._weigh(remark) for remark in batch}
            if self._embedder:
                vectors = (self._embed(batch, self._embedder) * _SCALE).round().clip(-127, 127).astype(np.int8)
                self._meanings |= {remark: vector.tobytes() for remark, vector in zip(batch, vectors, strict=True)}

    def _usual(self, texts: list[str]) -> Vectors:
        if self._embedder is None or not texts:
            return np.zeros(DIMENSIONS, np.float32)
        usual: Vectors = self._embedder.embed(texts).sum(axis=0) / (len(texts) + _PRIOR / 10)
        return usual

    def _embed(self, remarks: Sequence[Remark], embedder: Embedder) -> Vectors:
        """Unit vectors; zeros for another language, of which the model would see only that it is one."""
        vectors = np.zeros((len(remarks), DIMENSIONS), np.float32)
        read = [row for row, remark in enumerate(remarks) if not is_foreign(remark.text)]
        vectors[read] = unit(embedder.embed([remarks[row].gist for row in read]) - self._usual_gist)
        reacting = [row for row in read if remarks[row].context]
        contexts = embedder.embed([remarks[row].context for row in reacting])
        vectors[reacting] += _CONTEXT * unit(contexts - self._usual_context)
        return unit(vectors)

    def _vectors(self, remarks: Sequence[Remark]) -> Vectors:
        packed = np.frombuffer(b"".join(self._meanings[remark] for remark in remarks), np.int8)
        return packed.reshape(len(remarks), DIMENSIONS).astype(np.float32) / np.float32(_SCALE)

    def _weigh(self, remark: Remark) -> _Words:
        weights = [self.weight(term) for term in remark.terms]
        weights += [_CONTEXT * self.weight(term) for term in remark.context_terms]
        length = math.hypot(*weights)
        length = max(length, min(math.sqrt(length * _TYPICAL), _DAMPING * length))
        numbers = [self._numbers.setdefault(term, len(self._numbers)) for term in remark.words]
        return np.array([numbers, [weight / length for weight in weights]], np.float32)

    def _shared_words(self, rows: Sequence[Remark], columns: Sequence[Remark]) -> Vectors:
        """The product of two sparse matrices, through dense ones of only the words that both have."""
        sides = [[self._words[remark] for remark in remarks] for remarks in (rows, columns)]
        joined = [np.concatenate(words, axis=1) for words in sides]
        common = np.intersect1d(joined[0][0], joined[1][0])
        dense = [np.zeros((len(words), len(common)), np.float32) for words in sides]
        for matrix, words, (numbers, weights) in zip(dense, sides, joined, strict=True):
            owners = np.repeat(np.arange(len(words)), [one.shape[1] for one in words])
            kept = np.isin(numbers, common)
            matrix[owners[kept], np.searchsorted(common, numbers[kept])] = weights[kept]
        return dense[0] @ dense[1].T


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return scaled
