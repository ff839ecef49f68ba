"""The lines of a DrawingML text box or table, and taking out those that a shape covers."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from chunkwright.ingest.office.covers import LayoutEstimate, OpaqueShape, covered_words
from chunkwright.ingest.office.outlines import EMU, degrees, transform_of
from chunkwright.ingest.office.package import Element, is_on, numeric
from chunkwright.ingest.office.text import BLANKED
from chunkwright.ingest.office.typesetting import (
    ALIGNMENTS,
    FITS,
    LINE,
    Fit,
    SetLine,
    Setting,
    TextWord,
    set_lines,
    words_of,
)
from chunkwright.layout.geometry import Rect, height
from chunkwright.model.blocks import SetAside

_INSETS = (91_440, 45_720, 91_440, 45_720)
_BODY_INSETS, _CELL_INSETS = ("lIns", "tIns", "rIns", "bIns"), ("marL", "marT", "marR", "marB")


class TextFrame(NamedTuple):
    shape: Element
    frame: Rect
    placeholders: Sequence[Element] = ()  # that it inherits from, the nearest first
    list_styles: Sequence[Element] = ()
    size: float = 18


def take_covered(text: TextFrame, covers: Sequence[OpaqueShape]) -> tuple[list[SetAside], bool]:
    """They are taken out of the shape. Also whether some of them may show."""
    covered = covered_words([LayoutEstimate(_lines(text, fit), covers) for fit in FITS])
    pieces = {source: own for source, own, _ in covered.pieces()}
    taken = []
    for paragraph in text.shape.iter("{*}p"):
        words = ""
        for source in filter(pieces.__contains__, paragraph.iter("{*}t")):
            words += "".join(piece for piece, gone in pieces[source] if gone)
            source.text = "".join(" " if gone else piece for piece, gone in pieces[source])
        if words.strip():
            paragraph.set(BLANKED, "")
            taken.append(SetAside("hidden", words.strip()))
    return taken, bool(covered.doubtful)


def inner_frame(frame: Rect, holders: Sequence[Element], names: Sequence[str] = _BODY_INSETS) -> Rect:
    left, top, right, bottom = (
        numeric(_stated(holders, name), usual) / EMU for name, usual in zip(names, _INSETS, strict=True)
    )
    return Rect(frame.x0 + left, frame.top + top, frame.x1 - right, frame.bottom - bottom)


def anchor_share(holders: Sequence[Element]) -> float:
    """How much of the spare height lies over the text."""
    return ALIGNMENTS.get(_stated(holders, "anchor"), 0)


def _lines(text: TextFrame, fit: Fit) -> Iterator[SetLine]:
    for table in text.shape.iterfind("{*}graphic/{*}graphicData/{*}tbl"):
        yield from _table_lines(table, text, fit)
    for body in text.shape.iterfind("{*}txBody"):
        settings = [
            own for each in (text.shape, *text.placeholders) for own in each.iterfind("{*}txBody/{*}bodyPr")
        ]
        inner = inner_frame(text.frame, settings)
        lines = list(_body_lines(body, inner, text, fit, _stated(settings, "wrap") != "none"))
        is_upright = _stated(settings, "vert") in ("", "horz") and abs(degrees(transform_of(text.shape))) < 3
        if is_upright and numeric(_stated(settings, "numCol"), 1) == 1:
            yield from _anchored(lines, inner, anchor_share(settings))
        elif fit != FITS[0]:  # any word may be anywhere in the frame, which counts only against a bar
            anywhere = [(word, inner.x0, inner.x1) for line in lines for word, _, _ in line.words]
            for step in range(101):
                middle = inner.top + height(inner) * step / 100
                yield SetLine(inner.top, inner.bottom, middle, anywhere)


def _anchored(lines: list[SetLine], inner: Rect, share: float) -> list[SetLine]:
    return [line.placed(inner.top + (height(inner) - lines[-1].bottom) * share, 0) for line in lines]


def _table_lines(table: Element, text: TextFrame, fit: Fit) -> Iterator[SetLine]:
    widths = (numeric(column.get("w")) / EMU for column in table.iterfind("{*}tblGrid/{*}gridCol"))
    edges, rows = list(accumulate(widths, initial=text.frame.x0)), table.findall("{*}tr")
    tops, cells = [text.frame.top], []
    for row, line in enumerate(rows):
        needed = numeric(line.get("h")) / EMU
        for column, cell in enumerate(line.findall("{*}tc")[: len(edges) - 1]):
            if is_on(cell.get("hMerge")) or is_on(cell.get("vMerge")):
                continue
            across, down = (max(1, int(numeric(cell.get(name)))) for name in ("gridSpan", "rowSpan"))
            settings, right = cell.findall("{*}tcPr"), edges[min(column + across, len(edges) - 1)]
            inner = inner_frame(Rect(edges[column], 0, right, 0), settings, _CELL_INSETS)
            lines = [
                own for body in cell.iterfind("{*}txBody") for own in _body_lines(body, inner, text, fit)
            ]
            if lines and down == 1:
                needed = max(needed, lines[-1].bottom - height(inner))
            cells.append((lines, inner, row, min(row + down, len(rows)), anchor_share(settings)))
        tops.append(tops[-1] + needed)
    for lines, inner, first, last, share in cells:
        yield from _anchored(
            lines, inner._replace(top=tops[first] + inner.top, bottom=tops[last] + inner.bottom), share
        )


def _body_lines(
    body: Element, inner: Rect, text: TextFrame, fit: Fit, wraps: bool = True
) -> Iterator[SetLine]:
    """From a top of 0."""
    styles, shrinking = (
        [*body.iterfind("{*}lstStyle"), *text.list_styles],
        body.findall("{*}bodyPr/{*}normAutofit"),
    )
    scale = numeric(_stated(shrinking, "fontScale"), 100_000) / 100_000
    tightening = numeric(_stated(shrinking, "lnSpcReduction")) / 100_000
    top = 0.0
    for paragraph in body.iterfind("{*}p"):
        own = paragraph.findall("{*}pPr")
        level = int(numeric(_stated(own, "lvl"))) + 1
        own += [found for style in styles for found in style.iterfind(f"{{*}}lvl{level}pPr")]
        fonts = [font for each in own for font in each.iterfind("{*}defRPr")]
        words: list[TextWord] = []
        for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
            size = scale * numeric(_stated([*run.iterfind("{*}rPr"), *fonts], "sz"), text.size * 100) / 100
            source = next(run.iterfind("{*}t"), run)
            face = _stated(run.findall("{*}rPr/{*}latin"), "typeface")
            words += words_of(source, "\n" if run.tag.endswith("}br") else source.text or "", size, face)
        mark = _stated([*paragraph.iterfind("{*}endParaRPr"), *fonts], "sz")
        size = words[0].size if words else scale * numeric(mark, text.size * 100) / 100
        before, after, (multiple, exact) = (_spacing(own, name) for name in ("spcBef", "spcAft", "lnSpc"))
        left, indent = (numeric(_stated(own, name)) / EMU for name in ("marL", "indent"))
        bullets = (
            found for each in own for found in each.iterchildren("{*}buNone", "{*}buChar", "{*}buAutoNum")
        )
        has_bullet = not next(bullets, paragraph).tag.endswith(("}buNone", "}p"))
        setting = Setting(
            inner.x0 + left,
            inner.x1,
            size,
            max(indent, 0) if has_bullet else indent,
            ALIGNMENTS.get(_stated(own, "algn"), 0),
            (multiple or 1) - tightening,
            exact=exact,
            wraps=wraps,
        )
        even = [word._replace(height=0) for word in words]  # a slide's lines are alike in every script
        lines = set_lines(even, setting, top and top + before[0] * size * LINE + before[1], fit)
        top = lines[-1].bottom + after[0] * size * LINE + after[1]
        yield from lines


def _spacing(holders: Sequence[Element], name: str) -> tuple[float, float]:
    """In lines, or else in points."""
    for found in (own for each in holders for own in each.iterfind(f"{{*}}{name}/*")):
        amount = numeric(found.get("val"))
        return (amount / 100_000, 0) if found.tag.endswith("Pct") else (0, amount / 100)
    return 0, 0


def _stated(holders: Sequence[Element], name: str) -> str:
    return next((text for each in holders if (text := each.get(name))), "")
