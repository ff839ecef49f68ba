"""What ink and freeforms blot out. A line, a ring or a tick leaves nothing once it is worn down."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from chunkwright.ingest.colors import BLACK, from_hex, is_invisible
from chunkwright.ingest.office.package import Element, numeric
from chunkwright.layout.geometry import Rect, grown, height, width

if TYPE_CHECKING:
    from numpy import bool_
    from numpy.typing import NDArray

UNITS = {"in": 72, "cm": 72 / 2.54, "mm": 7.2 / 2.54, "himetric": 0.072 / 2.54, "pc": 12, "px": 0.75}
THINNEST_COVER = 4  # points. A thinner one only rules or strikes through.
_WIDEST_GAP, _NARROWEST = 7, 8  # points: between the strokes of a scribble, and of the whole
_BOXY, _INKED = 0.8, 0.22  # of a box: what a blot fills of it, and the ink itself
_PIXELS, _MOST_PIXELS = 2, 600  # to a point, and to a side
_INK_VALUE = re.compile(r"""([!'"]?)\s*(-?\d*\.?\d+)""")
_VML_STEP = re.compile(r"([a-z])([^a-z]*)")


class Stroke(NamedTuple):
    points: list[complex]
    pen: float  # its width in points
    is_filled: bool = False


def ink_strokes(ink: Element) -> Iterator[Stroke]:
    """Of InkML. A highlighter's have no width, unless it is black."""
    pens = {}
    for brush in ink.iter("{*}brush"):
        own = {setting.get("name"): setting for setting in brush}
        size, color, clear, mixing = (
            own.get(name, brush) for name in ("height", "color", "transparency", "rasterOp")
        )
        tints = mixing.get("value") == "maskPen" and not is_invisible(
            BLACK, from_hex(color.get("value", "").lstrip("#"))
        )
        size = own.get("width", size) if size is brush else size
        pen = numeric(size.get("value"), 1) * UNITS.get(size.get("units", ""), 1)
        name = brush.get("{http://www.w3.org/XML/1998/namespace}id")
        pens[f"#{name}"] = 0 if tints or numeric(clear.get("value")) else pen
    for trace in ink.iter("{*}trace"):
        samples = [pair for pair in map(_INK_VALUE.findall, (trace.text or "").split(",")) if len(pair) > 1]
        across, down = (_channel([sample[axis] for sample in samples]) for axis in (0, 1))
        brush_name = trace.get("brushRef") or next(trace.iterancestors(), trace).get("brushRef", "")
        yield Stroke(list(map(complex, across, down)), pens.get(brush_name, 1))


def _channel(values: Sequence[tuple[str, str]]) -> Iterator[float]:
    """A prefix says that this value and the next are places, steps, or changes of the step."""
    mode, place, step = "!", 0.0, 0.0
    for prefix, text in values:
        mode, value = prefix or mode, numeric(text)
        step = value - place if mode == "!" else value if mode == "'" else step + value
        yield (place := place + step)


def freeform_lines(path: Element) -> list[list[complex]]:
    """Of DrawingML, in the path's own units."""
    lines: list[list[complex]] = [[]]
    for step in path:
        lines += [[]] if step.tag.endswith("}moveTo") else []
        _extend(lines[-1], [complex(numeric(own.get("x")), numeric(own.get("y"))) for own in step])
    return lines


def vml_lines(path: str) -> list[list[complex]]:
    lines, last = [list[complex]()], 0j
    for command, text in _VML_STEP.findall(path):
        numbers = list(map(numeric, re.split(r"\s*,\s*|\s+", text.strip())))
        points = list(map(complex, numbers[::2], numbers[1::2]))
        lines += [[]] if command in "mt" else []
        for at in range(0, len(points), size := 3 if command in "cv" else 1):
            _extend(lines[-1], [own + last * (command in "trv") for own in points[at : at + size]])
            last = lines[-1][-1]
    return lines


def _extend(line: list[complex], points: list[complex]) -> None:
    """By a straight piece, or a curve whose last point is its end."""
    curve = line[-1:] + points
    for share in (0.25, 0.5, 0.75) if len(points) > 1 else ():
        own = curve
        while len(own) > 1:
            own = [a + (b - a) * share for a, b in pairwise(own)]
        line += own
    line += points[-1:]


def blots(strokes: Sequence[Stroke], frame: Rect) -> Iterator[tuple[Rect, float]]:
    """Each with the share of it that is painted. The strokes lie within `frame`."""
    import numpy as np
    from PIL import Image, ImageDraw
    from scipy.ndimage import maximum_filter, minimum_filter

    if not (strokes := [own for own in strokes if len(own.points) > 1 and (own.pen > 0 or own.is_filled)]):
        return
    margin = _WIDEST_GAP + max(0, *(own.pen for own in strokes))
    sheet = grown(frame, margin, margin)
    scale = min(_PIXELS, _MOST_PIXELS / max(width(sheet), height(sheet), 1))
    size = max(1, round(width(sheet) * scale)), max(1, round(height(sheet) * scale))
    drawn, filled = Image.new("1", size), np.zeros(size[::-1], bool)
    for points, pen, is_filled in strokes:
        moved = ((own - complex(*sheet[:2])) * scale for own in points)
        line = [(max(0, min(size[0], own.real)), max(0, min(size[1], own.imag))) for own in moved]
        if is_filled:  # one outline within another is a hole
            ImageDraw.Draw(inside := Image.new("1", size)).polygon(line, 1)
            filled ^= np.asarray(inside)
        if pen > 0:
            ImageDraw.Draw(drawn).line(line, 1, max(1, round(pen * scale)))
    gap, thinnest = (round(own * scale) | 1 for own in (_WIDEST_GAP, THINNEST_COVER))
    painted = filled | np.asarray(drawn)
    closed = filled | minimum_filter(maximum_filter(np.asarray(drawn), gap), gap)
    worn = maximum_filter(minimum_filter(closed, thinnest), thinnest)
    for x0, top, x1, bottom in _boxes(worn, 0, 0, scale):
        if (share := float(painted[top:bottom, x0:x1].mean())) >= _INKED:
            x, y = sheet[:2]
            yield Rect(x + x0 / scale, y + top / scale, x + x1 / scale, y + bottom / scale), share


def _boxes(mask: "NDArray[bool_]", left: int, top: int, scale: float) -> Iterator[tuple[int, int, int, int]]:
    """A blot that is no box is halved until its parts are."""
    from scipy.ndimage import find_objects, label

    labels, _ = label(mask)
    for number, (rows, columns) in enumerate(find_objects(labels), 1):
        own, x, y = labels[rows, columns] == number, left + columns.start, top + rows.start
        down, across = own.shape
        if across < _NARROWEST * scale or down < THINNEST_COVER * scale:
            continue
        if own.mean() >= _BOXY:
            yield x, y, x + across, y + down
        elif across > 2 * down:
            yield from _boxes(own[:, : across // 2], x, y, scale)
            yield from _boxes(own[:, across // 2 :], x + across // 2, y, scale)
        else:
            yield from _boxes(own[: down // 2], x, y, scale)
            yield from _boxes(own[down // 2 :], x, y + down // 2, scale)
