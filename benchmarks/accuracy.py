"""Scores reading and chunking against labelled folders, each half apart, and lists the worst files.

A folder holds PDFs and a `truth.json`, which maps each file's stem to any of these:

  blocks      [{"kind", "text"}] in reading order. The kinds that count are "heading", "furniture"
              (running headers, footers and page numbers) and "figure"; any other is body text.
  tables      [[[row, column, row span, column span, text], ...], ...], or null where not labelled
  paragraphs  the texts that must each come out as one block, in this order
  probes      [{"text", "path"}]: a few words of prose, and the headings that they stand under
  headings    every heading of the author's outline, where there are probes
  unlabelled  the names of figures that this file's labels cannot support

Every figure lies between 0 and 1. Headings and furniture are pooled, and the rest are means over files.

  order       similarity of the words in sequence; a figure's words count neither way
  tables      F1 over pairs of neighbouring cells
  headings    F1 over headings, matched by their wording
  furniture   share that occurs in the output no more often than in the body
  paragraphs  share that come out whole and in order
  sections    share of probes whose chunk is under their headings, and under no other of the author's
  headers     share of a table's later rows whose chunk has the table's first row before them
  units       share of the rows under a unit line whose chunk has that unit before them

Work on the "even" half and only score the "odd" one: a stem that is a number counts by that, and any
other by the code of its first character. The worst files are listed from the even half alone.
"""

import argparse
import json
import re
import unicodedata
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from pathlib import Path

from rapidfuzz.distance import Indel, LCSseq

import chunkwright
from benchmarks.measuring import print_table
from chunkwright.model.blocks import INLINE_MARK
from chunkwright.model.han import HAN_RANGE
from chunkwright.outline.wording import is_contents_title

FIGURES = ("order", "tables", "headings", "furniture", "paragraphs", "sections", "headers", "units")
POOLED = ("headings", "furniture")
SAME_HEADING = 0.8  # similarity
SLIPS = 6  # characters by which a whole paragraph may differ, or one in a hundred if that is more
FIRST_LATER_ROW = 3  # a header may take up those before it
LONGEST_HEADER_CELL = 29  # characters
ROW_LENGTHS = range(8, 81)  # shorter rows occur by chance, and longer ones may be split
MARKUP = re.compile(rf"{INLINE_MARK.pattern}|</?(?:table|t[rdh]|br)\b[^>]*>|&\w+;|\\[a-zA-Z]+")
UNIT = re.compile(r"单位[:：\s]+(?:人民币\s*)?[百千万亿]*[元股]|in (?:thousand|million|billion)s", re.I)


def words(text):
    text = unicodedata.normalize("NFKC", MARKUP.sub("", text)).casefold()
    unhyphenated = re.sub(r"(?<=[a-z])-\n?(?=[a-z])", "", text)
    return re.findall(rf"[{HAN_RANGE}]|[^\W_{HAN_RANGE}]+", unhyphenated)


def squeezed(text):
    return "".join(words(text))


def all_text(block):
    cells = " ".join(cell.text for cell in block.table.cells) if block.table else ""
    return f"{cells} {block.text}" if block.caption_below else f"{block.text} {cells}"


def labelled(truth, *kinds, but=False):
    texts = (block["text"] for block in truth["blocks"] if (block["kind"] in kinds) != but)
    return [own for text in texts if (own := words(text))]


def share(passes):
    """Like every score here, it is what was earned and what could be."""
    passes = list(passes)
    return sum(passes), len(passes)


def score_order(truth, output):
    body = [word for own in labelled(truth, "furniture", "figure", but=True) for word in own]
    in_figures = Counter(word for own in labelled(truth, "figure") for word in own)
    excused = ((Counter(output) - Counter(body)) & in_figures).total()
    return 2 * LCSseq.similarity(body, output), len(body) + len(output) - excused


def score_furniture(truth, output):
    def spaced(sequence):
        return f" {'  '.join(sequence)} "

    body = spaced(word for own in labelled(truth, "furniture", but=True) for word in own)
    read = spaced(output)
    pieces = map(spaced, labelled(truth, "furniture"))
    return share(bool(output) and read.count(piece) <= body.count(piece) for piece in pieces)


def score_headings(truth, blocks):
    wanted = [" ".join(own) for own in labelled(truth, "heading")]
    found = [" ".join(words(block.text)) for block in blocks if block.kind == "heading"]
    spare = list(found)
    for heading in wanted:
        best = max(spare, key=lambda other: Indel.normalized_similarity(heading, other), default="")
        if Indel.normalized_similarity(heading, best) >= SAME_HEADING:
            spare.remove(best)
    return 2 * (len(found) - len(spare)), len(wanted) + len(found)


def score_paragraphs(truth, blocks):
    texts = [squeezed(block.text) for block in blocks if block.kind != "heading"]

    def holds(text, paragraph):
        start = text.find(paragraph[:30])
        slips = max(SLIPS, len(paragraph) // 100)
        return start >= 0 and Indel.distance(paragraph, text[start : start + len(paragraph)]) <= slips

    wanted = list(map(squeezed, truth["paragraphs"]))
    firsts = (next((at for at, text in enumerate(texts) if holds(text, own)), None) for own in wanted)
    places = [at for at in firsts if at is not None]
    return LCSseq.similarity(places, sorted(set(places))), len(wanted)


def cell_value(text):
    """A sign or a decimal point is part of an amount."""
    text = "".join(unicodedata.normalize("NFKC", INLINE_MARK.sub("", text)).casefold().split())
    sign = "-" if re.match(r"[-‐-―−][\d.]", text) else ""
    return sign + re.sub(r"[^\w.]|_|\.(?!\d)", "", text)


def adjacent_cells(tables):
    pairs = Counter()
    for cells in tables:
        values = [cell_value(cell[4]) for cell in cells]
        lines = defaultdict(list)
        for at, (row, column, down, across, _) in enumerate(cells):
            for index in range(row, row + down) if values[at] else ():
                lines["row", index].append((column, at))
            for index in range(column, column + across) if values[at] else ():
                lines["column", index].append((row, at))
        linked = {
            (way, a, b) for (way, _), line in lines.items() for (_, a), (_, b) in pairwise(sorted(line))
        }
        pairs.update((way, values[a], values[b]) for way, a, b in linked)
    return pairs


def score_tables(truth, blocks):
    tables = (block.table.cells for block in blocks if block.table)
    found = adjacent_cells([(c.row, c.column, c.row_span, c.column_span, c.text) for c in t] for t in tables)
    wanted = adjacent_cells(truth["tables"])
    return 2 * (found & wanted).total(), found.total() + wanted.total()


def text_before(wanted, chunks):
    """The first chunk that has it, and what that says up to there."""
    found = ((chunk, text[: text.index(wanted)]) for chunk, text in chunks if wanted in text)
    return next(found, (None, ""))


def names(shown, heading):
    """An outline often leaves out the number that the page shows."""
    forms = (squeezed(shown), squeezed(shown.partition(" ")[2]))
    return any(Indel.normalized_similarity(form, squeezed(heading)) > SAME_HEADING for form in forms)


def is_in_its_section(probe, chunk, before, outline):
    # Small sections share a chunk, each under its heading.
    inside = [line for line in chunk.text.splitlines() if squeezed(line) in before]
    shown = iter([chunk.title, *chunk.section, *inside])
    strangers = [own for own in chunk.section if not any(names(own, true) for true in probe["path"])]
    return all(any(names(own, true) for own in shown) for true in probe["path"]) and not any(
        squeezed(own) in outline or is_contents_title(own) for own in strangers
    )


def score_sections(truth, chunks):
    """A few probes fall in formulas or tables. Where most are in no chunk, they count as wrong."""
    outline = set(map(squeezed, truth["headings"]))
    places = [(probe, *text_before(squeezed(probe["text"]), chunks)) for probe in truth["probes"]]
    right, found = share(is_in_its_section(*place, outline) for place in places if place[1])
    return right, found if 2 * found >= len(places) else len(places)


def filled_rows(cells):
    filled = sorted((cell[0], cell[1], text) for cell in cells if (text := squeezed(cell[4])))
    return [[text for *_, text in row] for _, row in groupby(filled, key=lambda cell: cell[0])]


def stated_units(truth):
    """For each table, from the line above it."""
    flow = [block for block in truth.get("blocks", []) if block["kind"] not in ("furniture", "figure")]
    above = [before for before, block in pairwise([None, *flow]) if block["kind"] == "table"]
    if len(above) != len(truth["tables"]):
        return [None] * len(truth["tables"])
    lines = (b["text"] if b and b["kind"] != "table" and len(b["text"]) in range(80) else "" for b in above)
    return [unit and squeezed(unit[0]) for unit in map(UNIT.search, lines)]


def score_rows(truth, chunks):
    tables = list(map(filled_rows, truth["tables"]))
    whole = "".join(cell for rows in tables for row in rows for cell in row)
    headers, units = [], []
    for rows, unit in zip(tables, stated_units(truth), strict=True):
        header = rows[0] if rows else []
        is_header = len(header) > 2 and all(len(c) <= LONGEST_HEADER_CELL and not c.isdigit() for c in header)
        for number, row in enumerate(rows[1:], 1):
            text = "".join(row)
            if len(row) > 1 and len(text) in ROW_LENGTHS and whole.count(text) == 1:
                _, before = text_before(text, chunks)
                if is_header and number >= FIRST_LATER_ROW:
                    headers.append(all(cell in before for cell in header))
                if unit:
                    units.append(unit in before)
    return {"headers": share(headers), "units": share(units)}


def score_file(path, truth):
    """A file that cannot be read scores as an empty one."""
    try:
        document = chunkwright.read(path, ocr="off")
        blocks, chunks = document.blocks, [(c, squeezed(c.text)) for c in chunkwright.split(document)]
    except chunkwright.ReadError as error:
        print(f"{path}: {error}")
        blocks, chunks = (), []
    scores = {}
    if "blocks" in truth:
        output = [word for block in blocks for word in words(all_text(block))]
        scores["order"], scores["furniture"] = score_order(truth, output), score_furniture(truth, output)
        scores["headings"] = score_headings(truth, blocks)
    if truth.get("tables") is not None:
        scores |= {"tables": score_tables(truth, blocks), **score_rows(truth, chunks)}
    if "paragraphs" in truth:
        scores["paragraphs"] = score_paragraphs(truth, blocks)
    if "probes" in truth:
        scores["sections"] = score_sections(truth, chunks)
    return {name: s for name, s in scores.items() if s[1] and name not in truth.get("unlabelled", ())}


def summary(files, figure):
    scores = [own[figure] for own in files.values() if figure in own]
    if not scores:
        return "-"
    if figure in POOLED:
        return f"{sum(earned for earned, _ in scores) / sum(most for _, most in scores):.3f}"
    return f"{sum(earned / most for earned, most in scores) / len(scores):.3f}"


def is_even(stem):
    return (int(stem) if stem.isdecimal() else ord(stem[0])) % 2 == 0


def report(folder, worst):
    truths = json.loads((folder / "truth.json").read_text("utf-8"))
    files = {stem: score_file(folder / f"{stem}.pdf", truth) for stem, truth in truths.items()}
    even = {stem: own for stem, own in files.items() if is_even(stem)}
    odd = {stem: own for stem, own in files.items() if stem not in even}
    halves = {"even": even, "odd": odd, "all": files}
    print_table(
        [folder.name, "files", *FIGURES],
        [(name, len(own), *(summary(own, figure) for figure in FIGURES)) for name, own in halves.items()],
    )
    for figure in FIGURES:
        ranked = sorted(
            (own[figure][0] / own[figure][1], stem) for stem, own in even.items() if figure in own
        )
        if lowest := [f"{stem} {score:.2f}" for score, stem in ranked[:worst] if score < 1]:
            print(f"Worst {figure}: {', '.join(lowest)}")
    print()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path, help="each with PDFs and a truth.json")
    parser.add_argument("--worst", type=int, default=3, help="how many files to list for each figure")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        if not (folder / "truth.json").is_file():
            parser.error(f"{folder} has no truth.json")
    for folder in arguments.folders:
        report(folder, arguments.worst)


if __name__ == "__main__":
    main()
