from io import BytesIO

import pytest
from lxml import etree
from PIL import Image, ImageDraw, ImageFont
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.util import Inches

import chunkwright
from chunkwright.model.errors import ReadError
from tests.ingest.sheets.reading import aside, chunks_of, read, rewrite, tables, with_entity

COVER, BULLETS, TITLE_ONLY, BLANK = 0, 1, 5, 6
AREA = [Inches(n) for n in (1, 2, 6, 3)]


class Deck:
    def __init__(self, path):
        self.path, self.file = path, Presentation()

    def slide(self, title=None, layout=TITLE_ONLY):
        slide = self.file.slides.add_slide(self.file.slide_layouts[layout if title else BLANK])
        if title:
            slide.shapes.title.text = title
        return slide

    def read(self, changes=None, **options):
        self.file.save(self.path)
        rewrite(self.path, changes or {})
        return read(self.path, **options)

    def texts(self):
        return [block.text for block in self.read().blocks]

    def attach(self, slide, name, kind, xml):
        part = Part(PackURI(f"/ppt/{name}.xml"), "application/xml", self.file.part.package, xml.encode())
        return slide.part.relate_to(part, kind)


@pytest.fixture
def deck(tmp_path):
    return Deck(tmp_path / "deck.pptx")


def box(holder, text, left=1, top=2, width=3):
    shape = holder.shapes.add_textbox(Inches(left), Inches(top), Inches(width), Inches(0.5))
    shape.text = text
    return shape


def picture(words):
    image, content = Image.new("RGB", (700, 120), "white"), BytesIO()
    ImageDraw.Draw(image).text((20, 30), words, "black", ImageFont.load_default(48))
    image.save(content, "PNG")
    return content


def test_slides_come_as_shown_under_their_titles(deck):
    deck.slide("年度报告", COVER)
    box(deck.slide(), "No title here")
    plan = deck.slide("Plan", BULLETS)
    plan.placeholders[1].text = "Hire\nTrain"
    plan.placeholders[1].text_frame.paragraphs[1].level = 1
    plan.notes_slide.notes_text_frame.text = "Mention the budget"
    order = deck.file.element.sldIdLst
    order.insert(1, order[2])
    document = deck.read()
    assert document.title == "年度报告"
    assert [(chunk.section, chunk.anchor, chunk.text) for chunk in chunks_of(document)][1:] == [
        (("Plan",), "slide 2", "• Hire\n◦ Train\nSpeaker notes\nMention the budget"),
        (("Slide 3",), "slide 3", "No title here"),
    ]


def test_cards_are_read_by_column_and_labelled_lines_by_row(deck):
    cards, lines = deck.slide("Cards"), deck.slide("Lines")
    for text, *place in [("End", 1, 6, 7), ("b2", 5, 3), ("b1", 5, 2), ("a2", 1, 3), ("a1", 1, 2)]:
        box(cards, text, *place)
    for text, *place in [("two", 3, 3, 5), ("2", 1, 3, 1), ("1", 1, 2, 1), ("one", 3, 2, 5)]:
        box(lines, text, *place)
    assert deck.texts() == ["Cards", "a1", "a2", "b1", "b2", "End", "Lines", "1", "one", "2", "two"]


def test_a_group_is_read_whole(deck):
    slide = deck.slide("Groups")
    box(slide, "beside", 5, 3)
    group = slide.shapes.add_group_shape()
    box(group.shapes.add_group_shape(), "lower", 1, 4)
    box(group, "upper", 1, 2)
    assert deck.texts() == ["Groups", "upper", "lower", "beside"]


def test_numbers_and_struck_words(deck):
    for paragraph in box(deck.slide("Steps"), "Old\nNew").text_frame.paragraphs:
        settings = paragraph._p.get_or_add_pPr()
        etree.SubElement(settings, settings.tag.replace("pPr", "buAutoNum"), type="alphaLcParenR")
        paragraph.runs[0].font._element.set("strike", "sngStrike" if paragraph.text == "Old" else "noStrike")
    assert deck.texts() == ["Steps", "a) <del>Old</del>", "b) New"]


def test_tables_and_the_data_of_charts(deck):
    table = deck.slide("Table").shapes.add_table(2, 2, *AREA).table
    table.cell(0, 0).merge(table.cell(0, 1))
    table.cell(0, 0).text, table.cell(1, 0).text, table.cell(1, 1).text = "Costs", "Tea", "3"
    data = CategoryChartData(number_format="0.0%")
    data.categories = ["华东", "华北"]
    data.add_series("增长", [0.075, 0.12])
    chart = deck.slide("Chart").shapes.add_chart(XL_CHART_TYPE.PIE, *AREA, data).chart
    chart.chart_title.text_frame.text = "Growth"
    document = deck.read()
    assert document.blocks[1].table.cells[0].column_span == 2
    assert tables(document) == [
        ("", [["Costs", ""], ["Tea", "3"]]),
        ("Growth", [["", "增长"], ["华东", "7.5%"], ["华北", "12.0%"]]),
    ]


def test_smartart_is_read_in_the_order_of_its_tree(deck):
    slide = deck.slide("Process")
    points = "".join(
        f'<pt modelId="{t}"><t><p><r><t>{t}</t></r></p></t></pt>' for t in ("Ship", "Pack", "Box")
    )
    links = [("0", "Ship", 1), ("0", "Pack", 0), ("Pack", "Box", 0)]
    joins = "".join(f'<cxn srcId="{a}" destId="{b}" srcOrd="{n}"/>' for a, b, n in links)
    xml = f'<dataModel><pt modelId="0" type="doc"/>{points}{joins}</dataModel>'
    relation = deck.attach(slide, "diagram", RELATIONSHIP_TYPE.DIAGRAM_DATA, xml)
    (holder,) = slide.shapes.add_table(1, 1, *AREA).element.iter("{*}graphicData")
    holder[:] = [etree.Element("relIds", {f"{{{slide.element.nsmap['r']}}}dm": relation})]
    assert deck.texts() == ["Process", "• Pack", "◦ Box", "• Ship"]


def test_hidden_slides_comments_and_footers_are_set_aside(deck):
    deck.slide("Draft").element.set("show", "0")
    slide = deck.slide("Final", BULLETS)
    slide.placeholders[1].text = "Internal"
    next(slide.placeholders[1].element.iter("{*}ph")).set("type", "ftr")
    next(box(slide, "Unseen").element.iter("{*}cNvPr")).set("hidden", "1")
    deck.attach(slide, "comment", RELATIONSHIP_TYPE.COMMENTS, "<cmLst><cm><text>Why?</text></cm></cmLst>")
    document = deck.read()
    assert [(block.text, block.anchor) for block in document.blocks] == [("Final", "slide 2")]
    hidden = {("hidden", "Draft"), ("hidden", "Unseen")}
    assert aside(document) == hidden | {("footer", "Internal"), ("comment", "Why?")}


def test_pictures_are_placeholders_that_can_be_saved_and_read(deck, tmp_path):
    shape = deck.slide("Site").shapes.add_picture(picture("Harbour entrance"), *AREA)
    next(shape.element.iter("{*}cNvPr")).set("descr", "A sign")
    assert deck.read(ocr="images").blocks[1].text == "A sign\nHarbour entrance"
    chunkwright.convert(deck.path, out=tmp_path / "out", images=tmp_path / "images", jobs=1)
    assert "![A sign](image/1)" in (tmp_path / "out" / "deck.md").read_text()
    assert (tmp_path / "images/deck/image/1.png").read_bytes() == shape.image.blob


def test_a_deck_of_pictures_says_how_to_read_it(deck):
    next(deck.slide().shapes.add_picture(picture("x"), *AREA).element.iter("{*}cNvPr")).set("descr", "")
    with pytest.raises(ReadError, match="--ocr images"):
        deck.read()


def test_a_missing_slide_costs_only_itself(deck):
    deck.slide("Lost")
    deck.slide("Kept")
    document = deck.read({"ppt/slides/slide1.xml": lambda _: None})
    assert [block.text for block in document.blocks] == ["Kept"]
    assert [unread.cause for unread in document.unread] == ["slide 1 is missing or damaged"]


def test_entities_are_refused(deck, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private")
    deck.slide("Word")
    with pytest.raises(ReadError, match="declares XML entities"):
        deck.read({"ppt/slides/slide1.xml": with_entity(secret, "Word")})


def test_a_linked_picture_is_not_fetched(deck, tmp_path):
    (linked := tmp_path / "linked.png").write_bytes(picture("Private words").getvalue())
    slide = deck.slide("Link")
    (blip,) = slide.shapes.add_picture(picture("x"), *AREA).element.iter("{*}blip")
    blip.rEmbed = slide.part.relate_to(linked.as_uri(), RELATIONSHIP_TYPE.IMAGE, is_external=True)
    image = deck.read(ocr="images").blocks[1]
    assert (image.image_part, image.ocr) == (None, None)
