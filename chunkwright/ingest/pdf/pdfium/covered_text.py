"""Which glyphs their covers hide, found by drawing that part of the page with and without its text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from chunkwright.ingest.pdf.graphics.colors import INDISTINCT, channels
from chunkwright.ingest.pdf.graphics.geometry import Flags, Floats, Indexes, batches, ranges
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.display_list import DisplayList
from chunkwright.ingest.pdf.text.glyphs import Glyphs, spelled, stretches
from chunkwright.ingest.pdf.visibility.covers import BACKGROUND, DARK, Concealed, Suspects, cores_of
from chunkwright.layout.geometry import area
from chunkwright.model.han import FIRST_CJK_CODE

Pixels = NDArray[np.uint8]

SCALE, LONGEST_SIDE = 1.5, 2400  # pixels to a point, and along the whole page
MOST_GROUPS = 6  # of glyphs that are drawn apart
MOST_PIXELS = 200_000  # of glyphs, measured at a time
INKED = 64  # of 255, in opacity
INDISTINCT_ON_DARK = 32
CONTRAST = 100  # between text and its ground, past which it plainly shows
# Shares of a glyph's ink that show. A marker pen leaves the tips of tall letters.
PARTLY_SHOWN, HARDLY_SHOWN, NOT_SHOWN = 0.6, 0.3, 0.05
# Standard deviations of grey, of 255.
FLAT, PRINTED = 6.0, 20.0
PAPER = 128  # the least mean grey of print on paper
BLACKED_OUT, LABELLED = 0.98, 0.7  # shares of dark pixels; a mark may carry a label in white
MOST_OF_A_WORD = 0.6
SHORTEST_MARK = 0.6  # ems; anything shorter may be the stem of a scanned letter
ON_PRINT, SHORTEST_LAYER = 0.6, 20  # a share of a layer's glyphs, and their number
SAME_SHAPE = 0.6  # the correlation of a word's ink with a picture or outlines of that word
_FIRST_CLIPPING_MODE = raw.FPDF_TEXTRENDERMODE_FILL_CLIP


@contextmanager
def left_out(objects: Iterable[int]) -> Iterator[None]:
    objects = list(objects)
    for item in objects:
        native.set_active(item, 0)
    try:
        yield
    finally:
        for item in objects:
            native.set_active(item, 1)


class _Window:
    """The part of the page that holds some boxes."""

    def __init__(self, page: Any, display_list: DisplayList, boxes: Floats) -> None:
        self._page, size = page, display_list.containers[0].clip
        self._scale = min(SCALE, LONGEST_SIDE / max(size.x1, size.bottom, 1))
        self._whole = np.maximum(1, np.rint(np.array(size[2:]) * self._scale)).astype(np.intp)
        self._start = (boxes[:, :2].min(axis=0) * self._scale).clip(0, self._whole - 1).astype(np.intp)
        end = (boxes[:, 2:].max(axis=0) * self._scale + 1).clip(self._start + 1, self._whole)
        self._size = end.astype(np.intp) - self._start

    def draw(self, without: Iterable[int], *, ink_alone: bool = False) -> Pixels:
        """In colour with the annotations; or only how opaque it is, without them."""
        kind = raw.FPDFBitmap_BGRA if ink_alone else raw.FPDFBitmap_BGR
        size, place = self._size.tolist(), [*(-self._start).tolist(), *self._whole.tolist()]
        with closing(pdfium.PdfBitmap.new_native(*size, kind)) as bitmap, left_out(without):
            raw.FPDFBitmap_FillRect(bitmap, 0, 0, *size, 0 if ink_alone else 0xFFFFFFFF)
            raw.FPDF_RenderPageBitmap(bitmap, self._page, *place, 0, 0 if ink_alone else raw.FPDF_ANNOT)
            return np.array(bitmap.to_numpy()[..., 3] if ink_alone else bitmap.to_numpy())

    def sums(self, boxes: Floats, measure: Callable[..., Sequence[NDArray[Any]]], *images: Pixels) -> Floats:
        """A row for the boxes' areas, and one for each value that `measure` gives of the images' pixels."""
        edges = np.rint(boxes * self._scale) - np.tile(self._start, 2)
        edges[:, 2:] = np.maximum(edges[:, 2:], edges[:, :2] + 1)
        x0, top, x1, bottom = edges.clip(0, np.tile(self._size, 2)).astype(np.intp).T
        widths, heights = x1 - x0, bottom - top
        areas, sums = widths * heights, []
        for some in batches(areas, MOST_PIXELS):
            row_box = np.repeat(some, heights[some])
            places = ranges(ranges(top[some], heights[some]) * self._size[0] + x0[row_box], widths[row_box])
            values = measure(*(image.reshape(-1, *image.shape[2:]).take(places, axis=0) for image in images))
            seen = areas[some] > 0
            firsts = (areas[some].cumsum() - areas[some])[seen]
            sums.append(np.zeros((len(values), len(some))))
            sums[-1][:, seen] = [np.add.reduceat(each, firsts, dtype=float) for each in values]
        return np.vstack([areas, np.hstack(sums)])


def find_concealed(
    page: Any, text_page: Any, display_list: DisplayList, glyphs: Glyphs, suspects: Suspects
) -> Concealed:
    under = suspects.under_shape | suspects.under_picture
    numbers = np.flatnonzero(under | suspects.blending)
    word = np.unique(np.cumsum(glyphs.spaced | np.isinf(glyphs.gaps))[numbers], return_inverse=True)[1]
    some, under = glyphs.only(numbers), under[numbers]
    under_shape, under_picture, on_picture, _, certain, grounds = (flags[numbers] for flags in suspects)
    window = _Window(page, display_list, some.boxes)
    bare = window.draw(display_list.texts.objects.tolist())
    pixels, *tones = window.sums(cores_of(some), _tones, bare)
    level, square, dark = tones / np.maximum(1, pixels)

    unpainted = some.each([state.paint == "invisible" for state in some.states])
    objects = np.array(native.char_objects(native.address(text_page.raw), some.source.tolist()), np.intp)
    brightness = some.each([max(channels(state.style.color)) for state in some.states])
    stands_out = ~under & ~unpainted & (np.abs(level - brightness) > CONTRAST)
    ink, shown, likeness = stands_out.astype(float), stands_out.astype(float), np.zeros(len(numbers))
    doubted = ~unpainted & ~stands_out
    # Text typed over a cover is drawn apart from that beneath. Of a string printed twice, any copy may show.
    groups = np.where(some.overprinted, -1, np.unique(grounds, return_inverse=True)[1] % MOST_GROUPS)
    for group in np.unique(groups[doubted]).tolist():
        chosen = (groups == group) & doubted
        texts = objects[chosen] if group >= 0 else display_list.texts.objects
        traces = _traces(window, display_list, bare, texts, some.boxes[chosen], word[chosen])
        ink[chosen], shown[chosen], likeness[chosen] = traces
    unshown = _hardly_shown(some, numbers, ink, shown) | certain & (shown < NOT_SHOWN * ink)
    covered = unshown & (likeness < SAME_SHAPE)

    mean, mean_square = (np.bincount(word, each) / np.bincount(word) for each in (level, square))
    on_print = ((mean_square - mean**2 > PRINTED**2) & (mean > PAPER))[word]
    layer = unshown & (under_picture | on_picture)
    outnumbers = layer.sum() > len(glyphs.codes) / 2
    layer &= covered | outnumbers  # a page's layer is one, however well its type matches the print
    size = display_list.containers[0].clip
    is_scan = outnumbers or sum(map(area, display_list.drawing.images)) > BACKGROUND * area(size)
    layer &= is_scan and layer.sum() >= SHORTEST_LAYER and on_print[layer].mean() > ON_PRINT

    # Text with no ink of its own to follow, as in a font that this machine lacks, is judged by its place.
    flat = square - level**2 < FLAT**2
    blacked = (dark >= BLACKED_OUT) & (layer | unpainted | under | (brightness < DARK))
    marked = (layer | (ink == 0)) & (blacked | under_shape & (dark >= LABELLED))
    blank = (layer | unpainted) & under_shape & flat
    marked |= np.bincount(word, ~blank)[word] == 0
    marked = _long_enough(some, numbers, marked | (ink == 0) & certain)
    # A layer's letters are only roughly where the scan's are, so a mark seems to miss the ends of its word.
    mostly = (np.bincount(word, marked) > MOST_OF_A_WORD * np.bincount(word))[word]
    marked |= (layer | unpainted) & mostly & (some.codes < FIRST_CJK_CODE)
    concealed = Concealed(np.zeros_like(glyphs.spaced), np.zeros_like(glyphs.spaced))
    concealed.covered[numbers] = covered & ~layer | marked
    concealed.layer[numbers] = layer & outnumbers
    return concealed


def _greatest(image: Pixels) -> Pixels:
    return np.asarray(np.maximum(np.maximum(image[..., 0], image[..., 1]), image[..., 2]))


def _tones(bare: Pixels) -> Sequence[NDArray[Any]]:
    grey = _greatest(bare).astype(np.uint16)
    return grey, grey * grey, grey < DARK


def _inked_and_shown(opacity: Pixels, bare: Pixels, with_text: Pixels) -> Sequence[Flags]:
    change = _greatest(np.maximum(with_text, bare) - np.minimum(with_text, bare))
    inked = opacity > INKED
    return inked, inked & ((change > INDISTINCT_ON_DARK) | (change > INDISTINCT) & (_greatest(bare) >= DARK))


def _correlation_terms(opacity: Pixels, bare: Pixels) -> Sequence[NDArray[Any]]:
    x, y = opacity.astype(np.float32), bare.sum(axis=1, dtype=np.float32) / 3
    return x, y, x * x, y * y, x * y


def _traces(
    window: _Window, display_list: DisplayList, bare: Pixels, texts: Indexes, boxes: Floats, word: Indexes
) -> tuple[Floats, Floats, Floats]:
    """For each box: its pixels of ink, those that show, and how like its word the page looks without it."""
    # Text that clips what follows it is seen in that paint.
    drawn = {item for item in set(texts.tolist()) if native.text_render_mode(item) < _FIRST_CLIPPING_MODE}
    others = [item for item in display_list.texts.objects.tolist() if item not in drawn]
    opacity = window.draw([*others, *display_list.painted], ink_alone=True)
    _, ink, shown = window.sums(boxes, _inked_and_shown, opacity, bare, window.draw(others))

    likeness = np.zeros(len(boxes))
    if (doubted := shown < PARTLY_SHOWN * ink).any():
        terms = window.sums(boxes[doubted], _correlation_terms, opacity, bare)
        n, sx, sy, xx, yy, xy = (np.bincount(word[doubted], term) for term in terms)
        spread = np.sqrt(np.maximum(1, (n * xx - sx * sx) * (n * yy - sy * sy)))
        likeness[doubted] = (np.abs(n * xy - sx * sy) / spread)[word[doubted]]
    return ink, shown, likeness


def _runs(flags: Flags, numbers: Indexes) -> Iterator[slice]:
    """Of flagged glyphs that follow one another on the page."""
    everywhere = np.zeros(numbers[-1] + 1, bool)
    everywhere[numbers] = flags
    for start, end in stretches(everywhere, 1):
        first = int(np.searchsorted(numbers, start))
        yield slice(first, first + end - start)


def _hardly_shown(some: Glyphs, numbers: Indexes, ink: Floats, shown: Floats) -> Flags:
    hidden = np.zeros_like(some.spaced)
    for run in _runs((shown < PARTLY_SHOWN * ink) | (ink == 0), numbers):
        # The line that strikes words through may well cover a hyphen.
        letters = np.array([spelled(code).isalnum() for code in some.codes[run, None]])
        if letters.any() and shown[run].sum() < HARDLY_SHOWN * ink[run].sum():
            inked = ink[run] > 0
            hidden[run] = inked | (inked.mean() > PARTLY_SHOWN)
        else:
            hidden[run] = letters & (shown[run] < NOT_SHOWN * ink[run])
    return hidden


def _long_enough(some: Glyphs, numbers: Indexes, marked: Flags) -> Flags:
    start, end = some.span
    ems = (end - start) / some.size
    kept = np.zeros_like(marked)
    for run in _runs(marked, numbers):
        kept[run] = ems[run].sum() >= SHORTEST_MARK
    return kept
