"""What people add to a page: comments, and text typed into fields and boxes."""

from dataclasses import dataclass, field
from textwrap import wrap

from chunkwright.ingest.pdf.characters import ordinary
from chunkwright.layout.content import Comment, Word
from chunkwright.layout.geometry import Rect, height, width

NOT_SHOWN = 1 << 1 | 1 << 5  # an annotation's Hidden and NoView flags
PASSWORD_FIELD = 1 << 13
TICKED = "☑"
# For text that the file gives no appearance, which each viewer sets as it likes.
TYPED_SIZE, SMALLEST_TYPED_SIZE = 10.0, 4.0
LEADING = 1.2
SHORTEST_LINE = 20  # characters


@dataclass(slots=True)
class Annotations:
    comments: list[Comment] = field(default_factory=list)
    typed: list[Word] = field(default_factory=list)

    def add_comment(self, box: Rect, text: str) -> None:
        if text := " ".join(map(ordinary, text.split())):
            self.comments.append(Comment(*box, text))

    def add_typed(self, box: Rect, text: str) -> None:
        """Set from the top left of the box, and kept within it."""
        size = max(SMALLEST_TYPED_SIZE, min(TYPED_SIZE, height(box)))
        advance = size / 2 if text.isascii() else size
        lines = [
            line
            for part in text.splitlines()
            for line in wrap(part, max(SHORTEST_LINE, int(width(box) / advance)))
        ]
        step = min(LEADING * size, height(box) / max(1, len(lines)))
        top = box.top + (max(0, height(box) - size) / 2 if len(lines) == 1 else 0)
        for number, line in enumerate(lines):
            right = min(box.x1, box.x0 + advance * len(line))
            y = top + number * step
            if spelled := " ".join(map(ordinary, line.split())).strip():
                self.typed.append(Word(box.x0, y, right, y + size, spelled, size))
