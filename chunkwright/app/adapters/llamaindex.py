"""A reader and a retriever for LlamaIndex."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from chunkwright import Chunk, Library, UsageError
from chunkwright.app.adapters.checks import check_options, reusable, reusable_where
from chunkwright.app.adapters.loading import Loading, OnProblem
from chunkwright.app.adapters.metadata import OWN_FIELD, Metadata, chunk_metadata, hit_metadata
from chunkwright.model.errors import needing_extra
from chunkwright.model.paths import PathLike

with needing_extra("llamaindex"):
    from llama_index.core.callbacks import CallbackManager
    from llama_index.core.readers.base import BaseReader
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import Document, NodeWithScore, QueryBundle, TextNode

# Unless told otherwise, LlamaIndex embeds every field, shows it to the model, and counts it against a
# splitter's budget, which the boxes alone can exceed.
EMBEDDED = ("title", "section")
SHOWN = ("citation",)


class ChunkwrightReader(BaseReader):
    """A `Document` for each chunk. `options` are those of `chunkwright.chunk`."""

    def __init__(self, *, on_problem: OnProblem = "raise", **options: Any) -> None:
        self._loading = Loading(on_problem, options)

    def lazy_load_data(
        self,
        file: PathLike | Sequence[PathLike],
        extra_info: Mapping[str, Any] | None = None,
        fs: object = None,
    ) -> Iterator[Document]:
        """`file` is a file, a folder or a list of them. `SimpleDirectoryReader` passes the other two."""
        if fs is not None:
            raise UsageError("ChunkwrightReader reads local files only, so it takes no fs.")
        for chunk in self._loading.chunks(file):
            metadata = chunk_metadata(chunk)
            metadata |= {
                OWN_FIELD + key if key in metadata else key: value
                for key, value in (extra_info or {}).items()
            }
            yield Document(**_node_fields(chunk, metadata))


class ChunkwrightRetriever(BaseRetriever):
    """Searches a `Library`. `options` are those of its `search`."""

    def __init__(
        self, library: Library, *, callback_manager: CallbackManager | None = None, **options: Any
    ) -> None:
        if not isinstance(library, Library):
            raise UsageError('The retriever needs a Library, such as Library("chunkwright.db").')
        check_options(options, Library.search)
        super().__init__(callback_manager)
        self._library = library
        self._options: dict[str, Any] = {name: reusable(value) for name, value in options.items()}
        self._options["where"] = reusable_where(options.get("where"))

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        # The score stays out of the metadata, by whose hash LlamaIndex fuses the hits of several queries.
        return [
            NodeWithScore(node=TextNode(**_node_fields(hit.chunk, hit_metadata(hit))), score=hit.score)
            for hit in self._library.search(query_bundle.query_str, **self._options)
        ]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        """The inherited one would block the event loop."""
        return await asyncio.to_thread(self._retrieve, query_bundle)


def _node_fields(chunk: Chunk, metadata: Metadata) -> dict[str, Any]:
    return {
        "id_": chunk.uuid,
        "text": chunk.text,
        "metadata": metadata,
        "excluded_embed_metadata_keys": [key for key in metadata if not (key in EMBEDDED and metadata[key])],
        "excluded_llm_metadata_keys": [key for key in metadata if key not in SHOWN],
    }
