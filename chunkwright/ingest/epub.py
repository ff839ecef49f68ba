"""An EPUB book: the items of its spine in order, each through the HTML reader."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.authors import real_author
from chunkwright.ingest.decoding import decoded
from chunkwright.ingest.html.blocks import BlockReader
from chunkwright.ingest.html.dom import attribute, new_counts, spaced
from chunkwright.ingest.html.parts import as_html, name_pictures
from chunkwright.ingest.html.styles import OPENED, PageStyles
from chunkwright.ingest.office.package import ArchivePart, Element
from chunkwright.ingest.structure import structured
from chunkwright.ingest.structure.lines import StyledLine, letters, lower_letters
from chunkwright.model.blocks import AsideReason, Block, SetAside, UnreadPage
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

_NOTES = {"footnote", "footnotes", "endnote", "endnotes", "rearnote", "note"}  # a tap opens them
_LISTS = {"toc", "landmarks", "page-list", "loi", "lot"}
_LONGEST_LONE_HEADING = 20  # letters, of the contents
_DRM = "encrypted with a rights-management scheme (DRM)"


class _Item(NamedTuple):
    member: str
    media_type: str
    is_contents: bool


class _Label(NamedTuple):
    text: str
    depth: int
    is_at_top: bool


class _Book:
    def __init__(self, archive: ZipFile, options: ReadOptions) -> None:
        self._archive, self._options = archive, options
        # Books made on Windows are careless of case.
        self._members = {name.lower(): name for name in archive.namelist()}
        self._locked = {self._member("", uri) for uri in self._values("META-INF/encryption.xml", "URI")}
        self._name = self._member("", next(self._values("META-INF/container.xml", "full-path"), ""))
        if (package := self._xml(self._name)) is None:
            raise ReadError("corrupt: the book has no list of its parts")
        self._package, self._images = package, new_counts()["image"]
        self._sheets: dict[str, bytes | None] = {}
        self.lines: list[StyledLine] = []
        self.set_aside: list[SetAside] = []

    def stated(self, name: str) -> list[str]:
        found = self._package.iterfind(f"{{*}}metadata//{{*}}{name}")
        return list(filter(None, (real_author(each.text or "") for each in found)))

    def items(self) -> Iterator[_Item]:
        """The spine's, and then any page that only a link leads to."""
        guide = self._package.iterfind("{*}guide/{*}reference[@type='toc']")
        # With a fragment, the contents may be only a part of their page.
        contents = {each.get("href", "") for each in guide}
        items = {
            each.get("id"): _Item(
                self._member(self._name, each.get("href", "")),
                each.get("media-type", ""),
                each.get("href") in contents or "nav" in each.get("properties", "").split(),
            )
            for each in self._package.iterfind("{*}manifest/{*}item")
        }
        spine = dict.fromkeys(each.get("idref") for each in self._package.iterfind("{*}spine/{*}itemref"))
        yield from (items.get(key) or _Item(key or "", "", False) for key in spine)
        for key, item in items.items():
            if key not in spine and "html" in item.media_type and item.member.lower() in self._members:
                yield item

    def labels(self) -> dict[str, list[_Label]]:
        """The entries of the contents, by the item that they lead into."""
        listing = self._package.find("{*}manifest/{*}item[@media-type='application/x-dtbncx+xml']")
        name = "" if listing is None else self._member(self._name, listing.get("href", ""))
        labels = defaultdict(list)
        for point in () if (root := self._xml(name)) is None else root.iter("{*}navPoint"):
            text, target = spaced(point.findtext("{*}navLabel/{*}text") or ""), point.find("{*}content")
            if text and target is not None:
                link, depth = target.get("src", ""), 1 + len(list(point.iterancestors("{*}navPoint")))
                labels[self._member(name, link)].append(_Label(text, depth, "#" not in link))
        return labels

    def read(self, item: _Item, labels: list[_Label]) -> None:
        place = posixpath.basename(item.member)
        if item.media_type.startswith("image/") and "svg" not in item.media_type:
            image = f"image/{next(self._images)}"
            self.lines.append(
                StyledLine(Block("image", "", anchor=place, image=image, image_part=item.member))
            )
            return
        if (markup := self._text(item.member)) is None:
            raise ReadError("it is missing")
        page = LexborHTMLParser(as_html(markup))
        name_pictures(page, partial(self._member, item.member))
        for line_break in page.css("br"):  # sheets for verse hide these, and break its lines themselves
            line_break.attrs[OPENED] = ""
        self.set_aside += _lift_apparatus(page, place)
        styles = PageStyles(page, sheet_at=lambda referrer, link: self._sheet(referrer or item.member, link))
        reader = BlockReader(page, styles, counts=new_counts() | {"image": self._images})
        lines = [
            line._replace(block=replace(line.block, anchor=f"{place}, {line.block.anchor}"))
            for line in reader.lines
        ]
        self.set_aside += (replace(aside, anchor=place) for aside in reader.set_aside)
        if item.is_contents and _is_mostly_links(page):
            self.set_aside += (SetAside("contents", line.block.text, anchor=place) for line in lines)
            self.lines += (line for line in lines if line.block.table)
        else:
            self.lines += _under_labels(lines, labels)

    def _member(self, source: str, link: str) -> str:
        name = posixpath.join(posixpath.dirname(source), unquote(link.partition("#")[0]))
        name = posixpath.normpath(name).lstrip("/")
        return self._members.get(name.lower(), name)

    def _text(self, member: str) -> str | None:
        if member in self._locked:
            raise ReadError(_DRM)
        content = ArchivePart(self._archive, member).content()
        return None if content is None else decoded(content, self._options, is_page=True)

    def _sheet(self, source: str, link: str) -> tuple[str, bytes] | None:
        if (member := self._member(source, link)) not in self._sheets:
            self._sheets[member] = ArchivePart(self._archive, member).content()
        return None if (content := self._sheets[member]) is None else (member, content)

    def _xml(self, member: str) -> Element | None:
        """Unlike Office's, it may have a doctype, and a bare ampersand."""
        if not (content := (ArchivePart(self._archive, member).content() or b"").strip()):
            return None
        parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
        try:
            return etree.fromstring(content.replace(b"& ", b"&amp; "), parser)
        except etree.XMLSyntaxError:
            return None

    def _values(self, member: str, name: str) -> Iterator[str]:
        for element in () if (root := self._xml(member)) is None else root.iter("{*}*"):
            if value := element.get(name):
                yield value


def read_epub(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    unread = []
    with ZipFile(path) as archive:
        book = _Book(archive, options)
        labels = book.labels()
        for item in book.items():
            try:
                book.read(item, labels.get(item.member, []))
            except ReadError as error:
                if str(error) == _DRM:
                    raise
                unread.append(UnreadPage(0, f"{posixpath.basename(item.member)}: {error}"))
    if unread and not book.lines:
        raise ReadError(f"corrupt: {unread[0].cause}")
    document = structured("epub", next(iter(book.stated("title")), ""), book.lines, book.set_aside)
    return replace(document, author=", ".join(book.stated("creator")), unread=tuple(unread))


def _lift_apparatus(page: LexborHTMLParser, place: str) -> list[SetAside]:
    """Takes out the contents and the printed book's page numbers, and opens the notes."""
    lifted = []
    for node in reversed(page.css(r"[epub\:type], [role^=doc-]")):
        kinds = {*attribute(node, "epub:type").split(), attribute(node, "role").removeprefix("doc-")}
        if kinds & _NOTES:
            node.attrs[OPENED] = ""
        elif "noteref" in kinds and node.parent and node.parent.tag != "sup" and not node.css_first("sup"):
            node.attrs["style"] = "vertical-align:super"  # or the mark is fused into the word before it
        elif "pagebreak" in kinds or (node.tag == "nav" and kinds & _LISTS):
            reason: AsideReason = "contents" if node.tag == "nav" else "page-number"
            text = spaced(node.text(separator=" "))
            if node.tag == "nav" or len(text.split()) <= 2:  # a break may wrap its page
                lifted += [SetAside(reason, text, anchor=place)] if text else []
                node.decompose()
    return lifted[::-1]


def _is_mostly_links(page: LexborHTMLParser) -> bool:
    whole = len(letters(page.body.text())) if page.body else 0
    return whole <= max(
        2 * sum(len(letters(link.text())) for link in page.css("a[href]")), _LONGEST_LONE_HEADING
    )


def _under_labels(lines: list[StyledLine], labels: list[_Label]) -> list[StyledLine]:
    """Converters leave a chapter's name as a plain paragraph, or as a picture."""
    if not labels or any(line.block.level for line in lines):
        return lines
    awaited, named = {lower_letters(label.text): label for label in labels}, []
    for line in lines:
        if (
            (key := lower_letters(line.block.text))
            and not (line.block.table or line.block.image)
            and key in awaited
        ):
            line = line._replace(block=replace(line.block, kind="heading", level=awaited.pop(key).depth))
        named.append(line)
    if len(awaited) < len(labels) or not labels[0].is_at_top or not lines:
        return named
    return [
        StyledLine(Block("heading", labels[0].text, labels[0].depth, anchor=lines[0].block.anchor)),
        *named,
    ]
