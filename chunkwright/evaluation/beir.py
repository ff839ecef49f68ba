"""BEIR folders: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, unquote

from chunkwright.evaluation.lines import at_line, id_field, json_object, numbered, read_lines, text_field
from chunkwright.evaluation.question import Evidence, Question
from chunkwright.model.errors import StoreError, UsageError
from chunkwright.model.paths import PathLike, os_cause
from chunkwright.search.library import Searchable

# HTML is the one text format that marks a title and can escape everything else.
_SUFFIX = ".html"


def file_name(document_id: str) -> str:
    """An id may hold slashes, or begin with the dot that hides a file."""
    name = re.sub(r"[^\w.-]", lambda match: quote(match[0], safe=""), document_id)
    return re.sub(r"^\.", "%2E", name) + _SUFFIX


def document_id(file: str) -> str:
    return unquote(file.removesuffix(_SUFFIX))


def read_beir(folder: Path, split: str) -> list[Question]:
    """The queries that have a relevant document in this split."""
    path, qrels = folder / "queries.jsonl", folder / "qrels" / f"{split}.tsv"
    if not path.exists():
        raise UsageError(f"{folder} has no queries.jsonl. Name a question file or a BEIR folder.")
    if not qrels.exists():
        splits = ", ".join(sorted(each.stem for each in qrels.parent.glob("*.tsv"))) or "none"
        raise UsageError(f"There is no {qrels}. Choose with --split; this folder has: {splits}.")
    grades, questions = _read_grades(qrels), []
    for number, line in read_lines(path):
        with at_line(path, number):
            record = json_object(line)
            query_id = str(id_field(record, "_id"))
            judged = grades.pop(query_id, {}).items()
            if relevant := tuple(Evidence(file_name(id_), grade=grade) for id_, grade in judged if grade > 0):
                questions.append(Question(query_id, text_field(record, "text"), relevant, from_beir=True))
    if grades:
        raise UsageError(f"{qrels} judges the query {next(iter(grades))!r}, which is not in {path}.")
    return questions


def _read_grades(path: Path) -> dict[str, dict[str, int]]:
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for index, (number, line) in enumerate(read_lines(path)):
        cells = [cell.strip().strip('"') for cell in line.split("\t" if "\t" in line else None)]
        if index == 0 and cells[-1].isalpha():
            continue
        with at_line(path, number):
            if len(cells) != 3 or not re.fullmatch(r"-?\d+(\.0*)?", cells[2]):
                raise ValueError("write a query's id, a document's id and a whole number, parted by tabs")
        grades[cells[0]][cells[1]] = int(float(cells[2]))
    return grades


@contextmanager
def unpacked_corpus(library: Searchable, folder: PathLike) -> Iterator[tuple[str, str]]:
    """A folder with a file for each record, and the name of its source."""
    corpus = Path(folder) / "corpus.jsonl"
    if not corpus.is_file():
        raise UsageError(f"There is no {corpus}. Only a BEIR folder has a corpus to ingest.")
    source = f"beir-{corpus.parent.resolve().name}"
    with suppress(StoreError):  # there is none yet, or `ingest` will say what is wrong with it
        if any(record.source != source for record in library.status().documents):
            raise UsageError("This store holds other documents. Give a BEIR corpus a --store of its own.")
    with TemporaryDirectory(prefix="chunkwright-") as scratch:
        try:
            _write_documents(corpus, Path(scratch))
        except UnicodeDecodeError as error:
            raise UsageError(f"Cannot read {corpus}: save it as UTF-8.") from error
        except OSError as error:
            raise UsageError(f"Cannot unpack {corpus}: {error.filename}: {os_cause(error)}.") from error
        yield scratch, source


def _write_documents(corpus: Path, folder: Path) -> None:
    with corpus.open(encoding="utf-8-sig") as lines:  # streamed, since a corpus can be gigabytes
        for number, line in numbered(lines):
            with at_line(corpus, number):
                record = json_object(line)
                if "text" not in record:
                    raise ValueError('"text" is missing')
                path = folder / file_name(str(id_field(record, "_id")))
                if path.exists():
                    raise ValueError(f"the id {record['_id']!r} is also on an earlier line")
            title, text = (escape(str(record.get(key) or "").strip()) for key in ("title", "text"))
            # Published corpora have a few empty records, which no search could find.
            if title or text:
                body = "".join(f"<p>{paragraph}</p>" for paragraph in (text or title).split("\n"))
                page = f'<!doctype html><meta charset="utf-8"><title>{title}</title><main>{body}</main>'
                path.write_text(page, encoding="utf-8", errors="replace")
