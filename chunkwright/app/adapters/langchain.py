"""A document loader and a retriever for LangChain."""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Annotated, Any

from chunkwright import Chunk, Library
from chunkwright.app.adapters.checks import check_options, reusable, reusable_where
from chunkwright.app.adapters.loading import Loading, OnProblem
from chunkwright.app.adapters.metadata import Metadata, chunk_metadata, hit_metadata
from chunkwright.model.chunk import Meta
from chunkwright.model.declaration import Option
from chunkwright.model.errors import needing_extra
from chunkwright.model.paths import PathLike
from chunkwright.model.search_options import DATE, FILTERS, SEARCH
from chunkwright.model.where import Where, all_of

with needing_extra("langchain"):
    from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
    from langchain_core.document_loaders import BaseLoader
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from pydantic import BeforeValidator, ConfigDict, create_model


def _field(option: Option) -> tuple[Any, Any]:
    """Its type, which is as wide as `Library.search` takes it, and its default."""
    kind: Any = option.kind
    if kind is Where:
        return Annotated[Any, BeforeValidator(reusable_where)], None
    if kind == Meta:
        kind = dict[str, Any]
    elif option.repeated:
        return Annotated[str | Sequence[str] | None, BeforeValidator(reusable)], option.default
    elif option.metavar == DATE:
        kind = str | datetime | date
    return kind | None if option.default is None else kind, option.default


_FIELDS: dict[str, Any] = {name: _field(each) for name, each in SEARCH.items() if name != "cursor"}
_WithSearchOptions: Any = create_model("WithSearchOptions", __base__=BaseRetriever, **_FIELDS)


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


class ChunkwrightRetriever(_WithSearchOptions):  # type: ignore[misc]
    """Searches a `Library`. The other fields are options of its `search`, which `invoke` can replace.

    A `where` given to `invoke` only narrows the retriever's.
    """

    # A misspelt filter must not be dropped in silence.
    model_config = ConfigDict(extra="forbid")

    library: Library

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)  # LangChain's own
        check_options(options, Library.search)
        # A call that names no filter must not lift the retriever's, which may be all that parts tenants.
        options = {
            name: value for name, value in options.items() if name not in FILTERS or value not in (None, {})
        }
        options["where"] = all_of(reusable_where(self.where), reusable_where(options.get("where")))
        hits = self.library.search(query, **({name: getattr(self, name) for name in _FIELDS} | options))
        return [_document(hit.chunk, hit_metadata(hit) | {"score": hit.score}) for hit in hits]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        """The inherited one takes no options."""
        return await asyncio.to_thread(
            self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **options
        )


def _document(chunk: Chunk, metadata: Metadata) -> Document:
    return Document(chunk.text, id=chunk.uuid, metadata=metadata)
