"""What drawings paint over and behind Word's text. Pages are estimated only where that is in question."""

from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import dropwhile

from lxml import etree

from chunkwright.ingest.colors import BLACK, WHITE, from_hex, is_invisible
from chunkwright.ingest.docx.columns import GAP
from chunkwright.ingest.docx.floats import DrawnShape, WordDrawing, read_drawing
from chunkwright.ingest.docx.flow import SHAPES, Flow
from chunkwright.ingest.docx.measures import PAGE_BREAKS, fill_of, measure, sections
from chunkwright.ingest.docx.styles import WordStyles
from chunkwright.ingest.docx.xml import COVERED, DRAWINGS, unpacked
from chunkwright.ingest.office.covers import LayoutEstimate, OpaqueShape, covered_words
from chunkwright.ingest.office.package import MATH, ArchivePart, Element, W
from chunkwright.ingest.office.pictures import cover_picture, picture_of
from chunkwright.ingest.office.theme import Palette
from chunkwright.ingest.office.typesetting import FITS
from chunkwright.layout.geometry import grown, height, shared_area

_MOST_LABELS = 3  # white frames with words. With more, they are how an OCR program laid out its pages.
_NEAR = 8  # points from a shape, within which white text may yet be on it


class Layers:
    def __init__(self, main: ArchivePart, body: Element, styles: WordStyles):
        self._main, self._body, self._styles = main, body, styles
        self._drawing = cache(self._read_drawing)

    @cached_property
    def palette(self) -> Palette:
        return Palette(self._main.related_root("theme"))

    def mark_covered(self) -> None:
        """Covered text moves into `COVERED` elements of its run."""
        if not self._may_cover():
            return
        for flows in self._flows:
            _cover_pictures(flows)
            blacking = set(self._blacking_out(flows[0]))
            covered = covered_words(
                [LayoutEstimate(flow.lines, list(_covers(flow, blacking))) for flow in flows]
            )
            for source, pieces, in_doubt in covered.pieces():
                if source.tag not in (W + "t", MATH + "t"):
                    continue
                for text, is_covered in reversed(pieces):
                    piece = etree.Element(COVERED if is_covered else source.tag, doubt="1" * in_doubt)
                    piece.text = text
                    source.addnext(piece)
                source.text = ""

    def hide_later_pages(self, is_one_page: bool) -> None:
        """Where the file neither saves its page breaks nor says that it has none, they are estimated."""
        # Under the wider fit, since too little is better than too much.
        lines, page = self._flows[-1][1].lines, next(sections(self._body))[1]
        is_known = is_one_page or next(self._body.iter(PAGE_BREAKS[1]), None) is not None
        end = (lines[0].top if lines else 0) + (GAP if is_known else height(page.body) * page.columns)
        later = {word.source.getparent() for line in lines if line.top >= end for word, *_ in line.words}
        runs = self._body.iter(W + "r", MATH + "r")
        for run in list(dropwhile(lambda own: own not in later, runs)):
            if (properties := run.find(W + "rPr")) is None:
                run.insert(0, properties := etree.Element(W + "rPr"))
            etree.SubElement(properties, W + "vanish")

    def may_be_backed(self, run: Element) -> bool:
        """Whether something other than the white page may lie behind it."""
        if not self._has_drawings:
            return False
        backed, placed = self._backing
        if run in placed:
            return run in backed
        # A note has no place of its own.
        is_boxed = next(run.iterancestors(W + "txbxContent"), None) is not None
        return is_boxed or any(own.depth < 0 for own in self._flows[-1][0].shapes)

    @cached_property
    def _stories(self) -> list[tuple[Element, ArchivePart]]:
        margins = self._main.related("header") + self._main.related("footer")
        return [(self._body, self._main), *((part.root, part) for part in margins if part.root is not None)]

    @cached_property
    def _has_drawings(self) -> bool:
        return any(next(root.iter(*DRAWINGS), None) is not None for root, _ in self._stories)

    def _read_drawing(self, holder: Element, part: ArchivePart) -> WordDrawing:
        return read_drawing(holder, part, self.palette)

    def _may_cover(self) -> bool:
        floating = [self._drawing(own, part) for root, part in self._stories for own in _floating(root)]
        frames = [own for root, _ in self._stories for own in root.iter(W + "framePr")]
        styled = self._styles.filled_frames()
        if any(fill_of([own]) for frame in frames for own in frame.iterancestors(W + "pPr")) or (
            styled and any(own.get(W + "val") in styled for own in self._body.iter(W + "pStyle"))
        ):
            return True
        shapes = [
            ((own.level, at), own.wrap, shape) for own in floating for at, shape in enumerate(own.shapes)
        ]
        has_boxes = any(shape.text for _, _, shape in shapes) or any(own.get(W + "y") for own in frames)
        pictures = {order for order, _, shape in shapes if picture_of(shape.element) is not None}
        return any(
            has_boxes
            or (wrap == "none" and (order[0] > 0 or _is_black_bar(shape)))
            or (order not in pictures and order > min(pictures, default=order))
            for order, wrap, shape in shapes
            if shape.covers
        )

    def _blacking_out(self, flow: Flow) -> Iterator[Element]:
        """The black bars behind black text, which hide it as well as they would in front."""
        estimate = LayoutEstimate(flow.lines, ())
        for shape, depth, spares_body in flow.shapes:
            if depth < 0 and not spares_body and _is_black_bar(shape):
                words = [word for bar in shape.covers for _, own in estimate.under(bar) for word in own]
                if words and all(self._is_black(word.source) for word in words):
                    yield shape.element

    def _is_black(self, text: Element) -> bool:
        own, paragraph = (next(text.iterancestors(W + name), text).find(f"{W}{name}Pr") for name in "rp")
        run = self._styles.run(own, self._styles.paragraph(paragraph))
        ink = from_hex(unpacked(run.get("color", "")).get("val")) or BLACK
        return is_invisible(ink, BLACK) and not run.keys() & {"highlight", "runShading", "paragraphShading"}

    @cached_property
    def _flows(self) -> list[list[Flow]]:
        """Of each header and footer and then of the body, under each fit."""
        parts, numbering = list(sections(self._body)), self._main.related_root("numbering")
        page, stories = parts[0][1], list[list[Flow]]()
        for root, part in reversed(self._stories):
            drawing_of = partial(self._drawing, part=part)
            measured = cache(
                partial(measure, styles=self._styles, numbering=numbering, drawing_of=drawing_of)
            )
            flows = [Flow(measured, fit, page) for fit in FITS]
            for flow in flows:
                if root is self._body:
                    flow.set_body(
                        parts, [own for margin in stories for own in margin[0].drawings if own[0].level]
                    )
                else:
                    flow.set_margin(
                        root, page.header if part in self._main.related("header") else page.footer
                    )
            stories.append(flows)
        return stories

    @cached_property
    def _backing(self) -> tuple[set[Element | None], set[Element | None]]:
        """The runs that may lie on something, and all those that have a place."""
        backed, placed = set(), set()
        for flow in (flow for flows in self._flows for flow in flows):
            estimate = LayoutEstimate(flow.lines, ())
            placed |= {word.source.getparent() for line in flow.lines for word, _, _ in line.words}
            grounds = [
                (own.shape.frame, own.depth, own.spares_body)
                for own in flow.shapes
                if not is_invisible(WHITE, own.shape.color)
            ]
            for frame, depth, spares_body in grounds + [(own, 0, True) for own in flow.shading]:
                x0, top, x1, bottom = grown(frame, _NEAR, _NEAR)
                for line in estimate.between(top, bottom):
                    if line.depth > depth and (line.depth or not spares_body):
                        backed |= {
                            word.source.getparent()
                            for word, left, right in line.words
                            if left < x1 and right > x0
                        }
        return backed, placed


def _floating(root: Element) -> Iterator[Element]:
    """Not the pictures that stand in a line, which cover nothing, nor the copies for older programs."""
    for own in root.iter(*DRAWINGS):
        is_plain = own.find("{*}inline/{*}graphic/{*}graphicData/{*}pic") is not None
        if not is_plain and own.tag != W + "object" and next(own.iterancestors("{*}Fallback"), None) is None:
            yield own


def _is_black_bar(shape: DrawnShape) -> bool:
    return is_invisible(BLACK, shape.color) and any(own.is_bar for own in shape.covers)


def _is_white_frame(shape: DrawnShape) -> bool:
    return (
        shape.element.tag == W + "p" and shape.color == WHITE and shape.element.find(f".//{W}t") is not None
    )


def _covers(flow: Flow, blacking: set[Element]) -> Iterator[OpaqueShape]:
    labels = {own.shape.element for own in flow.shapes if _is_white_frame(own.shape)}
    for shape, depth, spares_body in flow.shapes:
        for own in () if len(labels) > _MOST_LABELS and shape.element in labels else shape.covers:
            yield own._replace(depth=1 if shape.element in blacking else depth, spares_body=spares_body)


def _cover_pictures(flows: list[Flow]) -> None:
    """Wherever a cover may lie on one. As with text, only a bar counts when the likeliest estimate misses."""
    covers = [list(_covers(flow, set())) for flow in flows]
    for at, (shape, depth, _) in enumerate(flows[0].shapes):
        if picture_of(shape.element) is None:
            continue
        for index, own in enumerate(covers[0]):
            flows_round = own.spares_body and 0 < depth < SHAPES <= own.depth
            if own.depth > depth and not flows_round and (own.is_bar or shared_area(own.area, shape.frame)):
                for flow, placed in zip(flows, covers, strict=True):
                    cover_picture(shape.element, flow.shapes[at].shape.frame, [placed[index].area])
