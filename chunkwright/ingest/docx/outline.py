"""Headings and their levels: as the styles state them, else as labels and looks imply them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from chunkwright.ingest.docx.styled import LONGEST_HEADING, Look, Styled, is_sentence, is_short_line
from chunkwright.ingest.docx.unstyled import (
    Labels,
    labelled_headings,
    line_labels,
    prominent_headings,
    stands_over_article,
)
from chunkwright.model.blocks import Block
from chunkwright.model.numbering import Rank, heading_label

# Headings of one tier share a level, and a smaller tier encloses a greater.
Tier = tuple[float, int]

_UNNUMBERED_PART = re.compile(r"序言|前言|总则|附则")
_ANNEX = re.compile(
    r"附[件录]\s*[\d一二三四五六七八九十]*\s*[:：]?|(?i:annex|appendix|schedule|exhibit)\s+(?:\d+|[A-Z]|[IVX]+)"
)
# Short Chinese headings are spaced out to look wider: 总　　则.
_SPACED_OUT = re.compile(r"(?<!\S)[一-鿿](?:\s+[一-鿿])+(?!\S)")


def find_headings(lines: Sequence[Styled]) -> list[Block]:
    lines = _with_names_joined(lines)
    labels = line_labels(lines)
    has_styles = sum(bool(block.level) and style != "title" for block, style, _ in lines) > 1
    ranks = labelled_headings(lines, labels, has_styles=has_styles)
    tiers = _label_tiers(ranks, labels)
    # In a law, what is prominent but has no label is a notice or a signature.
    is_law = any(label and label.rank == Rank.ARTICLE and is_sentence(label.rest) for label in labels)
    if not has_styles and not is_law:
        tiers |= _look_tiers(lines, prominent_headings(lines, labels), tiers)
    levels = _levels(lines, tiers)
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
        elif place in tiers:
            block = _heading(block, levels[tiers[place]])
        blocks.append(block)
    return blocks


def _with_names_joined(lines: Sequence[Styled]) -> list[Styled]:
    """A label alone on its line, such as ARTICLE I or 附件1, takes in the name set under it."""
    joined: list[Styled] = []
    for line in lines:
        if joined and _is_name(line) and _is_bare_label(above := joined[-1]):
            block = replace(above.block, text=f"{above.block.text} {line.block.text}")
            is_annex = _ANNEX.fullmatch(above.block.text)
            joined[-1] = Styled(block, "annex" if is_annex else above.style, above.look)
        else:
            joined.append(line)
    return joined


def _is_name(line: Styled) -> bool:
    block, style, look = line
    if not (look.centred or look.bold) or block.kind != "paragraph" or style == "title":
        return False
    return is_short_line(block) and not is_sentence(block.text) and not heading_label(block.text)


def _is_bare_label(line: Styled) -> bool:
    if not is_short_line(line.block) or line.style == "title":
        return False
    label = heading_label(line.block.text)
    return bool(
        _ANNEX.fullmatch(line.block.text) or (label and label.rank <= Rank.ARTICLE and not label.rest)
    )


def _label_tiers(ranks: dict[int, int], labels: Labels) -> dict[int, Tier]:
    """一、 divides an article in most contracts, and groups articles in judicial interpretations."""
    over_articles = {
        rank
        for place, rank in ranks.items()
        if rank in (Rank.HAN_ITEM, Rank.HAN_SUBITEM) and stands_over_article(labels, place)
    }
    return {place: (Rank.SECTION if rank in over_articles else rank, rank) for place, rank in ranks.items()}


def _look_tiers(lines: Sequence[Styled], places: Sequence[int], labelled: dict[int, Tier]) -> dict[int, Tier]:
    """A look joins the labelled headings that share it, or goes above those that are smaller."""
    known: dict[Look, Tier] = {}
    for place in sorted(labelled, key=labelled.__getitem__):
        known.setdefault(lines[place].look, labelled[place])
    new = {}
    for order, look in enumerate(sorted({lines[place].look for place in places}, reverse=True)):
        smaller = (tier[0] for other, tier in known.items() if other.size < look.size)
        new[look] = (min(smaller, default=float("inf")), order - len(places))
    return {place: known.get(lines[place].look) or new[lines[place].look] for place in places}


def _levels(lines: Sequence[Styled], tiers: dict[int, Tier]) -> dict[Tier, int]:
    """The level that most of a tier's styled lines have, but always below the tier before."""
    stated: dict[Tier, Counter[int]] = defaultdict(Counter)
    deepest_other = 0
    for place, (block, style, _) in enumerate(lines):
        if block.level and place in tiers:
            stated[tiers[place]][block.level] += 1
        elif block.level and style != "title":
            deepest_other = max(deepest_other, block.level)
    levels: dict[Tier, int] = {}
    for tier in sorted(set(tiers.values())):
        unstated = deepest_other + 1 if tier[0] >= Rank.ARTICLE else 0
        usual = max(stated[tier], key=stated[tier].__getitem__, default=unstated)
        levels[tier] = max(usual, max(levels.values(), default=0) + 1)
    return levels


def _is_unnumbered_part(line: Styled) -> bool:
    if line.block.kind != "paragraph" or not is_short_line(line.block):
        return False
    text = "".join(line.block.text.split())
    if _ANNEX.fullmatch(line.block.text) or _ANNEX.fullmatch(text) or _UNNUMBERED_PART.fullmatch(text):
        return line.look.centred or line.look.bold or text.startswith("附")
    return False


def _is_prose(text: str) -> bool:
    """Typists give whole paragraphs a heading's style for the sake of its font or its numbering."""
    is_english_sentence = len(text) > LONGEST_HEADING and text.endswith((".", ";", ":"))
    return text.endswith(("。", "；")) or is_english_sentence or len(text) > 3 * LONGEST_HEADING


def _heading(block: Block, level: int) -> Block:
    text = _SPACED_OUT.sub(lambda spaced: "".join(spaced[0].split()), block.text)
    return replace(block, kind="heading", text=" ".join(text.split()), level=level)
