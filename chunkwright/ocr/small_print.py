"""Print that is too small for the scale at which its page is read, or beside the rest of its type."""

from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from chunkwright.layout.geometry import Rect, area, cluster, grown, height, hull, shared_area, touches, width
from chunkwright.ocr.engine import Pixels
from chunkwright.ocr.ink import INK
from chunkwright.ocr.segmented_page import SegmentedPage
from chunkwright.ocr.segments import boxes_of

# The heights of lines, in pixels.
SMALL, BEST = 17, 28
DWARFED = 3.5  # times as high is the page's usual line, whose dots and accents it would pass for
INSIDE = 0.8  # of a line's box
SHORTEST = 6  # times its height
ROUGH = 0.15  # how the ink varies along a line, against its mean; a rule's hardly does
MOST_ZOOM, MOST_PIXELS = 6.0, 40e6


class Patch(NamedTuple):
    box: Rect
    zoom: float

    def holds(self, line: Rect) -> bool:
        return shared_area(self.box, line) > INSIDE * area(line)

    def enlarged(self, original: Image.Image, page: SegmentedPage) -> Pixels:
        """Without the larger type that reaches into it, which has been read."""
        x0, top, x1, bottom = (edge * original.width / page.width for edge in self.box)
        size = round(self.zoom * width(self.box)), round(self.zoom * height(self.box))
        within = x0, top, min(x1, original.width), min(bottom, original.height)
        grey = np.array(original.resize(size, Image.Resampling.LANCZOS, within))
        ground = np.median(grey)
        for found in page.segments:
            if touches(found.box, self.box) and not self.holds(found.box):
                x0, top, x1, bottom = (
                    max(0, round(self.zoom * (edge - start)))
                    for edge, start in zip(grown(found.box, 1, 1), self.box[:2] * 2, strict=True)
                )
                grey[top:bottom, x0:x1] = ground
        return grey


def small_print(page: SegmentedPage, is_reduced: bool) -> list[Patch]:
    """Letters may have run together, or be too pale for ink."""
    small = max(SMALL * is_reduced, int(page.usual_height / DWARFED))
    if small < SMALL or page.in_columns:
        return []
    gap = small // 2
    labels, count = ndimage.label(ndimage.maximum_filter1d(page.contrast > INK // 2, gap))
    boxes = boxes_of(labels).reshape(count, 4)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    lines = []
    for x0, top, x1, bottom in boxes[
        (heights > 1) & (heights < small) & (widths > SHORTEST * heights)
    ].tolist():
        ink = page.contrast[top:bottom, x0 + gap : x1 - gap].sum(axis=0, dtype=np.intp)
        if len(ink) > SMALL and ink.std() > ROUGH * ink.mean():
            lines.append(Rect(x0, top, x1, bottom))
    # The short words beside them go with them.
    words = [Rect(*box) for box in boxes[heights < 1.4 * small].tolist()] if lines else []
    patches = []
    for group in cluster(words, small):
        x0, top, x1, bottom = grown(hull(group), gap, gap)
        box = Rect(max(0, x0), max(0, top), min(x1, page.width), min(bottom, page.height))
        if sizes := [height(line) for line in lines if touches(line, box)]:
            patches.append(Patch(box, min(BEST / median(sizes), MOST_ZOOM, (MOST_PIXELS / area(box)) ** 0.5)))
    return patches
