"""The files that are embedded in an Office file: as they are, or wrapped in an OLE object."""

import posixpath
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import PureWindowsPath
from typing import IO, NamedTuple

from chunkwright.ingest.detect import OLE_SIGNATURE, OLE_STREAMS
from chunkwright.ingest.office.package import RELATION, ArchivePart, Element, is_on, local_name, shown
from chunkwright.ingest.office.pictures import object_preview
from chunkwright.ingest.office.vectors import drawn_words
from chunkwright.model.blocks import Block
from chunkwright.model.document import InnerFile
from chunkwright.model.errors import ReadError

MAX_BYTES = 1 << 30  # of all of a file's, which are held in memory
_OBJECTS = ("OLEObject", "oleObj", "oleObject", "objectEmbed", "altChunk")
_ANY_OBJECT = ["{*}" + name for name in _OBJECTS]
# Formulas and pictures, whose preview is all of them, and the empty marker that think-cell leaves on slides.
_WHOLLY_SHOWN = re.compile(
    r"equation|math|dsmt|ksee|pbrush|paint|picture|photo|image|static|clipart|wordart|tclayout", re.IGNORECASE
)
HIDDEN_SHAPE = re.compile(r"visibility\s*:\s*hidden")
_PACKAGED = "\1Ole10Native"
_PACKAGE_SUFFIXES = {b"word/document": ".docx", b"xl/workbook": ".xlsx", b"ppt/presentation": ".pptx"}
_LINKED = 1
_SLIVER = 0.01  # of a side: cropped to take off a border
_PARTLY_SHOWN = (
    "unsupported: the content is cropped or covered on its page, so which of it shows is not known"
)


class SavedObject(NamedTuple):
    name: str
    program: str
    is_icon: bool
    content: Callable[[], bytes | None]


class EmbeddedFiles:
    """Those of the objects that a reader finds on show. Any others in the archive are never opened."""

    def __init__(self) -> None:
        self._files: dict[tuple[str, tuple[str, ...]], InnerFile] = {}  # by part, and what shows of it
        self._size = 0
        self.originals: dict[Element, SavedObject] | None = None  # where a conversion has spoiled them

    @property
    def files(self) -> tuple[InnerFile, ...]:
        return tuple(self._files.values())

    def add(self, holder: Element, part: ArchivePart) -> None:
        for found in embedded_objects(holder):
            saved = _saved(found, part) if self.originals is None else self.originals.get(found)
            is_link = found.get("Type") == "Link" or found.get("link") or found.find("{*}link") is not None
            if saved and not is_link:
                preview, words = object_preview(found, part), tuple[str, ...]()
                with suppress(ReadError):
                    if preview and preview.image_part:
                        words = tuple(drawn_words(part.sibling(preview.image_part).content() or b""))
                self.add_saved(saved, bool(preview and _is_partly_shown(preview)), words)

    def add_saved(
        self, saved: SavedObject, is_partly_shown: bool = False, words: tuple[str, ...] = ()
    ) -> None:
        if _WHOLLY_SHOWN.search(saved.program):
            return
        name, key = posixpath.basename(saved.name), (saved.name, words)
        try:
            file = self._files.get(key) or self._file(name, saved.program, saved.content())
        except ReadError as error:
            file = InnerFile(name, cause=str(error))
        if saved.is_icon:
            file = replace(file, inset=False)
        elif file.inset:
            file = (
                InnerFile(file.name, cause=_PARTLY_SHOWN) if is_partly_shown else replace(file, preview=words)
            )
        self._files[key] = file

    def _file(self, name: str, program: str, content: bytes | None) -> InnerFile:
        if self._size > MAX_BYTES:
            raise ReadError(f"too large: the embedded files pass {MAX_BYTES >> 20:,} MB")
        if content is None:
            raise ReadError("corrupt: the embedded file is missing")
        self._size += len(content)
        is_wrapped = content.startswith(OLE_SIGNATURE)
        return _unwrapped(name, program, content) if is_wrapped else InnerFile(name, content, inset=True)


def embedded_objects(element: Element) -> Iterator[Element]:
    """Not those in a text box, whose paragraphs are read for themselves and may be hidden."""
    name, styles = local_name(element), (shape.get("style", "") for shape in element.iterfind("{*}shape"))
    if name in _OBJECTS:
        yield element
    elif name != "txbxContent" and not any(map(HIDDEN_SHAPE.search, styles)):
        for child in shown(element):
            if next(child.iter(*_ANY_OBJECT), None) is not None:
                yield from embedded_objects(child)


def _saved(found: Element, part: ArchivePart) -> SavedObject:
    """A file that Word has yet to merge counts as an icon, since all of it is read."""
    stated = {str(key).rpartition("}")[2].lower(): str(value) for key, value in found.items()}
    aspect = stated.get("drawaspect") or stated.get("dvaspect", "")
    is_icon = "icon" in aspect.lower() or is_on(stated.get("showasicon")) or local_name(found) == "altChunk"
    name = part.name_by_id(relation := found.get(RELATION + "id", "")) or "object"
    return SavedObject(name, stated.get("progid", ""), is_icon, partial(part.content_by_id, relation))


def _is_partly_shown(preview: Block) -> bool:
    left, top, right, bottom = preview.image_crop or (0, 0, 1, 1)
    return bool(preview.image_covers) or max(left, top, 1 - right, 1 - bottom) > _SLIVER


def _unwrapped(name: str, program: str, content: bytes) -> InnerFile:
    """An inset, but for what is always drawn as an icon."""
    import olefile

    stem = posixpath.splitext(name)[0]
    try:
        with olefile.OleFileIO(BytesIO(content)) as container:
            if container.exists(_PACKAGED):
                return _packaged(container.openstream(_PACKAGED), stem)
            if container.exists("Package"):
                package = container.openstream("Package").read()
                suffix = next((own for member, own in _PACKAGE_SUFFIXES.items() if member in package), "")
                return InnerFile(stem + suffix, package, inset=True)
            if (
                container.exists("CONTENTS")
                and b"%PDF-" in (pdf := container.openstream("CONTENTS").read())[:1024]
            ):
                return InnerFile(f"{stem}.pdf", pdf, inset=True)
            if container.exists("EncryptedPackage"):
                return InnerFile(name, content, inset=True)
            for stream, file_format in OLE_STREAMS.items():
                if container.exists(stream):
                    return InnerFile(f"{stem}.{file_format}", content, inset=file_format != "msg")
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise ReadError("corrupt: the embedded object is damaged") from error
    raise ReadError(f"unsupported: the content is an object of {program[:60] or 'an unknown program'}")


def _packaged(stream: IO[bytes], stem: str) -> InnerFile:
    """Any file, as Windows' Packager holds it: its names in the code page, its bytes, its names in UTF-16."""
    from chunkwright.ingest.decoding import encoding_of_names

    def counted(unit: int = 1) -> bytes:
        (count,) = struct.unpack("<L", stream.read(4))
        if len(found := stream.read(count * unit)) < count * unit:
            raise ValueError("it is cut short")
        return found

    stream.seek(6)
    label, path = (b"".join(iter(lambda: stream.read(1).strip(b"\0"), b"")) for _ in range(2))
    names = [each.decode(encoding_of_names(path + label), "replace") for each in (path, label)]
    if struct.unpack("<2H", stream.read(4))[1] == _LINKED:
        raise ReadError("unsupported: the content is a link to another file")
    _, content = counted(), counted()
    with suppress(ValueError, struct.error):
        _, wide_label, wide_path = (counted(2).decode("utf-16-le") for _ in range(3))
        names = [wide_path, wide_label, *names]
    return InnerFile(next(filter(None, (PureWindowsPath(name).name for name in names)), stem), content)
