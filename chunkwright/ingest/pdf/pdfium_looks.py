"""How each run of a page's glyphs is painted, through PDFium."""

from typing import Any

import numpy as np
import pypdfium2.raw as raw

from chunkwright.ingest.pdf import batches, native
from chunkwright.ingest.pdf.fonts import look_of
from chunkwright.ingest.pdf.glyphs import Floats, Indexes, Look
from chunkwright.ingest.pdf.marked import Marked
from chunkwright.ingest.pdf.matrix import Matrix
from chunkwright.ingest.pdf.pdfium_fonts import describe
from chunkwright.ingest.pdf.pdfium_objects import Scene
from chunkwright.layout.geometry import Rect

_OUTLINED = raw.FPDF_TEXTRENDERMODE_STROKE


def read_looks(
    handle: int, places: Indexes, texts: Indexes, heights: Floats, scene: Scene
) -> tuple[list[Look], Indexes, Floats]:
    """The looks, and the look and baseline of the run that starts at each place."""
    display, indexes = scene.frames[0].to_page, places.tolist()
    objects, frames = scene.texts.objects[texts].tolist(), scene.texts.frame[texts].tolist()
    states = zip(
        map(native.text_font, objects),
        map(native.text_render_mode, objects),
        batches.char_sizes(handle, indexes),
        *batches.char_matrices(handle, indexes).T.tolist(),
        batches.colors(objects).tolist(),
        _clips(objects, frames, scene),
        _marks(objects, frames, scene),
        strict=True,
    )
    first_with: dict[tuple[Any, ...], int] = {}
    firsts = list(map(first_with.setdefault, states, range(len(objects))))

    fonts = {font: describe(font) for font in {state[0] for state in first_with}}
    looks: dict[Look, int] = {}
    number_at = np.zeros(len(objects), np.intp)
    for (font, mode, size, a, b, c, d, color, clip, marked), first in first_with.items():
        if mode == _OUTLINED:
            color = int(batches.colors([objects[first]], stroke=True)[0])
        em = Matrix(size * a, size * b, size * c, size * d, 0, 0).then(display)
        look = look_of(fonts[font], em, float(heights[first]), mode, color & 0xFFFFFF, (color >> 24) / 255)
        number_at[first] = looks.setdefault(Look(*look[:4], clip, *marked), len(looks))
    numbers = number_at[firsts]

    x, y = batches.char_origins(handle, indexes).T
    sideways = np.array([look.turns % 2 for look in looks], bool)[numbers]
    a, b, c, d, e, f = display
    return list(looks), numbers, np.where(sideways, a * x + c * y + e, b * x + d * y + f)


def _clips(objects: list[int], frames: list[int], scene: Scene) -> list[Rect | None]:
    """None where nothing is cut off. PDFium has already dropped most clips that cut nothing."""
    page = scene.frames[0].clip
    own = [None if frame.clip == page else frame.clip for frame in scene.frames]
    clips = list(map(own.__getitem__, frames))
    for number, count in enumerate(map(native.clip_path_count, map(native.object_clip, objects))):
        if count > 0:
            frame = scene.frames[frames[number]]
            clip = scene.paths.clip(objects[number], frame.to_page, frame.clip)
            clips[number] = None if clip == page else clip
    return clips


def _marks(objects: list[int], frames: list[int], scene: Scene) -> list[Marked]:
    outer = [frame.marked for frame in scene.frames]
    return [
        scene.marks.of(item, count, outer[frame]) if count > 0 else outer[frame]
        for item, frame, count in zip(objects, frames, map(native.mark_count, objects), strict=True)
    ]
