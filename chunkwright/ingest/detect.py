"""A file's format, by its content: names lie."""

import re
import struct
from pathlib import Path

from chunkwright.ingest.limits import ZIP_SIGNATURES
from chunkwright.model.errors import EmptyError, ReadError

# Viewers accept a PDF whose header follows up to a kilobyte of something else.
_PDF_HEADER_WITHIN = 1024
OLE_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")
MAIN_STREAMS = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
OLE_STREAMS = {**MAIN_STREAMS, "__properties_version1.0": "msg"}
_ZIP_ENCRYPTED = 1
_ZIP_FOLDERS = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx"}
_OPEN_DOCUMENT = re.compile(rb"application/vnd\.oasis\.opendocument\.(text|spreadsheet|presentation)")
_OPEN_DOCUMENT_FORMATS = {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp"}
_IMAGE_SIGNATURES = {
    "png": (b"\x89PNG",),
    "jpeg": (b"\xff\xd8\xff",),
    "tiff": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
}
_HEAD_BYTES = 8192
_WHOLE_PDF = re.compile(rb"%PDF-\d\.\d\s*(?:%[^\r\n]*\s+)*\d+ \d+ obj")
_HTML = re.compile(
    rb"(?:<\?xml[^>]*>\s*|<!--(?:(?!-->).)*-->\s*)*"
    rb"<(?:!doctype\s+html|html|head|meta|title|style|body|table|div|p|h1)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_MIME = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*){,200}?(?:mime-version|subject):", re.IGNORECASE)
# Office 2003's XML, and Word's whole package as one XML file. One with a doctype could declare entities.
_OFFICE_XML = re.compile(
    rb"(?:<\?[^>]*>\s*|<!--(?:(?!-->).)*-->\s*)*<(?:\w+:)?(?:(?P<xls>Workbook)|(?P<doc>wordDocument|package))"
    rb"\s[^>]*schemas[.-]microsoft",
    re.DOTALL,
)
_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x19]")
# Web applications export HTML, MIME and delimited text under these names, and Office opens them.
_EXPORT_SUFFIXES = (".doc", ".xls", ".wps", ".et")
# Under one of these names, HTML is the sign-in or error page that came instead of the file.
_NEVER_HTML = (".pdf", ".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".png", ".jpg", ".jpeg", ".tif", ".tiff")


def content_format(path: Path, text_format: str | None) -> str:
    """`text_format` is what the extension says, and holds unless the file opens with a signature."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        raise EmptyError("empty: the file has no bytes")
    if head.startswith(ZIP_SIGNATURES):
        return _zip_format(path)
    if head.startswith(OLE_SIGNATURE):
        return _ole_format(path)
    for name, signatures in _IMAGE_SIGNATURES.items():
        if head.startswith(signatures):
            return name
    if _WHOLE_PDF.match(head):
        return "pdf"
    # Without its byte order mark and zeros, markup in UTF-16 looks like any other.
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if start.startswith(b"{\\rtf"):
        return "rtf"
    if text_format:
        return text_format
    suffix = path.suffix.lower()
    if office := _OFFICE_XML.match(start):
        return office.lastgroup or ""
    if _MIME.match(start):
        return "mht" if suffix in _EXPORT_SUFFIXES else "eml"
    has_pdf_header = b"%PDF-" in head[: _PDF_HEADER_WITHIN + len(b"%PDF-")]
    if _HTML.match(start) and not (has_pdf_header and suffix == ".pdf"):
        return "web page" if suffix in _NEVER_HTML else "html"
    if has_pdf_header:
        return "pdf"
    return "csv" if suffix in _EXPORT_SUFFIXES and _has_rows(head, suffix in (".xls", ".et")) else "unknown"


def has_signature(head: bytes) -> bool:
    """Whether a file that begins so may be read, whatever its name."""
    pictures = (signature for signatures in _IMAGE_SIGNATURES.values() for signature in signatures)
    return head.startswith((b"%PDF-", b"{\\rtf", OLE_SIGNATURE, *ZIP_SIGNATURES, *pictures))


def _has_rows(head: bytes, is_sheet: bool) -> bool:
    """A title or a note may stand on a line of its own, but most lines are rows."""
    if _CONTROL_BYTE.search(head) and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    lines = [line for line in head.replace(b"\0", b"").splitlines() if line.strip()]
    commas = [line.count(b",") for line in lines if b"," in line] if is_sheet and lines[1:] else []
    if 2 * max(map(commas.count, set(commas)), default=0) > len(lines):
        return True
    return 2 * sum(b"\t" in line.lstrip() for line in lines) >= len(lines) > 0


def _zip_format(path: Path) -> str:
    import zipfile  # a run over PDFs should not wait for it
    import zlib

    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if path.suffix.lower() == ".zip" and not {"[Content_Types].xml", "mimetype"} & set(names):
                return "zip"
            if any(member.flag_bits & _ZIP_ENCRYPTED for member in archive.infolist()):
                raise ReadError("encrypted: the archive needs a password")
            if "mimetype" in names and (media := _OPEN_DOCUMENT.match(archive.open("mimetype").read(80))):
                return _OPEN_DOCUMENT_FORMATS[media[1]]
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise ReadError("corrupt: the file is cut short or damaged") from error
    if "xl/workbook.bin" in names:
        return "xlsb"
    if "META-INF/container.xml" in names:
        return "epub"
    found = (kind for folder, kind in _ZIP_FOLDERS.items() if any(name.startswith(folder) for name in names))
    return next(found, "zip")


def _ole_format(path: Path) -> str:
    """By the streams at its top: a workbook or a message may have a Word document within it."""
    import olefile

    try:
        with path.open("rb") as file, olefile.OleFileIO(file) as container:
            return next((kind for name, kind in OLE_STREAMS.items() if container.exists(name)), "unknown")
    except (OSError, ValueError, LookupError, OverflowError, struct.error) as error:
        raise ReadError("corrupt: the file is cut short or damaged") from error
