"""Charts and diagrams. Their labels are gathered into one part, and so kept out of paragraphs."""

import re
from statistics import median_low

from chunkwright.layout.content import WHITE, PageContent
from chunkwright.layout.geometry import (
    Bounded,
    ByHeight,
    Rect,
    area,
    cluster,
    grown,
    height,
    hull,
    touches,
    width,
    x_overlap,
)
from chunkwright.layout.parts import PagePart, Typography
from chunkwright.layout.text import ends_sentence, starts_item
from chunkwright.model.captions import CAPTION, SOURCE_LINE, is_table_caption, may_be_caption_or_note
from chunkwright.model.han import HAN_RANGE, latin_length

# In points.
MARK_REACH = 14.0  # bars and points of one chart lie this close
SMALLEST_FIGURE = 35.0
FEWEST_MARKS = 3
FEWEST_LABELS = 4
MOST_MARKS = 3000  # of a denser drawing, an even sample shows the extent
LABEL_REACH = 1.6  # ems from the drawing, or from another label
CAPTION_REACH = 3.0
LONGEST_LABEL = 45  # characters a line; a Han character counts as three
SHORTEST_PHRASE = 15
LARGEST_LABEL = 1.35  # of the usual label's size
BACKGROUND = 0.6  # of the page's area
LONGEST_AXIS = 0.95  # of the width of the page's text
LEAST_INK = 0.4  # of the area that its labels take up
MOST_PROSE = 0.2  # of a figure's area
MOST_RUNNING_WORDS = 11  # more in lower case are a paragraph, however narrow its column
_RUNNING_WORD = re.compile(r"\b[a-z]{2,}\b")
_LEADER = re.compile(r"\.{6}|…{3}")
_NUMBERED_HEADING = re.compile(
    rf"\d{{1,2}}(?:\.\d{{1,2}})+\.? (?:[A-Z][a-z]{{2}}|[{HAN_RANGE}]{{3}})(?!lion)"
)


def gather_figures(parts: list[PagePart], page: PageContent) -> list[PagePart]:
    texts = [part for part in parts if part.typography.lines]
    if len(texts) < FEWEST_LABELS or not (page.curves or page.fills or page.images):
        return parts
    index = ByHeight(texts)
    free = {part for part in texts if _could_label(part)}
    running = [part for part in texts if part not in free and not may_be_caption_or_note(part.text)]
    tables = [part for part in parts if part.table]
    figures = []
    taken: set[PagePart] = set()
    for region in _captioned_drawings(page, texts, tables):
        held = [p for p in index.inside(region) if p not in taken and not CAPTION.match(p.text)]
        if len(held) >= FEWEST_LABELS:
            free.difference_update(held)
            held += _labels(region, index, free, running)
            free.difference_update(held)
            taken.update(held)
            figures.append((region, held))
    for region, marks in _drawings(page, index, tables):
        prose = [part for part in index.inside(region) if not _could_label(part)]
        labels = (
            _labels(region, index, free, running)
            if sum(map(area, prose)) <= MOST_PROSE * area(region)
            else []
        )
        labels = _without_side_notes(labels, max(marks, key=area), region)
        if len(labels) >= FEWEST_LABELS * max(1, len(prose)) and not _has_only_icons(labels, marks):
            free.difference_update(labels)
            taken.update(labels)
            figures.append((region, labels))
    return [part for part in parts if part not in taken] + [_figure(*figure) for figure in figures]


def _captioned_drawings(page: PageContent, texts: list[PagePart], tables: list[PagePart]) -> list[Rect]:
    """Over a figure's caption, even boxes of sentences are a diagram."""
    captions = [p for p in texts if CAPTION.match(p.text) and not is_table_caption(p.text)]
    if not captions:
        return []
    marks: list[Bounded] = [
        *page.curves[:MOST_MARKS],
        *(f for f in page.fills[:MOST_MARKS] if f.color != WHITE),
    ]
    largest = BACKGROUND * page.width * page.height
    shapes = [s for s in marks if area(s) < largest and not any(touches(s, table) for table in tables)]
    return [
        region
        for region in map(hull, cluster(shapes, MARK_REACH))
        if any(
            0 < caption.top - region.bottom < CAPTION_REACH * caption.typography.size
            and x_overlap(caption, region) > 0
            for caption in captions
        )
    ]


def _drawings(
    page: PageContent, texts: ByHeight[PagePart], tables: list[PagePart]
) -> list[tuple[Rect, list[Bounded]]]:
    """Each with its marks."""
    largest = BACKGROUND * page.width * page.height
    bars = [fill for fill in page.fills if fill.color != WHITE and not _grounds_prose(fill, texts)]
    curves = [curve for curve in page.curves[:: 1 + len(page.curves) // MOST_MARKS] if area(curve) < largest]
    marks: list[Bounded] = [*bars[:MOST_MARKS], *(c for c in curves if not _grounds_prose(c, texts))]
    pictures = [image for image in page.images if area(image) < largest and not _grounds_prose(image, texts)]
    if len(marks) < FEWEST_MARKS and not pictures:
        return []
    column = hull(texts.items)  # a rule right across it parts the text, or its furniture
    longest = max(LONGEST_AXIS * width(column), page.width / 2)
    axes = [rule for rule in page.rules[:MOST_MARKS] if width(rule) < longest]
    shapes = [s for s in (*marks, *pictures, *axes) if not any(touches(s, table) for table in tables)]
    weights = dict.fromkeys(marks, 1) | dict.fromkeys(pictures, FEWEST_MARKS)
    groups = [piece for group in cluster(shapes, MARK_REACH) for piece in _without_page_rules(group, weights)]
    regions = [
        (hull(group), group)
        for group in groups
        if sum(weights.get(shape, 0) for shape in group) >= FEWEST_MARKS
    ]
    return [(box, group) for box, group in regions if min(width(box), height(box)) >= SMALLEST_FIGURE]


def _without_page_rules(group: list[Bounded], weights: dict[Bounded, int]) -> list[list[Bounded]]:
    """Pictures bring their own axes, so the rules that touch only them belong to the page."""
    drawn = [shape for shape in group if shape in weights]
    if any(weights[shape] < FEWEST_MARKS for shape in drawn):
        return [group]
    return cluster(drawn, MARK_REACH)


def _without_side_notes(labels: list[PagePart], ground: Bounded, region: Rect) -> list[PagePart]:
    """A screen or a panel holds its own labels, so the phrases outside it are the page's text."""
    held = sum(touches(label, ground) for label in labels)
    if area(ground) < area(region) / 2 or held < max(FEWEST_LABELS, len(labels) / 2):
        return labels
    return [p for p in labels if touches(p, ground) or not _is_wrapped_phrase(p)]


def _is_wrapped_phrase(part: PagePart) -> bool:
    return part.typography.lines > 1 and sum(map(str.isalpha, part.text)) > SHORTEST_PHRASE


def _has_only_icons(labels: list[PagePart], marks: list[Bounded]) -> bool:
    """A chart's labels are numbers and names; phrases with little drawn among them are the page's text."""
    phrases = sum(latin_length(label.text) > SHORTEST_PHRASE for label in labels)
    return phrases > len(labels) / 3 and sum(map(area, marks)) < LEAST_INK * area(hull(labels))


def _grounds_prose(shape: Bounded, texts: ByHeight[PagePart]) -> bool:
    """A sidebar's shading, or a heading's banner."""
    if width(shape) < 2 * SMALLEST_FIGURE:
        return False
    return any(
        area(part) > MOST_PROSE * area(shape) / 2 and not _could_label(part) for part in texts.inside(shape)
    )


def _could_label(part: PagePart) -> bool:
    text, lines = part.text, part.typography.lines
    if (
        len(text) > 4 * LONGEST_LABEL
        or _LEADER.search(text)
        or CAPTION.match(text)
        or SOURCE_LINE.match(text)
    ):
        return False
    if part.typography.style.bold and _NUMBERED_HEADING.match(text):
        return False
    length = latin_length(text)
    if sum(map(str.isalpha, text)) < len(text) / 3:  # the ticks of an axis
        return True
    if lines > 2 and len(_RUNNING_WORD.findall(text)) > MOST_RUNNING_WORDS:
        return False
    is_prose = (length > LONGEST_LABEL / 2 and (ends_sentence(text) or starts_item(text))) or text[0] == "•"
    return length <= (LONGEST_LABEL if lines == 1 else 0.7 * LONGEST_LABEL * lines) and not is_prose


def _labels(
    region: Rect, texts: ByHeight[PagePart], free: set[PagePart], prose: list[PagePart]
) -> list[PagePart]:
    """Those in and beside the drawing, then those beside them: ticks, the axis's title, the legend."""
    labels: list[PagePart] = []
    for _ in range(3):
        band = texts.between(region.top - SMALLEST_FIGURE, region.bottom + SMALLEST_FIGURE)
        held = set(labels)
        near = [p for p in band if p in free and p not in held and touches(_with_reach(p), region)]
        if not near:
            break
        largest = LARGEST_LABEL * median_low(part.typography.size for part in labels + near)
        labels += [p for p in near if p.typography.size <= largest and not _goes_with_prose(p, prose)]
        region = hull([region, *labels])
    return labels


def _with_reach(part: PagePart) -> Rect:
    return grown(part, 1.5 * LABEL_REACH * part.typography.size, LABEL_REACH * part.typography.size)


def _goes_with_prose(part: PagePart, prose: list[PagePart]) -> bool:
    """A heading, or a paragraph's last line, that happens to stand beside a drawing."""
    size = part.typography.size
    return any(
        abs(other.x0 - part.x0) < 2 * size
        and size > 0.95 * other.typography.size
        and (other.typography.lines > 1 or other.typography.style == part.typography.style)
        and touches(grown(part, 0, LABEL_REACH * size), other)
        for other in prose
    )


def _figure(region: Rect, labels: list[PagePart]) -> PagePart:
    rows: list[list[PagePart]] = []
    for label in sorted(labels, key=lambda label: label.top):
        if rows and label.top - rows[-1][0].top < label.typography.size / 2:
            rows[-1].append(label)
        else:
            rows.append([label])
    text = "\n".join(" ".join(p.text for p in sorted(row, key=lambda p: p.x0)) for row in rows)
    order = min(label.order for label in labels)
    return PagePart(*hull([region, *labels]), "figure", text, Typography(), order)
