"""Where the spaces are, by the gaps that a person sees."""

from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from chunkwright.ingest.pdf.graphics.geometry import Flags, Indexes
from chunkwright.ingest.pdf.text.glyphs import NARROWEST_SPACE, Glyphs, spelled, stretches
from chunkwright.model.han import FIRST_CJK_CODE

# In ems.
NO_SPACE = 0.06  # a space that is kerned back to this cannot be seen
SURE_SPACE = 0.16
LEAST_LEFT, SAME_SPACE = 0.1, 0.02
WIDEST_SLIP = 0.22  # between two digits of one number
LEAST_TRACKING, MOST_TRACKING = 0.07, 0.6
WIDEST_TRACKED_SPACE = 1.6
TRACKED_SPACE = 0.13  # by this much a space is wider than the gaps of a letter-spaced word
FEWEST_TRACKED = 4  # letters
SPACES_WITHIN = 40  # glyphs

_CLOSING = np.zeros(0x80, bool)
_CLOSING[list(b",.;:)]")] = True
_DIGIT = np.array([chr(code).isdigit() for code in range(0x80)])
_LETTER = np.array([chr(code).isalpha() for code in range(0x530)] + [False])
_CONSONANTS = set("bcdfghjklmnpqrstvwxz")


def respaced(glyphs: Glyphs) -> Glyphs:
    gaps, codes = glyphs.gaps, glyphs.codes
    spaced = glyphs.spaced & ~((gaps < NO_SPACE) & _CLOSING.take(codes, mode="clip"))
    spaced[_within_numbers(glyphs)] = False
    letter = _LETTER.take(codes, mode="clip")
    # A space that was only left, between glyphs that stand close to their other neighbours.
    opens = (gaps > SURE_SPACE) & letter | (gaps > WIDEST_SLIP) & ((codes == ord("(")) | (codes == ord("[")))
    left = np.flatnonzero(~spaced[1:-1] & opens[1:-1]) + 1
    lone = (np.minimum(gaps[left - 1], gaps[left + 1]) < NO_SPACE) & (gaps[left] < np.inf)
    spaced[left[lone & (codes[left - 1] < len(_LETTER)) & (glyphs.turns[left] >= 0)]] = True

    spaced[_at_changes_of_color(glyphs, spaced)] = True

    tracked = np.zeros_like(spaced)
    loose = (gaps > LEAST_TRACKING) & (gaps < WIDEST_TRACKED_SPACE) & (codes < FIRST_CJK_CODE)
    loose[1:] &= glyphs.state[1:] == glyphs.state[:-1]
    for start, end in stretches(loose, FEWEST_TRACKED - 1):
        spaces = _tracked_spaces(glyphs, start, end)
        if spaces is not None:
            spaced[start:end], tracked[start:end] = spaces, ~spaces
    return replace(glyphs, spaced=spaced, tracked=tracked)


def _at_changes_of_color(glyphs: Glyphs, spaced: Flags) -> list[int]:
    """Beside a link the space may be only a gap, which is as wide as the spaces near it however narrow."""
    gaps, starts = glyphs.gaps, glyphs.run_starts[1:]
    starts = starts[~spaced[starts] & (gaps[starts] > LEAST_LEFT) & (gaps[starts] < np.inf)]
    found = []
    for at in starts.tolist():
        before, own = (glyphs.states[number] for number in glyphs.state[at - 1 : at + 1])
        if before.style.color != own.style.color and glyphs.codes[at - 1 : at + 1].max() < FIRST_CJK_CODE:
            near = slice(max(0, at - SPACES_WITHIN), at + SPACES_WITHIN)
            if own.turns >= 0 and (spaced[near] & (np.abs(gaps[near] - gaps[at]) < SAME_SPACE)).any():
                found.append(at)
    return found


def _within_numbers(glyphs: Glyphs) -> Indexes:
    """Digits set loosely and unevenly, as in a fake bold: a space must be wider than their other gaps."""
    gaps, digit = glyphs.gaps, _DIGIT.take(glyphs.codes, mode="clip")
    opens = digit | (glyphs.codes == ord("-"))
    carries_on = digit | _CLOSING.take(glyphs.codes, mode="clip")
    at = np.flatnonzero(glyphs.spaced[1:] & opens[:-1] & carries_on[1:] & (gaps[1:] < WIDEST_SLIP)) + 1
    near = (at[:, None] + (-1, 1, 2)).clip(max=len(gaps) - 1)
    looseness = np.where(glyphs.spaced[near] | (gaps[near] > WIDEST_SLIP), 0, gaps[near]).max(axis=1)
    slips: Indexes = at[(looseness > 0) & (gaps[at] > 0) & (gaps[at] - looseness < NARROWEST_SPACE)]
    return slips


def _tracked_spaces(glyphs: Glyphs, start: int, end: int) -> Flags | None:
    """None where these are separate symbols, as in a formula or a row of cells."""
    gaps = glyphs.gaps[start:end]
    tracking = median(gaps.tolist())
    if tracking > MOST_TRACKING:
        return None
    spaces: Flags = gaps > tracking + TRACKED_SPACE
    text = spelled(glyphs.codes[start - 1 : end])
    letters = [character for character in text.lower() if character.isalpha()]
    if len(letters) < FEWEST_TRACKED or 2 * len(letters) < len(text):
        return None
    if not glyphs.spaced[start:end][~spaces].all():
        return spaces
    # Every letter stands alone, so only the spelling tells a word from "A B C D".
    touching = min([glyphs.gaps[start - 1], *glyphs.gaps[end : end + 1]]) < LEAST_TRACKING
    counting = sum(0 <= ord(second) - ord(first) <= 1 for first, second in pairwise(letters))
    wordlike = len(set(letters)) > 2 and 2 * counting < len(letters) and len(letters) > 0.7 * len(text)
    italic = glyphs.states[glyphs.state[start]].style.italic
    return spaces if wordlike and not touching and not italic and not set(letters) <= _CONSONANTS else None
