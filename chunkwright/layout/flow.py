"""Parts in reading order -> blocks, with paragraphs joined over column breaks, page breaks and floats."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from chunkwright.layout.geometry import width, x_overlap
from chunkwright.layout.hyphens import Spelling
from chunkwright.layout.parts import PageLayout, Part
from chunkwright.layout.text import BULLET, ends_sentence, is_unspaced, join_lines, unstruck
from chunkwright.model.blocks import Block, Table
from chunkwright.model.numbering import heading_label

# In ems.
INDENT = 0.55
SAME_SIZE = 0.06
NARROWEST_PROSE = 8
NEXT_LINE = 0.9
LONGEST_STRAY = 25  # characters; a label or a formula's scrap, which ends no paragraph
FURTHEST_PAGE = 3  # full-page tables and figures may stand between a paragraph's halves

Piece = tuple[PageLayout, Part]


def blocks_of(pages: Sequence[PageLayout]) -> Iterator[Block]:
    spelling = Spelling(part.text for page in pages for part in page.parts)
    for pieces in _join(pages):
        yield _block(pieces, spelling)


def _join(pages: Sequence[PageLayout]) -> list[list[Piece]]:
    groups: list[list[Piece]] = []
    unfinished: list[list[Piece]] = []  # the latest paragraph in each size of type
    for at, page in enumerate(pages):
        if at and pages[at - 1].number != page.number - 1:
            unfinished = []  # the rest of the sentence is on the unread page
        for part in page.parts:
            if part.kind == "heading":
                unfinished = [group for group in unfinished if _outlasts(group[-1], (page, part))]
            if part.kind not in ("paragraph", "list_item") or part.setting.sideways:
                groups.append([(page, part)])
                continue
            open_groups = (g for g in unfinished[::-1] if _continues(g[-1], (page, part), g is groups[-1]))
            if not (group := next(open_groups, [])):
                groups.append(group)
            group.append((page, part))
            if len(group) > 1 or not _is_stray(part):
                unfinished = [other for other in unfinished[-3:] if not _same_type(other[-1][1], part)]
            unfinished.append(group)
    return groups


def _outlasts(paragraph: Piece, heading: Piece) -> bool:
    """A small heading at the top of the next page belongs to a table or a sidebar."""
    (page, part), (next_page, title) = paragraph, heading
    is_smaller = title.setting.size < (1 - SAME_SIZE) * part.setting.size
    return page is not next_page and is_smaller and not ends_sentence(part.text)


def _is_stray(part: Part) -> bool:
    return part.setting.lines == 1 and len(part.text) <= LONGEST_STRAY and not ends_sentence(part.text)


def _same_type(a: Part, b: Part) -> bool:
    return abs(a.setting.size - b.setting.size) <= SAME_SIZE * a.setting.size and (
        a.setting.style.bold == b.setting.style.bold or not (a.setting.uniform and b.setting.uniform)
    )


def _continues(earlier: Piece, later: Piece, adjacent: bool) -> bool:
    (page, before), (next_page, part) = earlier, later
    size, text = part.setting.size, unstruck(part.text)
    if not _same_type(before, part) or next_page.number - page.number > FURTHEST_PAGE:
        return False
    if width(before) < NARROWEST_PROSE * size or BULLET.match(text) or before.setting.entry:
        return False
    closed = ends_sentence(before.text)
    mid_sentence = not closed and text[0].islower() and part.kind == "paragraph"
    under = page is next_page and part.top > before.top and x_overlap(before, part) > 0
    if under and adjacent:
        # Lines beside a picture, or around a tall formula, are stacked apart from the rest.
        return mid_sentence and part.top - before.bottom < NEXT_LINE * size and before.setting.room < 4 * size
    full = before.setting.room < part.setting.first_word + size
    if mid_sentence:
        return full or before.setting.lines > 1
    if not full or _looks_new(part, closed):
        return False
    if closed:
        return not under and _goes_on_after_stop(before, part)
    fills_column = before.setting.lines > 1 or width(before) > max(width(part) - 3 * size, 12 * size)
    return fills_column and (part.setting.lines > 1 or ends_sentence(part.text))


def _looks_new(part: Part, after_stop: bool) -> bool:
    is_han, setting = is_unspaced(unstruck(part.text)[0]), part.setting
    if (part.kind == "list_item" and (after_stop or is_han)) or (is_han and heading_label(part.text)):
        return True
    indent = setting.indent / setting.size
    return setting.bold_lead or indent > INDENT or (indent < -INDENT and setting.lines > 1)


def _goes_on_after_stop(before: Part, part: Part) -> bool:
    """Only a missing indent tells, where paragraphs have one, or a last line justified to the margin."""
    size = part.setting.size
    if part.setting.lines > 1 and abs(width(before) - width(part)) > width(before) / 4:
        return False
    return before.setting.indent > INDENT * size or (
        before.setting.room < size / 10 and before.setting.lines > 2
    )


def _block(pieces: list[Piece], spelling: Spelling) -> Block:
    first = pieces[0][1]
    if first.table:
        return _table_block(first, first.table, spelling)
    text, starts = "", []
    for _, part in pieces:
        piece = spelling.mend(part.text)
        text = spelling.mend(join_lines([text, piece])) if text else piece
        starts.append(len(text) - len(piece if text.endswith(piece) else piece.removeprefix("<del>")))
    return Block(
        kind=first.kind,
        text=text,
        level=first.level,
        boxes=tuple(page.box(part) for page, part in pieces),
        box_starts=tuple(starts),
        layout=first.layout,
        image=first.image,
        ocr=min((part.ocr for _, part in pieces if part.ocr is not None), default=None),
    )


def _table_block(part: Part, table: Table, spelling: Spelling) -> Block:
    return Block(
        kind="table",
        text="\n".join(spelling.mend(caption.text) for caption in part.captions),
        boxes=part.boxes,
        layout=part.layout,
        table=_mended(table, spelling),
        ocr=part.ocr,
        caption_below=bool(part.captions) and all(caption.top > part.top for caption in part.captions),
    )


def _mended(table: Table, spelling: Spelling) -> Table:
    cells = (c if c.text.isascii() else c._replace(text=spelling.mend(c.text)) for c in table.cells)
    return replace(table, cells=tuple(cells))
