"""Headings and their levels: as the styles state them, else as labels and prominence imply them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from chunkwright.ingest.structure.inferred_headings import (
    Labels,
    labelled_headings,
    line_labels,
    prominent_headings,
    stands_over_article,
)
from chunkwright.ingest.structure.lines import (
    LONGEST_HEADING,
    Prominence,
    StyledLine,
    is_sentence,
    is_short_line,
)
from chunkwright.model.blocks import Block
from chunkwright.model.han import HAN_NUMERALS, HAN_RANGE
from chunkwright.model.numbering import Rank, heading_label

# Sorts the kinds of heading: those with equal keys share a level, and a smaller key encloses a greater.
LevelKey = tuple[float, int]

_UNNUMBERED_PART = re.compile(r"序言|前言|总则|附则")
_ANNEX = re.compile(
    rf"附[件录]\s*[\d{HAN_NUMERALS}]*\s*[:：]?|(?i:annex|appendix|schedule|exhibit)\s+(?:\d+|[A-Z]|[IVX]+)"
)
# Short Chinese headings are spaced out to look wider: 总　　则.
_SPACED_OUT = re.compile(rf"(?<!\S)[{HAN_RANGE}](?:\s+[{HAN_RANGE}])+(?!\S)")


def find_headings(lines: Sequence[StyledLine]) -> list[Block]:
    lines = _with_names_joined(lines)
    labels = line_labels(lines)
    has_styles = sum(bool(block.level) and style != "title" for block, style, _ in lines) > 1
    ranks = labelled_headings(lines, labels, has_styles=has_styles)
    keys = _label_keys(ranks, labels)
    # In a law, what is prominent but has no label is a notice or a signature.
    is_law = any(label and label.rank == Rank.ARTICLE and is_sentence(label.rest) for label in labels)
    if not has_styles and not is_law:
        keys |= _prominence_keys(lines, prominent_headings(lines, labels), keys)
    levels = _levels(lines, keys)
    blocks = []
    for place, line in enumerate(lines):
        block = line.block
        if line.style == "title":
            pass
        elif block.kind == "heading" and _is_prose(block.text):
            block = replace(block, kind="paragraph", level=0)
        elif block.level and ranks.get(place, Rank.ARTICLE) >= Rank.ARTICLE:
            block = _heading(block, block.level)
        elif line.style == "annex" or _is_unnumbered_part(line):
            block = _heading(block, 1 if has_styles and not ranks else min(levels.values(), default=1))
        elif place in keys:
            block = _heading(block, levels[keys[place]])
        blocks.append(block)
    return blocks


def _with_names_joined(lines: Sequence[StyledLine]) -> list[StyledLine]:
    """A label alone on its line, such as ARTICLE I or 附件1, takes in the name set under it."""
    joined: list[StyledLine] = []
    for line in lines:
        if joined and _is_name(line) and _is_bare_label(above := joined[-1]):
            block = replace(above.block, text=f"{above.block.text} {line.block.text}")
            is_annex = _ANNEX.fullmatch(above.block.text)
            joined[-1] = StyledLine(block, "annex" if is_annex else above.style, above.prominence)
        else:
            joined.append(line)
    return joined


def _is_name(line: StyledLine) -> bool:
    block, style, prominence = line
    if not (prominence.centred or prominence.bold) or block.kind != "paragraph" or style == "title":
        return False
    return is_short_line(block) and not is_sentence(block.text) and not heading_label(block.text)


def _is_bare_label(line: StyledLine) -> bool:
    if not is_short_line(line.block) or line.style == "title":
        return False
    label = heading_label(line.block.text)
    return bool(
        _ANNEX.fullmatch(line.block.text) or (label and label.rank <= Rank.ARTICLE and not label.rest)
    )


def _label_keys(ranks: dict[int, int], labels: Labels) -> dict[int, LevelKey]:
    """一、 divides an article in most contracts, and groups articles in judicial interpretations."""
    over_articles = {
        rank
        for place, rank in ranks.items()
        if rank in (Rank.HAN_ITEM, Rank.HAN_SUBITEM) and stands_over_article(labels, place)
    }
    return {place: (Rank.SECTION if rank in over_articles else rank, rank) for place, rank in ranks.items()}


def _prominence_keys(
    lines: Sequence[StyledLine], places: Sequence[int], labelled: dict[int, LevelKey]
) -> dict[int, LevelKey]:
    """A prominence joins the labelled headings that share it, or goes above those that are smaller."""
    known: dict[Prominence, LevelKey] = {}
    for place in sorted(labelled, key=labelled.__getitem__):
        known.setdefault(lines[place].prominence, labelled[place])
    new = {}
    for order, prominence in enumerate(sorted({lines[place].prominence for place in places}, reverse=True)):
        smaller = (key[0] for other, key in known.items() if other.size < prominence.size)
        new[prominence] = (min(smaller, default=float("inf")), order - len(places))
    return {place: known.get(lines[place].prominence) or new[lines[place].prominence] for place in places}


def _levels(lines: Sequence[StyledLine], keys: dict[int, LevelKey]) -> dict[LevelKey, int]:
    """The level that most of a key's styled lines have, but always below the key before."""
    stated: dict[LevelKey, Counter[int]] = defaultdict(Counter)
    deepest_other = 0
    for place, (block, style, _) in enumerate(lines):
        if block.level and place in keys:
            stated[keys[place]][block.level] += 1
        elif block.level and style != "title":
            deepest_other = max(deepest_other, block.level)
    levels: dict[LevelKey, int] = {}
    for key in sorted(set(keys.values())):
        unstated = deepest_other + 1 if key[0] >= Rank.ARTICLE else 0
        usual = max(stated[key], key=stated[key].__getitem__, default=unstated)
        levels[key] = max(usual, max(levels.values(), default=0) + 1)
    return levels


def _is_unnumbered_part(line: StyledLine) -> bool:
    if line.block.kind != "paragraph" or not is_short_line(line.block):
        return False
    text = "".join(line.block.text.split())
    if _ANNEX.fullmatch(line.block.text) or _ANNEX.fullmatch(text) or _UNNUMBERED_PART.fullmatch(text):
        return line.prominence.centred or line.prominence.bold or text.startswith("附")
    return False


def _is_prose(text: str) -> bool:
    """Typists give whole paragraphs a heading's style for the sake of its font or its numbering."""
    is_english_sentence = len(text) > LONGEST_HEADING and text.endswith((".", ";", ":"))
    return text.endswith(("。", "；")) or is_english_sentence or len(text) > 3 * LONGEST_HEADING


def _heading(block: Block, level: int) -> Block:
    text = _SPACED_OUT.sub(lambda spaced: "".join(spaced[0].split()), block.text)
    return replace(block, kind="heading", text=" ".join(text.split()), level=level)
