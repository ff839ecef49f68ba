"""What both ways of running a model do."""

from collections.abc import Sequence
from threading import RLock
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Kind = Literal["embedder", "reranker"]
Role = Literal["query", "document"]
Pair = tuple[str, str]
Rows = NDArray[np.float32]

# Held while any model is loaded or exported: transformers and torch switch global settings as they do so.
LOADING = RLock()


class NotExportable(Exception):
    """This model has to run in sentence-transformers."""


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
