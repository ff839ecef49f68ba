"""Times what users call, through Python, the command and HTTP, each beside a peer or a floor."""

import argparse
import csv
import json
import random
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import lxml.html
import openpyxl
import pypdfium2

import chunkwright
from benchmarks.generated import write_report
from benchmarks.measuring import compile_ours, measure, print_table
from benchmarks.sheets import write_files
from benchmarks.small_files import write_small
from benchmarks.word import plain_loop
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import DEFAULT_MODEL
from chunkwright.embedding.tokens import locate_tokenizer, token_counter

PAGES, PARAGRAPHS, ROWS = 100, 2_000, 10_000
MOST_ROUNDS, ENOUGH_SECONDS = 10, 2  # for one row
QUESTION = "How high was the reservoir during the survey?"
PROGRAM = [sys.executable, "-m", "chunkwright"]


def pdf_text(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def sheet_values(path):
    return list(openpyxl.load_workbook(path, read_only=True).active.values)


PEERS = {
    ".pdf": ("PDFium's bare text", pdf_text),
    ".docx": ("python-docx's text", plain_loop),
    ".html": ("lxml's bare text", lambda path: lxml.html.parse(path).getroot().text_content()),
    ".xlsx": ("openpyxl's values", sheet_values),
    ".csv": ("the csv module", lambda path: list(csv.reader(path.read_text("utf-8").splitlines()))),
}


class Files:
    def __init__(self, folder):
        self.folder, self._numbers, dice = folder, count(), random.Random(0)
        self.small = [write_small(folder / f"small{suffix}", dice) for suffix in (".pdf", ".docx", ".xlsx")]
        write_report(report := folder / "long.pdf", PAGES)
        workbook, rows = write_files(folder, ROWS)
        self.main = {f"PDF, {PAGES} pages": report, f"Workbook, {ROWS:,} rows": workbook}
        prose = {
            f"{name}, {PARAGRAPHS:,} paragraphs": write_small(folder / f"long{suffix}", dice, PARAGRAPHS)
            for name, suffix in (("Word", ".docx"), ("HTML", ".html"))
        }
        self.large = self.main | prose | {f"CSV, {ROWS:,} rows": rows}

    def new_path(self, suffix):
        return self.folder / f"{next(self._numbers)}{suffix}"

    def new_line(self):
        """No store has seen it, so it must be read and embedded."""
        path = self.new_path(".txt")
        path.write_text(f"The gauge at station {path.stem} was read in spring.")
        return path


def chunks_of(path):
    return chunkwright.split(chunkwright.read(path))


def document_calls(files):
    for size, path in ({f"Small {path.suffix}": path for path in files.small} | files.large).items():
        peer, read = PEERS[path.suffix]
        yield "`read`", size, partial(chunkwright.read, path), peer, partial(read, path)
    line = files.new_line()
    yield "`chunk`", "One line", partial(chunkwright.chunk, line), "`read`, `split`", partial(chunks_of, line)
    tokens = token_counter(locate_tokenizer(DEFAULT_MODEL))
    for size, path in files.main.items():
        document = chunkwright.read(path)
        text, saved = document.to_markdown(), json.dumps(document.to_json())
        yield "`split`", size, partial(chunkwright.split, document), "tokenizing", partial(tokens, text)
        yield "`to_json`", size, document.to_json, "`json.dumps`", partial(json.dumps, json.loads(saved))
        load = partial(chunkwright.Document.from_json, saved)
        yield "`from_json`", size, load, "`json.loads`", partial(json.loads, saved)


def stored_calls(files, size, path):
    with chunkwright.Library(files.new_path(".db")) as library:
        library.ingest(files.new_line(), vectors=False, jobs=1)

        def ingest():
            library.remove(*(stored.doc_id for stored in library.documents()))
            library.ingest(path, vectors=False, jobs=1)

        yield "`ingest`, no vectors", size, ingest, "`read`, `split`", partial(chunks_of, path)
        [doc_id] = (stored.doc_id for stored in library.documents())
        yield "`Library.read`", size, partial(library.read, doc_id), "`read`", partial(chunkwright.read, path)
        parts = [chunk for chunk in library.chunks(doc_id) if chunk.table_id]
        part = parts[len(parts) // 2]
        fetch = partial(library.chunk, part.id)
        yield "`widen`", size, partial(library.widen, part), "fetching one chunk", fetch
        whole = partial(library.widen, part, table=True)
        yield "`widen(table=True)`", size, whole, "`Library.read`", partial(library.read, doc_id)
        budgets, split = count(300), partial(chunkwright.split, library.read(doc_id), max_tokens=300)
        yield (
            "`recut`",
            size,
            lambda: library.recut(max_tokens=next(budgets), vectors=False, jobs=1),
            "`split`",
            split,
        )


def library_calls(files, library):
    embedder = load_embedder(DEFAULT_MODEL)

    def bare():
        embedder.embed_documents([chunk.text for chunk in chunks_of(files.new_line())])

    yield "`ingest`", "One line", lambda: library.ingest(files.new_line()), "`read`, `split`, embedding", bare
    search, embed = partial(library.search, QUESTION), partial(embedder.embed_query, QUESTION)
    yield "`search`", "Small store", search, "embedding", embed


def command_calls(files, store):
    def run(*arguments):
        return lambda: measure([*PROGRAM, *(each() if callable(each) else each for each in arguments)])

    def python(program, *arguments):
        return partial(measure, [sys.executable, "-c", f"import sys; {program}", *arguments])

    yield "`status`", "Small store", run("status", "--store", store), "starting Python", python("")
    text = "import pypdfium2 as p; [g.get_textpage().get_text_range() for g in p.PdfDocument(sys.argv[1])]"
    for size, path in {
        "Small .pdf": files.small[0],
        f"PDF, {PAGES} pages": files.folder / "long.pdf",
    }.items():
        convert = run("convert", path, "--out", files.folder / "out", "--jobs", 1)
        yield "`convert`", size, convert, PEERS[".pdf"][0], python(text, path)
    tokenizer = python(
        "from tokenizers import Tokenizer; Tokenizer.from_file(sys.argv[1])", locate_tokenizer(DEFAULT_MODEL)
    )
    yield "`chunk`", "One line", run("chunk", files.new_line), "loading the tokenizer", tokenizer
    load = "import chunkwright.embedding.embedder as e; e.load_embedder(sys.argv[1]).embed_query('a')"
    model = python(load, DEFAULT_MODEL)
    yield "`ingest`", "One line", run("ingest", files.new_line, "--store", store), "loading the model", model
    yield "`search`", "Small store", run("search", QUESTION, "--store", store), "loading the model", model


def http_calls(files, library, client):
    def upload():
        path = files.new_line()
        client.post("/api/documents", files={"file": (path.name, path.read_bytes())}).raise_for_status()

    def get(route, **parameters):
        return lambda: client.get(f"/api/{route}", params=parameters).raise_for_status()

    upload()
    yield "Upload", "One line", upload, "`ingest`", lambda: library.ingest(files.new_line())
    yield (
        "Search",
        "Small store",
        get("search", q=QUESTION),
        "`search`",
        partial(library.search, QUESTION, k=10),
    )
    for size, path in files.main.items():
        library.ingest(path, vectors=False)
        [doc_id] = (stored.doc_id for stored in library.documents() if stored.file == path.name)
        yield "Chunks", size, get(f"documents/{doc_id}/chunks"), "`chunks`", partial(library.chunks, doc_id)


@contextmanager
def served(store):
    with subprocess.Popen(
        [*PROGRAM, "serve", "--port", "0", "--store", store], stderr=subprocess.PIPE
    ) as server:
        try:
            said = next(line for line in server.stderr if line.startswith(b"Serving at "))
            address = said.split()[2].decode().rstrip(".")
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def rows(interface, calls):
    """The quickest of each. They take turns, so that a busy spell of the machine falls on both."""
    for name, size, call, peer_name, peer in calls:
        rounds = []
        while len(rounds) < MOST_ROUNDS and sum(map(sum, rounds)) < ENOUGH_SECONDS:
            rounds.append((seconds(call), seconds(peer)))
        own, other = map(min, zip(*rounds, strict=True))
        yield interface, name, size, f"{1000 * own:,.1f}", peer_name, f"{own / other:.2f}"


def all_rows(files):
    for path in files.small:  # so that no row pays for an import or the tokenizer
        chunks_of(path)
    yield from rows("Python", document_calls(files))
    for size, path in files.main.items():
        yield from rows("Python", stored_calls(files, size, path))
    with chunkwright.Library(store := files.new_path(".db")) as library:
        library.ingest(*files.small)
        yield from rows("Python", library_calls(files, library))
        yield from rows("Command", command_calls(files, store))
        with served(store) as client:
            yield from rows("HTTP", http_calls(files, library, client))


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    compile_ours()
    with TemporaryDirectory() as scratch:
        table = list(all_rows(Files(Path(scratch))))
    print_table(["Through", "Call", "Input", "ms", "Beside", "Our time / that"], table)


if __name__ == "__main__":
    main()
