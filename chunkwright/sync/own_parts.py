"""The caller's own strategy and transform. They may not pickle, so they finish here what a worker began."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from traceback import extract_tb
from typing import TYPE_CHECKING, Any

from chunkwright.chunking import Chunked, chunk_document, name_title, own_title
from chunkwright.embedding.tokens import locate_tokenizer, token_counter
from chunkwright.ingest.unpacking import renamed
from chunkwright.model.chunk import Chunk
from chunkwright.model.declaration import Request
from chunkwright.model.document import Document, compressed, decompressed
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.options import NO_TRANSFORM, OWN_STRATEGY
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.sync.parsing import Parsed, without_blocks
from chunkwright.sync.staleness import Work
from chunkwright.workers.jobs import Failure

if TYPE_CHECKING:
    from chunkwright.chunking.transforming import Transformed

_OF_THE_DOCUMENT = (
    "transform: in a store, all of a document's chunks have one title and its fields. Give meta= or title="
)


class OwnParts:
    def __init__(self, request: Request, settings: StoreSettings) -> None:
        strategy, transform = request.given.get("strategy", ""), request.given.get("transform")
        self._settings = settings
        self._split_text = None if isinstance(strategy, str) else getattr(strategy, "split_text", strategy)
        self.transform = transform if callable(transform) else None
        self.waives_transform = transform == NO_TRANSFORM
        self.lacks_transform = settings.transformed and transform is None

    def __bool__(self) -> bool:
        """An object may no longer do what it did, so a run that has one repeats its work."""
        return bool(self._split_text or self.transform)

    def work_from(self, record: DocumentRecord, usual: Work) -> Work:
        """A transform starts from the file, and so does whatever needs the text that one has removed."""
        if self.transform or (record.transformed and self.waives_transform):
            return "read"
        return "cut" if self._split_text and usual != "read" else usual

    def require_transform(self, file: str) -> None:
        if self.lacks_transform:
            raise UsageError(
                f"This store's documents pass through a transform, and {file} would be stored without it. "
                f"Give transform= again. To store the text as it is, give --transform {NO_TRANSFORM}."
            )

    def require_strategy(self, file: str) -> None:
        if self._settings.strategy == OWN_STRATEGY and not self._split_text:
            raise UsageError(
                f"This store's documents are cut by a strategy of your own, and {file} needs cutting. "
                "Give strategy= again, or name another, as in --strategy structure."
            )

    def split(self, document: Document, prepare: Callable[[Document], Document]) -> list[Chunk]:
        """Its chunks, then its inner documents'. An error in the caller's code is raised as it is."""
        chunks, _, kept = self._cut(prepare(document), None, lambda _, function: function)
        for file in kept.inner:
            if inner := file.document:
                inner = inner.with_origin(kept.origin.within(file)) if self.transform else inner
                chunks = [*chunks, *self.split(inner, prepare)]
        return chunks

    def finished(self, parsed: Parsed | Failure, *, for_store: bool = True) -> Parsed | Failure:
        if not self or isinstance(parsed, Failure):
            return parsed
        assert parsed.compressed
        document = decompressed(parsed.compressed, parsed.document.origin)
        begun = None if self._split_text else Chunked(parsed.chunks, parsed.account)
        try:
            chunks, account, kept = self._cut(
                document, begun, lambda role, function: partial(_call, role, function)
            )
        except ReadError as error:
            return Failure(str(error))
        parsed = parsed._replace(chunks=chunks, account=account)
        if not self.transform:
            return parsed
        if not parsed.reading:  # the stored inner documents are known by their names
            kept = replace(kept, inner=document.inner)
        usual = own_title(kept) or name_title(kept.origin), kept.origin.meta
        if for_store and any((chunk.title, chunk.meta) != usual for chunk in chunks):
            return Failure(_OF_THE_DOCUMENT)
        return parsed._replace(document=without_blocks(kept), compressed=compressed(kept), transformed=True)

    def _cut(
        self, document: Document, begun: Chunked | None, guarded: Callable[[str, Any], Any]
    ) -> "Transformed":
        from chunkwright.chunking.transforming import Transformed, transformed

        count = token_counter(locate_tokenizer(self._settings.tokenizer))
        split_text = self._split_text and guarded("strategy", self._split_text)
        cut = begun or chunk_document(document, self._settings, count, split_text=split_text)
        if not self.transform:
            return Transformed(*cut, document)
        done = transformed(document, cut, guarded("transform", self.transform), self._settings, count)
        inner = renamed(document.inner, done.document.inner)
        return done._replace(document=replace(done.document, inner=inner))


def _call(role: str, function: Callable[[Any], Any], argument: object) -> object:
    """The error's own words are left out: a cause is stored, and they may quote what was to be removed."""
    try:
        answer = function(argument)
        return list(answer) if isinstance(answer, Iterator) else answer
    except Exception as error:
        frame = extract_tb(error.__traceback__)[:2][-1]
        where = f"{Path(frame.filename).name}, line {frame.lineno}"
        raise ReadError(f"{role}: it raised {type(error).__name__} in {where}") from None
