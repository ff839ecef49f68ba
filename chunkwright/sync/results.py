"""Each document's outcome, told as it happens, and the vectors that are still owed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from chunkwright.model.chunk import Chunk
from chunkwright.model.document import outer_id
from chunkwright.model.errors import ChunkwrightError
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.model.report import Action, Observer, Outcome
from chunkwright.store.protocol import KeyedVectors
from chunkwright.sync.vectors import Vectoriser

OVERTAKEN = "another run changed it meanwhile; run this again"


class Results:
    def __init__(self, observer: Observer, vectoriser: Vectoriser, *, embeds: bool) -> None:
        self.observer, self.vectoriser, self._embeds = observer, vectoriser, embeds
        self.outcomes: list[Outcome] = []
        self.lacking: dict[str, str] = {}  # the paths of the documents that wait for vectors, by id
        self._held_back: list[Outcome] = []  # of those that need nothing but vectors
        self.embeds_first = False  # so that a fault of the model comes before the first write
        self.unembedded: str | None = None  # why some chunks have no vectors

    def tell(self, *outcomes: Outcome) -> None:
        for outcome in outcomes:
            self.outcomes.append(outcome)
            self.observer.finished(outcome)

    def vectors_for(self, record: DocumentRecord, chunks: Sequence[Chunk]) -> KeyedVectors:
        """Those that are written with the chunks. The others follow."""
        if self._embeds:
            try:
                return self.vectoriser.before_writing(record, chunks, always=self.embeds_first)
            except Exception as error:
                if not (self.embeds_first and outer_id(record.stamp)):
                    raise
                # The outer document is stored, so the rest must follow.
                self._embeds, self.unembedded = False, f"some chunks have no vector: {_cause(error)}"
        return self.vectoriser.reusable(record, chunks)

    def stored(self, record: DocumentRecord, action: Action, copy_of: str | None = None) -> None:
        outcome = stored_outcome(record, action, copy_of)
        if self._embeds and record.vector_count < record.chunk_count:
            self.vectoriser.expect(record.doc_id)
            self.lacking[record.doc_id] = record.path
            if action == "unchanged":
                self._held_back.append(replace(outcome, action="embedded"))
                return
        self.tell(outcome)

    def unchanged(self, held: Iterable[Summary]) -> None:
        """With positional arguments, since most files of most runs pass only through here."""
        self.tell(
            *[Outcome(s.path, "unchanged", "ok", None, s.chunk_count, None, False, s.account) for s in held]
        )

    def finish_embedding(self) -> None:
        for doc_id, cause in self.vectoriser.fill(()).items():
            self.unembedded = cause
            self.tell(Outcome(self.lacking[doc_id], "none", "partial", cause))
        self.tell(*self._held_back)


def _cause(error: Exception) -> str:
    return (
        str(error) if isinstance(error, ChunkwrightError) else f"the embedder raised {type(error).__name__}"
    )


def stored_outcome(record: DocumentRecord, action: Action, copy_of: str | None = None) -> Outcome:
    return Outcome(
        record.path,
        action,
        record.status,
        record.cause,
        record.chunk_count,
        account=record.account,
        copy_of=copy_of,
        hidden_cells=record.hidden_cells and action in ("added", "updated"),
    )
