"""CSV and TSV, as spreadsheets and other programs save them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from chunkwright.ingest.decoding import decoded
from chunkwright.ingest.sheets.blocks import sheet_blocks
from chunkwright.ingest.sheets.rows import SheetRow
from chunkwright.model.document import Document
from chunkwright.model.errors import EmptyError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

# Where two divide the rows equally well the earlier wins: commas also stand in numbers and prose.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_LINE_END = re.compile(r"\r++\n|\r")
_QUOTED_FIELD = re.compile(r'(?<![^\t;|,])"[^"]*+"(?![^\t;|,])')
# How exports keep Excel from dropping leading zeros.
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
_ROWS_SAMPLED = 200


def read_csv(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    rows = list(_rows(decoded(path.read_bytes(), options), "\t" if path.suffix.lower() == ".tsv" else ","))
    if not rows:
        raise EmptyError("empty: the file has no values")
    blocks, read = sheet_blocks(rows, {}, "", side_by_side=False)
    return Document("csv", "", tuple(blocks), characters_read=read)


def _rows(text: str, usual: str) -> Iterator[SheetRow]:
    text = _LINE_END.sub("\n", text).removesuffix("\x1a")
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    separator = declared[1] if declared else _separator(text, usual)
    last = 0
    for number, fields in enumerate(_records(text, separator), 1):
        if cells := {column: value for column, field in enumerate(fields, 1) if (value := _value(field))}:
            yield SheetRow.of(number, cells, after_gap=number > last + 1)
            last = number


def _records(text: str, separator: str) -> Iterator[list[str]]:
    """A quotation mark is an ordinary character, unless it and its partner enclose a whole field.

    The csv module lets a stray one swallow rows, and its limit on a field's length is the whole process's.
    """
    sign, pad = re.escape(separator), "" if separator == " " else " *+"
    field = re.compile(rf'(?:{pad}"((?:[^"]++|"")*+)"{pad}|([^{sign}\n]*+))({sign}|\n|\Z)')
    at = width = rows_until = 0
    while at < len(text):
        end = text.find("\n", at) + 1 or len(text)
        if '"' not in (line := text[at:end].removesuffix("\n")):
            fields = line.split(separator) if line else []
        else:
            fields, reached = _fields(field, text, at, end if end < rows_until else len(text))
            if reached > end and _are_rows(text[at:reached], fields, separator, width):
                fields, rows_until = _fields(field, text, at, end)[0], reached
            else:
                end = reached
        at = end
        width = len(fields) if len(fields) > 1 else width
        yield fields


def _fields(field: re.Pattern[str], text: str, start: int, limit: int) -> tuple[list[str], int]:
    """Of the record at `start`, and where it ends."""
    fields = []
    for match in field.finditer(text, start, limit):
        quoted, plain, ending = match.groups()
        fields.append(plain if quoted is None else quoted.replace('""', '"'))
        if ending in ("\n", ""):
            break
    return fields, match.end()


def _are_rows(record: str, fields: list[str], separator: str, width: int) -> bool:
    """Whether the lines between two quotation marks are rows of the table, and no cell's lines."""
    lines = list(filter(None, record.split("\n")))
    widths = {len(_QUOTED_FIELD.sub("", line).split(separator)) for line in lines}
    if len(widths) > 1 or widths == {1} or (width and widths != {width}):
        return False
    if separator == "\t" or widths != {len(fields)}:
        return True
    # An address may have a comma on each line, but a space then follows it.
    return not any(f"{separator} " in field for field in fields if "\n" in field)


def _value(field: str) -> str:
    kept = field.startswith("=") and _KEPT_AS_TEXT.fullmatch(field)
    return (kept[1] if kept else field).replace("\xa0", " ").strip()


def _separator(text: str, usual: str) -> str:
    """The one that gives most rows the same width. csv.Sniffer is misled by title rows and notes."""

    def agreement(separator: str) -> float:
        widths = Counter(map(len, islice(filter(None, _records(text, separator)), _ROWS_SAMPLED)))
        count = max((count for width, count in widths.items() if width > 1), default=0)
        divided = widths.total() - widths[1]
        # A stray semicolon in a list of sentences divides nothing.
        return count + divided if separator == usual or 3 * divided > widths.total() else -1

    return max(_SEPARATORS, key=agreement)
