"""A sample as one HTML file that needs nothing else, to send to a colleague."""

import os
import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

from chunkwright.model.blocks import Cell, Table
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.model.han import HAN_CHARACTER
from chunkwright.model.markdown import table_markdown
from chunkwright.model.paths import PathLike, os_cause
from chunkwright.review.crops import Cropper
from chunkwright.review.files import replace_lines
from chunkwright.review.pages import Drawable
from chunkwright.review.picking import Pick, Reason
from chunkwright.search import cite

SIGNATURE = "<!doctype html><!-- chunkwright sample -->"
REASONS: dict[Reason, str] = {
    "cut": "cut mid-sentence",
    "tiny": "tiny",
    "ragged": "ragged table",
    "low-confidence": "low OCR confidence",
    "duplicate": "duplicate",
    "garbled": "garbled characters",
}

_ESCAPED_MARKS = re.compile(r"&lt;(su[bp]|del)&gt;(.*?)&lt;/\1&gt;", re.DOTALL)


def write_sample(
    library: Drawable, chunks: Iterable[Pick | Chunk], path: PathLike, *, password: str | None = None
) -> list[str]:
    """Returns a warning for each file whose pages could not be shown."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    target = Path(path)
    _prepare(target)
    picks = [each if isinstance(each, Pick) else Pick(each, ()) for each in chunks]
    cropper = Cropper(library, password)
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    templates.filters.update(
        cite=cite, around_table=_around_table, rows=_rows, marked=_marked, chinese=HAN_CHARACTER.search
    )
    page = templates.get_template("sample.html").render(
        picks=picks,
        document_count=len({pick.chunk.doc_id for pick in picks}),
        crops_of=cropper.crops,
        wording=REASONS,
    )
    replace_lines(target, [SIGNATURE, page])
    return list(cropper.warnings)


def _prepare(path: Path) -> None:
    """A slip of the hand must not cost the store, or a document."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.path.lexists(path):
            return
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(SIGNATURE)) == SIGNATURE.encode():
                    return
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {os_cause(error)}.") from error
    raise UsageError(f"{path} exists and is not a sample, so it is left alone. Give another name.")


def _marked(text: str) -> str:
    """Escaped, but for the raised and struck words that the readers mark."""
    return _ESCAPED_MARKS.sub(r"<\1>\2</\1>", escape(text))


def _around_table(chunk: Chunk) -> tuple[str, str]:
    """Its caption, and its note."""
    above, _, below = chunk.text.partition(table_markdown(chunk.table or Table(())))
    return above.strip(), below.strip()


def _rows(table: Table) -> list[list[Cell]]:
    """With the empty cells, which a table may leave out."""
    slots: dict[tuple[int, int], Cell | None] = {}
    for cell in table.cells:
        for row in range(cell.row, cell.row + cell.row_span):
            slots |= {(row, column): None for column in range(cell.column, cell.column + cell.column_span)}
        slots[cell.row, cell.column] = cell
    columns = range(table.column_count)
    return [
        [shown for column in columns if (shown := slots.get((row, column), Cell(row, column, "")))]
        for row in range(table.row_count)
    ]
