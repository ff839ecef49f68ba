"""A model as sentence-transformers runs it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np

from chunkwright.embedding.names import MODELS_IN_MEMORY, FolderState, folder_state, model_folder
from chunkwright.embedding.protocol import LOADING, Kind, Pair, Role, Rows, Traits, role_prompts


class Reference:
    def __init__(self, model: Any) -> None:
        self.model = model
        self._turn = Lock()  # each call changes the tokenizer's settings
        # On a CPU, padding costs more than batching saves.
        self._batch_size = 1 if model.device.type == "cpu" else 32
        limit = getattr(model, "max_seq_length", None) or model.tokenizer.model_max_length
        prompts = role_prompts(getattr(model, "prompts", {}), getattr(model, "default_prompt_name", None))
        self.traits = Traits(int(min(limit, np.iinfo(np.int32).max)), prompts)  # static models have none

    def lengths(self, texts: Sequence[str]) -> list[int]:
        tokenizer = self.model.tokenizer
        if not callable(tokenizer):  # a static model's comes straight from the tokenizers library
            return list(map(len, tokenizer.encode_batch(list(texts))))
        with self._turn:
            return list(map(len, tokenizer(list(texts), truncation=False, verbose=False)["input_ids"]))

    def embed(self, texts: Sequence[str], role: Role) -> Rows:
        method = self.model.encode_query if role == "query" else self.model.encode_document
        prompt = self.traits.prompts[role]
        with self._turn:
            rows = method(list(texts), prompt=prompt, batch_size=self._batch_size, show_progress_bar=False)
        return np.asarray(rows, dtype=np.float32)

    def score(self, pairs: Sequence[Pair]) -> Rows:
        from torch.nn import Identity

        with self._turn:
            logits = self.model.predict(
                pairs, batch_size=self._batch_size, activation_fn=Identity(), show_progress_bar=False
            )
        return np.asarray(logits, dtype=np.float32)


def load_reference(name: str, kind: Kind) -> Reference:
    with LOADING:
        return _load_reference(name, kind, folder_state(name))


@lru_cache(MODELS_IN_MEMORY)
def _load_reference(name: str, kind: Kind, _state: FolderState) -> Reference:
    import torch

    # A model may ask for bfloat16. Most CPUs and older GPUs only emulate that, and its three digits would
    # make vectors and scores depend on the machine and the batch.
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return Reference(load_model(name, kind, device, dtype=torch.float32))


@contextmanager
def _without_progress_bars() -> Iterator[None]:
    """Their switch is the whole process's, so it is put back."""
    from huggingface_hub import utils
    from transformers.utils import logging

    hub: Any = utils
    switches: Any = logging
    shown, hidden_by_hub = switches.is_progress_bar_enabled(), hub.are_progress_bars_disabled()
    if shown:
        switches.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            switches.enable_progress_bar()  # the hub's too
            if hidden_by_hub:
                hub.disable_progress_bars()


@_without_progress_bars()
def load_model(name: str, kind: Kind, device: str, **arguments: object) -> Any:
    from sentence_transformers import CrossEncoder, SentenceTransformer

    model_class = SentenceTransformer if kind == "embedder" else CrossEncoder
    if model_folder(name):
        # A model that is here already works offline. An interrupted download is finished below.
        with suppress(OSError):
            return model_class(name, device=device, model_kwargs=dict(arguments), local_files_only=True)
    return model_class(name, device=device, model_kwargs=dict(arguments))
