"""The words that every part of a table repeats: its caption or lead-in sentence, its unit and its period."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from chunkwright.chunking.budget import Budget
from chunkwright.chunking.lead_ins import last_sentence
from chunkwright.chunking.splitter import MarkedText
from chunkwright.chunking.table_slices import has_text
from chunkwright.model.blocks import INLINE_MARK, Block
from chunkwright.model.captions import (
    is_context_line,
    is_period_line,
    is_table_caption,
    is_table_note,
    is_unit_line,
)
from chunkwright.model.numbering import Rank, heading_label

_MOST_LINES = 4  # a lead-in, a tick line, a period and a unit
_LONGEST_TITLE = 80  # characters
_LONGEST_MOVED_SENTENCE = 300
_LEAST_EXCERPT = 8  # tokens
_MOST_CHARACTERS_A_TOKEN = 12
_WORD = re.compile(r"(?:[!-~]+|\S)(?![!-~]*\Z)")  # but not the last, which may have been cut
_LEADS_IN = re.compile(
    r"[:：]$|\b(?:following (?:\w+ )?(?:table|schedule)s?|as follows|(?:table|schedule)s? below)\b"
    r"|\b(?:shown|summari[sz]ed|presented|listed|set (?:out|forth)) below|^the following \w+s\b"
    r"|如下|[下附]表|以下表格",
    re.IGNORECASE,
)
_APPLIES = re.compile(r"[√✓✔☑☒■]\s*[适適]用\s*[□☐]\s*不[适適]用")
CONTINUES = re.compile(r"[(（]?(?:[续續][上前]?表|[续續]|接上表|continued)[)）]?[:：]?", re.IGNORECASE)
UNIT = re.compile(
    r"(?:[单單]位|[币幣][种種]) ?[:：为] ?[^\s，。；）)]{1,12}"
    r"|人民[币幣][百千万萬亿億]*元$"
    r"|(?:[$€£] ?)?\bin (?:[\w$€£]+ )?(?:thousand|million|billion)s?\b(?:,? except [^().:;]{1,50})?",
    re.IGNORECASE,
)
_PERIOD = re.compile(
    r"(?:19|20)\d\d ?年(?:度|[\d\s\-—–至]{1,8}月(?: ?\d{1,2} ?日)?)?"
    r"|(?:(?:\w+ )?(?:years?|months|weeks|quarters?) ended |as (?:of|at) )?"
    r"(?:\b[A-Z][a-z]{2,8}\.? \d{1,2}, |\b\d{1,2} [A-Z][a-z]{2,8} |\b[Ff]iscal )(?:19|20)\d\d"
    r"|\b(?:19|20)\d\d\b"
)


@dataclass(frozen=True, slots=True)
class IntroducedTable(Block):
    lead_in: str = ""  # a copy of words that stand elsewhere, so it is not in the account


def introduce_tables(blocks: Sequence[Block]) -> list[Block]:
    """A table takes in the lines that only lead into it. They stay as empty blocks, so that none moves."""
    result = list(blocks)
    for position, block in enumerate(blocks):
        if block.table and not block.ends_level and has_text(block.table):
            _introduce(result, position)
    return result


def with_lead_in(table: Block, lead_in: str) -> Block:
    values = {field.name: getattr(table, field.name) for field in fields(Block)}
    return IntroducedTable(**values, lead_in=lead_in)


def copied_lead_in(block: Block) -> str:
    return block.lead_in if isinstance(block, IntroducedTable) else ""


def full_caption(block: Block) -> str:
    return f"{copied_lead_in(block)}\n{block.text.strip()}".strip()


def shortened(caption: str, room: int, budget: Budget) -> str:
    """Its units and periods, and as much of the rest, from the start, as there is `room` for."""
    if budget.cost(caption) <= room:
        return caption
    facts: list[str] = []
    for fact in _facts(without_struck(caption)):
        if not any(fact in known for known in facts) and (cost := budget.cost(fact) + 1) <= room:
            facts.append(fact)
            room -= cost
    start = ""
    if room >= _LEAST_EXCERPT:
        ends = [word.end() for word in _WORD.finditer(caption[: room * _MOST_CHARACTERS_A_TOKEN])]
        count = bisect_left(ends, room, key=lambda end: budget.cost(caption[:end]))
        start = MarkedText(caption).excerpt(0, ends[count - 1]) + "…" if count else ""
    return "\n".join(filter(None, (start, "; ".join(fact for fact in facts if fact not in start))))


def without_struck(text: str) -> str:
    return re.sub(r"<del>.*?</del>", " ", text, flags=re.DOTALL)


def _facts(caption: str) -> list[str]:
    """Units before periods, and whole lines before what a sentence names."""
    lines = [line.strip() for line in caption.splitlines()]
    return [
        *filter(is_unit_line, lines),
        *UNIT.findall(caption),
        *filter(is_period_line, lines),
        *_PERIOD.findall(caption),
    ]


def _introduce(blocks: list[Block], position: int) -> None:
    table = blocks[position]
    lines = table.text.strip().splitlines()
    is_named = any(is_table_caption(line) or _LEADS_IN.search(line) for line in lines)
    # Above a unit line or a tick line, a few words without a full stop are the table's name.
    takes_title = bool(lines) and all(map(is_context_line, lines))
    for at in reversed(range(max(0, position - _MOST_LINES), position)):
        above, text = blocks[at], blocks[at].text.strip()
        if above.kind not in ("paragraph", "list_item", "caption") or not text:
            break
        is_label = is_context_line(text) or bool(_APPLIES.fullmatch(text) or CONTINUES.fullmatch(text))
        sentence = text if is_label else _lead_in(text, takes_title)
        if not sentence:
            break
        if sentence == text and _may_move(above) and not table.caption_below:
            merged = f"{text}\n{table.text}".strip()
            table = replace(table, text=merged, boxes=above.boxes + table.boxes, box_starts=())
            blocks[at] = replace(above, text="", box_starts=())
        elif not is_named:
            table = with_lead_in(table, sentence)
        if not is_label or above.ends_level or blocks[at].text:
            break
        takes_title = not is_named
    blocks[position] = table


def _lead_in(text: str, takes_title: bool) -> str:
    sentence = last_sentence(text)
    plain = INLINE_MARK.sub("", sentence)
    is_title = (
        takes_title
        and sentence == text
        and len(text) <= _LONGEST_TITLE
        and not re.search(r"[.。；;□☐]", plain)
    )
    return sentence if _LEADS_IN.search(plain) or (is_title and not is_table_note(plain)) else ""


def _may_move(block: Block) -> bool:
    """Not what opens a section: a run-in heading, an article or a clause."""
    label = heading_label(INLINE_MARK.sub("", block.text))
    opens = block.lead or (label and (label.rank == Rank.ARTICLE or label.rank > Rank.DECIMAL))
    return not opens and len(block.text) <= _LONGEST_MOVED_SENTENCE
