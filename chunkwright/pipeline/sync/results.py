"""Each file's outcome, told as it happens, and what is still owed to the files that lack vectors."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.pipeline.report import Action, Observer, Outcome
from chunkwright.pipeline.vectors import Vectoriser


class Results:
    def __init__(self, observer: Observer, to_embed: Callable[[str], object] | None) -> None:
        self.outcomes: list[Outcome] = []
        self._observer, self._to_embed = observer, to_embed
        self.lacking: dict[str, str] = {}  # the paths of the documents that wait for vectors, by id
        self._held_back: list[Outcome] = []  # of files that need nothing but vectors

    def tell(self, *outcomes: Outcome) -> None:
        for outcome in outcomes:
            self.outcomes.append(outcome)
            self._observer.finished(outcome)

    def stored(self, record: DocumentRecord | Summary, action: Action, copy_of: str | None = None) -> None:
        outcome = stored_outcome(record, action, copy_of)
        if self._to_embed and record.vector_count < record.chunk_count:
            self._to_embed(record.doc_id)
            self.lacking[record.doc_id] = record.path
            if action == "unchanged":
                self._held_back.append(replace(outcome, action="embedded"))
                return
        self.outcomes.append(outcome)
        self._observer.finished(outcome)

    def unchanged(self, held: Iterable[Summary]) -> None:
        """Written out for speed, since most files of most runs pass only through here."""
        for stored in held:
            if stored.vector_count < stored.chunk_count and self._to_embed:
                self.stored(stored, "unchanged")
            else:
                outcome = Outcome(
                    stored.path, "unchanged", "ok", None, stored.chunk_count, None, False, stored.account
                )
                self.outcomes.append(outcome)
                self._observer.finished(outcome)

    def finish_embedding(self, vectoriser: Vectoriser) -> None:
        for doc_id, cause in vectoriser.fill(()).items():
            self.tell(Outcome(self.lacking[doc_id], "none", "partial", cause))
        self.tell(*self._held_back)


def stored_outcome(record: DocumentRecord | Summary, action: Action, copy_of: str | None = None) -> Outcome:
    cause = record.cause if isinstance(record, DocumentRecord) else None
    outcome = Outcome(
        record.path, action, record.status, cause, record.chunk_count, None, False, record.account, copy_of
    )
    outcome.hidden_cells = (
        isinstance(record, DocumentRecord) and record.hidden_cells and action != "unchanged"
    )
    return outcome
