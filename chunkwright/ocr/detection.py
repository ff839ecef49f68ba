"""Where a photograph has writing, by the detection model in RapidOCR's wheel."""

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from PIL import Image
from scipy import ndimage

from chunkwright.layout.geometry import Rect
from chunkwright.ocr.engine import FoundLine, Pixels

# In pixels, as the model sees the picture.
GRID, THINNEST_CORE = 32, 3
# The chances that it gives.
CORE, LIKELY = 0.3, 0.6
GROWTH = 1.6  # it marks a line's core, which lacks so much of its area over its perimeter on each side
OBLONG = 1.5  # a rounder core has no direction
STEEPEST = 45  # degrees


def lines_in(grey: Pixels, side: int, model: InferenceSession) -> list[FoundLine]:
    if min(grey.shape) < GRID / 2:
        return []
    picture, scale = Image.fromarray(grey), min(1, side / max(grey.shape))
    wide, high = (GRID * max(1, round(scale * length / GRID)) for length in picture.size)
    small = np.asarray(picture.resize((wide, high), Image.Resampling.BILINEAR), np.float32) / 127.5 - 1
    chances = model.run(None, {model.get_inputs()[0].name: np.tile(small, (1, 3, 1, 1))})[0][0, 0]
    lines = []
    for down, across in ndimage.value_indices(ndimage.label(chances > CORE)[0], ignore_value=0).values():
        chance = float(chances[down, across].mean())
        if min(np.ptp(down), np.ptp(across)) >= THINNEST_CORE and chance > LIKELY:
            core = (across + 0.5) * picture.width / wide + 1j * (down + 0.5) * picture.height / high
            lines.append(FoundLine(*_cut_out(picture, core), chance))
    return lines


def _cut_out(picture: Image.Image, core: NDArray[np.complex128]) -> tuple[Rect, Pixels]:
    """Levelled by the tilt at which its core has the smallest box."""
    ways = np.exp(1j * np.radians(np.arange(-STEEPEST, STEEPEST, 0.5)))
    turned = core[:: 1 + len(core) // 2000] / ways[:, None]
    lengths, heights = np.ptp(turned.real, axis=1), np.ptp(turned.imag, axis=1)
    best = (lengths * heights).argmin()
    sides = lengths[best], heights[best]
    way = ways[best] if max(sides) > OBLONG * min(sides) else 1 + 0j
    level = core / way
    length, height = np.ptp(level.real) + 1, np.ptp(level.imag) + 1
    margin = GROWTH * length * height / (2 * (length + height))
    length, height = round(length + 2 * margin), round(height + 2 * margin)
    start = complex(level.real.min() - margin, level.imag.min() - margin)
    corners = way * (start + np.array([0, 1j * height, length + 1j * height, length]))
    xs, ys = corners.real.clip(0, picture.width), corners.imag.clip(0, picture.height)
    quad = np.column_stack([corners.real, corners.imag]).ravel().tolist()
    box = Rect(int(xs.min()), int(ys.min()), int(xs.max()), int(ys.max()))
    ground = int(np.median(np.asarray(picture.crop(box))))
    line = picture.transform(
        (length, height), Image.Transform.QUAD, quad, Image.Resampling.BICUBIC, 1, ground
    )
    return box, np.asarray(line)
