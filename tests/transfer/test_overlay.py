import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

import chunkwright
from chunkwright.model.blocks import Block, Box, Cell, SetAside, Table
from chunkwright.model.document import Document
from chunkwright.transfer.overlay import KIND_COLORS, SET_ASIDE_COLOR, write_overlays
from tests.files import write_docx
from tests.ingest.pdf.drawn import draw, sentence


def extent(picture, color):
    rows, columns = np.nonzero((np.asarray(Image.open(picture)) == color).all(axis=2))
    return columns.min(), rows.min(), columns.max(), rows.max()


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("crop", [(0, 0, 600, 800), (60, 300, 400, 700)])
def test_the_box_lies_on_the_ink_of_a_turned_and_cropped_page(tmp_path, rotation, crop):
    pdf = pdfium.PdfDocument(draw(tmp_path, sentence))
    pdf[0].set_rotation(rotation)
    pdf[0].set_cropbox(*crop)
    pdf.save(tmp_path / "a.pdf")
    assert chunkwright.convert(tmp_path / "a.pdf", out=tmp_path / "out", overlay=True, jobs=1).ok
    picture = tmp_path / "out/a.overlay/page-1.png"
    rows, columns = np.nonzero(np.asarray(Image.open(picture)).max(axis=2) < 70)
    ink = columns.min(), rows.min(), columns.max(), rows.max()
    assert extent(picture, KIND_COLORS["paragraph"]) == pytest.approx(ink, abs=16)


def test_cells_and_text_set_aside_are_drawn_on_their_own_pages(tmp_path):
    table = Table((Cell(0, 0, "a", box=Box(1, 50, 60, 90, 80)), Cell(1, 0, "b")))
    footer = SetAside("footer", "Draft", Box(2, 100, 700, 300, 720))
    document = Document("pdf", "", (Block("table", table=table),), (footer,), page_count=2)
    write_overlays(draw(tmp_path, lambda _: None, lambda _: None), None, document, tmp_path)
    assert extent(tmp_path / "page-1.png", KIND_COLORS["table"]) == (100, 120, 180, 160)
    assert extent(tmp_path / "page-2.png", SET_ASIDE_COLOR) == (200, 1400, 600, 1440)


def test_only_the_present_pages_of_pdfs_have_pictures(tmp_path):
    write_docx(tmp_path / "in/a.docx", "Apples are red.")
    for pages in (2, 1):
        draw(tmp_path / "in", *[sentence] * pages, encrypt="secret")
        chunkwright.convert(tmp_path / "in", out=tmp_path / "out", overlay=True, password="secret", jobs=1)
    assert list(tmp_path.rglob("*.png")) == [tmp_path / "out/drawn.overlay/page-1.png"]
