import shutil
import subprocess
import sys
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas
from selectolax.lexbor import LexborHTMLParser

from chunkwright import Library, UsageError, write_sample
from tests.files import QUICK, write_pdf, write_text

FIXTURES = Path(__file__).parents[2] / "fixtures"
MARKUP = '<script>alert(1)</script><img src="x.png"><sup onclick="a()">2</sup> &amp; {{ 1 }}'


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    docs = tmp_path_factory.mktemp("sheet") / "docs"
    write_text(docs / "<b>.txt", MARKUP)
    write_text(docs / "cells.csv", "Quay,Note,Boats\nNorth,,4\nSouth,<i>shut</i>,5\n")
    shutil.copy(FIXTURES / "judgment.pdf", docs)
    for name in ("moved", "changed"):
        write_pdf(docs / f"{name}.pdf", f"This page will have {name}.")
    write_pdf(docs / "locked.pdf", "This page is under lock.", password="sesame")
    canvas = Canvas(str(docs / "turned.pdf"), cropBox=(50, 50, 500, 550))
    canvas.setPageRotation(90)
    canvas.drawString(150, 300, "These words lie on their side.")
    canvas.save()
    with Library(docs.parent / "store.db") as library:
        library.ingest(docs, password="sesame", max_tokens=3000, **QUICK)
    (docs / "moved.pdf").unlink()
    write_pdf(docs / "changed.pdf", "Other words.")
    return docs.parent


def articles(path, file):
    found = LexborHTMLParser(path.read_text("utf-8")).css("article")
    return [each for each in found if each.css_first("h2 span").text().startswith(file)]


def test_the_file_shows_each_chunk_beside_its_pages_and_nothing_of_the_sender(top):
    out = top / "out" / "sample.html"
    flags = ["-n", "999", "--suspicious", "--html", out, "--password", "sesame", "--store", top / "store.db"]
    run = subprocess.run(
        [sys.executable, "-m", "chunkwright", "sample", *flags], capture_output=True, text=True
    )
    assert (run.returncode, run.stdout, run.stderr.count("Warning")) == (0, "", 2)
    html = out.read_text("utf-8")
    assert top.name not in html and "sesame" not in html
    page = LexborHTMLParser(html)
    assert not page.css("script, link, b, i, [onclick], [src]:not([src^='data:']), [href]:not([href^='#'])")

    [text], [table] = articles(out, "<b>.txt"), articles(out, "cells.csv")
    assert text.css_first(".chunk p").text() == MARKUP
    assert [cell.text() for cell in table.css("td")] == ["North", "", "4", "South", "<i>shut</i>", "5"]
    for file, note in {
        "cells.csv": "no pages",
        "moved.pdf": "has moved",
        "changed.pdf": "has changed",
    }.items():
        [shown] = articles(out, file)
        assert note in shown.css_first(".absent").text() and not shown.css("img")
    with Library(top / "store.db") as library:
        pages = sorted(len(each.pages) for each in library.sample(999) if each.file == "judgment.pdf")
    assert sorted(len(each.css("img")) for each in articles(out, "judgment.pdf")) == pages and pages[-1] > 1

    for [shown] in (articles(out, "turned.pdf"), articles(out, "locked.pdf")):
        picture = Image.open(BytesIO(b64decode(shown.css_first("img").attrs["src"].partition(",")[2])))
        left, upper, across, _ = map(float, shown.css_first("svg").attributes["viewBox"].split())
        x, y, width, height = (
            float(shown.css_first("rect").attrs[key]) for key in ("x", "y", "width", "height")
        )
        down, along = np.array(np.nonzero(np.asarray(picture.convert("L")) < 128)) * across / picture.width
        ink = along.min() + left, down.min() + upper, along.max() + left, down.max() + upper
        assert ink == pytest.approx((x, y, x + width, y + height), abs=7)


def test_only_an_earlier_sample_is_overwritten(top, tmp_path):
    (tmp_path / "link.html").symlink_to(top / "store.db")
    with Library(top / "store.db") as library:
        locked = [each for each in library.sample(999) if each.file == "locked.pdf"]
        before = (top / "store.db").read_bytes()
        for taken in (top / "store.db", tmp_path / "link.html", tmp_path):
            with pytest.raises(UsageError, match="left alone"):
                write_sample(library, locked, taken)
        assert (top / "store.db").read_bytes() == before
        write_sample(library, [], tmp_path / "sample.html")
        [warning] = write_sample(library, locked, tmp_path / "sample.html")
    assert "password" in warning
    assert "password" in articles(tmp_path / "sample.html", "locked.pdf")[0].css_first(".absent").text()


def test_a_tables_note_is_shown_under_its_grid(library, tmp_path):
    write_text(
        path := tmp_path / "a.md",
        "| Quay | Boats |\n| --- | --- |\n| North | 4 |\n\nSource: the harbour log.\n",
    )
    library.ingest(path, **QUICK)
    write_sample(library, library.sample(1), out := tmp_path / "sample.html")
    [article] = articles(out, "a.md")
    assert [each.text() for each in article.css(".chunk p")] == ["Source: the harbour log."]
