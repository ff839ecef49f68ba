"""Formulas on one line. Each stack of words becomes one word on its line, from the innermost outward."""

from dataclasses import replace
from operator import attrgetter

import numpy as np

from chunkwright.ingest.notation import in_plain_letters
from chunkwright.ingest.pdf.formulas.fractions import possible_bars, spell_typed_bars
from chunkwright.ingest.pdf.formulas.limits import TAKES_LIMIT, spell_limits
from chunkwright.ingest.pdf.formulas.nesting import spell_stacks
from chunkwright.ingest.pdf.formulas.pieces import whole_signs
from chunkwright.ingest.pdf.formulas.scripts import script_pairs, spell_scripts
from chunkwright.ingest.pdf.formulas.spelling import set_in_lines
from chunkwright.ingest.pdf.formulas.terms import Terms
from chunkwright.ingest.pdf.graphics.geometry import as_array
from chunkwright.ingest.pdf.text.words import Words
from chunkwright.layout.content import SLANTED, PageContent
from chunkwright.layout.geometry import Rect


def spell_formulas(page: PageContent, words: Words, signs: dict[int, Rect]) -> None:
    """`signs` has the ink of the stretched signs, by their places among the glyphs."""
    upright = words.each([state.turns == 0 for state in words.states])
    pairs = script_pairs(words.words, np.where(upright[:, None], words.boxes, 0))
    tops = [ink._replace(bottom=ink.top) for ink in signs.values()]
    bars = possible_bars(page.rules, words, [*tops, *(script for _, script in pairs)])
    if pairs or bars or signs:
        terms = Terms(page)
        places = np.searchsorted(words.starts, list(signs)).tolist()
        inks = dict(zip(map(words.words.__getitem__, places), signs.values(), strict=True))
        stretched = whole_signs(terms, inks)
        limited = [sign for sign in stretched if terms.build(sign).kind == "operator"]
        limited += dict.fromkeys(base for base, _ in pairs if TAKES_LIMIT.search(base.text))
        for sign in sorted(limited, key=attrgetter("x0")):
            spell_limits(terms, sign)
        spell_stacks(terms, bars, stretched)
        spell_scripts(terms, pairs)
        set_in_lines(terms)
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
        spell_scripts(terms, script_pairs(level.words, as_array(level.words)))
        if terms.write():
            rest = (word for word in page.words if word.turns != turns)
            page.words[:] = sorted([*rest, *level.turn(-turns % 4).words], key=attrgetter("order"))
