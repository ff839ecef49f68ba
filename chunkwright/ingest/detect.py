"""A file's format, by its content: names lie."""

from pathlib import Path

from chunkwright.model.errors import ReadError

# Viewers accept a PDF whose header follows up to a kilobyte of something else.
_PDF_HEADER_WITHIN = 1024
_OLE_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")
_OLE_STREAMS = {"WordDocument": "doc", "Workbook": "xls", "PowerPoint Document": "ppt"}
_OLE_SECTOR_MULTIPLE = 1 << 20
_ZIP_FOLDERS = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx"}
_IMAGE_SIGNATURES = {
    "png": (b"\x89PNG",),
    "jpeg": (b"\xff\xd8\xff",),
    "tiff": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
}
_SIGNATURES = {
    b"{\\rtf": "rtf",
    b"<!doctype html": "html",
    b"<html": "html",
}


def detect_format(path: Path) -> str:
    """A short name such as "pdf" or "docx", also for some formats that have no reader, or "unknown"."""
    try:
        with path.open("rb") as file:
            head = file.read(_PDF_HEADER_WITHIN + len(b"%PDF-"))
        if not head:
            raise ReadError("empty: the file has no bytes")
        if head.startswith(b"PK"):
            return _zip_format(path)
        if head.startswith(_OLE_SIGNATURE):
            return _ole_format(path)
    except OSError as error:
        raise ReadError(f"unreadable: {error.strerror or error}") from error
    for name, signatures in _IMAGE_SIGNATURES.items():
        if head.startswith(signatures):
            return name
    if b"%PDF-" in head:
        return "pdf"
    start = head.lstrip().lower()
    return next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), "unknown")


def _zip_format(path: Path) -> str:
    import zipfile  # a run over PDFs should not wait for it

    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise ReadError("corrupt: the file is cut short or damaged") from error
    found = (kind for folder, kind in _ZIP_FOLDERS.items() if any(name.startswith(folder) for name in names))
    return next(found, "zip")


def _ole_format(path: Path) -> str:
    """By the names of its streams. They lie within sectors, so no read cuts one in two."""
    streams = {name.encode("utf-16-le"): name for name in ("EncryptedPackage", *_OLE_STREAMS)}
    found: set[str] = set()
    with path.open("rb") as file:
        while sectors := file.read(_OLE_SECTOR_MULTIPLE):
            found.update(name for encoded, name in streams.items() if encoded in sectors)
    if "EncryptedPackage" in found:
        raise ReadError("encrypted: open it in Office and save a copy without the password")
    return next((kind for name, kind in _OLE_STREAMS.items() if name in found), "unknown")
