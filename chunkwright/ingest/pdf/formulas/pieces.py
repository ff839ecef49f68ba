"""Stretched signs made whole from their pieces, and set level with what they hold."""

from chunkwright.ingest.notation import BIG_OPERATORS
from chunkwright.ingest.pdf.formulas.signs import PIECES, TALL, UNKNOWN
from chunkwright.ingest.pdf.formulas.terms import Kind, Terms, middle, on_axis
from chunkwright.layout.content import Word
from chunkwright.layout.geometry import Rect, grown, height, hull, touches, width, x_overlap, y_overlap

# In ems.
NEIGHBOUR_REACH = 2.0
SEAM = 0.1  # between the pieces of one sign
SIGN_SLACK = 0.35  # between the middle of its ink and the axis of its row

_STEMS = "|∣‖∥⎜⎟⎢⎥⎪⎮"
# By their shapes alone, the ends of a square bracket are a ceiling and a floor, and a root's top is one.
_MAY_GO_ON = _STEMS + "⎛⎞⎡⎤⎧⎫⎨⎬⌠⌈⌉" + UNKNOWN
_MAY_CARRY_ON = _STEMS + "⎝⎠⎣⎦⎩⎭⎨⎬⌡⌊⌋⎷√" + UNKNOWN
# The first sign that has one of each group of pieces.
_SIGNS = [
    *("√ ⎷√", "{ ⎨", "} ⎬", "∫ ⌠⌡", "∫ ⎛ ⎠", "[ ⎡⌈ ⎣⌊", "] ⎤⌉ ⎦⌋", "( ⎛⎝", ") ⎞⎠", "{ ⎧⎩", "} ⎫⎭"),
    *("⌈ ⎡⌈", "⌉ ⎤⌉", "⌊ ⎣⌊", "⌋ ⎦⌋", "‖ ‖∥", f"{UNKNOWN} {UNKNOWN}"),
]
# Where the other pieces are not text.
_ALONE = dict(zip(PIECES, "((()))[[[]]]{{{|}}}∫∫∫√", strict=True))


def whole_signs(terms: Terms, signs: dict[Word, Rect]) -> list[Word]:
    """Each in the size of its neighbours. `signs` has the ink of every piece."""
    placed = []
    for stack in _stacks([sign for sign in signs if sign in terms], signs):
        ink = hull([signs[piece] for piece in stack])
        sign = max(stack, key=width)._replace(text=_sign_of([piece.text for piece in stack]))
        sign = sign._replace(order=min(piece.order for piece in stack), spaced=stack[0].spaced)
        near = terms.within(grown(ink, NEIGHBOUR_REACH * sign.size, 0))
        em = min(max((word.size for word in near if word not in signs), default=sign.size), sign.size)
        em = (
            sign.size
            if sign.size < 1.5 * em and (height(ink) > TALL * sign.size or sign.text in BIG_OPERATORS)
            else em
        )
        if height(ink) > TALL * em or abs(middle(ink) - middle(sign)) > em / 2:
            sign = on_axis(sign, middle(ink), em)
        corner = grown(Rect(ink.x1, ink.top, ink.x1, ink.top), SEAM * em, SEAM * em)
        if sign.text in (UNKNOWN, "⌈") and any(
            touches(corner, rule._replace(x1=rule.x0)) for rule in terms.rules
        ):
            sign = sign._replace(text="√")
        is_operator = sign.text in BIG_OPERATORS or (sign.text == UNKNOWN and width(sign) > sign.size)
        kind: Kind = "operator" if is_operator else "sign"
        placed.append(terms.merge(stack, sign, kind, SIGN_SLACK, Rect(sign.x0, ink.top, sign.x1, ink.bottom)))
    return placed


def _stacks(pieces: list[Word], inks: dict[Word, Rect]) -> list[list[Word]]:
    stacks: list[list[Word]] = []
    for piece in sorted(pieces, key=lambda piece: inks[piece].top):
        reach = grown(inks[piece], 0, SEAM * piece.size)
        over = (own for own in stacks if touches(reach, inks[own[-1]]) and _carries_on(own[-1], piece, inks))
        if (stack := next(over, None)) is None:
            stacks.append(stack := [])
        stack.append(piece)
    return stacks


def _carries_on(upper: Word, lower: Word, inks: dict[Word, Rect]) -> bool:
    """A file may call each piece by the name of the whole, but whole signs do not run into each other."""
    fits = upper.text in _MAY_GO_ON and lower.text in _MAY_CARRY_ON
    fits |= abs(upper.x0 - lower.x0) < SEAM * lower.size < y_overlap(inks[upper], inks[lower]) * 2
    return fits and x_overlap(upper, lower) > min(width(upper), width(lower)) / 2


def _sign_of(pieces: list[str]) -> str:
    if len(pieces) == 1:
        return _ALONE.get(pieces[0], pieces[0])
    made = (sign for sign, *groups in map(str.split, _SIGNS) if all({*pieces} & {*own} for own in groups))
    return next(made, None) or next((piece for piece in pieces if piece not in _STEMS), "|")
