"""Files to Markdown. Start-up time matters here: no store, tokenizer or model is imported."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from chunkwright.ingest.nests import read_nests
from chunkwright.ingest.reading import likely_cost, read_file
from chunkwright.ingest.unpacking import Unpacking
from chunkwright.model.atomic import replacing
from chunkwright.model.document import InnerFile
from chunkwright.model.errors import UsageError
from chunkwright.model.options import ReadOptions
from chunkwright.model.paths import disk_name, made_folder, path_text
from chunkwright.model.report import Observer, Outcome, Report, gather, read_outcome
from chunkwright.model.sharing import Share
from chunkwright.sources.folder.files import sheets_beside
from chunkwright.sources.folder.walk import Walk
from chunkwright.workers.runner import Workers

INNER_FOLDER = ".inner"  # in place of .md, for the files inside a file


class Conversion(NamedTuple):
    path: Path
    output: Path
    options: ReadOptions
    overlay: bool
    unpacking: Unpacking | None = None


class Converted(NamedTuple):
    outcome: Outcome
    inner: tuple[InnerFile, ...]


def convert_files(
    found: Walk, out: Path, options: ReadOptions, overlay: bool, workers: Workers, observer: Observer
) -> Report:
    files, pictures = found.paths(), made_folder(options.images) if options.images else None
    _refuse_earlier_output(files, out)

    def conversion(path: Path, output: Path) -> Conversion:
        images = str(pictures / output.relative_to(out).with_suffix("")) if pictures else None
        name = path.relative_to(files[path]).as_posix() if path in files else ""
        sheets = sheets_beside(str(path), name).files
        return Conversion(path, output, replace(options, images=images, sheets=sheets), overlay)

    taken = set(map(_folded, files))

    def inner_job(outer: Conversion, _: object, file: InnerFile) -> Conversion:
        """Its folders become part of its name, so that it cannot choose a place."""
        names = _longer_names(outer.output.with_suffix(INNER_FOLDER) / disk_name(file.name))
        taken.add(_folded(output := next(name for name in names if _folded(name) not in taken)))
        job = conversion(outer.path, output)
        return job._replace(options=job.options.for_inner_file(file))

    conversions = [conversion(path, output) for path, output in output_paths(files, out).items()]
    conversions.sort(key=lambda job: -likely_cost(job.path))
    observer.started(len(conversions))
    places = {path_text(path): place for place, path in enumerate(found.files)}

    def outcomes() -> Iterator[Outcome]:
        nests = read_nests(_convert_file, conversions, lambda done: done.inner, inner_job, workers, observer)
        with closing(nests):
            place = -1
            for path, result in nests:
                place = places.setdefault(path, place)  # an inner file follows its outer one
                yield (result if isinstance(result, Outcome) else replace(result.outcome, path=path))

    report = gather(chain(found.failures(), outcomes()), len(found.skipped), observer)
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


def _convert_file(job: Conversion, share: Share) -> Converted:
    assert job.unpacking
    document = read_file(job.path, job.options, share, job.unpacking)
    job.output.parent.mkdir(parents=True, exist_ok=True)
    # An interrupted run must not leave half a file that looks whole.
    with replacing(job.output, durable=False) as file:
        file.write(document.to_markdown().encode())
    if job.overlay and document.file_type == "pdf":
        from chunkwright.transfer.overlay import write_overlays

        write_overlays(job.path, job.options.password, document, job.output.with_suffix(".overlay"))
    return Converted(read_outcome("", "converted", document, output=path_text(job.output)), document.inner)
