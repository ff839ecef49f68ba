"""Hebrew and Arabic, set afresh from left to right in logical order, so that every other pass reads them.

A page that is mostly in such a script is mirrored, which puts its first column and cell on the left.
"""

import re
from dataclasses import replace
from itertools import pairwise

from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import turned, width
from chunkwright.layout.lines import NARROWEST_SPACE, find_lines

# Letters and their marks, without the digits and the punctuation of Arabic.
RIGHT_TO_LEFT_RANGES = (
    *((0x591, 0x5F4), (0x610, 0x61A), (0x620, 0x65F), (0x66E, 0x6D3), (0x6D5, 0x6EF), (0x6FA, 0x8FF)),
    *((0xFB1D, 0xFD3D), (0xFD50, 0xFDFC), (0xFE70, 0xFEFC)),
)
_LETTERS = "".join(f"{chr(first)}-{chr(last)}" for first, last in RIGHT_TO_LEFT_RANGES)
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_PIECE = re.compile(rf"[{_LETTERS}]+|\d+(?:[.,:/٫٬]\d+)*[%٪]?|[^\W\d_{_LETTERS}]+|.")
# The share of a line's letters from which it runs right to left, on such a page and on another.
SOME, MOST = 0.15, 0.5
_OPENING, _CLOSING = "([{«", ")]}»"
_BRACKET = re.compile(f"[{re.escape(_OPENING + _CLOSING)}]")
# Variation selectors go wherever the character before them goes, and so can number the pieces of a line.
_TAGS = range(0xE0100, 0xE01F0)


def has_right_to_left(words: list[Word]) -> bool:
    text = "".join([word.text for word in words])
    return not text.isascii() and RIGHT_TO_LEFT.search(text) is not None


def in_logical_order(page: PageContent) -> PageContent:
    is_mirrored = _share(page.words) > MOST
    lines = [line.words for line in find_lines([word for word in page.words if word.turns == 0])]
    page = page.mirror() if is_mirrored else page
    words = [word for word in page.words if word.turns]
    for line in sorted(lines, key=lambda line: min(word.order for word in line)):
        left = page.width - max(word.x1 for word in line) if is_mirrored else line[0].x0
        share = _share(line)
        # A full stop on the left ends a sentence whose last line has only a number or a Latin name.
        ends_left = is_mirrored and not share and line[0].text[0] in ".,:;!?،؟"
        pieces = _with_spaces(line)
        if share or ends_left:
            pieces = _reordered(pieces, ends_left or share > (SOME if is_mirrored else MOST))
        words += _set_from(left, pieces)
    return replace(page, words=[word._replace(order=order) for order, word in enumerate(words)])


def pieces_of(word: Word) -> list[Word]:
    """Its runs of letters of one direction, its numbers and its signs, each with its share of the box."""
    turns = max(0, word.turns)
    upright = turned(word, turns, 0, 0)
    step, pieces = width(upright) / len(word.text), []
    for piece in _PIECE.finditer(word.text):
        box = upright._replace(x0=upright.x0 + step * piece.start(), x1=upright.x0 + step * piece.end())
        spaced = word.spaced and not piece.start()
        pieces.append(word._replace(**turned(box, -turns, 0, 0)._asdict(), text=piece[0], spaced=spaced))
    return pieces


def _share(words: list[Word]) -> float:
    letters = "".join(filter(str.isalpha, "".join(word.text for word in words)))
    return len(RIGHT_TO_LEFT.findall(letters)) / max(1, len(letters))


def _with_spaces(line: list[Word]) -> list[Word]:
    """Each space as a word, since it is reordered like one."""
    pieces = line[:1]
    for before, word in pairwise(line):
        gap = word.x0 - before.x1
        if gap > NARROWEST_SPACE * word.size or (word.spaced and word.order == before.order + 1):
            pieces.append(word._replace(x0=before.x1, x1=word.x0, text=" "))
        pieces.append(word)
    return pieces


def _reordered(words: list[Word], from_right: bool) -> list[Word]:
    """The bidirectional algorithm, which makes the visual order of the logical, also undoes it."""
    from bidi import get_display

    pieces = [p for word in words for p in ([word] if RIGHT_TO_LEFT.search(word.text) else pieces_of(word))]
    pieces = _with_brackets_faced(pieces)
    # Numbers behave differently after an Arabic letter, and the one that they follow may be on their right.
    script = next((found[0] for piece in pieces if (found := RIGHT_TO_LEFT.search(piece.text))), "")
    stretches = []
    for start in range(0, len(pieces), len(_TAGS)):
        tagged = dict(zip(map(chr, _TAGS), pieces[start : start + len(_TAGS)], strict=False))
        visual = "".join(_stand_in(piece.text) + tag for tag, piece in tagged.items())
        logical = get_display(script * from_right + visual, base_dir="R" if from_right else "L")
        stretches.append([tagged[sign] for sign in logical if sign in tagged])
    return _with_brackets_faced([p for stretch in stretches[:: -1 if from_right else 1] for p in stretch])


def _stand_in(text: str) -> str:
    letter = next(filter(str.isalpha, text), "")
    return letter or text[0]


def _with_brackets_faced(pieces: list[Word]) -> list[Word]:
    """Files differ in whether they mirror a bracket's code, so it opens or closes by where it stands."""
    faced, depth = list(pieces), 0
    texts = [" ", *(piece.text for piece in pieces), " "]
    for at, piece in enumerate(pieces):
        if _BRACKET.fullmatch(piece.text):
            before, after = texts[at][-1], texts[at + 2][0]
            opens = not depth if before.isalnum() == after.isalnum() else after.isalnum()
            if before.isspace() != after.isspace():
                opens = before.isspace()
            depth = max(0, depth + (1 if opens else -1))
            kind = (_OPENING + _CLOSING).index(piece.text) % len(_OPENING)
            faced[at] = piece._replace(text=(_OPENING if opens else _CLOSING)[kind])
    return faced


def _set_from(x: float, pieces: list[Word]) -> list[Word]:
    """Pieces in one style with no space between them are one word again."""
    words: list[Word] = []
    spaced = True
    for piece in pieces:
        end = x + width(piece)
        if piece.text != " ":
            piece = piece._replace(x0=x, x1=end, spaced=spaced)
            if not spaced and _look(piece) == _look(words[-1]):
                first = words.pop()
                piece = first._replace(x1=end, text=first.text + piece.text)
            words.append(piece)
        x, spaced = end, piece.text == " "
    return words


def _look(word: Word) -> tuple[object, ...]:
    return word.size, word.style, word.struck
