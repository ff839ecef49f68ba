"""The formats that can be read: ours, and those that other packages register by extension."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from chunkwright.ingest.detect import content_format
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share

Reader = Callable[[Path, ReadOptions, Share], Document]
if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

PLUGIN_GROUP = "chunkwright.readers"


class Effort(NamedTuple):
    """Guesses in seconds, good enough to put files in order."""

    each: float
    a_megabyte: float


_LIGHT = Effort(0.002, 1)
_PACKED = Effort(0.02, 2)
_PDF = Effort(0.1, 4)  # a scan is known only by its size
_LIBREOFFICE = Effort(2, 2)
_OCR = Effort(3, 4)


class Format(NamedTuple):
    """Code is named within this package, not imported, so a run loads only the libraries that it needs."""

    reader: str
    extensions: str  # in lower case, with spaces between
    effort: Effort
    pictures: str | None = None  # the class that finds the pictures behind its placeholders
    is_text: bool = False  # so it has no signature, and its extension decides


_ARCHIVED = "pictures.archive:ArchivedPictures"
_MAILED = "mail.pictures:MailPictures"
_FRAMES = "image:FramePictures"
# WPS saves Office's formats under its own extensions. Graphviz and gettext have .dot and .pot too.
_CONVERTED = {
    "doc": ".doc .wps .wpt",
    "rtf": ".rtf",
    "odt": ".odt .ott",
    "xls": ".xls .xlt .et .ett",
    "xlsb": ".xlsb",
    "ods": ".ods .ots",
    "ppt": ".ppt .pps .dps .dpt",
    "odp": ".odp .otp",
}

# By the name that `content_format` gives, and that the reader puts in `Document.file_type`.
FORMATS = {
    "pdf": Format("pdf:read_pdf", ".pdf", _PDF, "pdf.embedded_pictures:EmbeddedPictures"),
    "docx": Format("docx:read_docx", ".docx .docm .dotx .dotm", _PACKED, _ARCHIVED),
    **{
        name: Format("legacy:read_legacy", extensions, _LIBREOFFICE, "pictures.archive:ConvertedPictures")
        for name, extensions in _CONVERTED.items()
    },
    "xlsx": Format("sheets.xlsx:read_xlsx", ".xlsx .xlsm .xltx .xltm", _PACKED, _ARCHIVED),
    "pptx": Format("pptx:read_pptx", ".pptx .pptm .ppsx .ppsm .potx .potm", _PACKED, _ARCHIVED),
    "csv": Format("sheets.delimited:read_csv", ".csv .tsv", _LIGHT, is_text=True),
    "html": Format("html:read_html", ".html .htm .xhtml .shtml", _LIGHT, is_text=True),
    "markdown": Format("markdown:read_markdown", ".md .markdown", _LIGHT, is_text=True),
    "text": Format("text:read_text", ".txt .text", _LIGHT, is_text=True),
    "zip": Format("archives:read_zip", ".zip", _PACKED),
    "epub": Format("epub:read_epub", ".epub", _PACKED, _ARCHIVED),
    "eml": Format("mail:read_eml", ".eml", _LIGHT, _MAILED, is_text=True),
    "msg": Format("mail.outlook:read_msg", ".msg", _LIGHT, _MAILED),
    "mht": Format("mail.archived_pages:read_mht", ".mht .mhtml", _LIGHT, _MAILED, is_text=True),
    "png": Format("image:read_image", ".png", _OCR, _FRAMES),
    "jpeg": Format("image:read_image", ".jpg .jpeg", _OCR, _FRAMES),
    "tiff": Format("image:read_image", ".tif .tiff", _OCR, _FRAMES),
}
PAGED_FORMATS = ("pdf", "pptx", "ppt", "odp", "png", "jpeg", "tiff")  # a slide or a frame is a page
BY_EXTENSION = {suffix: name for name, known in FORMATS.items() for suffix in known.extensions.split()}


def is_known_extension(suffix: str) -> bool:
    return suffix.lower() in BY_EXTENSION or suffix.lower() in installed_plugins()


def is_text_format(file_type: str) -> bool:
    """Whether an encoding may bear on it, as it may on a plug-in's format."""
    return file_type not in FORMATS or FORMATS[file_type].is_text


def reading_effort(suffix: str) -> Effort:
    named = BY_EXTENSION.get(suffix.lower())
    return FORMATS[named].effort if named else _PACKED


def detect_format(path: Path) -> str:
    """A short name such as "pdf" or "docx", also for some formats that have no reader, or "unknown"."""
    named = BY_EXTENSION.get(path.suffix.lower())
    return content_format(path, named if named and FORMATS[named].is_text else None)


def reader_of(file_format: str) -> Reader:
    reader: Reader = resolve_name(f"{__package__}.{FORMATS[file_format].reader}")
    return reader


@cache
def installed_plugins() -> "dict[str, list[EntryPoint]]":
    """By lower-case extension. This reads every installed package's metadata, so ask only at need."""
    from importlib.metadata import entry_points

    found = defaultdict(list)
    for entry in entry_points(group=PLUGIN_GROUP):
        found["." + entry.name.lower().lstrip(".")].append(entry)
    return dict(found)


def read_with_plugin(path: Path, options: ReadOptions, share: Share) -> Document:
    entry, *rivals = installed_plugins()[path.suffix.lower()]
    if rivals:
        names = " and ".join(sorted(rival.value for rival in (entry, *rivals)))
        raise ReadError(f"plug-in: {names} both claim {path.suffix} files; uninstall one")
    try:
        document = entry.load()(path, options, share)
    except ReadError:
        raise
    except (Exception, SystemExit) as error:
        raise ReadError(f"plug-in: {entry.value} failed with {type(error).__name__}: {error}") from error
    if not isinstance(document, Document):
        raise ReadError(f"plug-in: {entry.value} returned {type(document).__name__}, not a Document")
    return document
