"""Fields and formulas keep their saved results. LibreOffice would give today's date, or our copy's path."""

import re
import struct
from collections.abc import Callable, Iterator
from io import BytesIO
from zipfile import ZipFile

import olefile

from chunkwright.ingest.detect import OLE_SIGNATURE

# With the numbers by which a .doc file knows them.
_WORD_FIELDS = {
    "IF": 7, "INFO": 14, "TITLE": 15, "SUBJECT": 16, "AUTHOR": 17, "KEYWORDS": 18, "COMMENTS": 19,
    "LASTSAVEDBY": 20, "CREATEDATE": 21, "SAVEDATE": 22, "PRINTDATE": 23, "REVNUM": 24, "EDITTIME": 25,
    "NUMPAGES": 26, "NUMWORDS": 27, "NUMCHARS": 28, "FILENAME": 29, "TEMPLATE": 30, "DATE": 31, "TIME": 32,
    "MERGEFIELD": 59, "USERNAME": 60, "DOCVARIABLE": 64, "DOCPROPERTY": 85,
}  # fmt: skip
_INERT_FIELD = 69  # the file's size, which LibreOffice never works out
_INSTRUCTION = re.compile(
    rb"""(\\fldinst(?:[\s{}]|\\[a-z]+-?\d*)*+|instrText[^<>]{,40}>\s*|instr=["']\s*)(?=(?i:%b)\b)"""
    % "|".join(_WORD_FIELDS).encode()
)
_OPEN_DOCUMENT_FIELD = re.compile(
    rb"</?text:(?:(?:(?:creation|modification|print)-)?(?:date|time)|(?:file|template|author)-name"
    rb"|author-initials|sender-[a-z-]+|(?:page|word|character)-count|editing-duration)(?:\s[^<>]*)?/?>"
    rb'| table:formula="[^"]*\b(?:TODAY|NOW|RAND\w*|CELL|INFO)\([^"]*"(?=[^<>]* office:value-type=)'
)
_FIELD_LISTS = (16, 17, 18, 19, 48, 57, 59)  # among a .doc file's pointers: for its body, notes and boxes
_POINTERS, _IN_TABLE_1, _FIELD_BEGINS, _WORD_97 = 0x9A, 0x200, 0x13, b"\xec\xa5"
# The records of an .xls file.
_FORMULA, _ITS_TEXT, _SHARED_FORMULAS = 0x0006, 0x0207, (0x0221, 0x0236, 0x04BC)
_ENCRYPTED_OR_STALE = (0x002F, 0x005E)
_BLANK, _NUMBER, _LABEL, _TRUTH_OR_ERROR, _UNKNOWN = 0x0201, 0x0203, 0x0204, 0x0205, 0x7FFF
_NO_NUMBER = b"\xff\xff"
# An .xlsb file's cell with a formula begins as one without does. The last two are shared formulas.
_WITHOUT_FORMULA = {b"\x08": b"\x06", b"\x09": b"\x05", b"\x0a": b"\x04", b"\x0b": b"\x03"}
_WITHOUT_FORMULA |= dict.fromkeys((b"\xaa\x03", b"\xab\x03"), b"\xff\x7f")
_RECORD = re.compile(rb"([\x80-\xff]?[\0-\x7f])([\x80-\xff]{,3}[\0-\x7f])")


def with_saved_results(content: bytes, file_format: str) -> bytes:
    if file_format in ("odt", "ods", "odp"):
        return _in_archive(
            content, r"(?:content|styles)\.xml", lambda xml: _OPEN_DOCUMENT_FIELD.sub(b"", xml)
        )
    if file_format == "xlsb":
        return _in_archive(content, r"xl/worksheets/[^/]+\.bin", _xlsb_values)
    if not content.startswith(OLE_SIGNATURE):
        return _INSTRUCTION.sub(rb"\1SAVED", content)
    with olefile.OleFileIO(copy := BytesIO(content), write_mode=True) as container:
        if file_format == "doc":
            _still_word_fields(container)
        elif file_format == "xls":
            name = "Workbook" if container.exists("Workbook") else "Book"
            container.write_stream(name, _xls_values(container.openstream(name).read()))
        return copy.getvalue()


def _in_archive(content: bytes, names: str, change: Callable[[bytes], bytes]) -> bytes:
    with ZipFile(BytesIO(content)) as archive:
        changed = {
            name: new
            for name in filter(re.compile(names).fullmatch, archive.namelist())
            if (new := change(old := archive.read(name))) != old
        }
        if not changed:
            return content
        with ZipFile(copy := BytesIO(), "w") as out:
            for member in archive.infolist():
                own = changed.get(member.filename) or archive.read(member)
                out.writestr(member.filename, own, member.compress_type, compresslevel=1)
    return copy.getvalue()


def _still_word_fields(container: olefile.OleFileIO) -> None:
    header = container.openstream("WordDocument").read()
    if header.startswith(_WORD_97):
        name = "1Table" if struct.unpack_from("<H", header, 10)[0] & _IN_TABLE_1 else "0Table"
        table = bytearray(container.openstream(name).read())
        for number in _FIELD_LISTS:
            start, size = struct.unpack_from("<2L", header, _POINTERS + 8 * number)
            # The places of the marks come first, and then two bytes for each: its sign and the field's kind.
            for at in range(start + size - (size - 4) // 3, min(start + size, len(table) - 1), 2):
                if table[at] & 0x1F == _FIELD_BEGINS and table[at + 1] in _WORD_FIELDS.values():
                    table[at + 1] = _INERT_FIELD
        container.write_stream(name, bytes(table))


def _xls_records(stream: bytes) -> Iterator[tuple[int, int, int]]:
    at = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<2H", stream, at)
        yield at, kind, size
        at += 4 + size


def _xls_values(stream: bytes) -> bytes:
    """Each formula's record becomes its value's, in the same bytes, since others point past it."""
    results = (stream[at + 10 : at + 18] for at, kind, _ in _xls_records(stream) if kind == _FORMULA)
    is_calculated = any(any(own) and not (own[0] == 3 and own[6:] == _NO_NUMBER) for own in results)
    if not is_calculated or any(kind in _ENCRYPTED_OR_STALE for _, kind, _ in _xls_records(stream)):
        return stream  # a library leaves zeros or empty texts for results
    out, cell, before = bytearray(stream), b"", (0, 0)
    for at, kind, size in _xls_records(stream):
        if kind == _FORMULA:
            cell, result = stream[at + 4 : at + 10], stream[at + 10 : at + 18]
            plain = (
                _NUMBER if result[6:] != _NO_NUMBER else _TRUTH_OR_ERROR if result[0] in (1, 2) else _BLANK
            )
            struct.pack_into("<H", out, at, plain)
            if plain == _TRUTH_OR_ERROR:
                out[at + 10 : at + 12] = result[2], result[0] - 1
        elif kind in _SHARED_FORMULAS:
            struct.pack_into("<H", out, at, _UNKNOWN)
        elif kind == _ITS_TEXT and cell:  # the end of the record before makes room for the cell's place
            struct.pack_into("<H", out, before[0] + 2, before[1] - len(cell))
            out[at - len(cell) : at + 4] = struct.pack("<2H", _LABEL, size + len(cell)) + cell
        before = at, size
    return bytes(out)


def _xlsb_values(sheet: bytes) -> bytes:
    out, at = bytearray(sheet), 0
    while record := _RECORD.match(sheet, at):
        out[at : record.end(1)] = _WITHOUT_FORMULA.get(record[1], record[1])
        at = record.end() + sum((byte & 0x7F) << 7 * place for place, byte in enumerate(record[2]))
    return bytes(out)
