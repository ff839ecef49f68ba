"""Files to chunks, with no store and no vectors."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from pathlib import Path

from chunkwright.embedding.tokens import locate_tokenizer
from chunkwright.ingest.options import OcrMode
from chunkwright.model.chunk import Chunk, MetaValue
from chunkwright.model.errors import ReadError
from chunkwright.model.record import OcrEngine, TableEngine
from chunkwright.pipeline.identity import identify
from chunkwright.pipeline.metadata import checked_meta
from chunkwright.pipeline.reading import made_folder, own_folders, read_files, read_options
from chunkwright.pipeline.report import Observer, Outcome, Report, gather, reading_status
from chunkwright.pipeline.revisions import ParseJob, origin_of, parse, recipe_of, sight
from chunkwright.pipeline.settings import Requested, resolve_settings
from chunkwright.pipeline.walk import PathLike, path_text, walk
from chunkwright.pipeline.workers import Failure, Workers


def chunk(
    *paths: PathLike,
    source: str | None = None,
    meta: Mapping[str, MetaValue] | None = None,
    model: str | None = None,
    tokenizer: str | None = None,
    max_tokens: int | None = None,
    overlap: int | None = None,
    comments: bool | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    max_memory: int | None = None,
    password: str | None = None,
    encoding: str | None = None,
    ocr: OcrMode | None = None,
    ocr_lang: str | None = None,
    ocr_engine: OcrEngine | None = None,
    images: PathLike | None = None,
    tables: TableEngine | None = None,
    observer: Observer | None = None,
    sink: Callable[[list[Chunk]], object] | None = None,
) -> tuple[list[Chunk], Report]:
    """The chunks of every file in reading order, and the report that says which files failed.

    A `sink` is handed each file's chunks in turn, and they are then not kept.
    """
    settings = resolve_settings(Requested(model, tokenizer, max_tokens, overlap, tables, comments))
    options, fields = (
        read_options(password, ocr, tables, ocr_engine, ocr_lang, encoding),
        checked_meta(meta or {}),
    )
    workers = Workers(jobs, timeout, max_memory)
    found = walk(paths, own_folders(images))
    picture_root = made_folder(images) if images else None
    files = identify(found.files, source, {})
    tokenizer_file = locate_tokenizer(settings.tokenizer)
    kept: list[Chunk] = []
    deliver = sink or kept.extend
    watcher = observer or Observer()

    def outcomes() -> Iterator[Outcome]:
        yield from found.failures()
        parse_jobs = []
        for file in files:
            try:
                origin = origin_of(file, sight(file.path), fields, recipe_of(settings))
                parse_jobs.append(
                    ParseJob(Path(file.path), origin, options, settings, tokenizer_file, picture_root)
                )
            except ReadError as error:
                yield Outcome.failure(path_text(file.path), str(error))
        with workers, closing(read_files(parse, parse_jobs, workers, watcher)) as results:
            for index, result in results:
                path = path_text(parse_jobs[index].path)
                if isinstance(result, Failure):
                    yield Outcome.failure(path, result.cause)
                else:
                    deliver(result.chunks)
                    status, cause = reading_status(result.document.unread)
                    yield Outcome(
                        path,
                        "chunked",
                        status,
                        cause,
                        len(result.chunks),
                        account=result.account,
                        hidden_cells=result.document.hidden_cells,
                    )

    watcher.started(len(files))
    return kept, gather(outcomes(), len(found.skipped), watcher)
