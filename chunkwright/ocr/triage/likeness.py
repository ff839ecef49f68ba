"""Which character a glyph looks like, whatever its typeface.

A glyph's edges go through a small network, which `scripts.glyph_likeness` fits to open fonts. What comes
out is compared with the same for each character, so no font need be installed.
"""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from pathlib import Path
from string import digits, punctuation
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.model.han import CJK_LETTER_RANGE, is_cjk
from chunkwright.ocr.triage.spelling import NO_CHARACTER, everyday_han, is_everyday

Vectors = NDArray[np.float32]  # a row for each glyph
Pictures = NDArray[np.uint8]  # each has a blank rim
Place = tuple[float, float, float]  # the width, bottom and top of a glyph's ink, in ems
NOWHERE = 0.0, 0.0, 0.0

TABLE = Path(__file__).with_name("likeness.npz")
FIRST_HAN = 0x4E00
EM = 20  # pixels, at which glyphs are drawn
ZONES = 6  # across and down, in each of which the edges that face each way are summed
MOST_STRETCH = 2.0  # so that a stem stays a stem
LEAST_SPREAD = 1.0  # pixels
_CENTRES = np.linspace(-1.65, 1.65, ZONES, dtype=np.float32)[:, None]  # in standard deviations of the ink
_SHARPNESS = np.float32(-3.4)
LEVELS = 24  # the length of a stored shape, whose numbers are whole
SLACK, SQUARE = 0.11, [[0.8], [1.25]]  # ems, beyond a usual width, and that of a Han character
_FULL_WIDTH = "，。、：；（）？！《》"
# Cosines. A glyph scores about 0.93 for its own character in any plain typeface, and 0.1 for another.
UNLIKE, LIKE, LIKE_LIGATURE, VERY_LIKE = 0.68, 0.65, 0.75, 0.82
MARGIN = 0.42  # by which another must be liker than its own
NARROW_MARGIN = 0.28  # where both are digits, or both signs, which typefaces vary less
LEAD = 0.14  # over the next, for it to be named
STRANGE = 0.45  # below it, a glyph that is like no other is still in doubt

# Some typefaces draw these alike.
_TWINS = (
    "0Oo〇○°Ø", "1Il|ı⌉", "/Il", "9g", "vνυ∨", "U∪", "aα", "×x✗χ", "ßβ", "тm", "иu", "пn", "дg∂",
    "-–—−_一", ".·•●▪■◆", "'‘’′`´,", '"“”″', ":;", "!¡", "(〔", ")〕", "<〈⟨", ">〉⟩", "、丶", "。∘", "□☐口",
    "~∼˜", "Δ△", "∑Σ", "∏Π", "∈ϵε", "φϕ", "∅Ø", "Λ∧^ˆ", "*∗⋆★", "√✓✔",
)  # fmt: skip
_BOXES = "□☐☒囗"  # which a font draws for what it lacks
_FIRST_LIGATURE = "\ufb00"
_LIKE_LATIN = re.compile("[ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοµ\u0400-\u04ff]")
_CJK_LETTER = re.compile(f"[{CJK_LETTER_RANGE}]")


class Grade(IntEnum):
    """How unlike its own character a glyph is."""

    FAINT = 1  # as a flourish may make it
    STRANGE = 2  # it is like no character
    OTHER = 3  # it is rather like another
    PLAIN = 4  # it is plainly another


class Look(NamedTuple):
    grade: Grade
    character: str = ""  # that other, where it can be only one


class _Table(NamedTuple):
    first: Vectors  # the network's layers
    bias: Vectors
    second: Vectors
    codes: NDArray[np.uint16]  # signs and letters, and then the ideographs in their order
    shapes: NDArray[np.int8]  # a row for each of them
    widths: Vectors  # of the former, the least and the most that is usual
    signs: dict[str, int]  # and their rows


def looks(claims: Sequence[str], pictures: Pictures, places: Sequence[Place]) -> list[Look | None]:
    """None for a glyph that may be what it claims."""
    table = _table()
    hidden = features(pictures, np.array(places, np.float32)) @ table.first + table.bias
    seen = unit(np.maximum(hidden, 0) @ table.second) / LEVELS
    own = (seen * table.shapes.take(list(map(_row, claims)), axis=0)).sum(axis=1)
    found: list[Look | None] = [None] * len(claims)
    for n, likeness in enumerate(own.tolist()):
        if (likeness < UNLIKE or _row(claims[n]) < 0) and pictures[n].any():
            found[n] = _look(claims[n], seen[n], places[n] != NOWHERE)
    return found


def has_odd_width(codes: NDArray[np.uint32], widths: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For their characters, in ems. That is far cheaper to know than a shape. No width suits a rare one."""
    least, most = _usual_widths()
    return np.asarray((widths < least.take(codes, mode="clip")) | (widths > most.take(codes, mode="clip")))


@cache
def _usual_widths() -> Vectors:
    table, bounds = _table(), np.zeros((2, 0x10000), np.float32)
    bounds[:, table.codes[: len(table.widths)]] = table.widths.T + SLACK * np.array([[-1], [1]])
    bounds[:, list(map(ord, everyday_han().union(_FULL_WIDTH)))] = SQUARE
    return bounds


def _look(claim: str, seen: Vectors, is_placed: bool) -> Look | None:
    table, forms = _table(), _forms(claim)
    own = float((table.shapes[forms] @ seen).max(initial=0))
    # Enlarged, a comma is a 9.
    if own >= UNLIKE or len(claim) != 1 or not (is_placed or claim.isalnum() or NO_CHARACTER.match(claim)):
        return None
    likeness = _all_shapes() @ seen
    near = np.flatnonzero(likeness > (best := float(likeness.max())) - LEAD)
    names = [chr(code) for code in table.codes[near[np.argsort(-likeness[near])]].tolist()]
    if (drawn := names[0]) in _BOXES:
        return None
    if not forms:
        return Look(Grade.PLAIN) if best > VERY_LIKE and _cannot_be(claim, names) else None
    is_akin = best > VERY_LIKE and any(claim in kind and drawn in kind for kind in (digits, punctuation))
    if best < max(LIKE, own + (NARROW_MARGIN if is_akin else MARGIN)):
        return Look(Grade.STRANGE if own < STRANGE else Grade.FAINT) if claim.isalnum() else None
    if drawn >= _FIRST_LIGATURE and best > LIKE_LIGATURE:  # a map often gives only one of its letters
        return Look(Grade.PLAIN, drawn)
    return Look(Grade.PLAIN, _only_one(claim, names)) if best > VERY_LIKE else Look(Grade.OTHER)


def _only_one(claim: str, names: list[str]) -> str:
    """Of the characters that a glyph is about as like, the likest first. Empty where the choice matters."""
    if _LIKE_LATIN.match(claim) or not (names := [name for name in names if not _LIKE_LATIN.match(name)]):
        return ""
    name, *others = names
    if not is_cjk(name):  # a few rare ideographs are only strokes
        others = [
            other
            for other in others
            if ord(other) < FIRST_HAN or is_everyday(other) or other >= _FIRST_LIGATURE
        ]
    if is_cjk(name) != is_cjk(claim) and (name + claim).isalpha():
        return ""
    if any(twin.isascii() and twin.isalnum() for twin in _twins(name)) and len(_twins(name)) > 1:
        return name if not others and name.isdigit() == claim.isdigit() else ""  # a 1 may be an l
    # It matters little which bullet or star it is.
    return (
        name if not others or (_twins(name).issuperset(others) and not any(map(str.isascii, names))) else ""
    )


def _twins(character: str) -> set[str]:
    return {character, *"".join(twins for twins in _TWINS if character in twins)}


def _cannot_be(claim: str, names: list[str]) -> bool:
    """For a character of unknown shape. Other alphabets share shapes with Latin, but none with Han."""
    if len(_twins(drawn := names[0])) > 1 or not "".join(names).isalnum():
        return False
    if NO_CHARACTER.match(claim):
        return drawn.isascii() or is_everyday(drawn)
    is_foreign = unicodedata.category(claim)[0] in "LMC" and not _CJK_LETTER.match(claim)
    return is_foreign and ord(drawn) >= FIRST_HAN and is_everyday(drawn)


@cache
def _forms(claim: str) -> list[int]:
    """The rows of all that it may be drawn as. Small capitals and raised figures are not wrong."""
    cases = {one for form in (claim, unicodedata.normalize("NFKC", claim)) for one in (form, form.swapcase())}
    return [row for one in cases for row in map(_row, _twins(one)) if row >= 0]


@cache
def _row(character: str) -> int:
    """-1 where its shape is unknown."""
    table = _table()
    if len(character) == 1 and FIRST_HAN <= ord(character) <= table.codes[-1]:
        return len(table.signs) + ord(character) - FIRST_HAN
    return table.signs.get(character, -1)


@cache
def _table() -> _Table:
    with np.load(TABLE) as saved:
        first, bias, second, codes, shapes, widths = (saved[name] for name in _Table._fields[:-1])
    signs = codes[: len(widths)].tolist()
    return _Table(
        first, bias, second, codes, shapes, widths, {chr(code): row for row, code in enumerate(signs)}
    )


@cache
def _all_shapes() -> Vectors:
    return _table().shapes.astype(np.float32)


def features(pictures: Pictures, places: Vectors) -> Vectors:
    ink = pictures.astype(np.float32)
    count, height, width = ink.shape
    # Pixels follow each other in one long row, since NumPy is slow over many short ones.
    flat, slopes = ink.reshape(-1), np.zeros((8, ink.size), np.float32)
    for slope, step in zip(slopes, (1, width, width + 1, width - 1), strict=False):
        np.subtract(flat[step:], flat[:-step], out=slope[:-step])
    np.abs(slopes[:4], out=slopes[4:])
    down, across = _zones(ink)
    sums = down[..., :height] @ slopes.reshape(8, count, height, width) @ across[..., :width].swapaxes(1, 2)
    edges = np.sqrt(np.abs(np.concatenate([sums[4:] + sums[:4], sums[4:] - sums[:4]])))
    edges = edges.swapaxes(0, 1).reshape(count, -1)
    edges -= edges.sum(axis=1, keepdims=True) / edges.shape[1]
    return np.concatenate([unit(edges), places], axis=1)


def _zones(ink: Vectors) -> Vectors:
    """For rows and for columns, the weight of each in each zone. They follow the ink's middle and spread."""
    count, height, width = ink.shape
    steps, ones = np.arange(max(height, width), dtype=np.float32), np.ones(max(height, width), np.float32)
    shares = np.zeros((2, count, len(steps)), np.float32)
    shares[0, :, :height], shares[1, :, :width] = ink @ ones[:width], ones[:height] @ ink
    shares /= (shares @ ones)[..., None] + 1
    offsets = steps - (shares @ steps)[..., None]
    spreads = np.sqrt((shares * offsets * offsets) @ ones)
    spreads = np.maximum(np.maximum(spreads, LEAST_SPREAD), spreads[::-1] / MOST_STRETCH)
    apart = ((offsets + 0.5) / spreads[..., None])[:, :, None] - _CENTRES
    # The floor keeps clear of denormal numbers, which are slow.
    return np.asarray(np.exp(np.maximum(_SHARPNESS * apart * apart, -20)))


def unit(rows: Vectors) -> Vectors:
    return np.asarray(rows / np.sqrt((rows * rows).sum(axis=1, keepdims=True) + 1e-6))
