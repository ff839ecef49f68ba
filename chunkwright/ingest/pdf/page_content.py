"""The passes from a page's glyphs and shapes to what layout is given."""

from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter

import numpy as np

from chunkwright.ingest.pdf.annotations import Annotations
from chunkwright.ingest.pdf.formulas import spell_formulas
from chunkwright.ingest.pdf.formulas.signs import InkOf, after_roots, find_signs, with_usual_signs
from chunkwright.ingest.pdf.graphics.geometry import Flags
from chunkwright.ingest.pdf.graphics.shapes import Drawing, joined_dashes, joined_tiles
from chunkwright.ingest.pdf.text.characters import with_accents, with_drawn_hyphens, without_strokes
from chunkwright.ingest.pdf.text.check_boxes import spell_check_boxes
from chunkwright.ingest.pdf.text.chinese import with_columns, with_narrow_latin
from chunkwright.ingest.pdf.text.glyphs import Glyphs, stretches
from chunkwright.ingest.pdf.text.interleaving import interleaved
from chunkwright.ingest.pdf.text.overprint import without_overprint
from chunkwright.ingest.pdf.text.pitch import in_their_cells
from chunkwright.ingest.pdf.text.right_to_left import in_visual_order, runs_right_to_left, spelled_logically
from chunkwright.ingest.pdf.text.spacing import respaced
from chunkwright.ingest.pdf.text.strikes import with_strikes
from chunkwright.ingest.pdf.text.underscores import with_underscores
from chunkwright.ingest.pdf.text.words import Words, find_words
from chunkwright.ingest.pdf.visibility.hidden import Confirm, unseen
from chunkwright.ingest.pdf.visibility.watermarks import upright_labels, watermarked
from chunkwright.layout.content import SLANTED, PageContent, Tagged, Word
from chunkwright.layout.geometry import Rect, hull


@dataclass(frozen=True, slots=True)
class PdfPage(PageContent):
    layer: list[Word] = field(default_factory=list)  # those of its words that are a scan's hidden text
    has_files: bool = False  # one is pinned to it
    mismapped: frozenset[str] = frozenset()  # fonts whose glyphs are other characters than they yield


def page_content(
    number: int,
    page: Rect,
    glyphs: Glyphs,
    drawing: Drawing,
    annotations: Annotations,
    confirm: Confirm,
    ink_of: InkOf,
) -> PdfPage:
    rules, images = joined_dashes(drawing.rules), joined_tiles(drawing.images, drawing.strips)
    drawn = rules + images.rules, drawing.fills, drawing.curves
    content = PdfPage(number, page.x1, page.bottom, [], *drawn, has_files=annotations.has_files)
    content.images.extend(images.pictures)
    content.comments.extend(annotations.comments)
    glyphs = without_strokes(glyphs)
    if len(glyphs.codes):
        glyphs = without_overprint(glyphs, drawing)
        if from_right := runs_right_to_left(glyphs):
            glyphs = in_visual_order(glyphs)
        glyphs = interleaved(with_accents(with_usual_signs(with_drawn_hyphens(glyphs))))
        glyphs = respaced(in_their_cells(with_narrow_latin(with_columns(glyphs))))
        glyphs, content.rules[:] = with_underscores(glyphs, content.rules)
        glyphs, content.rules[:] = with_strikes(glyphs, content.rules, drawing.grounds, annotations.struck)
        signs = find_signs(glyphs, ink_of)
        words = find_words(glyphs, [*signs, *after_roots(glyphs, signs, content.rules)])
        hidden = unseen(words, drawing, page, confirm)
        marks = watermarked(words, ~hidden, drawing, page)
        shown = ~hidden & ~marks
        slanted = shown & words.each([state.turns == SLANTED for state in words.states])
        content.words.extend(words.chosen(shown & ~slanted))
        if slanted.any():
            content.words.extend(upright_labels(words, slanted))
            content.words.sort(key=attrgetter("order"))
        unpainted = words.each([state.paint == "invisible" for state in words.states])
        content.layer.extend(words.chosen(shown & ~slanted & unpainted))
        content.hidden.extend(words.chosen(hidden))
        content.watermark.extend(words.chosen(marks))
        content.tags.extend(_tags(words, shown))
        if from_right:
            for each in (content.words, content.layer, content.hidden, content.watermark):
                each[:] = spelled_logically(each)
        if not content.layer:
            spell_formulas(content, words, signs)
    first = len(glyphs.codes) + 1
    content.words.extend(word._replace(order=n) for n, word in enumerate(annotations.typed, first))
    if not content.layer:
        spell_check_boxes(content)
    return content


def _tags(words: Words, shown: Flags) -> list[Tagged]:
    """One for each line of tagged words."""
    tags = []
    for role in sorted({state.role for state in words.states} - {""}):
        new_line = np.isinf(words.glyphs.gaps[words.starts])
        for start, end in stretches(shown & words.each([state.role == role for state in words.states]), 1):
            cuts = [start, *(np.flatnonzero(new_line[start + 1 : end]) + start + 1).tolist(), end]
            tags += [Tagged(*hull(words.words[first:last]), role) for first, last in pairwise(cuts)]
    return tags
