"""The plan for a whole run, and how it reads before anything is done."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.pipeline.identity import SourceFile, by_source, identify
from chunkwright.pipeline.report import Outcome, reading_status
from chunkwright.pipeline.sync.planning import Change, Planner, Refusal
from chunkwright.pipeline.sync.removal import Removals, plan_removals
from chunkwright.pipeline.sync.results import stored_outcome
from chunkwright.pipeline.walk import Walk, path_text
from chunkwright.store import Store


class Survey(NamedTuple):
    files: list[SourceFile]
    unchanged: list[Summary]
    plan: list[Change | Refusal]  # for all the other files
    removals: Removals


def survey(store: Store, planner: Planner, found: Walk, source: str | None) -> Survey:
    sources = by_source(store.summaries())
    files = identify(found.files, source, sources)
    unchanged, doubtful = planner.sift(files, found.stamps, sources)
    plan = list(planner.plan(doubtful))
    arrived = {each.seen.content_hash for each in plan if isinstance(each, Change)}
    return Survey(files, unchanged, plan, plan_removals(found, files, sources, arrived))


def without_twins(plan: Sequence[Change | Refusal]) -> tuple[list[Change | Refusal], list[SourceFile]]:
    """Of new files with the same content only one is parsed. The others can then be copied from it."""
    contents: set[str] = set()
    firsts, twins = [], []
    for each in plan:
        if isinstance(each, Change) and each.kind == "parse":
            if each.seen.content_hash in contents:
                twins.append(each.file)
                continue
            contents.add(each.seen.content_hash)
        firsts.append(each)
    return firsts, twins


def preview(store: Store, surveyed: Survey, *, vectors: bool) -> Iterator[Outcome]:
    def kept(stored: DocumentRecord | Summary) -> Outcome:
        lacking = vectors and stored.vector_count < stored.chunk_count
        return stored_outcome(stored, "embedded" if lacking else "unchanged")

    deleted, left_behind, withheld = surveyed.removals
    yield from withheld
    yield from map(kept, surveyed.unchanged)
    for each in surveyed.plan:
        path = path_text(each.file.path)
        if isinstance(each, Refusal):
            yield Outcome.failure(path, each.cause, fatal=bool(each.attempt))
        elif each.action != "unchanged":
            yield Outcome(path, each.action, copy_of=each.copy_of)
        else:
            for record in store.records([each.file.doc_id]):
                status, cause = reading_status(record.unread)
                yield kept(replace(record, path=path, status=status, cause=cause))
    yield from (Outcome(stored.path, "removed") for stored in (*left_behind, *deleted))
