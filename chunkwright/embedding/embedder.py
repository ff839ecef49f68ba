"""Unit vectors from a sentence-transformers model, for whole texts only."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from chunkwright.embedding.names import cached_file, first_line
from chunkwright.model.errors import UsageError

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

TOKENS_PER_BATCH = 8192
DOCUMENT_PROMPTS = ("document", "passage", "corpus")


class TextTooLong(UsageError):
    """The model would cut this text short."""


class Embedder:
    def __init__(self, name: str, model: "SentenceTransformer") -> None:
        self.name = name
        self._model = model
        self._limit = int(model.max_seq_length or model.tokenizer.model_max_length)
        self._query_prompt = self._prompt("query")
        self._document_prompt = self._prompt(*DOCUMENT_PROMPTS)
        self.dimensions = len(self.embed_query("."))

    def check_budget(self, max_tokens: int) -> None:
        with_prompt, without = self._lengths([self._document_prompt, ""])
        room = self._limit - (with_prompt - without)
        if max_tokens > room:
            raise UsageError(
                f"{self.name} reads only {room} tokens of a passage, and would cut chunks of {max_tokens} "
                f"short. Give --max-tokens {room} or less."
            )

    def embed_query(self, query: str) -> NDArray[np.float32]:
        self._whole_lengths([query], self._query_prompt)
        return np.asarray(
            self._model.encode_query(
                query, prompt=self._query_prompt, normalize_embeddings=True, show_progress_bar=False
            ),
            dtype=np.float32,
        )

    def embed_documents(
        self, texts: Sequence[str], advance: Callable[[int], None] = lambda count: None
    ) -> NDArray[np.float32]:
        """One row for each text. `advance` is told the size of each batch as it is done."""
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        for batch in unpadded_batches(self._whole_lengths(texts, self._document_prompt)):
            vectors[batch] = self._model.encode_document(
                [texts[index] for index in batch],
                prompt=self._document_prompt,
                batch_size=len(batch),
                normalize_embeddings=True,
                show_progress_bar=False,
            )
            advance(len(batch))
        return vectors

    def _prompt(self, *names: str) -> str:
        prompts = self._model.prompts
        known = (prompts.get(name) for name in (*names, self._model.default_prompt_name or ""))
        return next(filter(None, known), "")

    def _lengths(self, texts: Sequence[str]) -> list[int]:
        if not texts:
            return []
        encoded = self._model.tokenizer(list(texts), truncation=False, verbose=False)
        return [len(ids) for ids in encoded["input_ids"]]

    def _whole_lengths(self, texts: Sequence[str], prompt: str) -> list[int]:
        lengths = self._lengths([prompt + text for text in texts])
        if (longest := max(lengths, default=0)) > self._limit:
            raise TextTooLong(f"A text of {longest} tokens is more than {self.name} reads ({self._limit}).")
        return lengths


def unpadded_batches(lengths: Sequence[int]) -> list[list[int]]:
    """Indices in batches of one length each: on a CPU, padding costs more than batching saves."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    batches = []
    for length, indices in by_length.items():
        size = max(1, TOKENS_PER_BATCH // max(1, length))
        batches += [indices[start : start + size] for start in range(0, len(indices), size)]
    return batches


@cache
def load_embedder(name: str) -> Embedder:
    try:
        return Embedder(name, _load_model(name))
    except Exception as error:  # the hub, transformers and torch each raise their own kinds
        raise UsageError(f"Cannot load the model {name}: {first_line(error)}") from error


def _load_model(name: str) -> "SentenceTransformer":
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    # A CPU without bfloat16 instructions emulates them, which is far slower than float32.
    native = torch.cuda.is_available() or torch.cpu._is_avx512_bf16_supported()
    arguments = {} if native else {"dtype": torch.float32}
    model: SentenceTransformer
    if cached_file(name, "modules.json"):
        # A model that is here already works offline. An interrupted download is finished below.
        with suppress(OSError):
            model = SentenceTransformer(name, model_kwargs=arguments, local_files_only=True)
            return model
    model = SentenceTransformer(name, model_kwargs=arguments)
    return model
