"""Files to chunks, with no store."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from chunkwright.embedding.tokens import locate_tokenizer
from chunkwright.ingest.nests import read_nests
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import InnerFile
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ChunkOptions, LabelOptions, ReadOptions
from chunkwright.model.paths import made_folder, path_text
from chunkwright.model.report import Observer, Outcome, Report, gather, read_outcome
from chunkwright.sources.folder.files import open_file
from chunkwright.sources.folder.identity import identify
from chunkwright.sources.folder.walk import Walk
from chunkwright.sync.own_parts import OwnParts
from chunkwright.sync.parsing import Parsed, ParseJob, parse
from chunkwright.workers.runner import Workers


def chunk_files(
    found: Walk,
    labels: LabelOptions,
    reading: ReadOptions,
    chunking: ChunkOptions,
    parts: OwnParts,
    deliver: Callable[[list[Chunk]], str | None],
    workers: Workers,
    observer: Observer,
) -> Report:
    """`deliver` gives a cause if it could not serve the file in full."""
    items, tokenizer = identify(found, labels.source, {}), locate_tokenizer(chunking.tokenizer)
    if reading.images:
        made_folder(reading.images)

    def inner_job(outer: ParseJob, parsed: Parsed, file: InnerFile) -> ParseJob:
        origin = parsed.document.origin.within(file)
        return outer._replace(origin=origin, reading=reading.for_inner_file(file))

    def outcomes() -> Iterator[Outcome]:
        yield from found.failures()
        jobs = []
        for item in items:
            try:
                snapshot = open_file(item.path, item.file)
                origin = snapshot.origin(item, labels.meta, labels.title)
                own = replace(reading, sheets=snapshot.sheets) if snapshot.sheets else reading
                jobs.append(
                    ParseJob(Path(item.path), origin, own, chunking, tokenizer, for_store=bool(parts))
                )
            except ReadError as error:
                yield Outcome.failure(path_text(item.path), str(error))
        finish = partial(parts.finished, for_store=False)
        nests = read_nests(
            parse, jobs, lambda parsed: parsed.document.inner, inner_job, workers, observer, finish
        )
        with closing(nests):
            for path, result in nests:
                if isinstance(result, Outcome):
                    yield result
                else:
                    cause = deliver(result.chunks)
                    counts = {"chunk_count": len(result.chunks), "account": result.account}
                    outcome = read_outcome(path, "chunked", result.document, **counts)
                    if cause:
                        outcome.status = "partial"
                        outcome.cause = "; ".join(filter(None, (outcome.cause, cause)))
                    yield outcome

    observer.started(len(items))
    return gather(outcomes(), len(found.skipped), observer)
