import subprocess
import sys

import pytest
from PIL import Image
from pptx import Presentation
from reportlab.pdfgen.canvas import Canvas

import chunkwright
from chunkwright import Observer, ReadError, UsageError
from tests.files import write_text

TREES = ["alder", "birch", "cedar", "elm", "fir", "hazel"]


@pytest.fixture
def book(tmp_path):
    canvas = Canvas(str(path := tmp_path / "book.pdf"))
    for tree in TREES:
        canvas.setFont("Helvetica-Bold", 20)
        canvas.drawString(72, 700, f"The {tree}")
        canvas.setFont("Helvetica", 11)
        canvas.drawString(72, 600, f"Every {tree} of the valley was counted, and each was found sound.")
        canvas.showPage()
    canvas.save()
    return path


def trees_in(text):
    return [tree for tree in TREES if tree in text]


@pytest.mark.parametrize(
    ("pages", "numbers"),
    [("1-2", [1, 2]), ("1,3,5-", [1, 3, 5, 6]), (" 4 , 2-4", [2, 3, 4]), ("5-40", [5, 6]), (3, [3])],
)
def test_a_range_is_read_under_its_true_numbers(book, pages, numbers):
    document = chunkwright.read(book, pages=pages)
    found = {page.number: trees_in(page.blocks[-1].text) for page in document.pages if page.blocks}
    assert found == {number: [TREES[number - 1]] for number in numbers}
    assert (document.page_count, document.unread) == (6, ())


def test_a_later_page_gives_the_document_no_title(book):
    assert chunkwright.read(book, pages="3").title == ""


def test_only_those_pages_are_worked_on(book):
    class Counting(Observer):
        totals = ()

        def reading(self, path, pages_done, page_count):
            self.totals += (page_count,)

    chunkwright.chunk(book, pages="2,5", tokenizer="chars", jobs=1, observer=(observer := Counting()))
    assert observer.totals == (2, 2)


@pytest.mark.parametrize("pages", ["", "0", "3-1", "1-0", "1,,2", "-3", "one", "1-2-3", 1.5, True, [1, 2]])
def test_a_malformed_range_is_refused(book, pages):
    with pytest.raises(UsageError, match="as in 1-10"):
        chunkwright.read(book, pages=pages)


def test_pages_that_a_file_lacks_are_named(book, tmp_path):
    with pytest.raises(ReadError, match="page 9, and the last is page 6"):
        chunkwright.read(book, pages="1,9-")
    write_text(tmp_path / "note.txt", "A note.")
    with pytest.raises(ReadError, match="no pages"):
        chunkwright.read(tmp_path / "note.txt", pages="1")


def test_slides_and_frames_are_pages(tmp_path):
    deck = Presentation()
    for tree in TREES:
        deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = tree
    deck.save(tmp_path / "deck.pptx")
    slides = chunkwright.read(tmp_path / "deck.pptx", pages="2,6").blocks
    assert [(block.anchor, block.text) for block in slides] == [("slide 2", "birch"), ("slide 6", "hazel")]

    blank = Image.new("L", (200, 200), 255)
    blank.save(tmp_path / "fax.tiff", save_all=True, append_images=[blank] * 3)
    fax = chunkwright.read(tmp_path / "fax.tiff", pages="3-", ocr="off")
    assert (fax.page_count, [page.page for page in fax.unread]) == (4, [3, 4])
    assert [decision.page for decision in fax.page_decisions] == [3, 4]


def test_a_document_remembers_its_range(book, library):
    def ingest(**options):
        report = library.ingest(book, tokenizer="chars", vectors=False, jobs=1, **options)
        [stored] = library.documents()
        assert stored.status == "ok"
        return report.outcomes[0].action, trees_in(library.read(stored.doc_id).to_markdown())

    assert ingest(pages="2-3") == ("added", TREES[1:3])
    assert ingest() == ("unchanged", TREES[1:3])
    book.write_bytes(book.read_bytes() + b"\n")
    assert ingest() == ("updated", TREES[1:3])
    assert ingest(pages="all") == ("updated", TREES)


def test_the_flag(book, tmp_path):
    flags = ["--pages", "6", "--out", tmp_path, "--jobs", "1"]
    subprocess.run([sys.executable, "-m", "chunkwright", "convert", book, *flags], check=True)
    assert trees_in((tmp_path / "book.md").read_text()) == ["hazel"]
