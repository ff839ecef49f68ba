"""From texts to the arrays that a graph takes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.embedding.graph.architectures import Encoder
from chunkwright.embedding.graph.checkpoint import as_float32
from chunkwright.embedding.protocol import Pair
from chunkwright.embedding.tokens import TOKENIZER_FILE, load_tokenizer, token_ids

QUERIES_PER_BLOCK = 64
MASKED = np.float32(-1e9)


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int] | None = None  # which text of a pair each is in


class Inputs:
    def __init__(self, encoder: Encoder) -> None:
        checkpoint = encoder.checkpoint
        self.traits = checkpoint.traits
        self._reach, self._typed = encoder.reach, encoder.typed
        self._cased = str.lower if checkpoint.lower_case else str
        file = checkpoint.file(TOKENIZER_FILE)
        if checkpoint.kind == "reranker":
            self._tokenizer = load_tokenizer(file)
            self._tokenizer.enable_truncation(self.traits.limit)
        else:
            self._ids = token_ids(file)
        # The vocabulary is most of a model. Left in its mapped file, only the rows in use take memory.
        self._vocabulary = checkpoint.weights.stored(encoder.vocabulary)
        if checkpoint.can_change:
            self._vocabulary = self._vocabulary.copy()

    def texts(self, texts: Sequence[str]) -> list[Tokens]:
        return [Tokens(self._ids(self._cased(text))) for text in texts]

    def pairs(self, pairs: Sequence[Pair]) -> list[Tokens]:
        cased = [(self._cased(query), self._cased(passage)) for query, passage in pairs]
        return [Tokens(each.ids, each.type_ids) for each in self._tokenizer.encode_batch_fast(cased)]

    def arrays(self, tokens: Tokens) -> dict[str, NDArray[Any]]:
        length = len(tokens.ids)
        words = as_float32(self._vocabulary[tokens.ids])
        arrays: dict[str, NDArray[Any]] = {"words": words[None], "positions": np.arange(length)}
        if self._typed:
            arrays["types"] = np.array(tokens.types or [0] * length)
        return arrays | (attention_blocks(length, self._reach) if self._reach else {})


def attention_blocks(length: int, reach: int) -> dict[str, NDArray[Any]]:
    """For local attention: blocks of positions, the positions near each block, and which pairs may meet."""
    count = 1 if length <= QUERIES_PER_BLOCK + 2 * reach else -(-length // QUERIES_PER_BLOCK)
    size = -(-length // count)
    span, starts = min(length, size + 2 * reach), np.arange(count)[:, None] * size
    queries = np.minimum(starts + np.arange(size), length - 1)
    keys = np.clip(starts - reach, 0, length - span) + np.arange(span)
    too_far = np.abs(queries[:, None, :, None] - keys[:, None, None, :]) > reach
    return {"block_queries": queries, "block_keys": keys, "block_mask": too_far * MASKED}
