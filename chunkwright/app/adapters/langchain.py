"""A document loader and a retriever for LangChain."""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Annotated, Any, Literal

from chunkwright import Chunk, Library
from chunkwright.app.adapters.checks import check_options, needing_extra, reusable
from chunkwright.app.adapters.loading import Loading, OnProblem
from chunkwright.app.adapters.metadata import Metadata, chunk_metadata, hit_metadata, uuid_of
from chunkwright.model.paths import PathLike

with needing_extra("langchain"):
    from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
    from langchain_core.document_loaders import BaseLoader
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from pydantic import BeforeValidator, ConfigDict

Names = Annotated[str | Sequence[str] | None, BeforeValidator(reusable)]
FILTERS = ("files", "meta", "types", "kinds", "sites", "authors", "titles", "since", "until", "require")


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
    files: Names = None
    meta: dict[str, Any] | None = None
    types: Names = None
    kinds: Names = None
    sites: Names = None
    authors: Names = None
    titles: Names = None
    since: str | datetime | date | None = None
    until: str | datetime | date | None = None
    require: Names = None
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
        # A call that names no filter must not lift the retriever's, which may be all that parts tenants.
        options = {
            name: value for name, value in options.items() if name not in FILTERS or value not in (None, {})
        }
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
