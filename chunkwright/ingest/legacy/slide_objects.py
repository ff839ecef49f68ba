"""The objects on a .ppt or .odp file's slides. LibreOffice would give each slide those of the last."""

import posixpath
import struct
import zlib
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import olefile
from lxml import etree

from chunkwright.ingest.office.embedded import SavedObject
from chunkwright.ingest.office.package import MAX_PART_BYTES, ArchivePart, Element
from chunkwright.model.errors import ReadError

_SLIDE_ENTRY, _OBJECT_IN_USE, _TEXT = 0x03F3, 0x0BC1, 0x0FBA
_OBJECT, _OBJECT_FACTS, _SLIDE_LIST = 0x0FCC, 0x0FC3, 0x0FF0
_PROGRAM, _ICON, _CONTAINER = 2, 4, 0xF
_SUFFIXES = {"spreadsheet": ".ods", "text": ".odt", "presentation": ".odp", "oleobject": ".bin"}
_MANIFEST, _ENTRY = "META-INF/manifest.xml", "{urn:oasis:names:tc:opendocument:xmlns:manifest:1.0}"
_PATH, _KIND, _LINK = _ENTRY + "full-path", _ENTRY + "media-type", "{http://www.w3.org/1999/xlink}href"


def slide_objects(path: Path) -> dict[int, list[SavedObject]] | None:
    """By the slide's number, as they are drawn. None where the records are damaged."""
    try:
        if not olefile.isOleFile(str(path)):
            return dict(enumerate(_by_page(path), 1))
        with path.open("rb") as file, olefile.OleFileIO(file) as container:
            stream = memoryview(container.openstream("PowerPoint Document").read())
            (last_edit,) = struct.unpack_from("<16xL", container.openstream("Current User").read())
        return dict(enumerate(_by_slide(stream, _places(stream, last_edit)), 1))
    except (OSError, ValueError, LookupError, StopIteration, struct.error):
        return None


def _by_page(path: Path) -> Iterator[list[SavedObject]]:
    with ZipFile(path) as archive:
        content, manifest = (ArchivePart(archive, name).root for name in ("content.xml", _MANIFEST))
    if content is None or manifest is None:
        raise ValueError("it is no presentation")
    kinds = {own.get(_PATH, "").strip("/"): own.get(_KIND, "") for own in manifest}
    for page in content.iterfind("{*}body/*/{*}page"):
        names = (posixpath.normpath(own.get(_LINK, "")) for own in page.iter("{*}object", "{*}object-ole"))
        yield [
            SavedObject(name + suffix, "", False, partial(_repacked, path, name, kinds[name], manifest))
            for name in names
            if (suffix := _SUFFIXES.get(kinds.get(name, "").rpartition(".")[2]))
        ]


def _repacked(path: Path, name: str, kind: str, manifest: Element) -> bytes:
    """An OLE object is one member of the archive, and a document is a folder of it."""
    with ZipFile(path) as archive, ZipFile(packed := BytesIO(), "w") as own:
        if content := ArchivePart(archive, name).content():
            return content
        own.writestr(ZipInfo("mimetype"), kind)
        (listing := deepcopy(manifest))[:] = [
            deepcopy(e) for e in manifest if e.get(_PATH, "").startswith(name + "/")
        ]
        for entry in listing:
            if content := ArchivePart(archive, member := entry.get(_PATH, "")).content():
                own.writestr(ZipInfo(member[len(name) + 1 :]), content)
            entry.set(_PATH, member[len(name) + 1 :] or "/")
        own.writestr(ZipInfo(_MANIFEST), etree.tostring(listing))
    return packed.getvalue()


def _by_slide(stream: memoryview, places: dict[int, int]) -> Iterator[list[SavedObject]]:
    def saved(key: int) -> tuple[int, int, memoryview]:
        return next(_records(stream[places[key] :]))

    document, objects = saved(0)[2], {}
    for _, holder in _found(document, _OBJECT):
        [(_, facts)] = _found(holder, _OBJECT_FACTS)
        aspect, _, object_id, _, key = struct.unpack_from("<5L", facts)
        _, is_packed, content = saved(key)
        whole = partial(_unpacked, content) if is_packed else content.tobytes
        program = str(dict(_found(holder, _TEXT)).get(_PROGRAM, b""), "utf-16-le", "replace")
        objects[object_id] = SavedObject(f"object{object_id}.bin", program, aspect == _ICON, whole)
    # The other lists are of masters and notes.
    for _, entry in _found(dict(_found(document, _SLIDE_LIST))[0], _SLIDE_ENTRY):
        used = _found(saved(*struct.unpack_from("<L", entry))[2], _OBJECT_IN_USE)
        yield [objects[key] for _, own in used if (key := int.from_bytes(own, "little")) in objects]


def _unpacked(content: memoryview) -> bytes:
    try:
        return zlib.decompressobj().decompress(content[4:], MAX_PART_BYTES)
    except zlib.error as error:
        raise ReadError("corrupt: the embedded object is damaged") from error


def _places(stream: memoryview, edit: int) -> dict[int, int]:
    """Where each record lies as of the last edit, by its key. The document's is also under 0."""
    places: dict[int, int] = {}
    while edit:
        earlier, directory, document = struct.unpack_from("<16x3L", stream, edit)
        numbers = (number for (number,) in struct.iter_unpack("<L", next(_records(stream[directory:]))[2]))
        for run in numbers:
            first = run & 0xFFFFF
            places = dict(zip(range(first, first + (run >> 20)), numbers, strict=False)) | places
        places.setdefault(0, places[document])
        edit = earlier if earlier < edit else 0
    return places


def _records(content: memoryview) -> Iterator[tuple[int, int, memoryview]]:
    """The kind, instance and content of each, and then of those that it holds."""
    while len(content) >= 8:
        flags, kind, size = struct.unpack_from("<2HL", content)
        own, content = content[8 : 8 + size], content[8 + size :]
        yield kind, flags >> 4, own
        if flags & _CONTAINER == _CONTAINER:
            yield from _records(own)


def _found(content: memoryview, wanted: int) -> list[tuple[int, memoryview]]:
    return [(instance, own) for kind, instance, own in _records(content) if kind == wanted]
