"""The passes that need one page only, and so can run in any process."""

from collections import Counter
from dataclasses import replace

from chunkwright.layout.content import SLANTED, PageContent, Word
from chunkwright.layout.gaps import close_gaps
from chunkwright.layout.geometry import hull, turned
from chunkwright.layout.lines import find_lines
from chunkwright.layout.paragraphs import find_paragraphs
from chunkwright.layout.parts import PageLayout, Part
from chunkwright.layout.tables import find_tables
from chunkwright.model.document import AsideReason, SetAside


def lay_out_page(content: PageContent) -> PageLayout:
    turns = _main_direction(content.words)
    content = content.turn(turns)
    page = PageLayout(content.number, content.width, content.height, turns, [], [])
    _set_aside(page, "hidden", content.hidden)
    _set_aside(page, "watermark", content.watermark + [w for w in content.words if w.turns == SLANTED])

    lines = find_lines([word for word in content.words if word.turns == 0])
    tables, lines, sideways = find_tables(lines, content)
    images = [
        Part(*image, "image", image=f"p{page.number}/{number}")
        for number, image in enumerate(content.images, 1)
    ]
    page.parts = [*find_paragraphs(close_gaps(lines)), *tables, *images, *_sideways_parts(content, sideways)]
    return page


def _main_direction(words: list[Word]) -> int:
    if not any(word.turns for word in words):
        return 0
    lengths: Counter[int] = Counter({0: 0})
    for word in words:
        lengths[max(word.turns, 0)] += len(word.text)
    return lengths.most_common(1)[0][0]


def _sideways_parts(content: PageContent, words: list[Word]) -> list[Part]:
    parts = []
    for turns in sorted({word.turns for word in words}):
        layer = replace(content, words=[word for word in words if word.turns == turns]).turn(turns)
        tables, lines, _ = find_tables(find_lines(layer.words), layer)
        for part in (*tables, *find_paragraphs(close_gaps(lines))):
            part.x0, part.top, part.x1, part.bottom = turned(part, -turns, layer.width, layer.height)
            part.setting = part.setting._replace(sideways=True)
            parts.append(part)
    return parts


def _set_aside(page: PageLayout, reason: AsideReason, words: list[Word]) -> None:
    if words:
        text = "".join(" " * word.spaced + word.text for word in words).strip()
        page.set_aside.append(SetAside(reason, text, page.box(hull(words))))
