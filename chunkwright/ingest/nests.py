"""Reads files and the files inside them. Each is a job of its own, so one that hangs costs only itself."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, Protocol, Self, TypeVar

from chunkwright.ingest import read_document
from chunkwright.ingest.reading import read_file, read_files
from chunkwright.ingest.unpacking import UNKNOWN_KIND, Unpacking, is_unknown_kind, scratch, unpacked
from chunkwright.model.blocks import UnreadPage
from chunkwright.model.document import Document, InnerFile, Origin
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.paths import path_text
from chunkwright.model.report import Observer, Outcome, reading_status
from chunkwright.model.sharing import Share
from chunkwright.workers.jobs import Failure, Result
from chunkwright.workers.runner import Workers

_CHANGED = "the outer file no longer holds it as it was read"


class Unpacks(Protocol):
    """A named tuple."""

    @property
    def path(self) -> Path: ...

    @property
    def unpacking(self) -> Unpacking | None: ...

    def _replace(self, *, path: Path = ..., unpacking: Unpacking | None = ...) -> Self: ...


NestJob = TypeVar("NestJob", bound=Unpacks)


class ReadJob(NamedTuple):
    path: Path
    options: ReadOptions
    origin: Origin
    unpacking: Unpacking | None = None


def read_nests(
    function: Callable[[NestJob, Share], Result],
    jobs: Sequence[NestJob],
    inner_files: Callable[[Result], Sequence[InnerFile]],
    inner_job: Callable[[NestJob, Result, InnerFile], NestJob],
    workers: Workers,
    observer: Observer,
    finish: Callable[[Result], Result | Failure] = lambda result: result,
) -> Generator[tuple[str, Result | Outcome], None, None]:
    """Each file's path and result, and then those of the files inside it. Jobs get their `unpacking` here.

    An outcome stands for one that was not read.
    """

    def read(
        files: Sequence[tuple[str, NestJob | Failure]], *, are_inner: bool = True
    ) -> Iterator[tuple[str, Result | Outcome]]:
        jobs = [job for _, job in files if not isinstance(job, Failure)]
        with closing(read_files(function, jobs, workers, observer)) as results:
            for path, job in files:
                begun = job if isinstance(job, Failure) else next(results)[1]
                result = begun if isinstance(begun, Failure) else finish(begun)
                if isinstance(result, Failure):
                    is_skipped = are_inner and is_unknown_kind(path, result.cause)
                    skipped = Outcome(path, "none", "skipped", UNKNOWN_KIND)
                    yield path, skipped if is_skipped else Outcome.failure(path, result.cause)
                    continue
                yield path, result
                assert not isinstance(job, Failure) and job.unpacking
                if inner := inner_files(result):
                    places = zip(inner, map(job.unpacking.within, count()), strict=False)
                    yield from read(
                        [(f"{path}/{file.name}", placed(job, result, file, at)) for file, at in places]
                    )
                    job.unpacking.clear()

    def placed(outer: NestJob, result: Result, file: InnerFile, at: Unpacking) -> NestJob | Failure:
        if file.cause:
            return Failure(file.cause)
        return inner_job(outer, result, file)._replace(path=at.path(file), unpacking=at)

    with scratch() as new_nest:
        outermost = [(path_text(job.path), job._replace(unpacking=new_nest(job.path))) for job in jobs]
        yield from read(outermost, are_inner=False)


def read_whole_nest(job: ReadJob, title_of: Callable[[Document], str], workers: Workers) -> Document:
    """With the `document` or the `cause` of each inner file. Raises ReadError if the outer one fails."""

    def inner_job(outer: ReadJob, document: Document, file: InnerFile) -> ReadJob:
        origin, options = document.origin.within(file), outer.options.for_inner_file(file)
        images = options.images and str(Path(options.images, origin.doc_id))
        return ReadJob(outer.path, replace(options, images=images), origin)

    def whole(document: Document) -> Document:
        files, unread = [], list(document.unread)
        for file in document.inner:
            if isinstance(result := next(results)[1], Outcome):
                files.append(replace(file, cause=result.cause or ""))
                cause = None if result.status == "skipped" else result.cause
            else:
                files.append(replace(file, document=(inner := whole(result))))
                cause = reading_status(inner.unread)[1]
            unread += [UnreadPage(0, f"{file.name}: {cause}")] if cause else []
        return replace(document, title=title_of(document), inner=tuple(files), unread=tuple(unread))

    with closing(read_nests(_read, [job], attrgetter("inner"), inner_job, workers, Observer())) as results:
        if isinstance(outermost := next(results)[1], Outcome):
            raise ReadError(outermost.cause)
        return whole(outermost)


@contextmanager
def inner_file(
    outermost: Path, steps: Sequence[tuple[ReadOptions, str]], content_hash: str
) -> Iterator[Path]:
    """One file, unpacked for the block. A step has a file's options, and the name of the next inside it."""
    with scratch() as new_nest:
        path, at, file = outermost, new_nest(outermost), InnerFile("", content_hash=content_hash)
        for options, name in steps:
            reading = replace(options, ocr="off", inset=file.inset, preview=file.preview)
            files = unpacked(read_document(path, reading), at, only=name).inner
            if not files or files[0].cause:
                raise ReadError(files[0].cause if files else _CHANGED)
            at, file = at.within(0), files[0]
            path = at.path(file)
        if file.content_hash != content_hash:
            raise ReadError(_CHANGED)
        yield path


def _read(job: ReadJob, share: Share) -> Document:
    assert job.unpacking
    return read_file(job.path, job.options, share, job.unpacking).with_origin(job.origin)
