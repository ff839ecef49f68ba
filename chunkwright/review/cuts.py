"""Whether a chunk begins or ends in the middle of a sentence. Each answer is a strength from 0 to 1."""

import re

from chunkwright.model.captions import may_be_caption_or_note
from chunkwright.model.chunk import Chunk
from chunkwright.model.han import HAN_CHARACTER, HAN_RANGE
from chunkwright.model.numbering import heading_label

SHORTEST_PROSE = 60  # in Latin letters; a shorter line with no full stop is a heading, a label or a name

_NOTE_MARKS = re.compile(r"<sup>[^<]{0,40}</sup>|</?del>")
_STOP = re.compile(r"""[.!?;:…。．！？；：](?:[\s”’"'）)」』】\]*†‡]|\[[\d,–\- ]+\]|[\d,–]{1,8}$)*$""")
_ASIDE = re.compile(r"[)）\]】》%\d]$|(?:https?://|www\.|doi:|@)\S*$")
_LIST_ITEM = re.compile(
    r"[^\w\s“‘\"'(（《，。、；]|[(（]?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,4})[.)）、]|[①-⒛]|o\s|\d{1,3}\s+[A-Z]"
)
_HANGING = re.compile(
    r"(?:[,，、]|[a-z]-|\b(?:the|an?|of|to|in|for|with|by|that|which|from|as|at|on|is|are|was|were|be))$"
)
_LEADS_ON = re.compile(r"(?:[;；,，]\s*(?:and|or|或者?|以?及)|:\s*[-–—]|单位[：:]\S{1,6})$")
_RUNNING_TEXT = re.compile(rf"[a-z]{{2}}[.,] [A-Za-z]|[{HAN_RANGE}][，。]")
_SMALL_WORD = re.compile(r"\b[a-z]{2,}\b")
_SMALL_START = re.compile(r"[a-z]{2,}[,.;]? (?:[\w’'-]+[,.;]? ){2}|[a-z]{2,}(?: [a-z]+)?\.(?: [A-Z]|$)")
_MARK_START = re.compile(r"[，。、；）]|[,;)] ")


def width(text: str) -> int:
    """A Chinese character says about as much as three letters."""
    return sum(map(str.isalnum, text)) + 2 * len(HAN_CHARACTER.findall(text))


def ends_sentence(text: str) -> bool:
    return bool(_STOP.search(_NOTE_MARKS.sub("", text[-200:]).rstrip()[-40:]))


def cut_strength(chunk: Chunk, before: Chunk | None, after: Chunk | None) -> float:
    """The neighbours are None where they are unknown."""
    start, end = _open_start(chunk), _open_end(chunk)
    if before and _continues(before, chunk):
        start = max(start, _open_end(before)) + (0.2 if start else -0.1)
    if after and _continues(chunk, after) and _open_start(after):
        end += 0.3
    return min(1, max(start, end))


def _continues(first: Chunk, second: Chunk) -> bool:
    """Chinese has no capitals, so only the chunk before can show that one starts in mid-sentence."""
    if not _open_end(first) or second.kind != "text":
        return False
    line = second.text.partition("\n")[0]
    chinese = HAN_CHARACTER.match(line) and first.section == second.section and _RUNNING_TEXT.search(line)
    after_heading = heading_label(first.text.rpartition("。")[2])
    return bool(_open_start(second) or (chinese and not after_heading and not _stands_alone(line)))


def _open_start(chunk: Chunk) -> float:
    line = chunk.text.partition("\n")[0]
    if chunk.kind != "text":
        return 0
    if _MARK_START.match(line):
        return 0.8
    is_prose = ends_sentence(line) or (width(line) >= SHORTEST_PROSE and _RUNNING_TEXT.search(line))
    return 0.7 if is_prose and _SMALL_START.match(line) and not _stands_alone(line) else 0


def _open_end(chunk: Chunk) -> float:
    line = _NOTE_MARKS.sub("", chunk.text.rpartition("\n")[2]).strip()
    if chunk.kind != "text" or ends_sentence(line) or width(line) < SHORTEST_PROSE:
        return 0
    if _stands_alone(line) or _LEADS_ON.search(line[-12:]) or _ASIDE.search(line[-200:]):
        return 0
    if not HAN_CHARACTER.search(line) and 2 * len(_SMALL_WORD.findall(line)) < len(line.split()):
        return 0  # a title, an address or a row of names
    if _HANGING.search(line[-12:]):
        return 0.8
    return 0.55 if _RUNNING_TEXT.search(line) else 0


def _stands_alone(line: str) -> bool:
    """Lists, headings and captions need not be sentences."""
    label = heading_label(line)
    is_article = label and "。" in label.rest  # a numbered paragraph of prose
    return bool(may_be_caption_or_note(line) or (not is_article and (label or _LIST_ITEM.match(line))))
