"""Running a page's drawing commands with pdfminer, which by itself tracks no clip, opacity or layer."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter
from pdfminer.pdftypes import resolve1

from chunkwright.ingest.pdf.graphics.colors import from_components
from chunkwright.ingest.pdf.graphics.geometry import Matrix, around, within
from chunkwright.ingest.pdf.graphics.shapes import THICKEST_RULE, Drawing, Ink, Point
from chunkwright.ingest.pdf.text.glyphs import TextState
from chunkwright.ingest.pdf.text.styles import (
    PAGINATION,
    UNMARKED,
    Font,
    MarkedContent,
    marked_as,
    text_state,
)
from chunkwright.ingest.pdf.visibility.covers import PICTURE, THINNEST_FILL, THINNEST_PEN, Cover
from chunkwright.layout.content import ASCENT, DESCENT
from chunkwright.layout.geometry import Rect, area, grown

_UNKNOWN_COLOR = 0x808080  # of a pattern or a spot colour
FULL = 0.75  # of its box, which a round shape fills and a wedge or a frame does not
RECTANGLE_POINTS = 5
WIDEST_MARK = 60.0  # points


class DrawnCharacter(NamedTuple):
    text: str
    box: Rect
    state: TextState
    baseline: float
    depth: int


class GraphicsState(NamedTuple):
    clip: Rect
    opacity: float = 1.0
    stroke_opacity: float = 1.0
    blended: bool = False


def name_of(value: Any) -> str:
    return str(getattr(resolve1(value), "name", ""))


def _color(value: Any, space: Any) -> int:
    values = value if isinstance(value, tuple | list) else [value or 0]
    if space.name in ("Pattern", "Separation", "DeviceN", "Indexed"):
        return _UNKNOWN_COLOR
    return from_components([part for part in values if isinstance(part, int | float)])


def _subpaths(path: Any, to_page: Matrix) -> list[tuple[list[Point], list[bool]]]:
    a, b, c, d, e, f = to_page
    found: list[tuple[list[Point], list[bool]]] = []
    for operator, *numbers in path:
        if operator == "m" or not found:
            found.append(([], []))
        points, bent = found[-1]
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        added = [(a * x + c * y + e, b * x + d * y + f) for x, y in pairs] or points[:1]
        points += added
        bent += [operator in "cvy"] * len(added)
    return found


def _fills_its_box(points: list[Point]) -> bool:
    enclosed = sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in pairwise([*points, points[0]])) / 2
    return abs(enclosed) > FULL * area(around(points))


def bands(points: list[Point], pen: float) -> list[Rect]:
    """What a pen covers along those parts of its path that are level or upright."""
    boxes = [around(ends) for ends in pairwise(points)]
    level = [grown(box, 0, pen / 2) for box in boxes if box.bottom - box.top < min(pen, box.x1 - box.x0)]
    return level + [
        grown(box, pen / 2, 0) for box in boxes if box.x1 - box.x0 < min(pen, box.bottom - box.top)
    ]


class Recorder(PDFTextDevice):
    """Its matrix leads straight to the displayed page."""

    def __init__(self, resources: Any, page: Rect, layers_off: set[int]) -> None:
        super().__init__(resources)
        self.chars: list[DrawnCharacter] = []
        self.drawing = Drawing()
        self.covers: list[Cover] = []
        self.states = [GraphicsState(page)]
        self.marks = [UNMARKED]
        self.layers_off = layers_off
        self._depth = self._mode = 0

    def to_page(self) -> Matrix:
        return Matrix(*(self.ctm or (1, 0, 0, 1, 0, 0)))

    def render_string(self, textstate: Any, seq: Any, ncs: Any, graphicstate: Any) -> None:
        self._depth += 1
        self._mode = textstate.render
        super().render_string(textstate, seq, ncs, graphicstate)

    def render_char(
        self,
        matrix: Any,
        font: Any,
        size: float,
        scaling: float,
        rise: float,
        cid: int,
        space: Any,
        graphicstate: Any,
    ) -> float:
        try:
            text = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            text = "\ufffd"
        advance: float = font.char_width(cid)
        em = Matrix(size * scaling, 0, 0, size, 0, rise).then(Matrix(*matrix))
        box = em.bounds(-0.5, -1, 0.5, 0) if font.is_vertical() else em.bounds(0, -DESCENT, advance, ASCENT)
        color = (
            _color(graphicstate.scolor, graphicstate.scs)
            if self._mode == 1
            else _color(graphicstate.ncolor, space)
        )
        described = Font(str(font.fontname), int(font.flags))
        clip, opacity, _, _ = self.states[-1]
        state = text_state(described, em, box.bottom - box.top, self._mode, color, opacity)
        role, layer = self.marks[-1]
        state = state._replace(clip=clip, role=role, layer=layer)
        self.chars.append(DrawnCharacter(text, box, state, em.e if state.turns % 2 else em.f, self._depth))
        return advance * size * scaling

    def paint_path(self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Any) -> None:
        self._depth += 1
        clip, opacity, stroke_opacity, blended = self.states[-1]
        subpaths = _subpaths(path, self.to_page())
        ink = Ink(
            _color(graphicstate.ncolor, graphicstate.ncs) if fill and opacity else None,
            _color(graphicstate.scolor, graphicstate.scs) if stroke and stroke_opacity else None,
            opacity == 1 and not blended and len(subpaths) == 1,
            clip,
            self._depth,
        )
        for points, bent in subpaths if not self.marks[-1].layer else ():
            self.drawing.add_outline(points, bent, ink)
            a, b, *_ = self.to_page()
            pen = graphicstate.linewidth * math.hypot(a, b) if stroke_opacity == 1 and not blended else 0
            if ink.fill is not None and points:
                plain = len(points) <= RECTANGLE_POINTS and not any(bent)
                solid = self.opaque and (len(subpaths) == 1 or (plain and not evenodd))
                self.cover(around(points), ink.fill, solid and _fills_its_box(points), plain and ink.opaque)
            if ink.stroke is not None and pen >= THINNEST_PEN:
                for band in bands(points, pen):
                    self.cover(band, ink.stroke, solid=True)
            if stroke and len(points) == 2 and graphicstate.linewidth > 2 * THICKEST_RULE:
                self.drawing.add_ground(grown(around(points), *[graphicstate.linewidth / 2] * 2), clip)

    @property
    def opaque(self) -> bool:
        return self.states[-1].opacity == 1 and not self.states[-1].blended

    def cover(self, box: Rect, color: int, solid: bool, panel: bool = False) -> None:
        """Only a panel, or something the size of a mark, is known well enough to be taken for solid."""
        self._depth += 1
        box = within(box, self.states[-1].clip)
        across = min(box.x1 - box.x0, box.bottom - box.top)
        if across >= THINNEST_FILL and not self.marks[-1].layer:
            known = PICTURE if color == _UNKNOWN_COLOR else color
            self.covers.append(Cover(*box, self._depth, known, solid and (panel or across < WIDEST_MARK)))

    def begin_figure(self, name: str, bbox: Any, matrix: Any) -> None:
        self.clip(Matrix(*matrix).then(self.to_page()).bounds(*around([bbox[:2], bbox[2:]])))

    def clip(self, box: Rect) -> None:
        self.states[-1] = self.states[-1]._replace(clip=within(box, self.states[-1].clip))

    def render_image(self, name: str, stream: Any) -> None:
        box, state = self.to_page().bounds(0, 0, 1, 1), self.states[-1]
        self.drawing.add_image(box, state.clip)
        masked = any(stream.get(key) is not None for key in ("SMask", "Mask", "ImageMask", "IM"))
        self.cover(box, PICTURE, self.opaque and not masked)

    def mark(self, own: MarkedContent, layer: Any = None) -> None:
        outer = self.marks[-1]
        off = getattr(layer, "objid", None) in self.layers_off
        self.marks.append(MarkedContent(own.role or outer.role, int(off) or outer.layer))


class Interpreter(PDFPageInterpreter):
    device: Recorder

    def _resource(self, kind: str, name: Any) -> Any:
        return (resolve1((resolve1(self.resources) or {}).get(kind)) or {}).get(name_of(name))

    def do_q(self) -> None:
        super().do_q()
        self.device.states.append(self.device.states[-1])

    def do_Q(self) -> None:
        if self.gstack:
            self.device.states.pop()
        super().do_Q()

    def do_gs(self, name: Any) -> None:
        entries, state = resolve1(self._resource("ExtGState", name)) or {}, self.device.states[-1]
        masked = name_of(entries.get("BM")) not in ("", "Normal") or isinstance(
            resolve1(entries.get("SMask")), dict
        )
        fill = float(resolve1(entries.get("ca", state.opacity)))
        stroke = float(resolve1(entries.get("CA", state.stroke_opacity)))
        self.device.states[-1] = GraphicsState(state.clip, fill, stroke, state.blended or masked)

    def do_W(self) -> None:
        if points := [point for part, _ in _subpaths(self.curpath, Matrix(*self.ctm)) for point in part]:
            self.device.clip(around(points))

    do_W_a = do_W

    def do_sh(self, name: object) -> None:
        self.device.drawing.grounds.append(self.device.states[-1].clip)
        self.device.cover(self.device.states[-1].clip, PICTURE, self.device.opaque)

    def do_BMC(self, tag: Any) -> None:
        self.device.mark(marked_as(name_of(tag)))

    def do_BDC(self, tag: Any, props: Any) -> None:
        entry = props if isinstance(props, dict) else self._resource("Properties", props)
        if name_of(tag) == "Artifact":
            self.device.mark(MarkedContent(PAGINATION) if "Subtype" in (resolve1(entry) or {}) else UNMARKED)
        else:
            self.device.mark(marked_as(name_of(tag)), entry if name_of(tag) == "OC" else None)

    def do_EMC(self) -> None:
        if len(self.device.marks) > 1:
            self.device.marks.pop()

    def do_Do(self, xobjid_arg: Any) -> None:
        device, form = self.device, resolve1(self._resource("XObject", xobjid_arg))
        states, marks = device.states[:], device.marks[:]
        device.mark(UNMARKED, form.get("OC") if form is not None else None)
        super().do_Do(xobjid_arg)
        device.states, device.marks = states, marks
        device.set_ctm(self.ctm)
