"""A picture -> how far each pixel stands out from its ground, be that paper, shading or a dark band."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chunkwright.layout.content import Fill
from chunkwright.layout.geometry import Rect, height, width
from chunkwright.ocr.engine import Pixels

INK = 45  # grey levels from the ground; show-through and JPEG noise are fainter
SOLID_INK = 128
EVEN = 14
DARKEST_TINT = 160  # a grey level; type on it is never white
TINT_EDGE = 5  # samples
ALONG_ROWS = 20  # times nearer than across them
SMALLEST_GROUND = 150  # samples
PREVAILING = 0.3  # of an area
BARE = 0.25  # of a band has no type on it
# In pixels at 200 dpi.
STEP = 4
WIDEST_LETTER = 130
THINNEST_PANEL, TALLEST_BAND = 28, 200
SMALLEST_PICTURE = 110
SEAL_SIZES = range(150, 600)
SOLID_IN_SEAL = 0.08  # of its box
REDNESS = 40  # levels above green and blue


def spans(flags: NDArray[np.bool_] | np.bool_) -> NDArray[np.intp]:
    """The start and end of each run."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def without_seals(picture: Image.Image) -> Pixels:
    """Grey levels. A round red seal all but vanishes from the red channel, and leaves what it covers."""
    grey = np.array(picture.convert("L"))
    if picture.mode != "RGB":
        return grey
    small = np.asarray(picture.reduce(STEP), np.int16)
    red = small[..., 0] - np.maximum(small[..., 1], small[..., 2]) > REDNESS
    if not red.any():
        return grey
    labels, _ = ndimage.label(ndimage.maximum_filter(red, 5))
    for rows, columns in ndimage.find_objects(labels):
        height, width = (STEP * (span.stop - span.start) for span in (rows, columns))
        if height in SEAL_SIZES and 0.6 < width / height < 2.2 and _is_line_art(red[rows, columns]):
            box = (STEP * columns.start, STEP * rows.start, STEP * columns.stop, STEP * rows.stop)
            place = grey[box[1] : box[3], box[0] : box[2]]
            channels = np.asarray(picture.crop(box), np.int16)[: len(place), : place.shape[1]]
            place[:] = np.clip(2 * channels[..., 0] - channels[..., 1], 0, np.percentile(place, 90))
    return grey


def _is_line_art(red: NDArray[np.bool_]) -> bool:
    """Unlike a red sign with words on it."""
    return bool(red.mean() < 0.6 and ndimage.minimum_filter(red, 5).mean() < SOLID_IN_SEAL)


def contrast_of(grey: Pixels) -> Pixels:
    """Where a tint meets paper, either may be the ground, and so may any level between them."""
    ground = _ground(grey)
    is_light = ground > DARKEST_TINT
    darkest, lightest = (
        np.asarray(
            Image.fromarray(np.where(is_light, near, ground)).resize(
                grey.shape[::-1], Image.Resampling.NEAREST
            )
        )
        for near in (
            ndimage.minimum_filter(np.where(is_light, ground, np.uint8(255)), TINT_EDGE),
            ndimage.maximum_filter(ground, TINT_EDGE),
        )
    )
    contrast: Pixels = np.maximum(np.maximum(grey, darkest) - grey, grey - np.minimum(grey, lightest))
    return contrast


def with_large_type(contrast: Pixels, grey: Pixels, panels: list[Fill]) -> Pixels:
    """The strokes of very large type are wide enough to be taken for ground, and are put back."""
    paper = np.uint8(np.median(grey[::8, ::8]))
    against_paper = np.maximum(grey, paper) - np.minimum(grey, paper)
    for panel in panels:
        if width(panel) > WIDEST_LETTER:
            against_paper[int(panel.top) : int(panel.bottom), int(panel.x0) : int(panel.x1)] = 0
    return np.where(against_paper > SOLID_INK, against_paper, contrast)


def _ground(grey: Pixels) -> Pixels:
    """Each pixel takes the level of the nearest wide, even area, looking along its row before across."""
    half = np.asarray(Image.fromarray(grey).reduce(STEP // 2))
    padded, level = np.pad(half, 1, "edge"), half[::2, ::2]
    around = [padded[y::2, x::2][: len(level), : level.shape[1]] for y in range(3) for x in range(3)]
    spread = np.maximum.reduce(around) - np.minimum.reduce(around)
    labels, _ = ndimage.label(spread < max(EVEN, 2.5 * np.percentile(spread, 25)))
    wide = [False]
    for number, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        length = STEP * max(rows.stop - rows.start, columns.stop - columns.start)
        wide.append(length > WIDEST_LETTER and (labels[rows, columns] == number).sum() > SMALLEST_GROUND)
    even = np.array(wide)[labels]
    # The gaps between words, and small cells, are even too, but count only in a shade known to be ground.
    shades = np.bincount(level[even], minlength=256) > SMALLEST_GROUND
    even |= (labels > 0) & shades[level] & (level > INK * 2)
    if not even.any():
        return np.full_like(level, np.median(level))
    ground = _nearest(level, even)
    # A band's first word may stand nearer to the paper beside it than to any wide part of the band.
    if (dark := even & (level <= DARKEST_TINT)).any():
        bands, _ = ndimage.label(_bands(level))
        for number, place in enumerate(ndimage.find_objects(bands), 1):
            own = bands[place] == number
            if STEP * len(own) < TALLEST_BAND and (own & dark[place]).sum() > BARE * own.sum():
                ground[place][own] = _nearest(level[place], own & even[place])[own]
    return ground


def _nearest(level: Pixels, even: NDArray[np.bool_]) -> Pixels:
    places = ndimage.distance_transform_edt(
        ~even, (ALONG_ROWS, 1), return_distances=False, return_indices=True
    )
    return np.asarray(level[places[0], places[1]])


def _bands(level: Pixels) -> NDArray[np.bool_]:
    """The dark areas that are wider than any letter, with the light type on them."""
    dark = ndimage.binary_fill_holes(level <= DARKEST_TINT)
    is_type = ndimage.minimum_filter(ndimage.maximum_filter(level <= DARKEST_TINT, TINT_EDGE), TINT_EDGE)
    size = THINNEST_PANEL // STEP, WIDEST_LETTER // STEP | 1
    return np.asarray(ndimage.maximum_filter(ndimage.minimum_filter(dark & is_type, size), size))


def solid_areas(grey: Pixels) -> tuple[list[Rect], list[Fill], list[Rect]]:
    """The pictures; the shaded panels, in which one level prevails; and the rest, such as stacked bars."""
    small = np.asarray(Image.fromarray(grey).reduce(STEP))
    paper = np.bincount(small.ravel()).argmax()
    solid = ndimage.minimum_filter(np.abs(small - paper) > EVEN, THINNEST_PANEL // STEP)
    labels, _ = ndimage.label(ndimage.maximum_filter(solid, THINNEST_PANEL // STEP))
    pictures, panels, bars = [], [], []
    for number, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        box = Rect(STEP * columns.start, STEP * rows.start, STEP * columns.stop, STEP * rows.stop)
        own = labels[rows, columns] == number
        if max(width(box), height(box)) < 2 * THINNEST_PANEL or own.mean() < 0.5:
            continue
        levels = np.convolve(np.bincount(small[rows, columns][own], minlength=256), np.ones(9), "same")
        if levels.max() > PREVAILING * own.sum():
            panels.append(Fill(*box, 0x010101 * int(levels.argmax())))
        elif min(width(box), height(box)) >= SMALLEST_PICTURE:
            pictures.append(box)
        else:
            bars.append(box)
    return pictures, panels, bars
