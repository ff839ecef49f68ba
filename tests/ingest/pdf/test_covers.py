"""Text under a mark is hidden, whatever paints the mark, and comes back by no other road."""

from io import BytesIO

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

from chunkwright.ingest.page_images import page_jpeg
from chunkwright.ingest.pdf.embedded_pictures import EmbeddedPictures
from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.pdfium import reader
from chunkwright.ingest.pdf.rendering import page_pictures
from chunkwright.model.options import ReadOptions
from tests.ingest.pdf.drawn import read
from tests.ingest.pdf.written import lines, said, stream, text, write

OPENING = text("The vault opens with", 60, 500, 12)
SECRET = text("marigold", 200, 500, 12)
CLOSING = text("on every working day.", 270, 500, 12)
LINE = OPENING + SECRET + CLOSING
BOX, RECT = "196 495 56 17 re", "/Rect [196 495 252 512]"
QUAD = "/QuadPoints [196 512 252 512 196 495 252 495]"
ROUNDED = "196 495 m 252 495 l 262 495 262 512 252 512 c 196 512 l 186 512 186 495 196 495 c f"
PAINT = "/AP << /N 5 0 R >>"
CORNERS = "/Vertices [196 495 252 495 252 512 196 512]"
STROKE = "/Rect [196 496 252 511] /C [0 0 0] /BS << /W 15 >>"


def image(pixels, entries="/CS /G /BPC 8", place="56 0 0 17 196 495"):
    return f"q {place} cm BI /W 1 /H 1 {entries} /F /AHx ID {pixels}> EI Q\n"


def form(commands, box="0 0 56 17"):
    resources = "/Resources << /ExtGState << /M << /BM /Multiply >> >> >>"
    return stream(commands, f"/Type /XObject /Subtype /Form /BBox [{box}] {resources}")


def grey(pixels, entries=""):
    size = f"/Width {pixels.shape[1]} /Height {pixels.shape[0]}"
    kind = "/Subtype /Image /ColorSpace /DeviceGray /BitsPerComponent 8"
    return stream(pixels.astype(np.uint8).tobytes().decode("latin-1"), f"{kind} {size} {entries}")


def marked(folder, commands, *annotations, page="", picture=None):
    ramp = "/Function << /FunctionType 2 /Domain [0 1] /C0 [0] /C1 [0.5] /N 1 >>"
    return write(
        folder,
        commands,
        form("0 g 0 0 56 17 re f"),
        form("/M gs 0 g 0 0 56 17 re f"),
        form("1 1 0 rg 0 0 56 17 re f"),
        grey(np.zeros((2, 2)), "/SMask 9 0 R"),
        grey(np.full((2, 2), 40)),
        grey(np.zeros((1, 1)) if picture is None else picture),
        *[f"<< /Type /Annot /Subtype {entries} >>" for entries in annotations],
        page=f"/Annots [{' '.join(f'{11 + n} 0 R' for n in range(len(annotations)))}] {page}",
        resources="/XObject << /Black 5 0 R /Sheer 8 0 R /Picture 10 0 R >> /Shading << /Ramp <<"
        f" /ShadingType 2 /ColorSpace /DeviceGray /Coords [196 0 252 0] {ramp} >> >>",
    )


def first_page(path):
    with PdfFile(path, None) as file:
        return file.read(1)


def parted(page):
    return said(page.words), said(page.hidden)


HIDDEN = ("The vault opens with on every working day.", "marigold")
SHOWN = ("The vault opens with marigold on every working day.", "")
COVERS = {
    "thick line": [f"{LINE} 14 w 196 503 m 252 503 l S"],
    "marker that leaves the tips": [f"{LINE} 8 w 196 503 m 252 503 l S"],
    "picture": [LINE + image("00")],
    "white picture": [LINE + image("FF")],
    "rounded shape": [LINE + ROUNDED],
    "form": [f"{LINE} 1 0 0 1 196 495 cm /Black Do"],
    "pieces": [LINE + "".join(f"{x} 495 3 17 re f " for x in range(196, 252, 2))],
    "strips": [LINE + "".join(f"196 {y} 56 2 re f " for y in range(495, 512, 2))],
    "curve behind": [ROUNDED + "\n" + LINE],
    "fake bold": [f"{OPENING}{SECRET}{text('marigold', 200.3, 500, 12)}{CLOSING} {BOX} f"],
    "square": [LINE, f"/Square {RECT} /IC [0 0 0]"],
    "painted square": [LINE, f"/Square {RECT} /IC [0 0 0] {PAINT}"],
    "white square": [LINE, f"/Square {RECT} /IC [1 1 1] /C [1 1 1]"],
    "circle": [LINE, "/Circle /Rect [190 485 258 522] /IC [0 0 0]"],
    "polygon": [LINE, f"/Polygon {RECT} {CORNERS} /IC [0 0 0]"],
    "ink": [LINE, f"/Ink {STROKE} /InkList [[196 503 252 503]]"],
    "line": [LINE, f"/Line {STROKE} /L [196 503.5 252 503.5]"],
    "free text": [LINE, f"/FreeText {RECT} /C [0 0 0]"],
    "painted free text": [LINE, f"/FreeText {RECT} /C [0 0 0] {PAINT}"],
    "highlight": [LINE, f"/Highlight {RECT} {QUAD} /C [0 0 0]"],
    "painted highlight": [LINE, f"/Highlight {RECT} {QUAD} /C [0 0 0] /AP << /N 6 0 R >>"],
    "stamp": [LINE, f"/Stamp {RECT} {PAINT}"],
    "gradient": [f"{LINE} {BOX} W n /Ramp sh"],
    "redaction": [LINE, f"/Redact {RECT} {QUAD}"],
    "painted redaction": [LINE, f"/Redact {RECT} /AP << /N 7 0 R >>"],
}
FOUND_BY_DRAWING = {
    "image mask": [LINE + image("00", "/IM true")],
    "large picture": [LINE + image("00", place="68 0 0 300 196 300")],
    "large curve": [f"{LINE} 196 300 m 264 300 l 264 600 l 264 700 196 700 196 600 c f"],
    "multiplied black": [f"{LINE} /Multiply gs {BOX} f"],
    "picture behind": [image("00") + LINE],
    "white on a white picture": [image("FF") + OPENING + text("marigold", 200, 500, 12, "1 g") + CLOSING],
}
NO_COVERS = {
    "yellow highlight": [LINE, f"/Highlight {RECT} {QUAD} /C [1 1 0]"],
    "yellow highlight painted opaque": [LINE, f"/Highlight {RECT} {QUAD} /C [1 1 0] /AP << /N 7 0 R >>"],
    "translucent square": [LINE, f"/Square {RECT} /IC [0 0 0] /CA 0.4"],
    "frame": [LINE, f"/Square {RECT} /C [1 0 0]"],
    "square that is not shown": [LINE, f"/Square {RECT} /IC [0 0 0] /F 2"],
    "strike-out": [LINE, f"/StrikeOut {RECT} {QUAD} /C [0 0 0]"],
    "struck with a pen": [f"{LINE} 2 w 196 503 m 252 503 l S"],
    "transparent picture": [f"{LINE} 56 0 0 17 196 495 cm /Sheer Do"],
    "seal": [f"{LINE} 1 0 0 RG 3 w 200 470 m 200 540 260 540 260 470 c 215 510 l S"],
    "white on a black picture": [image("00") + OPENING + text("marigold", 200, 500, 12, "1 g") + CLOSING],
    "on a pale picture": [image("E0") + LINE],
}


@pytest.mark.parametrize("kind", COVERS)
def test_covered_text_is_hidden(tmp_path, page_of, kind):
    assert parted(page_of(marked(tmp_path, *COVERS[kind]))) == HIDDEN


@pytest.mark.parametrize("kind", FOUND_BY_DRAWING)
def test_a_cover_is_known_by_what_it_paints(tmp_path, page_of, kind):
    assert parted(page_of(marked(tmp_path, *FOUND_BY_DRAWING[kind]))) == HIDDEN


@pytest.mark.parametrize("kind", NO_COVERS)
def test_text_that_shows_through_is_kept(tmp_path, page_of, kind):
    assert parted(page_of(marked(tmp_path, *NO_COVERS[kind]))) == SHOWN


@pytest.mark.parametrize("page", ["/Rotate 90", "/Rotate 270 /CropBox [20 300 500 700]", "/UserUnit 2"])
@pytest.mark.parametrize("kind", ["picture", "square"])
def test_covers_are_found_however_the_page_is_displayed(tmp_path, page_of, page, kind):
    assert parted(page_of(marked(tmp_path, *COVERS[kind], page=page))) == HIDDEN


@pytest.mark.parametrize(
    ("words", "right", "expected"),
    [("No.12345678", 244.7, ("No. 5678", "1234")), ("户名张三开户", 248, ("户名 开户", "张三"))],
)
def test_only_the_covered_part_of_a_word_is_hidden(tmp_path, page_of, words, right, expected):
    left = 218.7 if words.isascii() else 224
    path = marked(tmp_path, text(words, 200, 500, 12), f"/Square /Rect [{left} 495 {right} 513] /IC [0 0 0]")
    assert parted(page_of(path)) == expected


def test_text_is_not_seen_in_what_was_typed_over_its_cover(tmp_path):
    frame = "3 w 20 400 500 200 re S"
    page = first_page(marked(tmp_path, f"{LINE} q 1 g {ROUNDED} Q {text('primrose', 200, 500, 12)} {frame}"))
    assert (lines(page), said(page.hidden)) == ([SHOWN[0].replace("marigold", "primrose")], "marigold")


def test_a_font_that_states_a_great_height_is_covered_like_any_other(tmp_path):
    tall = (
        "/Tall << /Subtype /TrueType /BaseFont /Tall /Encoding /WinAnsiEncoding /FontDescriptor <<"
        " /FontName /Tall /Flags 32 /Ascent 3100 /Descent -2400 /FontBBox [0 -2400 1000 3100] >> >>"
    )
    path = write(
        tmp_path, f"{OPENING}{SECRET.replace('/F', '/Tall')}{CLOSING} 196 495 70 17 re f", fonts=tall
    )
    assert parted(first_page(path)) == HIDDEN


def test_a_page_reads_the_same_twice(tmp_path):
    note = "/FreeText /Rect [60 300 200 320] /C [1 1 0] /Contents (Checked)"
    with PdfFile(marked(tmp_path, *COVERS["painted highlight"], note), None) as file:
        assert [parted(file.read(1)) for _ in range(2)] == [(f"{HIDDEN[0]} Checked", HIDDEN[1])] * 2


def test_a_correction_typed_over_a_white_square_is_what_is_read(tmp_path):
    path = write(
        tmp_path,
        LINE,
        f"<< /Subtype /Square {RECT} /IC [1 1 1] /C [1 1 1] >>",
        f"<< /Subtype /FreeText {RECT} /AP << /N 7 0 R >> >>",
        stream(text("primrose", 4, 5, 12), "/Subtype /Form /BBox [0 0 56 17]"),
        page="/Annots [5 0 R 6 0 R]",
    )
    page = first_page(path)
    assert (lines(page), said(page.hidden)) == ([SHOWN[0].replace("marigold", "primrose")], "marigold")


def test_a_filled_field_under_a_mark_is_hidden(tmp_path, page_of):
    field = f"/Widget {RECT} /FT /Tx /T (code) /V (marigold)"
    assert (
        parted(page_of(marked(tmp_path, OPENING + CLOSING, field, f"/Square {RECT} /IC [0 0 0]"))) == HIDDEN
    )


def test_a_comment_that_quotes_covered_text_is_hidden_with_it(tmp_path, page_of):
    quoting = f"/Highlight {RECT} {QUAD} /C [0 0 0] /Contents (with Marigold on)"
    page = page_of(marked(tmp_path, LINE, quoting, "/Text /Rect [9 9 29 29] /Contents (Which vault?)"))
    assert [comment.text for comment in page.comments] == ["Which vault?"]
    assert "with Marigold on" in said(page.hidden)


SECOND = text("Visitors sign the register and wait for the keeper in the hall.", 60, 480, 12)
WHOLE_PAGE = "q 600 0 0 800 0 0 cm /Picture Do Q\n"


def scanned(folder, commands):
    return np.asarray(pdfium.PdfDocument(write(folder, commands))[0].render(2).to_pil().convert("L"))


def layered(layer):
    """The layer is in another place than the print, as it is after any OCR."""
    words = f"q 1 0 0 1 0.8 0.6 cm {LINE}{SECOND} Q "
    return words + WHOLE_PAGE if layer == "under" else f"{WHOLE_PAGE} q {layer} {words} Q "


@pytest.mark.parametrize("layer", ["under", "3 Tr"])
@pytest.mark.parametrize("mark", ["none", "burnt", "shape", "white shape", "annotation"])
def test_the_layer_of_a_scan_is_kept_but_for_what_is_marked_out(tmp_path, page_of, layer, mark):
    picture = scanned(tmp_path, LINE + SECOND + (f"{BOX} f" if mark == "burnt" else ""))
    shape = {"shape": f"{BOX} f", "white shape": f"1 g {BOX} f"}.get(mark, "")
    annotations = COVERS["square"][1:] if mark == "annotation" else []
    page = page_of(marked(tmp_path, layered(layer) + shape, *annotations, picture=picture))
    kept, hidden = SHOWN if mark == "none" else HIDDEN
    assert (said(page.layer).partition(" Visitors")[0], said(page.hidden)) == (kept, hidden)
    assert page.words == page.layer


def test_a_mark_that_misses_the_edge_of_a_word_in_the_layer_takes_all_of_it(tmp_path):
    picture = scanned(tmp_path, f"{LINE}{SECOND} 205 495 47 17 re f")
    assert said(first_page(marked(tmp_path, layered("3 Tr"), picture=picture)).hidden) == "marigold"


def test_the_layer_over_white_print_on_a_dark_band_is_kept(tmp_path):
    picture = scanned(tmp_path, f"50 470 400 50 re f 1 g {LINE}{SECOND}")
    assert not first_page(marked(tmp_path, layered("3 Tr"), picture=picture)).hidden


def test_a_word_under_a_picture_of_itself_is_kept(tmp_path):
    picture = scanned(tmp_path, LINE)[576:610, 392:504]
    path = marked(tmp_path, f"{LINE} 56 0 0 17 196 495 cm /Picture Do", picture=picture)
    assert parted(first_page(path)) == SHOWN


def test_text_under_a_photograph_is_hidden(tmp_path):
    picture = np.random.default_rng(1).integers(90, 256, (8, 24))
    path = marked(tmp_path, f"{LINE} 56 0 0 17 196 495 cm /Picture Do", picture=picture)
    assert parted(first_page(path)) == HIDDEN


@pytest.mark.parametrize("kind", ["square", "redaction"])
@pytest.mark.parametrize("ocr", ["auto", "force"])
def test_ocr_does_not_read_under_an_annotation(tmp_path, kind, ocr):
    commands = WHOLE_PAGE if ocr == "auto" else LINE + SECOND
    path = marked(tmp_path, commands, *COVERS[kind][1:], picture=scanned(tmp_path, LINE + SECOND))
    found = " ".join(block.text for block in read(path, ocr=ocr).blocks)
    assert "register" in found
    assert "marigold" not in found


@pytest.mark.parametrize("scan", [False, True])
def test_a_file_that_pdfium_refuses_is_drawn_like_any_other(tmp_path, scan):
    commands = (WHOLE_PAGE if scan else LINE + SECOND) + image("00", "/IM true")
    path = marked(tmp_path, commands, picture=scanned(tmp_path, LINE + SECOND))
    path.write_bytes(path.read_bytes().replace(b"%PDF", b"%   "))
    with pytest.raises(pdfium.PdfiumError):
        pdfium.PdfDocument(path)
    found = " ".join(block.text for block in read(path, ocr="auto").blocks)
    assert "register" in found
    assert "marigold" not in found


def test_pictures_of_a_page_show_its_covers(tmp_path):
    path = marked(tmp_path, image("FF", place="56 0 0 60 196 470") + LINE, f"/Redact {RECT}")
    [page] = page_pictures(path, None, 800)
    assert np.asarray(page.image)[290:303, 198:250].max() == 0
    served = Image.open(BytesIO(page_jpeg(path, "pdf", 1, page.image.width, None)))
    assert np.asarray(served)[292:301, 200:248].max() < 40
    pictures = EmbeddedPictures(path, ReadOptions())
    [block] = [block for block in read(path).blocks if block.image]
    picture = np.asarray(Image.open(BytesIO(pictures.file(block).content)).convert("L"))
    pictures.close()
    assert (picture == 0).mean() == pytest.approx(17 / 60, abs=0.03)


def test_camelot_does_not_bring_a_covered_cell_back(tmp_path):
    grid = "".join(f"100 {y} m 300 {y} l S " for y in (470, 492, 514, 536))
    grid += "".join(f"{x} 470 m {x} 536 l S " for x in (100, 190, 300))
    rows = [("Door", "Code", 522), ("Vault", "marigold", 500), ("Gate", "none", 478)]
    cells = "".join(text(door, 105, y, 12) + text(code, 200, y, 12) for door, code, y in rows)
    [block] = read(marked(tmp_path, grid + cells, *COVERS["square"][1:]), tables="camelot").blocks
    assert [cell.text for cell in block.table.cells if cell.text] == ["Door", "Code", "Vault", "Gate", "none"]


@pytest.mark.parametrize(
    "ordinary",
    [
        NO_COVERS["yellow highlight"],
        [f"q 0.9 g {BOX} f Q {LINE} 0.5 w {BOX} S 196 498 56 0.6 re f"],
        [f"{BOX} f 1 g {SECRET}"],
        [image("F0", place="600 0 0 800 0 0") + LINE + image("00", place="99 0 0 99 60 99")],
    ],
)
def test_an_ordinary_page_is_not_drawn(tmp_path, monkeypatch, ordinary):
    monkeypatch.setattr(reader, "find_concealed", lambda *_: pytest.fail("drawn"))
    assert "marigold" in said(first_page(marked(tmp_path, *ordinary)).words)
