"""A page's upright words, while those of its formulas are being merged."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from operator import attrgetter

from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import Bounded, Rect, grown, height, hull, touches, width, x_overlap

# In ems.
TALL = 1.15  # an ordinary bracket's ink is less
NEIGHBOUR_REACH = 2.0
SEAM = 0.1  # between the pieces of one sign


def middle(item: Bounded) -> float:
    return (item.top + item.bottom) / 2


class Terms:
    def __init__(self, page: PageContent) -> None:
        self._page = page
        self._words = sorted((word for word in page.words if word.turns == 0), key=middle)
        self._extents: dict[Word, Rect] = {}
        self.rules = page.rules

    def within(self, box: Bounded) -> list[Word]:
        """From the left, those that reach into the box with their middles level with it."""
        first, end = (
            bisect_left(self._words, box.top, key=middle),
            bisect_right(self._words, box.bottom, key=middle),
        )
        level = (word for word in self._words[first:end] if word.x1 >= box.x0 and word.x0 <= box.x1)
        return sorted(level, key=attrgetter("x0"))

    def __contains__(self, word: Word) -> bool:
        return word in self.within(word)

    def extent(self, word: Word) -> Rect:
        """A word's own box is one line high, whatever stack it stands for."""
        return self._extents.get(word) or Rect(*word[:4])

    def merge(self, parts: Sequence[Word], whole: Word, extent: Rect | None = None) -> Word:
        if len(set(parts)) < len(parts) or not all(part in self for part in parts):
            return parts[0]  # where text collides, one word may seem to stand in two places
        self._extents[whole] = extent or hull([self.extent(part) for part in parts])
        for part in parts:
            del self._words[self._words.index(part, bisect_left(self._words, middle(part), key=middle))]
        insort(self._words, whole, key=middle)
        return whole

    def on_their_axes(self, signs: dict[Word, Rect]) -> list[Word]:
        """Each sign whole, in the size of its neighbours and level with them."""
        stacks: list[list[Word]] = []
        for sign in sorted(filter(self.__contains__, signs), key=lambda sign: signs[sign].top):
            reach = grown(signs[sign], 0, SEAM * sign.size)
            over = (own for own in stacks if touches(reach, signs[own[-1]]) and _is_piece(own[-1], sign))
            if (stack := next(over, None)) is None:
                stacks.append(stack := [])
            stack.append(sign)
        placed = []
        for stack in stacks:
            ink, sign = (
                hull([signs[piece] for piece in stack]),
                max(stack, key=lambda piece: piece.text != "|"),
            )
            near = self.within(grown(ink, NEIGHBOUR_REACH * sign.size, 0))
            em = min(max((word.size for word in near if word not in signs), default=sign.size), sign.size)
            em = sign.size if sign.size < 1.5 * em and height(ink) > TALL * sign.size else em
            if height(ink) > TALL * em or abs(middle(ink) - middle(sign)) > em / 2:
                sign = sign._replace(top=middle(ink) - em / 2, bottom=middle(ink) + em / 2, size=em)
            corner = grown(Rect(ink.x1, ink.top, ink.x1, ink.top), SEAM * em, SEAM * em)
            if sign.text == "\ufffd" and any(
                touches(corner, rule._replace(x1=rule.x0)) for rule in self.rules
            ):
                sign = sign._replace(text="√")
            placed.append(self.merge(stack, sign, Rect(sign.x0, ink.top, sign.x1, ink.bottom)))
        return placed

    def write(self) -> bool:
        """Whether anything was merged."""
        if self._extents:
            sideways = (word for word in self._page.words if word.turns)
            self._page.words[:] = sorted([*self._words, *sideways], key=attrgetter("order"))
        return bool(self._extents)


def _is_piece(upper: Word, lower: Word) -> bool:
    return len({upper.text, lower.text} - {"|"}) < 2 and x_overlap(upper, lower) > width(lower) / 2
