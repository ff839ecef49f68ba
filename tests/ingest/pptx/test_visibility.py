from io import BytesIO

import pytest
from lxml import etree
from PIL import Image
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE, PROG_ID
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Inches, Pt

from tests.ingest.pptx.test_slides import Deck
from tests.ingest.sheets.reading import aside, tables

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
TEXT, AROUND, HALF = ([Inches(n) for n in own] for own in ((2, 3, 3, 1), (1, 2, 6, 3), (1, 2, 2, 3)))
BESIDE = [Inches(n) for n in (3.2, 2, 3, 3)]


@pytest.fixture
def deck(tmp_path):
    return Deck(tmp_path / "deck.pptx")


def paint(fill, colour):
    fill.solid()
    fill.fore_color.rgb = RGBColor.from_string(colour)


def words(slide, ink=None, fill=None, highlight=None):
    shape = slide.shapes.add_textbox(*TEXT)
    run = shape.text_frame.paragraphs[0].add_run()
    run.text = "heron"
    if ink:
        run.font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1
    if fill:
        paint(shape.fill, fill)
    if highlight:
        etree.SubElement(etree.SubElement(run.font._element, A + "highlight"), A + "srgbClr", val=highlight)
    return shape


def block(slide, area=AROUND, colour="000000", outline=MSO_SHAPE.RECTANGLE):
    shape = slide.shapes.add_shape(outline, *area)
    paint(shape.fill, colour)
    return shape


def veil(slide):
    etree.SubElement(next(block(slide).element.iter(A + "srgbClr")), A + "alpha", val="40000")


def picture(slide, mode, area=AROUND, color=0):
    Image.new(mode, (9, 9), color).save(png := BytesIO(), "PNG")
    slide.shapes.add_picture(png, *area)


def animate(slide, shape):
    etree.SubElement(etree.SubElement(slide.element, "timing"), "spTgt", spid=str(shape.shape_id))


def dark_master(slide):
    slide.slide_layout.slide_master.element.find("{*}clrMap").attrib.update({"bg1": "dk1", "tx1": "lt1"})


UNSEEN = {
    "white": lambda slide: words(slide, "white"),
    "highlight": lambda slide: words(slide, highlight="000000"),
    "in the notes": lambda slide: slide.notes_slide.shapes.element.append(
        words(slide, highlight="000000").element
    ),
    "on the layout": lambda slide: slide.slide_layout.shapes.element.append(words(slide, "white").element),
    "fill": lambda slide: words(slide, fill="000000"),
    "black beneath": lambda slide: (block(slide), words(slide)),
    "shape above": lambda slide: (words(slide), block(slide, colour="FF0000")),
    "part of the box covered": lambda slide: (words(slide), block(slide, HALF)),
    "oval above": lambda slide: (words(slide), block(slide, outline=MSO_SHAPE.OVAL)),
    "screenshot above": lambda slide: (words(slide), picture(slide, "RGBA", color="black")),
    "group above": lambda slide: (words(slide), block(slide.shapes.add_group_shape())),
    "picture above": lambda slide: (words(slide), picture(slide, "RGB")),
    "dark on a dark master": lambda slide: (dark_master(slide), words(slide, "background")),
}
SEEN = {
    "white on its fill": lambda slide: words(slide, "white", "203864"),
    "white on a band": lambda slide: (block(slide), words(slide, "white")),
    "white partly on a band": lambda slide: (block(slide, HALF), words(slide, "white")),
    "white on a picture": lambda slide: (picture(slide, "RGB"), words(slide, "white")),
    "white on the layout's band": lambda slide: (
        slide.slide_layout.shapes.element.append(block(slide).element),
        words(slide, "white"),
    ),
    "white on the background": lambda slide: (
        paint(slide.slide_layout.background.fill, "000000"),
        slide.shapes.title.element.getparent().remove(slide.shapes.title.element),
        words(slide, "white"),
    ),
    "usual text on a dark master": lambda slide: (dark_master(slide), words(slide)),
    "picture over the empty part": lambda slide: (words(slide), picture(slide, "RGB", BESIDE)),
    "rule across": lambda slide: (words(slide), block(slide, [*TEXT[:1], Inches(3.2), Inches(3), Pt(2)])),
    "arrow above": lambda slide: (words(slide), block(slide, HALF, outline=MSO_SHAPE.RIGHT_ARROW)),
    "ring above": lambda slide: (words(slide), block(slide, outline=MSO_SHAPE.DONUT)),
    "veil above": lambda slide: (words(slide), veil(slide)),
    "clear picture above": lambda slide: (words(slide), picture(slide, "RGBA")),
    "cover that moves": lambda slide: (words(slide), animate(slide, block(slide))),
}


@pytest.mark.parametrize("kind", [*UNSEEN, *SEEN])
def test_only_text_that_cannot_be_seen_is_hidden(deck, kind):
    (UNSEEN | SEEN)[kind](deck.slide("Birds"))
    document = deck.read()
    assert any(own.text == "heron" for own in document.blocks) == (kind in SEEN)
    assert aside(document) == (set() if kind in SEEN else {("hidden", "heron")})


@pytest.mark.parametrize(("width", "is_partial"), [(60, True), (400, False)])
def test_a_bar_takes_only_its_line_of_a_text_box(deck, width, is_partial):
    slide = deck.slide("Birds")
    slide.shapes.add_textbox(Pt(100), Pt(200), Pt(400), Pt(200)).text = "Wren\n苍鹭 nests by the weir\nCrane"
    block(slide, (Pt(100), Pt(226), Pt(width), Pt(20)))
    document = deck.read()
    assert [own.text for own in document.blocks] == ["Birds", "Wren", "Crane"]
    assert aside(document) == {("hidden", "苍鹭 nests by the weir")}
    assert ["(slide 1)" in own.cause and "PDF" in own.cause for own in document.unread] == [True] * is_partial


def test_a_bar_takes_only_its_cell_of_a_table(deck):
    slide = deck.slide("Birds")
    table = slide.shapes.add_table(3, 2, Pt(100), Pt(200), Pt(400), Pt(120)).table
    for cell, text in zip(table.iter_cells(), ["Bird", "Pairs", "Heron", "41", "Crane", "7"], strict=True):
        cell.text = text
    block(slide, (Pt(302), Pt(242), Pt(100), Pt(30)))
    document = deck.read()
    assert tables(document) == [("", [["Bird", "Pairs"], ["Heron", ""], ["Crane", "7"]])]
    assert (aside(document), document.unread) == ({("hidden", "41")}, ())


def test_an_item_that_is_blacked_out_keeps_its_number(deck):
    frame = words(deck.slide("Birds"), highlight="000000").text_frame
    frame.add_paragraph().text = "crane"
    for paragraph in frame.paragraphs:
        etree.SubElement(paragraph.font._element.getparent(), A + "buAutoNum", type="arabicPeriod")
    assert deck.texts() == ["Birds", "2. crane"]


def test_a_layouts_text_is_set_aside_once(deck):
    slide = deck.slide("Birds")
    slide.slide_layout.shapes.element.append(words(slide).element)
    deck.slide("Fish")
    assert [(own.reason, own.text) for own in deck.read().set_aside] == [("repeated", "heron")]


def test_a_hidden_slide_keeps_its_notes_comments_and_files_to_itself(deck):
    for title in ("Draft", "Final"):
        slide = deck.slide(title)
        slide.shapes.add_ole_object(BytesIO(title.encode()), PROG_ID.XLSX, *TEXT)
    draft = deck.file.slides[0]
    draft.element.set("show", "0")
    draft.notes_slide.notes_text_frame.text = "Not yet"
    deck.attach(draft, "comment", RELATIONSHIP_TYPE.COMMENTS, "<cmLst><cm><text>Why?</text></cm></cmLst>")
    document = deck.read()
    assert aside(document) == {("hidden", text) for text in ("Draft", "Not yet", "Why?")}
    assert [file.content for file in document.inner] == [b"Final"] and not document.unread


def test_white_text_shows_only_where_its_tables_style_paints(deck):
    table = deck.slide("Birds").shapes.add_table(2, 1, *AROUND).table
    for cell, text in zip(table.iter_cells(), ["Bird", "heron"], strict=True):
        cell.text = text
        cell.text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)
    next(table._tbl.iter(A + "tableStyleId")).text = "light"
    head = (
        '<firstRow><tcStyle><fill><solidFill><srgbClr val="203864"/></solidFill></fill></tcStyle></firstRow>'
    )
    styles = f'<tblStyleLst><tblStyle styleId="light">{head}</tblStyle></tblStyleLst>'
    assert aside(deck.read({"ppt/tableStyles.xml": lambda _: styles})) == {("hidden", "heron")}
