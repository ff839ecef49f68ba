"""What every embedder does, and what both ways of running a local model do."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from threading import RLock
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from chunkwright.model.errors import UsageError

Kind = Literal["embedder", "reranker"]
Role = Literal["query", "document"]
Pair = tuple[str, str]
Rows = NDArray[np.float32]

PROMPT_NAMES: dict[Role, tuple[str, ...]] = {
    "query": ("query",),
    "document": ("document", "passage", "corpus"),
}

LEAST_COSINE = 0.995  # of one model's vectors: room for another runtime, or a GPU's lower precision

# Held while any model is loaded: transformers and torch switch global settings as they do so.
LOADING = RLock()


class Unsupported(Exception):
    """We cannot build this model's graph, so it has to run in sentence-transformers."""


class Traits(NamedTuple):
    limit: int  # the most tokens that the model reads
    prompts: dict[Role, str]


class Runtime(Protocol):
    traits: Traits

    def lengths(self, texts: Sequence[str]) -> list[int]:
        """Tokens in each whole text, with its start and end marks."""

    def embed(self, texts: Sequence[str], role: Role) -> Rows:
        """An embedder's vector for each text, to which the role's prompt is added."""

    def score(self, pairs: Sequence[Pair]) -> Rows:
        """A reranker's logit for each query and passage, cut to fit."""


class TextTooLong(UsageError):
    """The model would cut this text short, or its server refuses it."""


class LoadedEmbedder(Protocol):
    def check_budget(self, max_tokens: int) -> None:
        """Refuse a size of chunk that the model is known not to read."""

    def embed_query(self, query: str) -> Rows: ...

    def embed_documents(self, texts: Sequence[str]) -> Rows:
        """One row for each text, of which there is at least one."""


def text_key(text: str) -> str:
    """Under which its vector is kept. The model is no part of it, since a store has only one."""
    return sha256(text.encode()).hexdigest()[:32]


def unit_rows(rows: Rows) -> Rows:
    lengths = np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return np.asarray(rows / lengths, dtype=np.float32)


def role_prompts(prompts: Mapping[str, str], default: str | None) -> dict[Role, str]:
    """From a model's named prompts, and the name of the one that it uses where no other is meant."""
    return {
        role: next(filter(None, map(prompts.get, (*names, default or ""))), "")
        for role, names in PROMPT_NAMES.items()
    }
