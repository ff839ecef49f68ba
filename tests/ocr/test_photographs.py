"""Pictures that no scanner made: a phone's photograph of a page, a sign, a poster."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from scipy import ndimage

import chunkwright
from chunkwright.ocr.flattening import flattened
from chunkwright.ocr.page import recognise
from tests.layout.typeset import rows
from tests.ocr.printed import ENGINE, Paper, font

PROSE = [
    "The river rose after three days of rain and every crew",
    "moved sand to the lower bank before the water came",
    "over the harbour wall and into the market square.",
]
CELLS = [
    ["Gauge", "Level", "Crews"],
    ["North", "4.25", "17"],
    ["South", "3.80", "12"],
    ["Quay", "2.15", "30"],
]
AMOUNTS = [
    ["Region", "Share", "Total"],
    ["North", "52.1%", "82,436.59"],
    ["South", "15.6%", "17,140.44"],
    ["Quay", "32.3%", "905"],
]


def report():
    paper = Paper(1000, 760).lines(110, 130, PROSE)
    for row, values in enumerate(CELLS):
        for column, text in enumerate(values):
            x, y = 110 + 250 * column, 340 + 70 * row
            paper.draw.rectangle((x, y, x + 250, y + 70), outline="black", width=2)
            paper.lines(x + 25, y + 16, [text])
    return paper


def grain(size, coarseness=40):
    cells = np.random.default_rng(1).integers(
        20, 130, (size[1] // coarseness, size[0] // coarseness), np.uint8
    )
    return Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC)


def photographed(page, margin, sag):
    """And which of the photograph's pixels show a box of the page."""
    size = page.width + 2 * margin, page.height + 2 * margin
    v, u = np.mgrid[: size[1], : size[0]] - np.array(size[::-1])[:, None, None] / 2
    depth = 1 + v / 3500 + u / 7000
    x = (u + 0.05 * v) / depth + page.width / 2
    y = (v - 0.05 * u) / depth + page.height / 2 + sag * np.cos(u / page.width * 4)
    shown = 0.85 * ndimage.map_coordinates(np.asarray(page.convert("L"), float), [y, x], order=1, cval=-1)
    lit = np.where(shown < 0, grain(size), shown) * (0.85 + u / page.width / 4)

    def box_of(x0, top, x1, bottom):
        return Image.fromarray((x0 <= x) & (x <= x1) & (top <= y) & (y <= bottom)).getbbox()

    return Image.fromarray(lit.astype(np.uint8)), box_of


def read(picture, folder, **options):
    picture.save(folder / "a.png")
    return chunkwright.read(folder / "a.png", **{"ocr_engine": "tesseract"} | options)


def texts(document):
    return [block.text for block in document.blocks if block.text]


@pytest.mark.parametrize(
    ("margin", "sag"), [(150, 0), (150, 18), (-20, 18)], ids=["desk", "curved", "cropped"]
)
def test_a_photographed_page_reads_as_a_flat_one_with_true_boxes(tmp_path, margin, sag):
    picture, box_of = photographed(report().picture, margin, sag)
    document = read(picture, tmp_path)
    prose, table = document.blocks
    assert (prose.text, rows(table.table), document.unread) == (" ".join(PROSE), CELLS, ())
    assert list(table.boxes[0][1:]) == pytest.approx(box_of(110, 340, 860, 620), abs=8)
    inked = Paper(1000, 300).lines(110, 130, PROSE).picture.point(lambda level: 255 - level).getbbox()
    assert list(prose.boxes[0][1:]) == pytest.approx(box_of(*inked), abs=10)


def shaded(inset):
    paper = Paper(1000, 760).lines(110, 130, PROSE)
    for row, values in enumerate(AMOUNTS):
        for column, text in enumerate(values):
            x, y = 110 + 250 * column, 340 + 60 * row
            paper.draw.rectangle((x, y, x + 250, y + 60), (185,) * 3 if row else (45,) * 3, "black", 1)
            paper.lines(x + inset, y + 13, [text], 27, "black" if row else "white")
    return paper.picture


@pytest.mark.parametrize(("zoom", "inset"), [(0.7, 12), (1, 20), (1.5, 12)])
def test_a_photographed_table_keeps_its_dark_header_and_its_commas(tmp_path, zoom, inset):
    picture = ImageOps.scale(photographed(shaded(inset), 150, 10)[0], zoom).filter(
        ImageFilter.GaussianBlur(0.7)
    )
    speckled = np.asarray(picture) + np.random.default_rng(1).normal(0, 4, picture.size[::-1])
    document = read(Image.fromarray(speckled.clip(0, 255).astype(np.uint8)), tmp_path, ocr_engine=None)
    assert ([rows(block.table) for block in document.blocks if block.table], document.unread) == (
        [AMOUNTS],
        (),
    )


def test_a_page_photographed_on_its_side_is_flattened_too(tmp_path):
    picture, _ = photographed(report().picture, 150, 18)
    assert texts(read(picture.rotate(90, expand=True), tmp_path)) == [" ".join(PROSE)]


def test_words_beside_the_sheet_are_not_taken_for_the_desk(tmp_path):
    picture, _ = photographed(report().picture, 150, 0)
    draw = ImageDraw.Draw(picture)
    draw.rectangle((400, 15, 900, 85), 20)
    draw.text((440, 25), "Exhibit from the harbour", 230, font(38))
    label, prose = texts(read(picture, tmp_path))
    assert "Exhibit from the harbour" in label and prose == " ".join(PROSE)


@pytest.mark.parametrize("degrees", [0, 4, 90])
def test_a_flat_scan_is_not_resampled(degrees):
    assert flattened(np.asarray(report().scanned(degrees).convert("L")), lambda _: []) is None


@pytest.mark.parametrize("engine", ["tesseract", "rapidocr"])
@pytest.mark.parametrize("word", ["STOP", "出口", ""])
def test_a_lone_word_in_a_photograph_is_read_and_its_grain_is_not(tmp_path, engine, word):
    picture, sign = grain((800, 600), 14).convert("RGB"), Image.new("RGBA", (300, 150), "#c01818")
    ImageDraw.Draw(sign).text((150, 75), word, "white", font(90, not word.isascii()), anchor="mm")
    sign = sign.rotate(7, Image.Resampling.BICUBIC, expand=True)
    picture.paste(sign, (300, 100), sign)
    document = read(picture, tmp_path, ocr_engine=engine)
    assert (texts(document), document.unread) == ([word] if word else [], ())


def signed(text, place=(300, 250), ground="#f0d020", ink="black", size=44, coarseness=14):
    picture, face = grain((800, 600), coarseness).convert("RGB"), font(size, not text.isascii())
    x0, top, x1, bottom = (draw := ImageDraw.Draw(picture)).textbbox(place, text, face, spacing=0)
    draw.rounded_rectangle((x0 - 16, top - 16, x1 + 16, bottom + 16), 8, ground, ink, 3)
    draw.text(place, text, ink, face, spacing=0)
    return picture, (x0, top, x1, bottom)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("办公室", {"ground": "#b89868", "ink": "#402810", "coarseness": 5}),
        ("慢", {"ground": "#104090", "ink": "white", "size": 90}),
        ("NO", {}),
        ("飲\n用\n水", {}),
        ("Station", {"place": (40, 530), "size": 30}),
    ],
    ids=["dim", "one character", "two letters", "downward", "at the edge"],
)
def test_the_default_engine_reads_any_short_sign_with_its_box(tmp_path, text, options):
    picture, box = signed(text, **options)
    document = read(picture, tmp_path, ocr_engine=None)
    assert (texts(document), document.unread, document.set_aside) == ([text.replace("\n", "")], (), ())
    assert [list(block.boxes[0][1:]) for block in document.blocks if block.text] == [
        pytest.approx(box, abs=32)
    ]


def test_a_sign_in_another_script_makes_the_file_partial(tmp_path):
    document = read(signed("영수증 보관")[0], tmp_path, ocr_engine=None)
    assert (texts(document), [aside.reason for aside in document.set_aside]) == ([], ["illegible"])
    assert "illegible" in document.unread[0].cause


def test_the_default_engine_takes_a_photographed_page_for_no_scenery(tmp_path):
    prose, table = read(photographed(report().picture, 150, 18)[0], tmp_path, ocr_engine=None).blocks
    assert (prose.text, rows(table.table)) == (" ".join(PROSE), CELLS)


def test_a_poster_keeps_its_largest_and_its_smallest_print(tmp_path):
    small = [
        "Tickets cannot be refunded after the first day.",
        "Children must come with an adult at all times.",
    ]
    large = ["Summer festival on the quay", "Three nights of music and dancing", "Food stalls and fireworks"]
    paper = (
        Paper(2700, 2200)
        .lines(150, 30, ["JAZZ"], 800)
        .lines(150, 1000, large, 150)
        .lines(150, 1800, small, 22)
    )
    document = read(paper.picture, tmp_path)
    assert " ".join(texts(document)) == " ".join(["JAZZ", *large, *small])
    assert list(document.blocks[-1].boxes[0][1:3]) == pytest.approx([150, 1803], abs=6)


def test_a_photograph_of_one_illegible_line_is_not_passed_off_as_scenery(tmp_path):
    paper = Paper(1000, 500).lines(110, 230, ["Общество с ограниченной ответственностью"])
    document = read(photographed(paper.picture, 150, 0)[0], tmp_path)
    assert texts(document) == [] and "illegible" in document.unread[0].cause


def test_lines_of_small_print_are_not_run_together_beside_large_type():
    small = ["Tickets cannot be refunded", "after the first day of the fair."]
    paper = Paper(1900, 1000).lines(
        100, 100, ["Summer festival on the quay", "Music and dancing nightly"] * 2, 120
    )
    scan = recognise(paper.lines(100, 880, small, 18).scanned(), 1, ENGINE)
    assert [line.reading.text for line in scan.lines[4:]] == small


def in_pdf(picture, folder, points_a_pixel, typed=""):
    canvas = Canvas(str(folder / "a.pdf"), [points_a_pixel * side for side in picture.size])
    canvas.drawImage(ImageReader(picture), 0, 0, *(points_a_pixel * side for side in picture.size))
    canvas.drawString(150, 20, typed)
    canvas.save()
    return chunkwright.read(folder / "a.pdf", ocr_engine="tesseract")


def test_a_line_typed_over_a_photograph_keeps_its_own_box(tmp_path):
    document = in_pdf(photographed(report().picture, 150, 18)[0], tmp_path, 0.36, "Copy for the file")
    [typed] = [aside.box for aside in document.set_aside if aside.text == "Copy for the file"]
    assert " ".join(PROSE) in texts(document)
    assert [(typed.x0 + typed.x1) / 2, (typed.top + typed.bottom) / 2] == pytest.approx([191, 358], abs=3)


def test_a_scanned_poster_in_a_pdf_keeps_its_small_print(tmp_path):
    paper = (
        Paper(6600, 9300)
        .lines(400, 1000, PROSE, 120)
        .lines(400, 5000, ["No refunds are given after noon."], 20)
    )
    assert texts(in_pdf(paper.picture.convert("L"), tmp_path, 0.36))[-1] == "No refunds are given after noon."
