"""A page's glyphs and how each is painted, through PDFium."""

import ctypes
from typing import Any

import numpy as np
import pypdfium2.raw as raw

from chunkwright.ingest.pdf.graphics.geometry import Flags, Floats, Indexes, Matrix
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.display_list import DisplayList, TextObjects
from chunkwright.ingest.pdf.pdfium.fonts import describe
from chunkwright.ingest.pdf.pdfium.unmapped import HYPHEN, identify_unmapped
from chunkwright.ingest.pdf.text.glyphs import Codes, Glyphs, TextState, is_blank
from chunkwright.ingest.pdf.text.overprint import LEAST_SHIFT, emboldened
from chunkwright.ingest.pdf.text.styles import MarkedContent, hangs, text_state
from chunkwright.layout.geometry import Rect

_OTHER_HYPHEN = 0xFFFE  # in the text as a whole
_COPY_LAGS = range(1, 6)  # PDFium drops a text object that repeats one of the five before it
SAME_EXTENT = 0.02  # points
FARTHEST_COPY = 0.4  # of the height of its ink
JUMP = 0.1  # of a glyph's height

_OUTLINED = raw.FPDF_TEXTRENDERMODE_STROKE


def read_glyphs(text_page: Any, display_list: DisplayList) -> Glyphs:
    codes = _codes(text_page.raw)
    identify_unmapped(codes, native.address(text_page.page.pdf.raw), native.address(text_page.raw))
    glyphs = _read(text_page.raw, display_list, codes, [])
    if any(map(hangs, glyphs.states)):
        # Some of TeX's tall brackets have the codes of white space.
        blanks = np.setdiff1d(np.arange(len(codes)), glyphs.source)
        x0, top, x1, bottom = read_ink(text_page.raw, display_list, blanks).T
        if inked := blanks[(x1 > x0) & (bottom - top > 2 * (x1 - x0))].tolist():
            return _read(text_page.raw, display_list, codes, inked)
    return glyphs


def _read(text_page: Any, display_list: DisplayList, codes: Codes, inked: list[int]) -> Glyphs:
    handle, blank = native.address(text_page), is_blank(codes)
    blank[inked] = False
    places = np.flatnonzero(~blank) if len(display_list.texts.objects) else np.zeros(0, np.intp)
    # A line break that PDFium guesses is no space: it also guesses them around an exponent.
    spaced = np.concatenate([[True], blank & (codes != 10) & (codes != 13)])[places]
    corners = native.char_boxes(handle, places.tolist())
    display = display_list.containers[0].to_page
    boxes = display.all_bounds(corners)
    unset = np.zeros_like(spaced)
    if not len(places):
        none = places
        return Glyphs([], codes[none], boxes, spaced, none, np.zeros(0), none, none, unset, unset, none)

    under, over = _repeats(display_list.texts)
    asked = np.arange(len(places)) if len(under) else _possible_starts(corners, spaced)
    found = _text_numbers(handle, places[asked], display_list.texts)
    changed = np.concatenate([[True], found[1:] != found[:-1]])
    firsts, texts = asked[changed], found[changed]
    topmost = _topmost(texts, under, over, len(display_list.texts.objects))
    heights = (boxes[firsts, 2:] - boxes[firsts, :2]).max(axis=1)  # a minus is as wide as a letter is high
    states, state, baseline, font = read_text_states(handle, places[firsts], topmost, heights, display_list)
    run = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(places)))
    depth, copied = display_list.texts.depth[topmost], topmost != texts
    glyphs = Glyphs(
        states,
        codes[places],
        boxes,
        spaced,
        state[run],
        baseline[run],
        depth[run],
        places,
        copied[run],
        unset,
        font[run],
    )
    if copied.any():
        shift = np.abs(display_list.texts.boxes[topmost] - display_list.texts.boxes[texts]).max(axis=1)
        glyphs = glyphs.restyled(shift[run] > LEAST_SHIFT * glyphs.size, emboldened)
    return _without_surrogates(glyphs)


def read_ink(text_page: Any, display_list: DisplayList, places: Indexes) -> Floats:
    """The tight boxes of a few glyphs. Their usual ones are as tall as the font claims to be."""
    corners = native.char_ink(native.address(text_page), places.tolist())[:, (0, 3, 1, 2)]
    return display_list.containers[0].to_page.all_bounds(corners)


def _codes(text_page: Any) -> Codes:
    count = max(0, raw.FPDFText_CountChars(text_page))
    buffer = np.zeros(2 * count + 2, np.uint16)
    written = raw.FPDFText_GetText(
        text_page, 0, count, buffer.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))
    )
    if written == count + 1:
        codes = buffer[:count].astype(np.uint32)
    else:  # the text as a whole leaves some glyphs out, and so no longer lines up with their boxes
        codes = np.array(native.char_codes(native.address(text_page), range(count)), np.uint32)
    codes[codes == _OTHER_HYPHEN] = HYPHEN
    return codes


def _possible_starts(corners: Floats, spaced: Flags) -> Indexes:
    """Many files draw each glyph as an object of its own, so one that carries on a word is not asked."""
    left, top, right, bottom = corners.T
    fresh = spaced.copy()
    fresh[0] = True
    fresh[1:] |= (top[1:] != top[:-1]) | (bottom[1:] != bottom[:-1])
    fresh[1:] |= (left[1:] < left[:-1]) | (left[1:] - right[:-1] > JUMP * (top - bottom)[1:])
    return np.flatnonzero(fresh)


def _text_numbers(handle: int, places: Indexes, texts: TextObjects) -> Indexes:
    objects = np.array(native.char_objects(handle, places.tolist()), np.intp)
    order = np.argsort(texts.objects)
    return order.take(np.searchsorted(texts.objects[order], objects), mode="clip")


def _repeats(texts: TextObjects) -> tuple[Indexes, Indexes]:
    """Pairs of text objects with the same extent in nearly the same place."""
    x0, top, x1, bottom = texts.boxes.T
    width, height = x1 - x0, bottom - top
    reach = np.minimum(FARTHEST_COPY * height, width / 2)
    near = [np.flatnonzero(np.abs(x0[lag:] - x0[:-lag]) < reach[lag:]) for lag in _COPY_LAGS]
    under = np.concatenate(near)
    over = under + np.repeat(_COPY_LAGS, [len(found) for found in near])
    same = np.abs(top[under] - top[over]) < FARTHEST_COPY * height[over]
    same &= np.abs(width[under] - width[over]) + np.abs(height[under] - height[over]) < SAME_EXTENT
    return under[same], over[same]


def _topmost(texts: Indexes, under: Indexes, over: Indexes, count: int) -> Indexes:
    """Of a string printed several times PDFium keeps the first copy, but it is the last that shows."""
    if not len(under):
        return texts
    kept = np.zeros(count, bool)
    kept[texts] = True
    dropped = ~kept[over]
    last = np.arange(count)
    np.maximum.at(last, under[dropped], over[dropped])
    return last[texts]


def _without_surrogates(glyphs: Glyphs) -> Glyphs:
    codes = glyphs.codes
    pairs = np.flatnonzero((codes[:-1] >> 10 == 0x36) & (codes[1:] >> 10 == 0x37))
    if not len(pairs):
        return glyphs
    codes[pairs] = 0x10000 + ((codes[pairs] & 0x3FF) << 10) + (codes[pairs + 1] & 0x3FF)
    return glyphs.only(np.delete(np.arange(len(codes)), pairs + 1))


def read_text_states(
    handle: int, places: Indexes, texts: Indexes, heights: Floats, display_list: DisplayList
) -> tuple[list[TextState], Indexes, Floats, Indexes]:
    """The states, and the state, baseline and font of the run that starts at each place."""
    display, indexes = display_list.containers[0].to_page, places.tolist()
    objects, containers = (
        display_list.texts.objects[texts].tolist(),
        display_list.texts.container[texts].tolist(),
    )
    handles = list(map(native.text_font, objects))
    settings = zip(
        handles,
        map(native.text_render_mode, objects),
        native.char_sizes(handle, indexes),
        *native.char_matrices(handle, indexes).T.tolist(),
        native.colors(objects).tolist(),
        _clips(objects, containers, display_list),
        _marks(objects, containers, display_list),
        strict=True,
    )
    first_with: dict[tuple[Any, ...], int] = {}
    firsts = list(map(first_with.setdefault, settings, range(len(objects))))

    fonts = {font: describe(font) for font in {setting[0] for setting in first_with}}
    states: dict[TextState, int] = {}
    number_at = np.zeros(len(objects), np.intp)
    for (font, mode, size, a, b, c, d, color, clip, marked), first in first_with.items():
        if mode == _OUTLINED:
            color = int(native.colors([objects[first]], stroke=True)[0])
        em = Matrix(size * a, size * b, size * c, size * d, 0, 0).then(display)
        state = text_state(
            fonts[font], em, float(heights[first]), mode, color & 0xFFFFFF, (color >> 24) / 255
        )
        number_at[first] = states.setdefault(TextState(*state[:4], clip, *marked), len(states))
    numbers = number_at[firsts]

    x, y = native.char_origins(handle, indexes).T
    sideways = np.array([state.turns % 2 for state in states], bool)[numbers]
    a, b, c, d, e, f = display
    return list(states), numbers, np.where(sideways, a * x + c * y + e, b * x + d * y + f), np.array(handles)


def _clips(objects: list[int], containers: list[int], display_list: DisplayList) -> list[Rect | None]:
    """None where nothing is cut off. PDFium has already dropped most clips that cut nothing."""
    page = display_list.containers[0].clip
    own = [None if container.clip == page else container.clip for container in display_list.containers]
    clips = list(map(own.__getitem__, containers))
    for number, count in enumerate(map(native.clip_path_count, map(native.object_clip, objects))):
        if count > 0:
            container = display_list.containers[containers[number]]
            clip = display_list.paths.clip(objects[number], container.to_page, container.clip)
            clips[number] = None if clip == page else clip
    return clips


def _marks(objects: list[int], containers: list[int], display_list: DisplayList) -> list[MarkedContent]:
    outer = [container.marked for container in display_list.containers]
    return [
        display_list.marks.of(item, count, outer[container]) if count > 0 else outer[container]
        for item, container, count in zip(objects, containers, map(native.mark_count, objects), strict=True)
    ]
