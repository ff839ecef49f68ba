"""PowerPoint's .pptx: the slides in the order they are shown, each under its title."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from zipfile import ZipFile

from lxml import etree
from pptx.exc import PythonPptxError
from pptx.package import Package
from pptx.slide import Slide

from chunkwright.ingest.office.builder import DocumentBuilder
from chunkwright.ingest.office.embedded import SavedObject
from chunkwright.ingest.office.package import (
    RELATION,
    UNPACKING_ERRORS,
    ArchivePart,
    is_on,
    office_author,
    transitional_copy,
)
from chunkwright.ingest.office.shapes import shape_blocks
from chunkwright.ingest.office.text import body_text, paragraphs
from chunkwright.ingest.office.theme import Palette
from chunkwright.ingest.office.visibility import take_invisible
from chunkwright.ingest.pptx.placement import SlideShape, choose_alternatives, slide_shapes
from chunkwright.ingest.pptx.visibility import take_unseen, template_texts
from chunkwright.model.blocks import AsideReason, Block, SetAside, UnreadPage
from chunkwright.model.document import Document
from chunkwright.model.errors import EmptyError, ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.page_ranges import chosen_pages
from chunkwright.model.sharing import Share, alone

_DAMAGE = (etree.XMLSyntaxError, PythonPptxError, LookupError, AttributeError, *UNPACKING_ERRORS)
_FURNITURE: dict[str, AsideReason] = {
    "ftr": "footer",
    "dt": "footer",
    "hdr": "header",
    "sldNum": "page-number",
}


def read_pptx(
    path: Path,
    options: ReadOptions,
    share: Share = alone,
    objects: Mapping[int, Sequence[SavedObject]] | None = None,
) -> Document:
    """`objects` are those of each slide in the file from which this one was converted."""
    try:
        # Not through `Presentation`, which refuses shows and templates, and renames the slides' parts.
        with ZipFile(path) as archive:
            main = Package.open(transitional_copy(archive) or str(path)).presentation_part
        entries = main.presentation.element.findall("{*}sldIdLst/{*}sldId")
    except _DAMAGE as error:
        raise ReadError("corrupt: the presentation is damaged") from error
    content, title, repeated = DocumentBuilder(), "", set[str]()
    with ZipFile(path) as archive:
        content.author = office_author(archive)
        for number in chosen_pages(options.pages, len(entries)):
            try:
                slide = main.related_slide(entries[number - 1].get(RELATION + "id", ""))
                saved, start = list((objects or {}).get(number, ())), len(content.blocks)
                if objects is not None:
                    found = slide.element.findall(".//{*}oleObj")
                    content.embedded.originals = (
                        dict(zip(found, saved, strict=True)) if len(found) == len(saved) else {}
                    )
                part = ArchivePart(archive, slide.part.partname.membername)
                own = _add_slide(content, slide, part, number, repeated, options.inset)
                # Some become mere pictures, and then only their slide says whether they show.
                for each in saved if content.blocks[start:] and not content.embedded.originals else ():
                    content.embedded.add_saved(each)
                title = own if number == 1 else title
            except _DAMAGE:
                content.unread.append(UnreadPage(0, f"slide {number} is missing or damaged"))
    has_words = any(b.table or (b.text and b.text != (b.anchor or "").title()) for b in content.blocks)
    if content.blocks and not (has_words or content.embedded.files) and options.ocr != "images":
        raise EmptyError("empty: the document has only pictures; --ocr images reads them")
    return content.document("pptx", title, "presentation")


def _add_slide(
    content: DocumentBuilder, slide: Slide, part: ArchivePart, number: int, repeated: set[str], inset: bool
) -> str:
    """Returns its title, if it is a title slide. `repeated` gathers the texts of layouts and masters."""
    anchor = f"slide {number}"
    hidden = (inset and number > 1) or (part.root is not None and not is_on(part.root.get("show", "1")))
    aside: AsideReason | None = "hidden" if hidden else None
    choose_alternatives(slide)
    has_layout = bool(part.related("slideLayout"))
    unseen, in_doubt = take_unseen(slide, part) if has_layout else ([], False)
    content.add(unseen, anchor)
    content.doubted += [anchor] if in_doubt and not hidden else []
    shapes, start = slide_shapes(slide), len(content.blocks)
    title = next((shape for shape in shapes if shape.role in ("title", "ctrTitle") and _line(shape)), None)
    if title and not title.hidden:
        shapes.remove(title)
        content.add([Block("heading", _line(title), 1)], anchor, aside)
    for shape in shapes:
        reason = "hidden" if shape.hidden else aside or _FURNITURE.get(shape.role)
        content.add(shape_blocks(shape.element, part, shape.list_styles), anchor, reason)
        if not reason:
            content.embedded.add(shape.element, part)
    for page in part.related_roots("notesSlide"):
        for note in page.iter("{*}sp"):
            content.add(take_invisible(note, Palette(None), None), anchor)
    if hidden or inset:
        content.add(_notes(part), anchor, "hidden")
    elif notes := list(_notes(part)):
        content.add([Block("heading", "Speaker notes", 2), *notes], anchor)
    content.put_aside(*(SetAside(aside or "comment", text, anchor=anchor) for text in _comments(part)))
    for text in template_texts(slide) if has_layout and not hidden else ():
        if text not in repeated:
            repeated.add(text)
            content.put_aside(SetAside("repeated", text, anchor=anchor))
    if (not title or title.hidden) and len(content.blocks) > start:
        # Or it would be cited under the title of the slide before.
        content.add([Block("heading", f"Slide {number}", 1)], anchor, at=start)
    return _line(title) if title and title.role == "ctrTitle" and not (hidden or title.hidden) else ""


def _line(shape: SlideShape) -> str:
    return " ".join(body_text(shape.element.find("{*}txBody")).split())


def _notes(slide: ArchivePart) -> Iterator[Block]:
    page = slide.related_root("notesSlide")
    for shape in () if page is None else page.iter("{*}sp"):
        if not any(found.get("type") in _FURNITURE for found in shape.iter("{*}ph")):
            yield from paragraphs(shape.find("{*}txBody"))


def _comments(slide: ArchivePart) -> Iterator[str]:
    """Older files hold plain text, and newer ones threads of paragraphs."""
    for part in slide.related("comments"):
        for body in () if part.root is None else part.root.iter("{*}text", "{*}txBody"):
            yield body_text(body) or (body.text or "").strip()
