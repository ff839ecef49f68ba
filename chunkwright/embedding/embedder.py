"""Unit vectors from a sentence-transformers model or an embedding server, for whole texts only."""

from collections.abc import Sequence
from functools import lru_cache

from chunkwright.embedding.caching import CachingEmbedder
from chunkwright.embedding.names import (
    MODELS_IN_MEMORY,
    FolderState,
    Model,
    canonical_name,
    first_line,
    folder_state,
    is_endpoint,
    is_object,
)
from chunkwright.embedding.objects import OwnEmbedder
from chunkwright.embedding.protocol import (
    LOADING,
    LoadedEmbedder,
    Role,
    Rows,
    Runtime,
    TextTooLong,
    unit_rows,
)
from chunkwright.model.errors import StoreError, UsageError


class LocalEmbedder:
    def __init__(self, name: str, runtime: Runtime) -> None:
        self.name = name
        self.runtime = runtime

    def check_budget(self, max_tokens: int) -> None:
        limit, prompts = self.runtime.traits
        with_prompt, without = self.runtime.lengths([prompts["document"], ""])
        room = limit - (with_prompt - without)
        if max_tokens > room:
            raise UsageError(
                f"{self.name} reads only {room} tokens of a passage, and would cut chunks of {max_tokens} "
                f"short. Give --max-tokens {room} or less."
            )

    def embed_query(self, query: str) -> Rows:
        return self._embed([query], "query").ravel()

    def embed_documents(self, texts: Sequence[str]) -> Rows:
        return self._embed(texts, "document")

    def _embed(self, texts: Sequence[str], role: Role) -> Rows:
        limit, prompts = self.runtime.traits
        if (longest := max(self.runtime.lengths([prompts[role] + text for text in texts]))) > limit:
            raise TextTooLong(f"A text of {longest} tokens is more than {self.name} reads ({limit}).")
        return unit_rows(self.runtime.embed(texts, role))


def load_embedder(name: str, requested: Model | None = None) -> LoadedEmbedder:
    """`requested` is the model that the user named in this run, where `name` may come from a store."""
    if isinstance(requested, CachingEmbedder):
        return requested
    if is_object(name) or isinstance(requested, OwnEmbedder):
        return _own(name, requested)
    if not is_endpoint(name):
        with LOADING:  # or threads that begin together would each load a copy
            return _load_local(name, folder_state(name))
    # A store can be someone else's, and would otherwise choose who gets the text and the key.
    if not isinstance(requested, str) or canonical_name(requested) != name:
        raise UsageError(
            f"This store's vectors come from a server, to which text is sent only if you name it. "
            f"To do so, give --model {name!r} or set CHUNKWRIGHT_MODEL. Keyword search needs neither."
        )

    from chunkwright.embedding.remote import RemoteEmbedder

    return RemoteEmbedder(name)


def _own(name: str, requested: Model | None) -> OwnEmbedder:
    if not isinstance(requested, OwnEmbedder):
        raise UsageError(
            f"This store's vectors come from an object of your own ({name}). Give it again, as in "
            "Library(store, embedder=...), or reindex with a named model. Keyword search needs neither."
        )
    if requested.name_beside(name) != name:
        raise StoreError(
            f"This store holds vectors from {name}, and your embedder is another model. "
            "Use that one, or change it with reindex(embedder=..., swap=True)."
        )
    return requested


@lru_cache(MODELS_IN_MEMORY)
def _load_local(name: str, _state: FolderState) -> LocalEmbedder:
    from chunkwright.embedding.choice import load_runtime

    try:
        return LocalEmbedder(name, load_runtime(name, "embedder"))
    except Exception as error:  # the hub and the runtimes each raise their own kinds
        raise UsageError(f"Cannot load the model {name}: {first_line(error)}") from error
