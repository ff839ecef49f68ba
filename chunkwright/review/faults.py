"""What a chunk shows of a poor reading, taken alone. Each answer is a strength from 0 to 1."""

import re
from collections import Counter
from statistics import median

from chunkwright.model.chunk import Chunk
from chunkwright.ocr.triage.spelling import NO_CHARACTER, is_nonsense
from chunkwright.review.cuts import ends_sentence, width

TINY, TINY_SENTENCE = 30, 12  # in Latin letters; a short article of a law is whole
SURE_OCR, HOPELESS_OCR = 0.85, 0.5
STRAY_SHARE = 0.25  # of the rows; a column that fewer fill is probably a piece of its neighbour
UNEVEN_SHARE, UNEVEN_CELLS = 0.3, 2  # of the rows, each that far from the usual number of filled cells
HOPELESS_SHARE = 0.05  # of the characters

_BULLET = re.compile(rf"(?:^|(?<=\s)|(?<=>))[\ue000-\uf8ff](?!{NO_CHARACTER.pattern})", re.MULTILINE)
_DEBRIS = re.compile(
    rf"{NO_CHARACTER.pattern}|[\x00-\x08\x0e-\x1f\x80-\x9f]|\(cid:\d+\)|Ã[\xa0-\xbf]|â€|锟斤拷"
)
_BROKEN_WORDS = re.compile(r"(?<!\S)(?:[a-z] ){8}|(?<![\w/.=-])[A-Za-z][a-z]{34,}(?![\w/])")
_AMOUNT = r"[-(]?[$¥€£]?\d[\d,]*(?:\.\d+)?%?\)?"
_ONE_AMOUNT = re.compile(_AMOUNT)
_MERGED_AMOUNTS = re.compile(rf"{_AMOUNT}(?:\s+{_AMOUNT})+")
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:\s\d{3})+(?:[.,]\d+)?|\S+\s+\(\S+\)")  # 12 500, or 12 (4.5%)


def tiny(chunk: Chunk) -> float:
    least = TINY_SENTENCE if ends_sentence(chunk.text) else TINY
    size = width(chunk.text[: 20 * TINY])
    if chunk.kind == "comment" or size >= least or len(chunk.text) > 20 * TINY:
        return 0
    return 0.8 - 0.5 * size / least


def low_confidence(chunk: Chunk) -> float:
    if chunk.ocr is None or chunk.ocr >= SURE_OCR:
        return 0
    return min(1, 0.4 + 0.6 * (SURE_OCR - chunk.ocr) / (SURE_OCR - HOPELESS_OCR))


def garbled(chunk: Chunk) -> float:
    text = "\n".join(cell.text for cell in chunk.table.cells) if chunk.table else chunk.text
    if is_nonsense(text):
        return 1
    damage = 2 * len(_BROKEN_WORDS.findall(text))
    if _DEBRIS.search(text):
        damage += len(_DEBRIS.findall(_BULLET.sub("", text)))
    return min(1, 0.4 + 0.6 * damage / (HOPELESS_SHARE * len(text))) if damage else 0


def ragged(chunk: Chunk) -> float:
    """Only where the grid was inferred from a page. A sheet's gaps are its author's."""
    if not chunk.table or not chunk.boxes:
        return 0
    table = chunk.table
    filled = [cell for cell in table.cells if cell.text.strip()]
    body = [cell for cell in filled if cell.row >= table.header_rows]
    rows = Counter[int]()
    for cell in body:
        rows.update(dict.fromkeys(range(cell.row, cell.row + cell.row_span), cell.column_span))
    columns = Counter(at for cell in filled for at in range(cell.column, cell.column + cell.column_span))
    headed = {cell.column for cell in filled if cell.row < table.header_rows}
    amounts = Counter(cell.column for cell in body if _ONE_AMOUNT.fullmatch(cell.text))
    merged = sum(amounts[cell.column] > 0 and _is_merged(cell.text) for cell in body)
    strength = min(0.9, 0.5 + merged / len(rows)) if merged else 0
    if len(rows) >= 4:
        stray = sum(count <= STRAY_SHARE * len(rows) and at not in headed for at, count in columns.items())
        # A row with a label alone heads a group of rows.
        counts = [count for count in rows.values() if count > 1] or [1]
        uneven = sum(abs(count - median(counts)) >= UNEVEN_CELLS for count in counts) / len(rows)
        if stray:
            strength = max(strength, min(0.9, 0.4 + stray / len(columns)))
        if uneven >= UNEVEN_SHARE:
            strength = max(strength, 0.1 + uneven / 2)
    return strength


def _is_merged(text: str) -> bool:
    return bool(_MERGED_AMOUNTS.fullmatch(text)) and not _GROUPED_DIGITS.fullmatch(text)
