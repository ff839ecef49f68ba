"""Formulas on one line. Each stack of words becomes one word on its line, from the innermost outward."""

from dataclasses import replace
from functools import partial
from operator import attrgetter, itemgetter

import numpy as np

from chunkwright.ingest.notation import in_plain_letters
from chunkwright.ingest.pdf.formulas.fences import find_fences, spell_fence
from chunkwright.ingest.pdf.formulas.fractions import possible_bars, spell_bar, spell_typed_bars
from chunkwright.ingest.pdf.formulas.scripts import script_pairs, spell_scripts
from chunkwright.ingest.pdf.formulas.terms import Terms
from chunkwright.ingest.pdf.graphics.geometry import as_array
from chunkwright.ingest.pdf.text.words import Words
from chunkwright.layout.content import SLANTED, PageContent
from chunkwright.layout.geometry import Rect, holds_centre, width


def spell_formulas(page: PageContent, words: Words, signs: dict[int, Rect]) -> None:
    """`signs` has the ink of the stretched signs, by their places among the glyphs."""
    upright = words.each([state.turns == 0 for state in words.states])
    pairs = script_pairs(words.words, np.where(upright[:, None], words.boxes, 0))
    tops = [ink._replace(bottom=ink.top) for ink in signs.values()]
    bars = possible_bars(page.rules, words, [*tops, *(script for _, script in pairs)])
    if pairs or bars or signs:
        terms = Terms(page)
        places = np.searchsorted(words.starts, list(signs)).tolist()
        stretched = terms.on_their_axes(
            dict(zip(map(words.words.__getitem__, places), signs.values(), strict=True))
        )
        spell_scripts(terms, pairs, stretched)
        fences = find_fences(terms, stretched)
        fenced = [rule for rule in terms.rules if any(holds_centre(own.inside, rule) for own in fences)]
        steps = [
            (width(bar), partial(spell_bar, terms, bar, bar in fenced))
            for bar in dict.fromkeys(bars + fenced)
        ]
        steps += [(width(fence.inside) + 1, partial(spell_fence, terms, fence)) for fence in fences]
        for _, step in sorted(steps, key=itemgetter(0)):
            step()
        terms.write()
    spell_typed_bars(page, words)
    for turns in {state.turns for state in words.states} - {0, SLANTED}:
        _spell_sideways(page, turns)
    if words.glyphs.codes.max() > 0xFFFF:
        page.words[:] = [word._replace(text=in_plain_letters(word.text)) for word in page.words]


def _spell_sideways(page: PageContent, turns: int) -> None:
    own = [word for word in page.words if word.turns == turns]
    if len({word.size for word in own}) > 1:
        level = replace(page, words=own).turn(turns)
        terms = Terms(level)
        spell_scripts(terms, script_pairs(level.words, as_array(level.words)), [])
        if terms.write():
            rest = (word for word in page.words if word.turns != turns)
            page.words[:] = sorted([*rest, *level.turn(-turns % 4).words], key=attrgetter("order"))
