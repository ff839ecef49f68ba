"""What people add to a page: comments, and text typed into fields and boxes."""

import re
from dataclasses import dataclass, field
from textwrap import wrap

from chunkwright.ingest.pdf.text.characters import ordinary
from chunkwright.layout.content import Comment, PageContent, Word
from chunkwright.layout.geometry import Rect, height, holds_centre, width
from chunkwright.model.han import HAN_RANGE

NOT_SHOWN = 1 << 1 | 1 << 5  # an annotation's Hidden and NoView flags
PASSWORD_FIELD = 1 << 13
OPAQUE = 0.85  # the least opacity of an annotation that hides what is under it
# For text that the file gives no appearance, which each viewer sets as it likes.
TYPED_SIZE, SMALLEST_TYPED_SIZE = 10.0, 4.0
LEADING = 1.2
SHORTEST_LINE = 20  # characters
_TELLING = re.compile(rf"[{HAN_RANGE}]{{2,}}|[^\W{HAN_RANGE}]{{3,}}")  # enough to tell a quotation by


@dataclass(slots=True)
class Annotations:
    comments: list[Comment] = field(default_factory=list)
    typed: list[Word] = field(default_factory=list)
    covered: list[Word] = field(default_factory=list)  # typed, and then marked out
    struck: list[Rect] = field(default_factory=list)  # the lines of text that are struck out
    has_files: bool = False  # one is pinned to the page

    def add_comment(self, box: Rect, text: str) -> None:
        if text := " ".join(map(ordinary, text.split())):
            self.comments.append(Comment(*box, text))

    def cover(self, box: Rect) -> None:
        """An opaque mark, over what was typed so far."""
        self.covered += [word for word in self.typed if holds_centre(box, word) or holds_centre(word, box)]
        self.typed = [word for word in self.typed if word not in self.covered]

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


def hide_added(page: PageContent, annotations: Annotations) -> None:
    """Typed text that is covered, and the comments that quote words which the page hides."""
    page.hidden.extend(annotations.covered)
    if page.hidden and page.comments:
        shown, hidden = _spelled(page.words), _TELLING.findall(_spelled(page.hidden))
        secrets = {word for word in hidden if word not in shown}
        quoting = [note for note in page.comments if any(word in note.text.casefold() for word in secrets)]
        page.comments[:] = [note for note in page.comments if note not in quoting]
        page.hidden.extend(Word(*note, TYPED_SIZE) for note in quoting)


def _spelled(words: list[Word]) -> str:
    return "".join(" " * word.spaced + word.text for word in words).casefold()
