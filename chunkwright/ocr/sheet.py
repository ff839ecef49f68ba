"""The paper in a photograph: where it lies, and how it is lit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chunkwright.layout.geometry import Rect, grown, height
from chunkwright.ocr.engine import Pixels

STEP = 8  # pixels to a sample
# In samples.
THICKEST_STROKE = 5
RIM = 5
EDGE = 0.08  # of the light, between neighbours; a shadow's edge is softer
GROUND = 0.2  # of what lies around a word
SMALLEST, DESK = 0.08, 0.05  # of the picture
UNEVEN, UNEVEN_ON_DESK = 0.08, 0.025  # of the light, between the darkest paper and the brightest
PRINT = 0.35  # of the light; print that is lighter than its ground is on no paper
PAPER = 245  # a grey level


class Sheet(NamedTuple):
    inside: NDArray[np.bool_]  # for each sample
    paper: NDArray[np.bool_]  # where no picture or panel is printed
    light: NDArray[np.float32]
    areas: NDArray[np.int32]  # the smooth ones, numbered

    @property
    def is_unevenly_lit(self) -> bool:
        """Under a scanner most of the paper has one level, even where a picture fades into it."""
        darkest, middle, bright, brightest = np.percentile(self.light[self.paper], (5, 45, 85, 95))
        uneven = UNEVEN if self.inside.mean() > 1 - DESK else UNEVEN_ON_DESK
        return bool(darkest < (1 - uneven) * brightest and middle < (1 - uneven / 8) * bright)

    @property
    def shade(self) -> int:
        return int(np.median(self.light[self.paper])) - 1

    def evenly_lit(self, grey: Pixels) -> Pixels:
        nearest = ndimage.distance_transform_edt(~self.paper, return_distances=False, return_indices=True)
        light = ndimage.uniform_filter(self.light[tuple(nearest)], 3)
        spread = Image.fromarray(light).resize(grey.shape[::-1], Image.Resampling.BILINEAR)
        return np.asarray(np.minimum(grey * (PAPER / np.asarray(spread)), 255), np.uint8)

    def without_desk(self, grey: Pixels, paper: int = PAPER) -> Pixels:
        return _only(ndimage.minimum_filter(self.inside, RIM), grey, paper)

    def with_labels(self, words: list[Rect]) -> "Sheet":
        """What has those words on it is no desk, be it a label or another sheet."""
        near = np.zeros_like(self.inside)
        for word in words:
            x0, top, x1, bottom = (
                max(0, int(edge / STEP)) for edge in grown(word, height(word), RIM * STEP / 2)
            )
            near[top : bottom + 1, x0 : x1 + 1] = True
        counts = np.bincount(self.areas[near], minlength=self.areas.max() + 1)[1:]
        grounds = np.append(False, counts > GROUND * near.sum() / max(1, len(words)))[self.areas]
        return self._replace(inside=self.inside | ndimage.binary_fill_holes(grounds | near))

    def desk(self, grey: Pixels) -> Pixels:
        return _only(~self.inside, grey, int(np.median(self.light[~self.inside])) - 1)


def _only(samples: NDArray[np.bool_], grey: Pixels, elsewhere: int) -> Pixels:
    return np.where(np.asarray(Image.fromarray(samples).resize(grey.shape[::-1])), grey, np.uint8(elsewhere))


def find_sheet(grey: Pixels) -> Sheet | None:
    """With its print rubbed out, it is the smooth area that gives the most light."""
    small = np.asarray(Image.fromarray(grey).reduce(STEP), np.float32) + 1
    # Padded, since a sliver of desk at the picture's edge is as thin as a stroke.
    light = ndimage.grey_closing(np.pad(small, RIM, "edge"), THICKEST_STROKE)[RIM:-RIM, RIM:-RIM]
    brightest = np.percentile(light, 90)
    labels, count = ndimage.label(ndimage.morphological_gradient(light, 3) < EDGE * (light + brightest) / 2)
    if not count:
        return None
    paper = labels == 1 + np.bincount(labels.ravel(), light.ravel() ** 3)[1:].argmax()
    inside = ndimage.binary_fill_holes(ndimage.maximum_filter(paper, 3))
    # Paper that only fades into shade has no edge.
    around, count = ndimage.label(~inside)
    rims = around * ndimage.maximum_filter(inside, 3)
    steps = ndimage.mean(ndimage.morphological_gradient(light, 5), rims, range(1, count + 1))
    shade = np.append(False, np.asarray(steps) < 2 * EDGE * brightest)[around]
    paper, inside = paper | shade, inside | shade
    darker, lighter = (np.sum(way * (small[inside] / light[paper].mean() - 1) > PRINT) for way in (-1, 1))
    return Sheet(inside, paper, light, labels) if paper.mean() > SMALLEST and lighter <= darker / 10 else None
