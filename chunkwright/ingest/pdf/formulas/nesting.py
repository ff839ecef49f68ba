"""Which fractions, roots and brackets hold which, and so the order in which they are read."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter

from chunkwright.ingest.pdf.formulas.fences import find_fences, spell_fence
from chunkwright.ingest.pdf.formulas.fractions import (
    JOINT,
    ROW_REACH,
    is_in_formula,
    may_divide,
    spell_fraction,
)
from chunkwright.ingest.pdf.formulas.roots import find_roots, spell_root
from chunkwright.ingest.pdf.formulas.terms import Terms
from chunkwright.layout.content import Word
from chunkwright.layout.geometry import Rect, grown, height, holds_centre, width

SIGN_REACH = 20.0  # points, from the start of a root's bar to the middle of its sign


def spell_stacks(terms: Terms, bars: list[Rect], signs: list[Word]) -> None:
    """Each is longer than all that it holds, so the shortest come first."""
    fences = find_fences(terms, signs)
    radicals = [
        word
        for bar in bars
        for word in terms.within(grown(bar._replace(x1=bar.x0), SIGN_REACH, SIGN_REACH))
        if word.text.endswith("√")
    ]
    radicals = list(dict.fromkeys(radicals + [sign for sign in signs if sign.text == "√"]))
    roots = find_roots(
        terms, [rule for rule in terms.rules if width(rule) > height(rule)] if radicals else [], radicals
    )
    bars = [bar for bar in bars if bar not in roots and may_divide(terms, bar)]
    holders = [fence.inside for fence in fences]
    holders += [bar._replace(bottom=terms.extent(sign).bottom) for bar, sign in roots.items()]
    holders += [grown(bar, 0, ROW_REACH) for bar in bars if is_in_formula(terms, bar)]
    held = [
        rule
        for rule in (terms.rules if holders else [])
        if width(rule) > height(rule)
        and any(_holds(holder, rule) for holder in holders)
        and may_divide(terms, rule)
    ]

    steps: list[tuple[float, Rect, Callable[[float], None]]] = []
    for bar in dict.fromkeys([*bars, *held, *roots]):
        if bar in roots:
            steps.append((width(bar) + JOINT / 2, bar, partial(spell_root, terms, bar, roots[bar])))
        else:
            steps.append((width(bar), bar, partial(spell_fraction, terms, bar, is_held=bar in held)))
    steps += [(width(own.inside) + JOINT, own.inside, partial(spell_fence, terms, own)) for own in fences]
    usual = terms.usual_size() if steps else 0.0
    for _, box, step in sorted(steps, key=itemgetter(0)):
        # The largest type near it is the formula's.
        near = terms.within(grown(box, 2 * ROW_REACH, ROW_REACH))
        step(max([usual, *(word.size for word in near if terms.build(word).kind != "sign")]))


def _holds(holder: Rect, rule: Rect) -> bool:
    is_itself = rule[::2] == holder[::2]
    return (
        not is_itself
        and holder.x0 - JOINT < rule.x0
        and rule.x1 < holder.x1 + JOINT
        and holds_centre(holder, rule)
    )
