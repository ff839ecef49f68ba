"""A photograph of a page -> the page as a scanner would have seen it."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from PIL import Image
from scipy import ndimage

from chunkwright.layout.geometry import Rect
from chunkwright.ocr.engine import Pixels
from chunkwright.ocr.sheet import PAPER, STEP, find_sheet
from chunkwright.ocr.warp import Grain, Points, swapped

NODES = 33  # along each side of a mesh
LARGEST = 1.5  # times the picture's sides


def flattened(grey: Pixels, find_words: Callable[[Pixels], list[Rect]]) -> tuple[Pixels, Points] | None:
    """The page, in the picture's proportions, and where its mesh lies, in shares of the picture's sides.

    None for a flat scan, and for a picture of no page.
    """
    sheet = find_sheet(grey)
    if not sheet or not (sheet.is_unevenly_lit or Grain(sheet.without_desk(grey, sheet.shade)).is_warped):
        return None
    lit = sheet.evenly_lit(grey)
    if not (warp := Grain(sheet.without_desk(lit)).warp()):
        return None
    if not sheet.inside.all():
        sheet = sheet.with_labels(find_words(sheet.desk(grey)))
    size, side = complex(*grey.shape[::-1]), max(grey.shape)
    upright = swapped if warp.sideways else np.asarray
    rows, columns = np.nonzero(sheet.inside & ~ndimage.binary_erosion(sheet.inside))
    rim = upright(warp.to_page(upright((STEP * (columns + 1j * rows + 0.5 + 0.5j) - size / 2) / side))) * side
    low, high = complex(rim.real.min(), rim.imag.min()), complex(rim.real.max(), rim.imag.max())
    frame = size * max((high - low).real / size.real, (high - low).imag / size.imag)
    steps = np.linspace(-0.5, 0.5, NODES)
    nodes = (low + high) / 2 + frame.real * steps + 1j * frame.imag * steps[:, None]
    mesh = upright(warp.to_picture(upright(nodes / side))) * side + size / 2
    mesh = mesh.real / size.real + 1j * mesh.imag / size.imag
    return sampled(Image.fromarray(sheet.without_desk(lit)), mesh, min(LARGEST, abs(frame) / abs(size))), mesh


def sampled(picture: Image.Image, mesh: Points, zoom: float = 1.0) -> Pixels:
    """What lies under the mesh, stretched to a rectangle."""
    xs, ys = (np.linspace(0, zoom * end, len(mesh)).round().astype(int).tolist() for end in picture.size)
    nodes = np.dstack([mesh.real, mesh.imag]) * picture.size
    quads = [
        ((x0, top, x1, bottom), nodes[[r, r + 1, r + 1, r], [c, c, c + 1, c + 1]].ravel().tolist())
        for r, (top, bottom) in enumerate(pairwise(ys))
        for c, (x0, x1) in enumerate(pairwise(xs))
        if x0 < x1 and top < bottom
    ]
    flat = picture.transform(
        (xs[-1], ys[-1]), Image.Transform.MESH, quads, Image.Resampling.BICUBIC, 1, PAPER
    )
    return np.asarray(flat)
