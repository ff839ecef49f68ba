"""CSV and TSV, as spreadsheets and other programs save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from chunkwright.ingest.decoding import decoded
from chunkwright.ingest.options import ReadOptions
from chunkwright.ingest.sheets.blocks import sheet_blocks
from chunkwright.ingest.sheets.rows import Row
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.sharing import Share, alone

# Where two divide the rows equally well the earlier wins: commas also stand in numbers and prose.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+")
# How exports keep Excel from dropping leading zeros.
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
_ROWS_SAMPLED = 200
_LONGEST_FIELD = 2**31 - 1


def read_csv(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    rows = list(
        _rows(decoded(path.read_bytes(), options.charset), "\t" if path.suffix.lower() == ".tsv" else ",")
    )
    if not rows:
        raise ReadError("empty: the file has no values")
    blocks, read = sheet_blocks(rows, {}, "", side_by_side=False)
    return Document("csv", "", tuple(blocks), characters_read=read)


def _rows(text: str, usual: str) -> Iterator[Row]:
    csv.field_size_limit(_LONGEST_FIELD)
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    separator = declared[1] if declared else _separator(text, usual)
    last, fields = 0, list[str]()
    for last_read, fields in enumerate(_records(text, separator), 1):
        if cells := {column: value for column, field in enumerate(fields, 1) if (value := _value(field))}:
            yield Row.of(last_read, cells, after_gap=last_read > last + 1)
            last = last_read
    if fields:
        raise ReadError(f"corrupt: a quotation mark in row {last} is never closed; close it or remove it")


def _records(text: str, separator: str) -> Iterator[list[str]]:
    """The last is empty, unless an open quotation has swallowed the line added for it."""
    lines = (line[0].rstrip("\r\n") + "\n" for line in _LINE.finditer(text))
    return csv.reader(chain(lines, ["\n"]), delimiter=separator, skipinitialspace=separator != " ")


def _value(field: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(field)
    return (kept[1] if kept else field).strip()


def _separator(text: str, usual: str) -> str:
    """The one that gives most rows the same width. csv.Sniffer is misled by title rows and notes."""

    def agreement(separator: str) -> float:
        widths = Counter(map(len, islice(filter(None, _records(text, separator)), _ROWS_SAMPLED)))
        count = max((count for width, count in widths.items() if width > 1), default=0)
        divided = widths.total() - widths[1]
        # A stray semicolon in a list of sentences divides nothing.
        return count + divided if separator == usual or 3 * divided > widths.total() else -1

    return max(_SEPARATORS, key=agreement)
