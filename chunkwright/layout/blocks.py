"""Parts in reading order -> blocks, with paragraphs joined over columns, pages, tables and figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from chunkwright.layout.floats import with_floats_placed
from chunkwright.layout.geometry import Rect, width, x_overlap
from chunkwright.layout.hyphens import Dehyphenator
from chunkwright.layout.listings import aligned, carries_on, is_named_for_code
from chunkwright.layout.parts import BodyType, PageLayout, PagePart
from chunkwright.layout.text import BULLET, LINE_END_HYPHEN, ends_sentence, join_lines, unstruck
from chunkwright.model.blocks import Block, LineBox, Table, firm_text
from chunkwright.model.han import is_cjk
from chunkwright.model.numbering import heading_label

# In ems.
INDENT = 0.55
SAME_SIZE = 0.06
NARROWEST_PROSE = 8
NEXT_LINE = 0.9
DISPLAY_GAP = 2
LONGEST_ACCENTS = 2  # characters; those of a formula can stand apart from its line
LONGEST_FRAGMENT = 25  # characters; a label or a formula's scrap, which ends no paragraph
FURTHEST_PAGE = 3  # full-page tables and figures may stand between a paragraph's halves
JOIN_REACH = 100  # characters; a join looks back no further than one broken word

PartOnPage = tuple[PageLayout, PagePart]


def join_into_blocks(pages: Sequence[PageLayout], body: BodyType) -> Iterator[Block]:
    hyphens = Dehyphenator(part.text for page in pages for part in page.parts)
    for pieces in with_floats_placed(_join(pages, body), body.size):
        yield _block(pieces, hyphens)


def _join(pages: Sequence[PageLayout], body: BodyType) -> list[list[PartOnPage]]:
    groups: list[list[PartOnPage]] = []
    unfinished: list[list[PartOnPage]] = []  # the latest paragraph in each size of type
    for at, page in enumerate(pages):
        if at and pages[at - 1].number != page.number - 1:
            unfinished = []  # the rest of the sentence is on the unread page
        for part in page.parts:
            if (
                groups
                and _is_over_break(groups[-1][-1], (page, part))
                and carries_on(groups[-1][-1][1], part)
            ):
                groups[-1].append((page, part))
                unfinished = []
                continue
            if part.kind == "code":
                unfinished = []  # it stands within its sentence, unlike a figure
            if part.kind == "heading":
                unfinished = [group for group in unfinished if _outlasts(group[-1], (page, part))]
            if part.kind not in ("paragraph", "list_item") or part.typography.sideways:
                groups.append([(page, part)])
                continue
            open_groups = (g for g in unfinished[::-1] if _continues(g[-1], (page, part), g is groups[-1]))
            if not (group := next(open_groups, [])):
                unfinished = [other for other in unfinished if not _is_next_line(other[-1], (page, part))]
                groups.append(group)
            group.append((page, part))
            if len(group) > 1 or not _is_fragment(part):
                unfinished = [other for other in unfinished[-3:] if not _ends(other[-1], (page, part), body)]
            unfinished.append(group)
    return groups


def _is_next_line(earlier: PartOnPage, later: PartOnPage) -> bool:
    """A command, a formula or an answer right under a paragraph is read before anything else."""
    before, part = earlier[1], later[1]
    size = part.typography.size
    if not _is_under(earlier, later) or part.top - before.bottom > DISPLAY_GAP * size:
        return False
    return is_named_for_code(part.typography.style.font) or (
        size >= (1 - SAME_SIZE) * before.typography.size and len(part.text.replace(" ", "")) > LONGEST_ACCENTS
    )


def _is_under(earlier: PartOnPage, later: PartOnPage) -> bool:
    (page, before), (next_page, part) = earlier, later
    return page is next_page and part.top > before.top and x_overlap(before, part) > 0


def _is_over_break(earlier: PartOnPage, later: PartOnPage) -> bool:
    (page, before), (next_page, part) = earlier, later
    return next_page.number == page.number + 1 or (page is next_page and part.bottom < before.bottom)


def _outlasts(paragraph: PartOnPage, heading: PartOnPage) -> bool:
    """A small heading at the top of the next page belongs to a table or a sidebar."""
    (page, part), (next_page, title) = paragraph, heading
    is_smaller = title.typography.size < (1 - SAME_SIZE) * part.typography.size
    return page is not next_page and is_smaller and not ends_sentence(part.text)


def _ends(earlier: PartOnPage, later: PartOnPage, body: BodyType) -> bool:
    """Other types may interrupt the body, but one under which the body goes on has ended."""
    before, part = earlier[1], later[1]
    size, style = part.typography.size, part.typography.style
    is_body = abs(size - body.size) <= SAME_SIZE * body.size and style.bold == body.style.bold
    return _same_type(before, part) or (is_body and _is_under(earlier, later))


def _is_fragment(part: PagePart) -> bool:
    return part.typography.lines == 1 and len(part.text) <= LONGEST_FRAGMENT and not ends_sentence(part.text)


def _same_type(a: PagePart, b: PagePart) -> bool:
    return abs(a.typography.size - b.typography.size) <= SAME_SIZE * a.typography.size and (
        a.typography.style.bold == b.typography.style.bold
        or not (a.typography.uniform and b.typography.uniform)
    )


def _continues(earlier: PartOnPage, later: PartOnPage, adjacent: bool) -> bool:
    (page, before), (next_page, part) = earlier, later
    size, text = part.typography.size, unstruck(part.text)
    if not _same_type(before, part) or next_page.number - page.number > FURTHEST_PAGE:
        return False
    if width(before) < NARROWEST_PROSE * size or BULLET.match(text) or before.typography.entry:
        return False
    closed = ends_sentence(before.text)
    if closed and page.mirrored != next_page.mirrored:
        return False
    mid_sentence = not closed and text[0].islower() and part.kind == "paragraph"
    under = _is_under(earlier, later)
    if under and adjacent:
        # Lines beside a picture, or around a tall formula, are stacked apart from the rest.
        return (
            mid_sentence and part.top - before.bottom < NEXT_LINE * size and before.typography.room < 4 * size
        )
    full = before.typography.room < part.typography.first_word + size
    if mid_sentence:
        return full or before.typography.lines > 1
    hangs = (
        before.kind == "list_item" and not closed and part.kind == "paragraph" and part.typography.lines == 1
    )
    if not full or (
        _looks_new(part, closed) and not (hangs and part.x0 > before.x0 and not heading_label(text))
    ):
        return False
    if closed:
        return not under and _goes_on_after_stop(before, part)
    fills_column = before.typography.lines > 1 or width(before) > max(width(part) - 3 * size, 12 * size)
    return fills_column and (part.typography.lines > 1 or ends_sentence(part.text))


def _looks_new(part: PagePart, after_stop: bool) -> bool:
    is_han, typography = is_cjk(unstruck(part.text)[0]), part.typography
    if (part.kind == "list_item" and (after_stop or is_han)) or (is_han and heading_label(part.text)):
        return True
    indent = typography.indent / typography.size
    return typography.bold_lead or abs(indent) > INDENT


def _goes_on_after_stop(before: PagePart, part: PagePart) -> bool:
    """Only a missing indent tells, where paragraphs have one, or a last line justified to the margin."""
    size = part.typography.size
    if part.typography.lines > 1 and abs(width(before) - width(part)) > width(before) / 4:
        return False
    return before.typography.indent > INDENT * size or (
        before.typography.room < size / 10 and before.typography.lines > 2
    )


def _block(pieces: list[PartOnPage], hyphens: Dehyphenator) -> Block:
    first = pieces[0][1]
    if first.table:
        return _table_block(first, first.table, hyphens)
    parts = [part for _, part in pieces]
    is_code = any(part.kind == "code" for part in parts)
    is_listing = any(part.typography.advance for part in parts)
    text, starts = (
        _joined_code(aligned(parts)) if is_listing else _joined_text([p.text for p in parts], hyphens)
    )
    return Block(
        kind="paragraph" if first.kind == "code" or is_code else first.kind,
        text=text,
        level=first.level,
        lead=first.lead,
        ends_level=first.ends_level,
        boxes=tuple(page.box(part) for page, part in pieces),
        box_starts=starts,
        layout=first.layout,
        image=first.image,
        is_code=is_code,
        ocr=min((part.ocr for _, part in pieces if part.ocr is not None), default=None),
        lines=tuple(_lines(pieces)) if any(part.lines for _, part in pieces) else (),
    )


def _lines(pieces: list[PartOnPage]) -> Iterator[LineBox]:
    """A part that was turned, or has gained or lost words since its lines were found, counts as one."""
    for page, part in pieces:
        length = len(firm_text(part.text))
        if part.typography.sideways or length != sum(line[0] for line in part.lines):
            yield LineBox(length, page.box(part))
        else:
            yield from (LineBox(line[0], page.box(Rect(*line[1:]))) for line in part.lines)


def _joined_code(texts: Sequence[str]) -> tuple[str, tuple[int, ...]]:
    return "\n".join(texts), tuple(accumulate((len(text) + 1 for text in texts[:-1]), initial=0))


def _joined_text(texts: Sequence[str], hyphens: Dehyphenator) -> tuple[str, tuple[int, ...]]:
    """The whole, and where each of `texts` starts in it."""
    settled: list[str] = []
    starts: list[int] = []
    tail, length = "", 0
    for piece in map(hyphens.resolve, texts):
        settled.append(tail[:-JOIN_REACH])
        length += len(settled[-1])
        tail = hyphens.resolve(join_lines([tail[-JOIN_REACH:], piece])) if tail else piece
        own = piece if tail.endswith(piece) else piece.removeprefix("<del>")
        starts.append(length + len(tail) - len(own))
    return "".join(settled) + tail, tuple(starts)


def _table_block(part: PagePart, table: Table, hyphens: Dehyphenator) -> Block:
    return Block(
        kind="table",
        text="\n".join(hyphens.resolve(caption.text) for caption in part.captions),
        ends_level=part.ends_level,
        boxes=part.boxes,
        layout=part.layout,
        table=_dehyphenated(table, hyphens),
        ocr=part.ocr,
        caption_below=bool(part.captions) and all(caption.top > part.top for caption in part.captions),
    )


def _dehyphenated(table: Table, hyphens: Dehyphenator) -> Table:
    cells = (
        c._replace(text=hyphens.resolve(c.text)) if LINE_END_HYPHEN in c.text else c for c in table.cells
    )
    return replace(table, cells=tuple(cells))
