"""Whether a stored document must be read, cut or embedded again."""

import re
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple

from chunkwright.chunking.identity import name_title
from chunkwright.ingest import is_text_format
from chunkwright.model.chunk import digest
from chunkwright.model.document import Document, Origin
from chunkwright.model.options import READ, SPLIT, ChunkOptions, ReadOptions
from chunkwright.model.record import DocumentRecord
from chunkwright.version import CHUNKER_VERSION, READER_VERSION

Work = Literal["read", "cut", "relabel", "embed", "nothing"]  # each step brings on the later ones

_FOLDER_NAME = re.compile(r"[a-z0-9_-]{1,100}")
_OCR_OPTIONS = {"ocr", "ocr_engine", "ocr_lang"}


class Wanted(NamedTuple):
    origin: Origin
    reading: ReadOptions | None  # None where there is no file to read
    chunking: str  # as `chunking_digest` gives it
    vectors: bool


def work_needed(stored: DocumentRecord | None, wanted: Wanted) -> Work:
    """The first step from what is stored, which may be of another file, to what is wanted."""
    if stored is None or (wanted.reading and not _has_reading(stored, wanted.origin, wanted.reading)):
        return "read"
    if stored.chunking != wanted.chunking or stored.given_title != wanted.origin.title:
        return "cut"
    if not has_labels(stored, wanted.origin) or stored.modified != wanted.origin.modified:
        return "relabel"
    return "embed" if wanted.vectors and stored.vector_count < stored.chunk_count else "nothing"


def has_labels(stored: DocumentRecord, origin: Origin) -> bool:
    """All but the date. Fields are compared as JSON, where 1 is not true."""
    same_title = stored.titled or stored.title == name_title(origin)
    same_place = (stored.doc_id, stored.source) == (origin.doc_id, origin.source)
    return same_place and same_title and digest(stored.chunk_meta) == digest(origin.meta)


def chunking_digest(options: ChunkOptions) -> str:
    """An option at its default is left out, so that adding one changes no digest."""
    values = {name: getattr(options, name) for name in ChunkOptions.__dataclass_fields__}
    return digest(
        CHUNKER_VERSION, {name: each for name, each in values.items() if each != SPLIT[name].default}
    )


def remembered(options: ReadOptions) -> dict[str, Any]:
    values = {name: getattr(options, name) for name, option in READ.items() if option.remembered}
    return {name: value for name, value in values.items() if value != READ[name].default}


def pictures_folder(images: str, origin: Origin) -> Path:
    """Named by the document's id, or by its hash where some file system would take it for something else."""
    return Path(images, origin.doc_id if _FOLDER_NAME.fullmatch(origin.doc_id) else digest(origin.doc_id))


def awaits_ocr(document: Document | DocumentRecord) -> bool:
    return bool(document.unread) or any(page.is_unchecked for page in document.page_decisions)


def ocr_installation(options: ReadOptions) -> str:
    from chunkwright.ocr.engines import installation  # it brings NumPy, which most runs can do without

    return "" if options.ocr == "off" else installation(options.ocr_engine, options.ocr_languages)


def loses_recognised_text(last: DocumentRecord, new: DocumentRecord) -> bool:
    """The text of a file that has since been edited is no longer the file's, so it is no loss."""
    if last.content_hash != new.content_hash:
        return False
    mode = ReadOptions(**new.reading.options).ocr
    now = {decision.page for decision in new.page_decisions if decision.recognised}
    gone = {decision.page for decision in last.page_decisions if decision.recognised} - now
    fewer_pictures = new.reading.pictures_read < last.reading.pictures_read
    if mode == "off":
        return bool(gone) or fewer_pictures
    lost = {unread.page for unread in new.unread} - {unread.page for unread in last.unread}
    if mode == "force":  # a page with sound text of its own can then go unread too
        return bool(lost)
    return bool(lost & gone) or (fewer_pictures and bool(new.unread) and mode == "images")


def _has_reading(stored: DocumentRecord, origin: Origin, options: ReadOptions) -> bool:
    """Whether reading the file would give the stored document."""
    if (stored.content_hash, stored.reading.version) != (origin.content_hash, READER_VERSION):
        return False
    old, new = PurePosixPath(stored.file), PurePosixPath(origin.file)
    if old.suffix.lower() != new.suffix.lower() or (stored.name_matters and old.stem != new.stem):
        return False
    if options.images and stored.reading.pictures and not pictures_folder(options.images, origin).exists():
        return False
    before, now = stored.reading.options, remembered(options)
    changed = {name for name in before | now if before.get(name) != now.get(name)}
    idle = {
        "encoding": not is_text_format(stored.file_type),
        "tables": stored.file_type != "pdf",
        "comments": options.comments and "comment" not in stored.account.set_aside,
    }
    if any(not idle.get(name) for name in changed - _OCR_OPTIONS):
        return False
    return not ((changed or awaits_ocr(stored)) and _ocr_could_read_more(stored, options))


def _ocr_could_read_more(stored: DocumentRecord, options: ReadOptions) -> bool:
    if options.ocr == "off":
        return False
    before = ReadOptions(**stored.reading.options)
    other_mode = options.ocr != ("auto" if before.ocr == "off" else before.ocr)
    other_engine = (options.ocr_engine, options.ocr_lang) != (before.ocr_engine, before.ocr_lang)
    recognised = stored.reading.pictures_read or any(page.recognised for page in stored.page_decisions)
    if other_mode or (other_engine and recognised):
        return True
    if not awaits_ocr(stored):
        return False
    if before.ocr == "off" or other_engine:
        return True
    installed = ocr_installation(options)
    is_transient = any(page.transient for page in stored.unread)
    return bool(installed) and (is_transient or installed != stored.reading.installation)
