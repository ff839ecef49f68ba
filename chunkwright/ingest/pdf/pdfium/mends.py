"""Whether a glyph that is unlike its character is mended, marked as lost, or left to OCR with its font."""

from collections import Counter
from typing import NamedTuple

from chunkwright.ingest.pdf.text.characters import ordinary
from chunkwright.ocr.triage.garbled import LOST, SIGN_FONT
from chunkwright.ocr.triage.likeness import Grade, Look

# Of a font. Among more wrong letters, one may well have been taken for right.
MOST_LETTERS = 2


class OddGlyph(NamedTuple):
    font: str
    is_held: bool  # the file has the font
    claim: str
    look: Look


def mends_of(odd: dict[int, OddGlyph]) -> tuple[dict[int, int], frozenset[str]]:
    """The true code for each key, and the fonts that are left to OCR. That cannot read lone signs."""
    mends: dict[int, int] = {}
    mismapped = set()
    for font in {one.font for one in odd.values()}:
        own, is_sign = {one for one in odd.values() if one.font == font}, bool(SIGN_FONT.search(font))
        wrong = _wrong(own, is_sign)
        letters = [one for one in wrong if _is_letter(one)]
        if is_few := is_sign or len(letters) <= MOST_LETTERS:
            mends |= {key: ord(one.look.character or LOST) for key, one in odd.items() if one in wrong}
        if not (is_sign or (is_few and all(one.look.character for one in wrong))):
            mismapped.add(font)
    return mends, frozenset(mismapped)


def _wrong(odd: set[OddGlyph], is_sign: bool) -> set[OddGlyph]:
    """Those of one font. In a plain typeface with one wrong glyph, any that is strange is wrong too."""
    grades = Counter(one.look.grade for one in odd)
    # Among a script's or a blackletter's many strange glyphs, a few are rather like other characters.
    is_ornate = grades[Grade.FAINT] + grades[Grade.STRANGE] >= grades[Grade.OTHER] / 2 + grades[Grade.PLAIN]
    # A stand-in is squeezed to the widths of the font that it stands for.
    is_squeezed = not grades[Grade.PLAIN] and not all(one.is_held for one in odd)
    least = Grade.PLAIN if is_ornate or is_sign or is_squeezed else Grade.STRANGE
    return {one for one in odd if one.look.grade >= least}


def _is_letter(one: OddGlyph) -> bool:
    """Unlike a ligature or a digit, which is seldom mistaken."""
    shown = ordinary(one.look.character) or one.claim
    return len(shown) == 1 and not shown.isdigit()
