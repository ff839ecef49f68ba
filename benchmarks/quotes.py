"""How many true quotes `locate` finds in a store, and how many changed ones it accepts."""

import argparse
import random
import re
import statistics
import sys
import time
import unicodedata
from collections import Counter
from pathlib import Path

import chunkwright
from benchmarks.measuring import print_table

LEAST_FOUND = 0.99
HAN = "\u3400-\u9fff"
CLAUSE_END = re.compile(r"(?<=[。；，！？])(?![0-9０-９])|(?<=[a-z][.;,])\s+|\n")
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
MARKS = str.maketrans({"“": '"', "”": '"', "’": "'", "‘": "'", '"': "”", "'": "’"})
OMITTED_DENIAL = re.compile(
    r"\b(?:not|no|never|nor|neither|none|cannot|without)\b|n[’']t|[不未非无勿没禁]", re.I
)


def unmarked(text):
    return re.sub(r"<sup>(.*?)</sup>", r"^\1 ", re.sub(r"<del>.*?</del>", " ", text))


def passages(library, doc_id):
    """From the parsed document, which knows nothing of where the chunks were cut."""
    prose = []
    for block in (*library.read(doc_id).blocks, None):
        if block and block.kind in ("paragraph", "list_item"):
            prose.append(unmarked(block.text))
            continue
        yield "prose", CLAUSE_END.split("\n".join(prose))
        prose = []
        if block and block.table:
            for row in range(block.table.header_rows, block.table.row_count):
                yield "table", [unmarked(cell.text) for cell in block.table.cells if cell.row == row]


def independent_passages(path):
    """PDFium's own text of each page, in which a table's rows and the running heads are lines too."""
    import pypdfium2

    with pypdfium2.PdfDocument(path) as pdf:
        for page in pdf:
            text = page.get_textpage().get_text_range().replace("\r\n", " ").replace("\ufffe", "- ")
            yield "PDFium", CLAUSE_END.split(text)[1:-1]


def draw(library, count, generator, independent):
    """Each is its kind, and the clauses or cells that it is made of."""
    documents = [each for each in library.documents() if each.chunk_count]
    pools = []
    for each in generator.sample(documents, min(len(documents), count // 10)):
        is_pdf = Path(each.path).suffix == ".pdf"
        found = independent_passages(each.path) if independent and is_pdf else passages(library, each.doc_id)
        pool = [(kind, [piece.strip() for piece in pieces if piece.strip()]) for kind, pieces in found]
        if pool := [(kind, pieces) for kind, pieces in pool if len(re.findall(r"\w", "".join(pieces))) >= 12]:
            pools.append(pool)
    while True:
        pool = generator.choice(pools)
        [(kind, pieces)] = generator.choices(pool, [len(pieces) for _, pieces in pool])
        if kind != "table":
            start = generator.randrange(len(pieces))
            pieces = pieces[start : start + generator.randint(1, 4)]
        if len(re.findall(r"\w", "".join(pieces))) >= 12 and len("".join(pieces)) < 2000:
            yield kind, pieces


def reworded(kind, pieces, generator):
    """In the ways that are forgiven."""

    def sometimes(pattern, replacement, text, share):
        return re.sub(
            pattern, lambda at: at.expand(replacement) if generator.random() < share else at[0], text
        )

    may_omit = len(pieces) > 2 and re.search(r"\w", pieces[1]) and not OMITTED_DENIAL.search(pieces[1])
    if may_omit and generator.random() < 0.3:
        pieces = [pieces[0], generator.choice(["…", "...", "……", "[...]"]), *pieces[2:]]
    text = (generator.choice([" | ", " ", "\t"]) if kind == "table" else " ").join(pieces)
    changes = [
        lambda text: sometimes(rf"([{HAN}])(?=[{HAN}])", r"\1 ", text, 0.1),
        lambda text: re.sub(rf"(?<=[{HAN}，。；]) | (?=[{HAN}])", "", text),
        lambda text: sometimes(" ", generator.choice(["  ", "\n", "\u00a0"]), text, 0.2),
        lambda text: sometimes(r"\b([a-z]{3,4})([a-z]{3,})", r"\1-\n\2", text, 0.2),
        lambda text: text.translate({wide: code for code, wide in WIDE.items()}),
        lambda text: text.translate(WIDE) if re.search(f"[{HAN}]", text) else text,
        lambda text: text.translate(MARKS),
        lambda text: text[0].swapcase() + text[1:] if text[0].isascii() else text,
        lambda text: f"“{text}”",
    ]
    for change in generator.sample(changes, 3):
        text = change(text)
    return text


def falsified(pieces, generator):
    """With one figure, sign or denial changed, or None where it has none to change."""
    changes = {
        "figure": [
            (r"[0-9]", lambda at: str((int(at[0]) + 1) % 10)),
            (r"(?<=\d)\.(?=\d)", lambda _: ""),
            (r"[二三五六](?=[十年日条个倍])", lambda _: "八"),
            (r"(?<=\d)0\b", lambda _: ""),
        ],
        "sign": [
            (r"(?<![\w.,)])[-−](?=\d)", lambda _: generator.choice(["", "+"])),
            (r"(?<![\d.,\-−(A-Za-z])(?=\d)", lambda _: "-"),
            (r"\(([\d,.]+)\)", lambda at: at[1]),
        ],
        "not": [
            (r"(?<= )not |(?<=.)不", lambda _: ""),
            (r"\b(?:is|are|was|shall|may|will) ", lambda at: f"{at[0]}not "),
            (r"(?<!不)(?=应当|可以|属于|存在)", lambda _: "不"),
        ],
    }
    kind = generator.choice(list(changes))
    found = [
        (number, at, change)
        for pattern, change in changes[kind]
        for number, piece in enumerate(pieces)
        for at in re.finditer(pattern, piece)
    ]
    if not found:
        return None
    number, at, change = generator.choice(found)
    changed = pieces[number][: at.start()] + change(at) + pieces[number][at.end() :]
    return kind, " ".join([*pieces[:number], changed, *pieces[number + 1 :]])


def is_really_at(quote, place, original):
    """Read apart from `locate`: the same characters, and not merely the original with an end cut off."""

    def bare(text):
        return re.sub(r"<[^>]*>|[\s|^'\"“”‘’]", "", unicodedata.normalize("NFKC", text)).lower()

    around = "".join(bare("".join(chunk.section) + chunk.text) for chunk in place.chunks)
    is_cut = bare(quote) in bare(original) and around.count(bare(quote)) <= around.count(bare(original))
    return bare(quote) == bare(place.text) and not is_cut


def measure(library, count, seed, independent, show):
    generator, tally, times = random.Random(seed), Counter(), {"True": [], "Changed": []}

    def timed(group, quote):
        start = time.process_time()
        place = library.locate(quote)
        times[group].append(1000 * (time.process_time() - start))
        return place

    for kind, pieces in draw(library, count, generator, independent):
        language = "Chinese" if re.search(f"[{HAN}]", "".join(pieces)) else "English"
        if len(times["True"]) < count:
            quote, row = reworded(kind, pieces, generator), f"True, {language} {kind}"
            place = timed("True", quote)
            tally.update([(row, "quotes")] + [(row, "accepted")] * bool(place))
            if show and not place:
                print(f"Missed: {quote!r}\n  {library.check_quote(quote).note!r}")
        if len(times["Changed"]) < count and (change := falsified(pieces, generator)):
            quote, row = change[1], f"Changed {change[0]}"
            tally[row, "quotes"] += 1
            if place := timed("Changed", quote):
                is_there = is_really_at(quote, place, " ".join(pieces))
                tally[row, "there" if is_there else "accepted"] += 1
                if show and not is_there:
                    print(f"Accepted: {quote!r}\n  for {pieces!r}\n  at {place.text!r}")
        if min(map(len, times.values())) == count:
            break
    rows = sorted({row for row, _ in tally})
    figures = [[row, *(tally[row, name] for name in ("quotes", "accepted", "there"))] for row in rows]
    print_table(["Quotes", "Drawn", "Accepted", "Changed, but in the store"], figures)
    for group, own in times.items():
        print(f"{group}: median {statistics.median(own):.0f} ms of processor time, longest {max(own):.0f} ms")
    accepted = Counter()
    for row in rows:
        accepted[row.startswith("True")] += tally[row, "accepted"]
    return accepted[True] >= LEAST_FOUND * count and not accepted[False]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", help="a file, or the URL of a server's index")
    parser.add_argument("--count", type=int, default=1000, help="of true quotes, and of changed ones")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--independent", action="store_true", help="draw from PDFium's text of the files")
    parser.add_argument("--show", action="store_true", help="print each wrong answer")
    arguments = parser.parse_args()
    with chunkwright.Library(arguments.store) as library:
        met = measure(library, arguments.count, arguments.seed, arguments.independent, arguments.show)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
