"""An Office archive's XML parts, each parsed only if it is needed, so a missing picture harms nothing."""

import posixpath
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from io import BytesIO
from itertools import islice
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from chunkwright.ingest.authors import real_author
from chunkwright.model.errors import ReadError

UNPACKING_ERRORS = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)
# Tens of thousands of pages of text, yet a bound on what a small archive can make us unpack.
MAX_PART_BYTES = 256 << 20

# The "Strict" flavour has the same elements under other namespaces.
_STRICT = re.compile(rb'"http://purl\.oclc\.org/ooxml/(\w+)/')
_PERCENTAGE = re.compile(rb'( (?:val|amt|baseline|fontScale|lnSpcReduction)=")(-?\d{1,6}(?:\.\d+)?)%"')
_NUMBER = re.compile(r"-?\d{0,12}\.?\d{1,12}")
Element = etree._Element
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


class ArchivePart:
    def __init__(self, archive: ZipFile, name: str = ""):
        self._archive, self._name = archive, name

    def content(self) -> bytes | None:
        """None where the archive lacks this part."""
        try:
            if self._archive.getinfo(self._name).file_size > MAX_PART_BYTES:
                raise ReadError(f"unsupported: {self._name} unpacks to more than {MAX_PART_BYTES >> 20} MB")
            return self._archive.read(self._name)
        except KeyError:
            return None
        except UNPACKING_ERRORS as error:
            raise ReadError(f"corrupt: {self._name} cannot be unpacked") from error

    @cached_property
    def root(self) -> Element | None:
        if (data := self.content()) is None:
            return None
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            root = etree.fromstring(_transitional(data), parser)
        except etree.XMLSyntaxError as error:
            raise ReadError(f"corrupt: {self._name} is not well-formed XML") from error
        if root.getroottree().docinfo.internalDTD is not None:
            raise ReadError(f"corrupt: {self._name} declares XML entities, which Office never does")
        return root

    def sibling(self, name: str) -> "ArchivePart":
        return ArchivePart(self._archive, name)

    def related(self, kind: str) -> list["ArchivePart"]:
        return [part for part_kind, part in self._relations.values() if part_kind == kind]

    def related_root(self, kind: str) -> Element | None:
        return next((part.root for part in self.related(kind)), None)

    def related_roots(self, kind: str) -> list[Element]:
        return [part.root for part in self.related(kind) if part.root is not None]

    def name_by_id(self, relation_id: str) -> str | None:
        return self._relations[relation_id][1]._name if relation_id in self._relations else None

    def content_by_id(self, relation_id: str) -> bytes | None:
        return self._relations[relation_id][1].content() if relation_id in self._relations else None

    def root_by_id(self, relation_id: str) -> Element | None:
        return self._relations[relation_id][1].root if relation_id in self._relations else None

    @cached_property
    def _relations(self) -> dict[str, tuple[str, "ArchivePart"]]:
        folder, name = posixpath.split(self._name)
        listing = ArchivePart(self._archive, posixpath.join(folder, "_rels", f"{name}.rels")).root
        relations = {}
        for relation in () if listing is None else listing:
            if relation.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, unquote(relation.get("Target", ""))))
                kind = relation.get("Type", "").rpartition("/")[2]
                relations[relation.get("Id", "")] = (kind, ArchivePart(self._archive, target.lstrip("/")))
        return relations


def transitional_copy(archive: ZipFile) -> BytesIO | None:
    """Of a Strict archive, for a library that knows only the usual namespaces."""
    if not _STRICT.search(ArchivePart(archive, "_rels/.rels").content() or b""):
        return None
    with ZipFile(copy := BytesIO(), "w") as written:
        for name in dict.fromkeys(archive.namelist()):
            is_markup = name.lower().endswith((".xml", ".rels"))
            written.writestr(
                name, _transitional(ArchivePart(archive, name).content() or b"") if is_markup else b""
            )
    return copy


def _transitional(markup: bytes) -> bytes:
    markup, is_strict = _STRICT.subn(rb'"http://schemas.openxmlformats.org/\1/2006/', markup)
    if not is_strict:
        return markup
    return _PERCENTAGE.sub(lambda found: b'%s%d"' % (found[1], float(found[2]) * 1000), markup)


def office_author(archive: ZipFile) -> str:
    with suppress(ReadError):  # damaged properties are no reason to refuse the text
        if (properties := ArchivePart(archive).related_root("core-properties")) is not None:
            return real_author(properties.findtext("{*}creator") or "")
    return ""


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def numeric(text: str | None, usual: float = 0) -> float:
    """The number that a setting begins with."""
    return float(found[0]) if text and (found := _NUMBER.match(text)) else usual


def shown(parent: Element) -> Iterable[Element]:
    """Its children. Of alternatives only the first: the others repeat it for older programs."""
    return islice(parent, 1) if parent.tag == ALTERNATIVES else parent
