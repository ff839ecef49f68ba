"""The lines that open a document, or an exhibit that is bound with it."""

import re
from collections.abc import Sequence

from chunkwright.layout.geometry import hull, x_overlap
from chunkwright.layout.headings.detection import MUCH_LARGER, could_head
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.layout.text import join_lines
from chunkwright.model.numbering import heading_label
from chunkwright.outline.wording import EXHIBIT, SIGNATURES

TITLE_LEADING = 1.2  # ems between two lines of a title
_ENDS_SENTENCE = re.compile(r"\b[a-z]+[.,;]\W*$|[。；]$")


def with_title_joined(parts: list[PagePart], body_size: float) -> list[PagePart]:
    """A title is broken anywhere and spaced widely, so its lines are known by their type alone."""
    size = max((part.typography.size for part in parts if len(part.text) > 1), default=0.0)
    places = [at for at, part in enumerate(parts) if part.typography.size == size]
    if size < MUCH_LARGER * body_size:
        return parts
    lines = [parts[places[0]]]
    for part in parts[places[0] + 1 :]:
        last = lines[-1]
        is_next = -size < part.top - last.bottom < TITLE_LEADING * size and x_overlap(last, part) > 0
        is_alike = part.typography.size == size and part.typography.style.bold == last.typography.style.bold
        if not (is_next and is_alike) or heading_label(part.text):
            break
        lines.append(part)
    title, text = lines[0], join_lines(line.text for line in lines)
    count = sum(line.typography.lines for line in lines)
    is_text = all(line.kind == "paragraph" and not line.typography.sideways for line in lines)
    if not (is_text and count > 2 and could_head(text)) or _ENDS_SENTENCE.search(text):
        return parts
    title.x0, title.top, title.x1, title.bottom = hull(lines)
    title.kind, title.text, title.typography = "heading", text, title.typography._replace(lines=count)
    return [part for part in parts if part not in lines[1:]]


def mark_exhibits(pages: Sequence[PageLayout]) -> None:
    """After the signatures, such a label at the top of a page is no chart's."""
    is_signed = False
    for page in pages:
        if is_signed and page.parts and EXHIBIT.fullmatch(page.parts[0].text):
            page.parts[0].kind = "heading"
        is_signed = is_signed or any(SIGNATURES.match(part.text) for part in page.parts)
