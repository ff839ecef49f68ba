import struct
from io import BytesIO

import docx
import pypdfium2 as pdfium
import pytest
from PIL import Image
from pptx import Presentation
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import chunkwright
from chunkwright.ingest import ReadOptions, read_document
from chunkwright.ingest.office.vectors import drawn_size
from chunkwright.ingest.pictures import save_pictures
from tests.files import QUICK, lettered
from tests.ingest.legacy.test_legacy import needs_libreoffice
from tests.layout.typeset import rows
from tests.ocr.printed import Paper

SIGN, LOGO = "Danger deep water beyond this gate", "Northern Harbour Authority"
PICTURES = [lettered(SIGN), lettered(LOGO), lettered(LOGO), Image.radial_gradient("L").resize((32, 32))]
PROSE = "The signs below stand along the quay, and each was inspected in the spring of this year."


def write_pdf(path, pictures=PICTURES):
    canvas = Canvas(str(path))
    for row in range(6):
        canvas.drawString(72, 780 - 14 * row, PROSE)
    for row, picture in enumerate(pictures):
        canvas.drawImage(ImageReader(picture), 72, 560 - 120 * row, picture.width / 2, picture.height / 2)
    canvas.save()


def write_docx(path, pictures=PICTURES, prose=PROSE):
    document = docx.Document()
    document.add_paragraph(prose)
    for picture in pictures:
        picture.save(content := BytesIO(), "PNG")
        document.add_picture(content)
    document.save(path)


def chunk(*paths, **options):
    return chunkwright.chunk(*paths, tokenizer="chars", jobs=1, **options)


@pytest.mark.parametrize(("write", "prefix"), [(write_pdf, "p1"), (write_docx, "image")])
def test_pictures_become_chunks_on_request_and_a_logo_once(tmp_path, write, prefix):
    write(path := tmp_path / "a")
    assert [each.kind for each in chunk(path)[0] if each.kind != "text"] == []
    chunks, report = chunk(path, ocr="images")
    read = [(each.text, each.images[0]) for each in chunks if each.kind == "image" and each.ocr > 0.8]
    assert read == [(SIGN, f"{prefix}/1"), (LOGO, f"{prefix}/2")]
    assert f"{prefix}/3" in chunks[-1].images
    assert report.ok and report.outcomes[0].account.unaccounted == 0


def test_a_word_file_of_pictures_alone_names_the_flag_that_reads_it(tmp_path):
    write_docx(path := tmp_path / "a.docx", PICTURES[:1], prose="")
    assert "--ocr images" in chunk(path)[1].problems[0].cause
    assert [each.text for each in chunk(path, ocr="images")[0]] == [SIGN]
    [problem] = chunk(path, ocr="images", ocr_lang="xyz")[1].problems
    assert problem.status == "partial" and "tesseract-ocr-xyz" in problem.cause


def test_namesakes_save_their_pictures_apart(tmp_path):
    write_pdf(tmp_path / "a.pdf", PICTURES[:1])
    write_docx(tmp_path / "a.docx", PICTURES[:1])
    saved = tmp_path / "saved"
    for _ in range(2):  # the second run must not take the saved pictures for documents
        assert len(chunkwright.convert(tmp_path, out=tmp_path / "out", images=saved, jobs=1).outcomes) == 2
    for name in ("a.pdf/p1/1.png", "a.docx/image/1.png"):
        with Image.open(saved / name) as picture:
            assert picture.size == pytest.approx(PICTURES[0].size, abs=2)
            assert picture.convert("L").getextrema() == (0, 255)


def test_ingest_saves_the_pictures_of_an_unchanged_file_and_keeps_their_words(tmp_path):
    write_docx(path := tmp_path / "a.docx", PICTURES[:1])
    with chunkwright.Library(tmp_path / "store.db") as library:
        library.ingest(path, ocr="images", **QUICK)
        runs = [library.ingest(path, images=tmp_path / "saved", **QUICK) for _ in range(2)]
        assert [run.outcomes[0].action for run in runs] == ["updated", "unchanged"]
        assert library.ingest(path, ocr="off", max_tokens=200, **QUICK).ok
        [hit] = library.search("danger", mode="keyword")
    assert (tmp_path / "saved" / hit.chunk.doc_id / f"{hit.chunk.images[0]}.png").is_file()


def test_a_picture_in_a_form_on_a_turned_page_is_saved_without_the_text_over_it(tmp_path):
    canvas = Canvas(str(path := tmp_path / "a.pdf"))
    canvas.beginForm("stamp")
    canvas.drawImage(ImageReader(Image.new("RGB", (300, 150), "red")), 0, 0, 100, 50)
    canvas.endForm()
    for row in range(6):
        canvas.drawString(72, 780 - 14 * row, PROSE)
    canvas.translate(100, 300)
    canvas.scale(2, 2)
    canvas.doForm("stamp")
    canvas.drawString(10, 20, "Over")
    canvas.save()
    turned = pdfium.PdfDocument(path.read_bytes())
    turned[0].set_rotation(90)
    turned.save(path)
    chunkwright.convert(path, out=tmp_path, images=tmp_path, ocr="off", jobs=1)
    with Image.open(tmp_path / "a/p1/1.png") as picture:
        assert picture.size == pytest.approx((150, 300), abs=2)
        assert [color[:3] for _, color in picture.crop((2, 2, 146, 296)).getcolors()] == [(255, 0, 0)]


def test_a_few_stretched_pixels_are_no_unread_picture(tmp_path):
    canvas = Canvas(str(path := tmp_path / "a.pdf"))
    for row in range(6):
        canvas.drawString(72, 780 - 14 * row, PROSE)
    canvas.drawImage(ImageReader(Image.new("RGB", (2, 2), "grey")), 72, 510, 420, 31)
    canvas.save()
    chunks, report = chunk(path, ocr="images", images=tmp_path / "saved")
    assert report.ok
    with Image.open(tmp_path / "saved" / chunks[0].doc_id / "p1/1.png") as picture:
        assert picture.width > 420


def slide_with_cropped_drawing(path):
    """Its left half is blue, and its right half, which is cropped away, is red."""
    records = b""
    for at, color in enumerate((0xFF0000, 0x0000FF)):
        records += struct.pack("<6I", 39, 24, at + 1, 0, color, 0) + struct.pack("<3I", 37, 12, at + 1)
        records += struct.pack("<6I", 43, 24, 100 * at, 0, 100 * at + 98, 50)
    return slide_with_drawing(path, records, 200, 50, crop=0.5)


def slide_with_drawing(path, records, width, height, crop=0):
    records += struct.pack("<5I", 14, 20, 0, 16, 20)
    sizes = 0x10000, 88 + len(records), 8, 3, 0, 0, 0, 1000, 1000, 250, 250
    frames = 0, 0, width, height, 0, 0, 25 * width, 25 * height
    drawing = struct.pack("<10i4s11i", 1, 88, *frames, b" EMF", *sizes) + records
    slide = (deck := Presentation()).slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Birds"
    slide.shapes.add_picture(BytesIO(drawing), 0, 3_000_000).crop_right = crop
    deck.save(path)
    return path


@needs_libreoffice
def test_what_shows_of_a_cropped_drawing_is_saved(tmp_path):
    chunkwright.read(slide_with_cropped_drawing(tmp_path / "a.pptx"), images=tmp_path / "saved")
    (saved,) = (tmp_path / "saved").rglob("*.png")
    with Image.open(saved) as image:
        counts = {color[:3]: count for count, color in image.getcolors()}
        assert counts[0, 0, 255] > 0.8 * image.width * image.height and (255, 0, 0) not in counts


@needs_libreoffice
def test_a_whole_drawing_is_read_on_request(tmp_path):
    font = struct.pack("<3I5i72x", 82, 104, 1, -40, 0, 0, 0, 400) + struct.pack("<3I", 37, 12, 1)
    text = struct.pack("<2I28x2i2I24x", 84, 76 + 2 * len(SIGN), 20, 30, len(SIGN), 76) + SIGN.encode(
        "utf-16-le"
    )
    slide_with_drawing(path := tmp_path / "a.pptx", font + text, 800, 100)
    chunks, report = chunk(path, ocr="images")
    assert [each.text.split("\n")[-1] for each in chunks if each.kind == "image"] == [SIGN] and report.ok


def test_a_drawing_without_a_frame_has_the_size_of_its_window():
    drawing = struct.pack("<3H12x", 1, 9, 0x300) + struct.pack("<I3H", 5, 0x20C, 96, 192)
    assert drawn_size(drawing) == (144, 72)


def test_a_drawing_that_cannot_be_saved_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr("chunkwright.ingest.legacy.libreoffice._PROGRAMS", ())
    document = read_document(path := slide_with_cropped_drawing(tmp_path / "a.pptx"), ReadOptions())
    [unsaved] = save_pictures(document, path, ReadOptions(), tmp_path)
    assert "image/1 is not saved" in unsaved.cause and "need LibreOffice" in unsaved.cause


CELLS = [["Gauge", "Level", "Crews"], ["North", "4.25", "17"], ["South", "3.80", "12"]]


def table_picture():
    paper = Paper(760, 220)
    for row, values in enumerate(CELLS):
        for column, text in enumerate(values):
            paper.draw.rectangle(
                (x := 5 + 250 * column, y := 5 + 70 * row, x + 250, y + 70), None, "black", 2
            )
            paper.lines(x + 25, y + 16, [text])
    return paper.picture


@pytest.mark.parametrize("write", [write_pdf, write_docx])
def test_a_table_in_a_picture_keeps_its_cells(tmp_path, write):
    write(path := tmp_path / "a", [table_picture(), lettered(SIGN)])
    document = chunkwright.read(path, ocr="images")
    assert [block.kind for block in document.blocks] == ["paragraph", "image", "table", "image"]
    assert (rows(document.tables[0]), document.blocks[-1].text) == (CELLS, SIGN)
    if write is write_pdf:
        assert list(document.tables[0].cells[-1].box) == pytest.approx([1, 324.5, 255, 449.5, 270], abs=3)
    chunks, report = chunk(path, ocr="images")
    assert report.ok and report.outcomes[0].account.unaccounted == 0
    assert [each.ocr > 0.8 for each in chunks if each.kind == "table"] == [True]


def test_a_pictured_table_takes_the_caption_that_is_typed_above_it(tmp_path):
    write_docx(path := tmp_path / "a.docx", [table_picture()], prose="Table 2. Levels in metres")
    [table] = chunk(path, ocr="images")[0]
    assert table.kind == "table" and table.text.startswith("Table 2. Levels in metres")
