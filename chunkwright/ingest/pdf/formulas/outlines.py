"""Which stretched sign a glyph is, or which piece of one, from the course of its stroke.

Such signs come in every height, so no picture of one is like the rest. What they keep is where the stroke
lies from side to side, as it goes down.
"""

import numpy as np

from chunkwright.ingest.pdf.graphics.geometry import Flags, Floats

# Shares of the glyph's width or height.
SOLID = 0.8
ARM = 0.75  # the least that a square bracket's end spans
STRAIGHT = 0.12  # by which a stem may wander
WORST_FIT = 0.14
LEAST_WIDE = 0.55  # of the height of a sum or a product
FEWEST_ROWS = 12  # pixels

_DOWN = np.linspace(0.02, 0.98, 49)
_FROM_MIDDLE = np.abs(2 * _DOWN - 1)
# From 0 at the left to 1 at the right, each with the sign that its mirror image is.
_COURSES: list[tuple[str, Floats]] = [
    *(("()", _FROM_MIDDLE**bow) for bow in (1.8, 2.5, 3.5)),
    ("⟨⟩", _FROM_MIDDLE),
    *(("{}", np.interp(_FROM_MIDDLE, [0, bend, 1 - bend, 1], [0, 0.5, 0.5, 1])) for bend in (0.1, 0.25)),
    *(("⎨⎬", np.interp(_FROM_MIDDLE, [0, bend], [0, 1])) for bend in (0.15, 0.35)),
    *(("⎛⎞", (1 - _DOWN) ** bow) for bow in (2.5, 4, 8)),
    *(("⎝⎠", _DOWN**bow) for bow in (2.5, 4, 8)),
    ("/\\", 1 - _DOWN),
    *(("∫ ", np.interp(_DOWN, [0, 0.1, 0.9, 1], [1, 0.5 + lean, 0.5 - lean, 0])) for lean in (0.03, 0.2)),
]


def sign_drawn(ink: Flags) -> str:
    """`ink` is a picture with no margin. Empty where it is none of them."""
    tall, wide = ink.shape
    if tall < FEWEST_ROWS:
        return ""
    if ink.mean() > SOLID:
        return "|" if tall > 2 * wide else ""
    inked = np.flatnonzero(ink.any(axis=1))  # a neighbour may have been cut out of it
    if len(inked) < SOLID * tall:
        return ""
    rows = ink[inked[np.searchsorted(inked, (_DOWN * tall).astype(int))]]
    left, right = rows.argmax(axis=1) / wide, 1 - rows[:, ::-1].argmax(axis=1) / wide
    strokes = (np.diff(rows, prepend=False, axis=1) & rows).sum(axis=1)
    end = max(2, tall // 16)
    has_top, has_foot = (part.mean(axis=1).max() > ARM for part in (ink[:end], ink[-end:]))
    body = slice(len(rows) // 6, -len(rows) // 6)
    if np.ptp(left[body]) < STRAIGHT > np.ptp(right[body]):
        if (strokes[body] == 2).all():
            return ("∏" if wide > LEAST_WIDE * tall else "") if has_top else "" if has_foot else "‖"
        is_square = np.ptp(left[3:-3]) < STRAIGHT > np.ptp(right[3:-3]) and (strokes == 1).all()
        if is_square and (has_top or has_foot) and min(left[body].max(), 1 - right[body].min()) < STRAIGHT:
            signs = "[]" if has_top and has_foot else "⌈⌉" if has_top else "⌊⌋"
            return signs[bool(left[body].max() > 1 - right[body].min())]
    half = len(rows) // 2
    if has_top and has_foot and wide > LEAST_WIDE * tall:
        return "∑" if left[half] > 2 * STRAIGHT and right[half] < ARM and strokes[half] == 1 else ""
    # A root's long stroke rises to the right corner, and its hook begins in the left of its lower part.
    has_hook = left[-1] > STRAIGHT > left[half // 2 : -1].min() and strokes[half:].max() > 1
    if left[0] > ARM and has_hook:
        return "√"
    return _by_course((left + right) / 2) if np.mean(strokes == 1) > SOLID else ""


def _by_course(centres: Floats) -> str:
    if np.ptp(centres) < 2 * STRAIGHT:
        return ""
    course = (centres - centres.min()) / np.ptp(centres)
    misfit, sign = min(
        (float(np.sqrt(np.mean((own - usual) ** 2))), sign)
        for signs, usual in _COURSES
        for sign, own in zip(signs, (course, 1 - course), strict=True)
    )
    return sign.strip() if misfit < WORST_FIT else ""
