"""A document loader and a retriever for LangChain."""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any, Literal

from chunkwright import Chunk, Library
from chunkwright.app.adapters.checks import check_options, needing_extra
from chunkwright.app.adapters.loading import Loading, OnProblem, PathLike
from chunkwright.app.adapters.metadata import Metadata, chunk_metadata, hit_metadata, uuid_of

with needing_extra("langchain"):
    from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
    from langchain_core.document_loaders import BaseLoader
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from pydantic import ConfigDict


class ChunkwrightLoader(BaseLoader):
    """A `Document` for each chunk of these files and folders. `options` are those of `chunkwright.chunk`."""

    def __init__(
        self, paths: PathLike | Sequence[PathLike], *, on_problem: OnProblem = "raise", **options: Any
    ) -> None:
        self._paths = paths
        self._loading = Loading(on_problem, options)

    def lazy_load(self) -> Iterator[Document]:
        for chunk in self._loading.chunks(self._paths):
            yield _document(chunk, chunk_metadata(chunk))


class ChunkwrightRetriever(BaseRetriever):
    """Searches a `Library`. The other fields are options of its `search`, which `invoke` can replace."""

    # A misspelt filter must not be dropped in silence.
    model_config = ConfigDict(extra="forbid")

    library: Library
    k: int = 5
    mode: Literal["hybrid", "keyword", "vector"] = "hybrid"
    files: str | Sequence[str] = ()
    meta: dict[str, Any] | None = None
    types: str | Sequence[str] = ()
    kinds: str | Sequence[str] = ()
    sites: str | Sequence[str] = ()
    authors: str | Sequence[str] = ()
    titles: str | Sequence[str] = ()
    since: str | datetime | date | None = None
    until: str | datetime | date | None = None
    audience: str | Sequence[str] = ()
    rerank: bool = False
    sort: Literal["relevance", "newest", "oldest"] = "relevance"
    recent: float | None = None
    group: int | None = None

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)  # LangChain's own
        check_options(options, Library.search)
        fields = ChunkwrightRetriever.model_fields.keys() - BaseRetriever.model_fields.keys() - {"library"}
        hits = self.library.search(query, **({name: getattr(self, name) for name in fields} | options))
        return [_document(hit.chunk, hit_metadata(hit) | {"score": hit.score}) for hit in hits]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        """The inherited one takes no options."""
        return await asyncio.to_thread(
            self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **options
        )


def _document(chunk: Chunk, metadata: Metadata) -> Document:
    return Document(chunk.text, id=uuid_of(chunk), metadata=metadata)
