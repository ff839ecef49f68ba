"""Files to Markdown. Start-up time matters here: no store, tokenizer or model is imported."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from chunkwright.ingest import read_document
from chunkwright.ingest.options import OcrMode, ReadOptions
from chunkwright.ingest.pictures import save_pictures
from chunkwright.model.errors import UsageError
from chunkwright.model.markdown import document_markdown
from chunkwright.model.record import OcrEngine, TableEngine
from chunkwright.model.sharing import Share
from chunkwright.pipeline.reading import (
    likely_cost,
    made_folder,
    own_folders,
    read_files,
    read_options,
    require_regular_file,
)
from chunkwright.pipeline.report import Observer, Outcome, Report, gather, reading_status
from chunkwright.pipeline.walk import PathLike, path_text, walk
from chunkwright.pipeline.workers import Failure, Workers


class Conversion(NamedTuple):
    path: Path
    output: Path
    options: ReadOptions
    overlay: bool
    pictures: Path | None


def convert(
    *paths: PathLike,
    out: PathLike,
    overlay: bool = False,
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
) -> Report:
    """Write `NAME.md` under `out` for each file, keeping the subfolders of a folder.

    With `overlay`, a PDF also gets a folder `NAME.overlay` of pages with their blocks drawn on.
    """
    options = read_options(password, ocr, tables, ocr_engine, ocr_lang, encoding)
    workers = Workers(jobs, timeout, max_memory)
    found = walk(paths, own_folders(out, images))
    files = found.paths()
    folder, root = made_folder(out), made_folder(images) if images else None
    _refuse_earlier_output(files, folder)
    conversions = [
        Conversion(path, output, options, overlay, root and root / output.relative_to(folder).with_suffix(""))
        for path, output in output_paths(files, folder).items()
    ]
    conversions.sort(key=lambda job: -likely_cost(job.path))
    observer = observer or Observer()
    observer.started(len(conversions))
    with workers, closing(read_files(_convert_file, conversions, workers, observer)) as results:
        outcomes = (
            Outcome.failure(path_text(conversions[index].path), result.cause)
            if isinstance(result, Failure)
            else result
            for index, result in results
        )
        report = gather(chain(found.failures(), outcomes), len(found.skipped), observer)
    places = {path_text(path): place for place, path in enumerate(found.files)}
    report.outcomes.sort(key=lambda outcome: places.get(outcome.path, -1))
    return report


def _refuse_earlier_output(files: Mapping[Path, Path], out: Path) -> None:
    """Converting it too would add copies on every run, and overwriting it might lose a person's notes."""
    for path, folder in files.items():
        if (output := (out / path.relative_to(folder)).with_suffix(".md")) != path and output in files:
            raise UsageError(
                f"{path_text(output)} is both an input and the output for {path_text(path.name)}. "
                "Give --out a folder of its own."
            )


def output_paths(files: Mapping[Path, Path], out: Path) -> dict[Path, Path]:
    """A different output for each file, and never an input. Namesakes keep their extensions."""
    plain = {path: (out / path.relative_to(folder)).with_suffix(".md") for path, folder in files.items()}
    claims = Counter(map(_folded, chain(plain.values(), files)))
    outputs = {path: output for path, output in plain.items() if claims[_folded(output)] == 1}
    taken = set(claims)
    for path in sorted(plain.keys() - outputs.keys()):
        names = _longer_names(plain[path].with_name(path.name))
        outputs[path] = next(name for name in names if _folded(name) not in taken)
        taken.add(_folded(outputs[path]))
    return {path: outputs[path] for path in files}


def _longer_names(path: Path) -> Iterator[Path]:
    yield path.with_name(f"{path.name}.md")
    yield from (path.with_name(f"{path.name}-{number}.md") for number in count(2))


def _folded(path: Path) -> str:
    """Many file systems ignore case and the way accents are composed."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _convert_file(job: Conversion, share: Share) -> Outcome:
    require_regular_file(job.path)
    document = read_document(job.path, job.options, share)
    job.output.parent.mkdir(parents=True, exist_ok=True)
    # An interrupted run must not leave half a file that looks whole.
    draft = job.output.with_name(f".chunkwright-{os.getpid()}.tmp")
    try:
        draft.write_text(document_markdown(document), encoding="utf-8", newline="\n")
        draft.replace(job.output)
    finally:
        draft.unlink(missing_ok=True)
    if job.pictures:
        save_pictures(document, job.path, job.options, job.pictures)
    if job.overlay and document.file_type == "pdf":
        from chunkwright.pipeline.overlay import write_overlays

        write_overlays(job.path, job.options.password, document, job.output.with_suffix(".overlay"))
    status, cause = reading_status(document.unread)
    path, output = path_text(job.path), path_text(job.output)
    return Outcome(path, "converted", status, cause, output=output, hidden_cells=document.hidden_cells)
