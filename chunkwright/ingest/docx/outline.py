"""The title, and the headings of the many laws and contracts that are typed without styles."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from chunkwright.ingest.docx.body import Styled
from chunkwright.model.document import INLINE_MARK, Block
from chunkwright.model.numbering import Rank, article_label, heading_label

_LONGEST_HEADING = 80
_LONGEST_TITLE_LINES = 4
# A notice of promulgation or a cover sheet may stand before the title.
_TITLE_WITHIN_BLOCKS = 30
_SENTENCE = re.compile(r"[。；：;:，,]$|。|\w\.$|\.\s.*\.$")
_UNNUMBERED_PART = re.compile(r"序言|前言|总则|附则|附[件录][\d一二三四五六七八九十]*[:：]?")
_CONTENTS = ("目录", "contents", "tableofcontents")
# Short Chinese headings are spaced out to look wider: 总　　则.
_SPACED_OUT = re.compile(r"(?<!\S)[一-鿿](?:\s+[一-鿿])+(?!\S)")


def lift_title(styled: Sequence[Styled], file_stem: str) -> tuple[str, list[Styled]]:
    """The title that the opening shows, if any, and the blocks with its lines as one heading."""
    opening = takewhile(lambda line: not article_label(line.block.text), styled[:_TITLE_WITHIN_BLOCKS])
    runs = groupby(enumerate(opening), key=lambda numbered: _looks_like_title(numbered[1]))
    candidates = [
        slice(places[0], places[0] + min(length, _LONGEST_TITLE_LINES))
        for is_title, run in runs
        if is_title and (places := [place for place, _ in run])
        for length in range(len(places), 0, -1)
    ]

    def text(lines: slice) -> str:
        joined = " ".join(INLINE_MARK.sub("", line.block.text) for line in styled[lines])
        return re.sub(r"(?<=[^\x00-\x7f])\s+(?=[^\x00-\x7f])", "", " ".join(joined.split()))

    name = _letters(file_stem).rstrip("0123456789")  # without a date or version
    in_style = [lines for lines in candidates if all(line.style == "title" for line in styled[lines])]
    as_named = [lines for lines in candidates if _nearly_same(_letters(text(lines)), name)]
    as_named.sort(key=lambda lines: abs(len(_letters(text(lines))) - len(name)))
    at_top = [lines for lines in candidates if lines.start <= 1]
    if (lines := next(iter(in_style + as_named + at_top), None)) is None:
        return "", list(styled)
    heading = Block("heading", text(lines), 1, anchor=styled[lines.start].block.anchor)
    return heading.text, [*styled[: lines.start], Styled(heading, "title"), *styled[lines.stop :]]


def find_headings(styled: Sequence[Styled]) -> list[Block]:
    contents = _contents_list(styled)
    ranks = {
        place: rank
        for place in range(len(styled))
        if place not in contents and (rank := _rank(styled, place))
    }
    levels: dict[int, int] = {}
    for rank in sorted(set(ranks.values())):
        stated = Counter(styled[place].block.level for place in ranks if ranks[place] == rank)
        stated.pop(0, None)
        levels[rank] = max(
            max(stated, key=stated.__getitem__, default=0), max(levels.values(), default=0) + 1
        )
    blocks = []
    for place, (block, style, centred, _) in enumerate(styled):
        if style == "title":
            pass
        elif place in contents or (block.kind == "heading" and _is_prose(block.text)):
            block = replace(block, kind="paragraph", level=0) if block.kind == "heading" else block
        elif place in ranks and (not block.level or ranks[place] < Rank.ARTICLE):
            block = _heading(block, levels[ranks[place]])
        elif block.level:
            block = _heading(block, block.level)
        elif _is_unnumbered_part(block, centred):
            block = _heading(block, min(levels.values(), default=1))
        blocks.append(block)
    return blocks


def _rank(styled: Sequence[Styled], place: int) -> int | None:
    """That of the line's label, if it is a heading."""
    line, rank = styled[place], _short_label_rank(styled[place])
    if rank not in (Rank.HAN_ITEM, Rank.HAN_SUBITEM):
        return rank if rank and rank < Rank.ARTICLE else None
    # 一、 and （一） also number lists, so they need the looks of a heading, or articles under them.
    if line.centred or line.bold or line.block.level:
        return rank
    if place and _short_label_rank(styled[place - 1]) == rank:
        return None
    below = (after for after in styled[place + 1 : place + 3] if _short_label_rank(after) != rank + 1)
    return rank if article_label(next(below, line).block.text) else None


def _short_label_rank(line: Styled) -> int | None:
    block = line.block
    if block.kind not in ("heading", "paragraph", "list_item") or len(block.text) > _LONGEST_HEADING:
        return None
    label = heading_label(block.text)
    return label.rank if label and line.style != "title" and not _SENTENCE.search(label.rest) else None


def _contents_list(styled: Sequence[Styled]) -> set[int]:
    """Lines that only list the headings: in Word's contents styles, or until the first entry comes again."""
    places = {place for place, line in enumerate(styled) if line.style.startswith("toc ")}
    start = next(
        (i + 1 for i, line in enumerate(styled[:-1]) if _letters(line.block.text) in _CONTENTS), None
    )
    if start is not None:
        first_entry = _letters(styled[start].block.text).rstrip("0123456789")
        for place in range(start + 1, len(styled)):
            text = styled[place].block.text
            if _letters(text) == first_entry:
                return places | set(range(start, place))
            if len(text) > _LONGEST_HEADING:
                break
    return places


def _looks_like_title(line: Styled) -> bool:
    text = line.block.text
    if line.block.kind not in ("heading", "paragraph") or not _letters(text):
        return False
    if line.style == "title":
        return True
    prominent = line.centred or "标题" in line.style
    is_other = heading_label(text) or text.startswith(("(", "（")) or _letters(text) in _CONTENTS
    return prominent and not is_other and len(text) <= _LONGEST_HEADING and not _SENTENCE.search(text)


def _nearly_same(title: str, name: str) -> bool:
    """One may add the issuing body to the other."""
    shorter, longer = sorted((title, name), key=len)
    return shorter in longer and 2 * len(shorter) > len(longer)


def _is_unnumbered_part(block: Block, centred: bool) -> bool:
    if block.kind != "paragraph" or len(block.text) > _LONGEST_HEADING:
        return False
    text = "".join(block.text.split())
    return bool(_UNNUMBERED_PART.fullmatch(text)) and (centred or text.startswith("附"))


def _is_prose(text: str) -> bool:
    """Typists give whole paragraphs a heading's style for the sake of its font."""
    return text.endswith(("。", "；")) or len(text) > 3 * _LONGEST_HEADING


def _heading(block: Block, level: int) -> Block:
    text = _SPACED_OUT.sub(lambda spaced: "".join(spaced[0].split()), block.text)
    return replace(block, kind="heading", text=" ".join(text.split()), level=level)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()
