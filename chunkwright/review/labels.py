"""The few sentences or rows of a chunk that stand for it in a question, however the file is cut later."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby

from chunkwright.evaluation.recall import PASSAGE_BUDGET, covers, letter_runs, passage_runs
from chunkwright.model.blocks import Table
from chunkwright.model.chunk import Chunk
from chunkwright.model.markdown import table_markdown
from chunkwright.search.highlights import best_matches, matching_rows

ENOUGH_LETTERS = 40  # fewer may well stand elsewhere in the file
LONGEST_PIECE = 240  # characters
SHORTEST_PIECE = 6  # letters: recall matches runs of this length

_SENTENCE_BREAK = re.compile(r"\n|(?<=[。！？；])|(?<=[.!?])\s+(?![a-z])")


def label_text(chunk: Chunk, query: str) -> str:
    """A piece a line, since recall matches line by line, and a later chunking may part them."""
    return (chunk.table and _rows(chunk.table, query)) or _sentences(chunk.text, query)


def _sentences(text: str, query: str) -> str:
    wholes = _SENTENCE_BREAK.split(text)
    parts = (each[at : at + LONGEST_PIECE] for each in wholes for at in range(0, len(each), LONGEST_PIECE))
    pieces = [part.strip() for part in parts if _letters(part) >= SHORTEST_PIECE]
    taken: list[str] = []
    for piece in pieces[next(iter(best_matches(query, pieces)), 0) :]:
        taken.append(piece)
        if _letters("".join(taken)) >= ENOUGH_LETTERS:
            break
    return "\n".join(taken) or " ".join(text.split())[:LONGEST_PIECE]


def _rows(table: Table, query: str) -> str:
    """Those that match, or else all, in a form that this table has and its other rows cannot pass for."""
    markdown = table_markdown(table)
    lines = markdown.removesuffix("\n</table>").split("\n")[-table.row_count :]
    body = range(table.header_rows, table.row_count)
    rows = _within_budget(matching_rows(query, table) or body, lines)
    written = [lines[row] for row in rows]
    held = letter_runs(markdown)
    others = letter_runs("\n".join(line for line in markdown.split("\n") if line not in written))
    cells = (cell.text for cell in table.cells if cell.row in rows and _letters(cell.text))
    forms = (
        # Cells read the same in a pipe table and an HTML one, but short ones match only along with their row.
        "\n".join(text if len(text) <= LONGEST_PIECE else _sentences(text, query) for text in cells),
        "\n".join(written),
        "\n".join(stretch for line in written for stretch in _own_stretches(line, others)),
    )
    telling = (form for form in forms if not covers(others, passage_runs(form)))
    return next((form for form in telling if covers(held, passage_runs(form))), "")


def _within_budget(rows: Sequence[int], lines: list[str]) -> Sequence[int]:
    """More could never count as found, even in the first hit."""
    ends = accumulate(len(lines[row]) for row in rows)
    return rows[: max(1, sum(end <= PASSAGE_BUDGET for end in ends))]


def _own_stretches(line: str, others: set[str]) -> list[str]:
    """The parts of a row in which it differs from the others, such as its code."""
    places = [at for at, character in enumerate(line) if character.isalnum()]
    spans = zip(places, places[SHORTEST_PIECE - 1 :], strict=False)
    runs = groupby(spans, lambda span: letter_runs(line[span[0] : span[1] + 1]) <= others)
    stretches = (list(run) for is_shared, run in runs if not is_shared)
    return [line[run[0][0] : run[-1][1] + 1] for run in stretches]


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
