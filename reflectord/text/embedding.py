"""Sentence vectors from a small local model. They need the `semantic` extra, and see topic but not negation."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from reflectord.errors import ReflectordError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MAX_TOKENS = 96
_CHUNK = 256

Vectors = NDArray[np.float32]


class EmbeddingUnavailable(ReflectordError):
    """Word similarity has to serve; the message says why."""


class VectorCache(Protocol):
    def get(self, model: str, texts: Sequence[str]) -> dict[str, bytes]: ...

    def put(self, model: str, vectors: Mapping[str, bytes]) -> None: ...


class Embedder:
    def __init__(self, cache: VectorCache | None = None, progress: Callable[[int, int], None] | None = None) -> None:
        """Find or download the model. It is loaded only once a text is missing from the cache."""
        self._weights, self._vocabulary = model_files()
        self._cache, self._progress = cache, progress
        self._known: dict[str, bytes] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text."""
        missing = [text for text in dict.fromkeys(texts) if text not in self._known]
        if self._cache and missing:
            self._known |= self._cache.get(REPOSITORY, missing)
            missing = [text for text in missing if text not in self._known]
        for start in range(0, len(missing), _CHUNK):
            chunk = missing[start : start + _CHUNK]
            fresh = dict(zip(chunk, self._compute(chunk), strict=True))
            self._known |= fresh
            if self._cache:
                self._cache.put(REPOSITORY, fresh)
            if self._progress:
                self._progress(start + len(chunk), len(missing))
        packed = np.frombuffer(b"".join(self._known[text] for text in texts), dtype=np.float16)
        return packed.reshape(len(texts), DIMENSIONS).astype(np.float32)

    def _compute(self, texts: list[str]) -> list[bytes]:
        session, tokenizer = self._model

        # One text at a time: in a batch, a quantised model's result depends on the other texts.
        def one(token_ids: list[int]) -> bytes:
            ids = np.array([token_ids], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            mean = session.run(None, inputs)[0][0].mean(axis=0)
            return bytes((mean / np.linalg.norm(mean)).astype(np.float16).tobytes())

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            return list(pool.map(one, [tokenizer.encode(text).ids for text in texts]))

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        tokenizer = Tokenizer.from_file(self._vocabulary)
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
        return onnxruntime.InferenceSession(self._weights, options, providers=["CPUExecutionProvider"]), tokenizer


def model_files() -> list[str]:
    from importlib.util import find_spec

    if not all(find_spec(name) for name in ("huggingface_hub", "onnxruntime", "tokenizers")):
        raise EmbeddingUnavailable("the `semantic` extra is not installed")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def locate(name: str) -> str:
        cached = try_to_load_from_cache(REPOSITORY, name)
        return cached if isinstance(cached, str) else str(hf_hub_download(REPOSITORY, name, token=False))

    try:
        return [locate(name) for name in _FILES]
    except Exception as error:  # The hub's client raises many unrelated types when it is offline.
        raise EmbeddingUnavailable(f"could not download {REPOSITORY} ({type(error).__name__})") from error
