"""The sizes that Word's pages and paragraphs state, in points."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from chunkwright.ingest.colors import from_hex
from chunkwright.ingest.docx.floats import DrawnShape, Position, WordDrawing
from chunkwright.ingest.docx.styles import WordStyles
from chunkwright.ingest.docx.xml import DRAWINGS, children
from chunkwright.ingest.office.outlines import boxed
from chunkwright.ingest.office.package import MATH, Element, W, is_on, numeric, shown
from chunkwright.ingest.office.typesetting import ALIGNMENTS, Setting, TextWord, words_of
from chunkwright.layout.geometry import Rect, width

PAGE_BREAKS = (W + "br", W + "lastRenderedPageBreak")
_NOT_SET = (W + "del", W + "moveFrom", W + "pPr", W + "sdtPr", W + "rt")
_SIGNS = {W + "tab": "\t", W + "br": "\n", W + "cr": "\n", W + "sym": "M"}
_FRAME_WRAPS = {"none": "none", "notBeside": "topandbottom"}
_MOST_COLUMNS = 45
_LABEL = 1.5  # ems for a list's number, where no hanging indent gives it room


class PageSetup(NamedTuple):
    paper: Rect
    body: Rect
    column: float
    column_pitch: float
    columns: int
    grid: float
    starts_page: bool
    header: float
    footer: float


class Paragraph(NamedTuple):
    words: list[TextWord]
    drawings: dict[Element, WordDrawing]
    setting: Setting  # its left and right are indents
    before: float
    after: float
    style: str
    joins_its_like: bool
    starts_page: bool
    snaps: bool
    frame: dict[str, str]  # the settings of the frame that it is in
    fill: str


def stated(holders: Sequence[Element], name: str, attribute: str = "val") -> str:
    """By the first of them that does. A switch with no value is on."""
    for own in (found for each in holders for found in each.iterchildren(W + name)):
        if text := own.get(W + attribute, "1" if attribute == "val" else ""):
            return text
    return ""


def fill_of(holders: Sequence[Element]) -> str:
    """Empty where it is clear."""
    if stated(holders, "shd") in ("solid", "pct100"):
        return stated(holders, "shd", "color").replace("auto", "") or "000000"
    return stated(holders, "shd", "fill").replace("auto", "")


def twips(text: str | None, usual: float = 0) -> float:
    return numeric(text, usual * 20) / (1 if text and text.endswith("pt") else 20)


def sections(body: Element) -> Iterator[tuple[list[Element], PageSetup]]:
    blocks = []
    for element in children(body, "p", "tbl"):
        blocks.append(element)
        if own := element.findall(f"{W}pPr/{W}sectPr"):
            yield blocks, _page(own)
            blocks = []
    yield blocks, _page(body.findall(W + "sectPr"))


def _page(own: list[Element]) -> PageSetup:
    paper = Rect(0, 0, twips(stated(own, "pgSz", "w"), 612), twips(stated(own, "pgSz", "h"), 792))
    left, top, right, bottom = (
        abs(twips(stated(own, "pgMar", side), 72)) for side in ("left", "top", "right", "bottom")
    )
    body = Rect(left, top, max(paper.x1 - right, left + 72), max(paper.bottom - bottom, top + 72))
    gutter = abs(twips(stated(own, "cols", "space"), 36))
    columns = max(1, min(_MOST_COLUMNS, int(numeric(stated(own, "cols", "num")))))
    pitch = (width(body) + gutter) / columns
    has_grid = stated(own, "docGrid", "type") not in ("", "default")
    grid = abs(twips(stated(own, "docGrid", "linePitch"))) * has_grid
    header, footer = (twips(stated(own, "pgMar", name), 36) for name in ("header", "footer"))
    starts_page = stated(own, "type") != "continuous"
    return PageSetup(
        paper, body, pitch - gutter, pitch, columns, grid, starts_page, header, paper.bottom - footer - 14
    )


def measure(
    element: Element,
    styles: WordStyles,
    numbering: Element | None,
    drawing_of: Callable[[Element], WordDrawing],
) -> Paragraph:
    direct = element.findall(W + "pPr")
    style = stated(direct, "pStyle")
    table = next(element.iterancestors(W + "tbl"), element).findall(W + "tblPr")
    lineage = styles.lineage(style, stated(table, "tblStyle"))
    own = direct + [found for each in lineage for found in each.iterchildren(W + "pPr")]
    fonts = [found for each in lineage for found in each.iterchildren(W + "rPr")]
    level = _list_level(own, numbering)
    own[len(direct) : len(direct)] = level
    words, drawings = list[TextWord](), {}
    for run in _runs(element):
        font = run.findall(W + "rPr") + fonts
        size = max(1, numeric(stated(font, "sz"), 20) / 2)
        face = stated(font, "rFonts", "ascii") + stated(font, "rFonts", "eastAsia")
        for child in () if is_on(stated(font, "vanish") or None) else _contents(run):
            if child.tag in DRAWINGS:
                drawing = drawings[child] = drawing_of(child)
                room = (drawing.height, drawing.width) if drawing.wrap == "inline" else (0, 0)
                words.append(TextWord(child, 0, "", size, *room))
            elif child.tag == PAGE_BREAKS[1] or child.get(W + "type") in ("page", "column"):
                words.append(TextWord(child, 0, "", size, 0, 0))
            else:
                text = child.text if child.tag in (W + "t", MATH + "t") else _SIGNS.get(child.tag)
                words += words_of(child, text or "", size, face)
    marks = [found for each in direct for found in each.iterchildren(W + "rPr")]
    setting = _setting(own, numeric(stated(marks + fonts, "sz"), 20) / 2, bool(level))
    before, after = (twips(stated(own, "spacing", side)) for side in ("before", "after"))
    joins, starts_page = (
        is_on(stated(own, name) or None) for name in ("contextualSpacing", "pageBreakBefore")
    )
    snaps = is_on(stated(own, "snapToGrid"))
    frames = (found for each in reversed(own) for found in each.iterchildren(W + "framePr"))
    frame = {str(name).removeprefix(W): str(text) for found in frames for name, text in found.items()}
    return Paragraph(
        words, drawings, setting, before, after, style, joins, starts_page, snaps, frame, fill_of(own)
    )


def frame_drawing(elements: Sequence[Element], own: Paragraph, across: float, down: float) -> WordDrawing:
    """A frame as the text box that it amounts to. Its text takes up the given room."""
    frame, positions = own.frame, []
    least = twips(frame.get("h"))
    whole = Rect(
        0, 0, twips(frame.get("w")) or across, least if frame.get("hRule") == "exact" else max(least, down)
    )
    for axis, anchor, near, usual in (
        ("x", "hAnchor", "column", "text"),
        ("y", "vAnchor", "paragraph", "margin"),
    ):
        origin = frame.get(anchor, usual if frame.get("y") else "text").replace("text", near)
        positions.append(
            Position(origin, twips(frame.get(axis)), ALIGNMENTS.get(frame.get(axis + "Align", "")))
        )
    is_cell = next(elements[0].iterancestors(W + "tc"), None) is not None  # all of a table's share one frame
    covers = boxed(elements[0], whole) if own.fill and not is_cell else []
    shape = DrawnShape(elements[0], whole, covers, from_hex(own.fill or "FFFFFF"), elements, whole)
    wrap = _FRAME_WRAPS.get(frame.get("wrap", "notBeside"), "square")
    return WordDrawing(whole.x1, whole.bottom, [shape], positions[0], positions[1], wrap=wrap)


def stated_indent(own: Sequence[Element], size: float, *names: str) -> float:
    in_characters = numeric(stated(own, "ind", names[0] + "Chars")) * size / 100
    return in_characters or twips(next(filter(None, (stated(own, "ind", name) for name in names)), ""))


def _setting(own: list[Element], size: float, is_listed: bool) -> Setting:
    indent = partial(stated_indent, own, size)
    first = -indent("hanging") or indent("firstLine")
    if is_listed:
        first = 0 if first < 0 else first + _LABEL * size
    stops = (stop for each in own for stop in each.iterfind(f"{W}tabs/*") if stop.get(W + "val") != "clear")
    tabs = sorted((twips(stop.get(W + "pos")), ALIGNMENTS.get(stop.get(W + "val", ""), 0)) for stop in stops)
    setting = Setting(
        indent("left", "start"),
        indent("right", "end"),
        size,
        first,
        ALIGNMENTS.get(stated(own, "jc"), 0),
        tabs=tabs,
    )
    line = abs(twips(stated(own, "spacing", "line"), 12))
    match stated(own, "spacing", "lineRule"):
        case "exact":
            return setting._replace(exact=line)
        case "atLeast":
            return setting._replace(least=line)
    return setting._replace(multiple=line / 12 or 1, above=0)


def _list_level(own: list[Element], numbering: Element | None) -> list[Element]:
    listed = [found for each in own for found in each.iterchildren(W + "numPr")]
    if numbering is None or not listed:
        return []
    number, depth = (int(numeric(stated(listed, name))) for name in ("numId", "ilvl"))
    abstract = int(numeric(stated(numbering.findall(f"{W}num[@{W}numId='{number}']"), "abstractNumId"), -1))
    return numbering.findall(
        f"{W}abstractNum[@{W}abstractNumId='{abstract}']/{W}lvl[@{W}ilvl='{depth}']/{W}pPr"
    )


def _runs(parent: Element) -> Iterator[Element]:
    for child in shown(parent):
        if child.tag in (W + "r", MATH + "r"):
            yield child
        elif child.tag not in _NOT_SET:
            yield from _runs(child)


def _contents(run: Element) -> Iterator[Element]:
    for child in shown(run):
        if child.tag.endswith(("}AlternateContent", "}Choice", "}ruby", "}rubyBase", "}r")):
            yield from _contents(child)
        elif child.tag != W + "rPr":
            yield child
