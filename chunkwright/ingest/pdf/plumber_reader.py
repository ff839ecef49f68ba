"""The second reader: pdfplumber, for a file or a page that PDFium cannot read."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pdfplumber

from chunkwright.ingest.pdf.drawing import Drawing
from chunkwright.ingest.pdf.fonts import style_of
from chunkwright.ingest.pdf.glyphs import Glyphs, Run, direction, words_by_paint
from chunkwright.ingest.pdf.visibility import page_content
from chunkwright.layout.content import DESCENT, OutlineEntry, PageContent
from chunkwright.layout.geometry import Rect

SPACE = 0.15  # ems

# What it would log about a damaged file is reported as that file's cause instead.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


class PlumberReader:
    def __init__(self, path: Path, password: str | None) -> None:
        self._document = pdfplumber.open(path, password=password)
        try:
            self.page_count = len(self._document.pages)
        except Exception:
            self._document.stream.close()
            raise

    def title(self) -> str:
        return str(self._document.metadata.get("Title", ""))

    def outline(self) -> list[OutlineEntry]:
        return []

    def read(self, number: int) -> PageContent:
        page = self._document.pages[number - 1]
        left, top, right, bottom = page.cropbox

        def box(item: dict[str, Any]) -> Rect:
            return Rect(item["x0"] - left, item["top"] - top, item["x1"] - left, item["bottom"] - top)

        drawing = Drawing(images=[box(image) for image in page.images])
        for shape in (*page.lines, *page.rects, *page.curves):
            points = [(x - left, y - top) for x, y in shape["pts"]]
            points += points[:1] if shape["object_type"] == "rect" else []
            fill = _color(shape["non_stroking_color"]) if shape["fill"] else None
            drawing.add_polyline(points, fill, shape["stroke"])
        words = words_by_paint(*_glyphs([(char, box(char)) for char in page.chars]))
        page.close()
        return page_content(number, Rect(0, 0, right - left, bottom - top), words, drawing)

    def close(self) -> None:
        self._document.close()


def _color(components: Any) -> int:
    values = [value for value in components or () if isinstance(value, int | float)]
    if len(values) == 4:
        values = [(1 - ink) * (1 - values[3]) for ink in values[:3]]
    red, green, blue = (round(255 * min(1, max(0, value))) for value in ((values or [0]) * 3)[:3])
    return red << 16 | green << 8 | blue


def _glyphs(chars: list[tuple[dict[str, Any], Rect]]) -> tuple[Glyphs, list[Run]]:
    codes, spaces, run_of = [], [], []
    boxes: list[Rect] = []
    runs: list[Run] = []
    spaced = True
    for char, box in chars:
        text = "\ufffd" if char["text"].startswith("(cid:") else char["text"]
        if text.isspace():
            spaced = True
            continue
        turns = direction(char["matrix"][0], -char["matrix"][1])
        size = max(0.5, round(box.x1 - box.x0 if turns % 2 else box.bottom - box.top, 1))
        descent = DESCENT * size
        baseline = (box.bottom - descent, box.x1 - descent, box.top + descent, box.x0 + descent)[turns]
        style = style_of(str(char["fontname"]), _color(char["non_stroking_color"]))
        runs.append(Run(size, baseline, turns, style, "solid"))
        for character in text:
            spaces.append(spaced or (turns == 0 and box.x0 - boxes[-1].x1 > SPACE * size))
            codes.append(ord(character))
            boxes.append(box)
            run_of.append(len(runs) - 1)
            spaced = False
    arrays = np.array(codes, np.uint32), np.array(boxes, np.float64), np.array(spaces), np.array(run_of)
    return Glyphs(*arrays), runs
