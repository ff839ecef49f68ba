from io import BytesIO

import pytest
from PIL import Image

from chunkwright.ingest.docx import layers
from tests.ingest.docx.making import asides, cell, p, read, run, table, texts
from tests.ingest.sheets.reading import chunks_of, tables

BLACK = '<a:solidFill><a:srgbClr val="000000"/></a:solidFill>'
WHITE = BLACK.replace("000000", "FFFFFF")
VEIL = '<a:solidFill><a:srgbClr val="FFFF00"><a:alpha val="40000"/></a:srgbClr></a:solidFill>'
WHITE_INK = '<w:color w:val="FFFFFF"/>'
BREAK = '<w:r><w:br w:type="page"/></w:r>'
LINE = (0, 0, 200, 12)


def emu(*points):
    return [round(own * 12_700) for own in points]


def properties(area, outline="rect", fill=""):
    place = '<a:xfrm><a:off x="{}" y="{}"/><a:ext cx="{}" cy="{}"/></a:xfrm>'.format(*emu(*area))
    return f'{place}<a:prstGeom prst="{outline}"><a:avLst/></a:prstGeom>{fill}'


def shape(fill=BLACK, outline="rect", text="", area=LINE):
    box = text and f"<wps:txbx><w:txbxContent>{text}</w:txbxContent></wps:txbx>"
    own = f"<wps:spPr>{properties(area, outline, fill)}</wps:spPr>"
    return f"<wps:wsp><wps:cNvSpPr/>{own}{box}<wps:bodyPr/></wps:wsp>"


def picture(name):
    return f'<pic:pic><pic:blipFill><a:blip r:embed="{name}"/></pic:blipFill></pic:pic>'


def floating(content=None, area=LINE, origin="paragraph", wrap="None", behind=0, level=5):
    x, y, width, height = emu(*area)
    across = "column" if origin == "paragraph" else origin
    return (
        f'<w:r><w:drawing><wp:anchor behindDoc="{behind}" relativeHeight="{level}">'
        f'<wp:positionH relativeFrom="{across}"><wp:posOffset>{x}</wp:posOffset></wp:positionH>'
        f'<wp:positionV relativeFrom="{origin}"><wp:posOffset>{y}</wp:posOffset></wp:positionV>'
        f'<wp:extent cx="{width}" cy="{height}"/><wp:wrap{wrap}/>'
        f'<wp:docPr id="{level}" name="Shape"/><a:graphic>'
        '<a:graphicData uri="http://schemas.microsoft.com/office/word/2010/wordprocessingShape">'
        f"{content or shape(area=area)}</a:graphicData></a:graphic></wp:anchor></w:drawing></w:r>"
    )


def vml(name="rect", more="", style="width:200pt;height:12pt;z-index:3", content=""):
    return (
        f'<w:r><w:pict><v:{name} style="position:absolute;{style}" {more}>{content}</v:{name}></w:pict></w:r>'
    )


def png(color):
    Image.new("RGBA", (9, 9), color).save(saved := BytesIO(), "PNG")
    return saved.getvalue()


def group(member):
    inside = '<a:chOff x="1270000" y="0"/><a:chExt cx="254000" cy="152400"/></a:xfrm>'
    place = properties((0, 0, 200, 120)).partition("</a:xfrm>")[0]
    return f"<a:wgp><a:grpSpPr>{place}{inside}</a:grpSpPr>{member}</a:wgp>"


HIDING = {
    "box": floating(),
    "black bar behind": floating(behind=1),
    "white box": floating(shape(WHITE)),
    "oval": floating(shape(outline="ellipse"), (-20, 0, 200, 12)),
    "marker": floating(shape(f'<a:ln w="152400">{BLACK}</a:ln>', "line"), (0, 6, 200, 0)),
    "picture": floating(picture("photo")),
    "group": floating(group(shape(area=(100, 0, 20, 1.2))), (0, 0, 200, 120)),
    "from the page": floating(area=(72, 84, 200, 12), origin="page"),
    "from the margin": floating(area=(0, 12, 200, 12), origin="margin"),
    "old box": vml(),
    "old line": vml("line", 'from="0,6pt" to="200pt,6pt" strokeweight="12pt"', "z-index:3"),
    "old picture": vml("shape", 'type="#_x0000_t75" filled="f"', content='<v:imagedata r:id="photo"/>'),
    "old group": vml("group", 'coordsize="10,10"', content='<v:rect style="width:10;height:10"/>'),
}
HARMLESS = {
    "seal": floating(picture("seal")),
    "frame": floating(shape("<a:noFill/>")),
    "highlight": floating(shape(VEIL)),
    "arrow": floating(shape(outline="rightArrow")),
    "rule": floating(area=(0, 5, 200, 2)),
    "behind": floating(shape(WHITE), behind=1),
    "wrapped": floating(wrap="Square"),
    "logo beside": floating(picture("photo"), (120, -10, 80, 60)),
    "logo in the margin": floating(picture("photo"), (72, 10, 80, 60), "page"),
    "switched off": floating().replace('name="Shape"', 'hidden="1"'),
    "old frame": vml(more='filled="f"'),
    "old highlight": vml(content='<v:fill opacity=".4"/>'),
    "old behind": vml(style="width:200pt;height:12pt;z-index:-3"),
}


def words(document):
    chunks_of(document)
    return list(filter(None, texts(document)))


@pytest.mark.parametrize("text", ["The heron nests.", "苍鹭在此筑巢。"])
@pytest.mark.parametrize("kind", [*HIDING, *HARMLESS])
def test_only_text_under_an_opaque_shape_is_hidden(tmp_path, kind, text):
    body = p("Before.") + p((HIDING | HARMLESS)[kind] + run(text)) + p("After.")
    document = read(tmp_path, body, photo=png("black"), seal=png((255, 0, 0, 90)))
    assert words(document) == ["Before.", *[text] * (kind in HARMLESS), "After."]
    assert (asides(document), document.unread) == ([("hidden", text)] * (kind in HIDING), ())


def test_a_line_that_is_partly_covered_goes_whole_and_is_reported(tmp_path):
    lines = (
        "<w:r><w:t>First.</w:t><w:br/><w:t>The code is 4417, as agreed.</w:t><w:br/><w:t>Last.</w:t></w:r>"
    )
    document = read(tmp_path, p(floating(area=(50, 12, 24, 12)) + lines))
    assert (words(document)[0].split(), asides(document)) == (
        ["First.", "Last."],
        [("hidden", "The code is 4417, as agreed.")],
    )
    assert ["(paragraph 1)" in own.cause and "PDF" in own.cause for own in document.unread] == [True]


def test_a_long_paragraph_loses_only_the_lines_near_its_cover(tmp_path):
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 46 * 9)))  # 46 to a line
    (kept,) = words(read(tmp_path, p(floating(area=(100, 4 * 12.9, 60, 13)) + run(text))))
    assert set(text[: 46 * 3] + text[46 * 6 :]) <= set(kept)
    assert not set(text[46 * 4 : 46 * 5]) & set(kept)


def test_a_cover_far_from_its_anchor_on_a_later_page(tmp_path):
    page = "".join(p(f"Line {n}.") for n in range(1, 30))
    cover = floating(area=(72, 72 + 12 * 20, 200, 12), origin="page")
    body = page.replace("Line", "Early") + p(BREAK + run("Top.") + cover) + page
    hidden = [text for _, text in asides(read(tmp_path, body))]
    assert "Line 20." in hidden
    assert set(hidden) <= {f"Line {n}." for n in range(18, 23)}


def test_a_cover_in_a_cell_takes_that_cell(tmp_path):
    rows = (
        cell("Bird") + cell("Pairs"),
        cell("Heron") + cell(p(floating() + run("41"))),
        cell("Crane") + cell("7"),
    )
    assert tables(read(tmp_path, table(*rows))) == [("", [["Bird", "Pairs"], ["Heron", ""], ["Crane", "7"]])]


def test_a_text_box_over_empty_paragraphs_or_a_blank_hides_nothing(tmp_path):
    box = floating(shape(WHITE, text=p("Note.")), (0, 0, 300, 36))
    signed = p(floating(picture("photo"), (45, -2, 60, 16)) + run("Signed: ____________________"))
    document = read(tmp_path, p("Before.") + p(box) + "<w:p/>" * 2 + signed, photo=png("white"))
    assert (words(document), asides(document)) == (["Before.", "Note.", "Signed: " + "_" * 20], [])


@pytest.mark.parametrize(("level", "shown"), [(1, ["Title"]), (9, [])])
def test_a_text_box_is_hidden_only_by_what_lies_over_it(tmp_path, level, shown):
    area = (0, 40, 300, 60)
    title = floating(shape("<a:noFill/>", text=p(run("Title", WHITE_INK))), area)
    assert words(read(tmp_path, p(title + floating(area=area, level=level) + run("Plain.")))) == [
        "Plain.",
        *shown,
    ]


@pytest.mark.parametrize(
    "band", [floating(behind=1), vml(more='fillcolor="navy"', style="width:2in;height:12pt;z-index:-3")]
)
def test_white_text_stays_only_where_something_lies_behind_it(tmp_path, band):
    body = p(band + run("Banner", WHITE_INK)) + p("Plain.") * 3 + p(run("heron", WHITE_INK))
    assert asides(read(tmp_path, body)) == [("hidden", "heron")]


@pytest.mark.parametrize(("height", "hidden"), [(50, [("hidden", "heron")]), (792, [])])
def test_a_headers_picture_backs_white_text_only_where_it_reaches(tmp_path, height, hidden):
    header = p(floating(picture("photo"), (0, 0, 612, height), "page"))
    body = p("Plain.") + p(BREAK + run("heron", WHITE_INK))
    assert asides(read(tmp_path, body, header=header)) == hidden


def test_a_file_with_no_cover_is_not_laid_out(tmp_path, monkeypatch):
    monkeypatch.delattr(layers, "Flow")
    body = "".join(p(HARMLESS[kind] + run("Plain.")) for kind in ("seal", "frame", "behind", "wrapped"))
    assert words(read(tmp_path, body, seal=png((255, 0, 0, 90)))) == ["Plain."] * 4


@pytest.mark.parametrize(
    ("fill", "wrap", "hidden"),
    [("000000", "none", True), ("auto", "none", False), ("000000", "around", False)],
)
def test_a_filled_frame_hides_text_that_does_not_flow_round_it(tmp_path, fill, wrap, hidden):
    frame = (
        f'<w:framePr w:w="4000" w:h="240" w:wrap="{wrap}" w:vAnchor="text" w:y="1"/><w:shd w:fill="{fill}"/>'
    )
    document = read(tmp_path, p("Before.") + p("", frame) + p("heron") + p("After."))
    assert asides(document) == [("hidden", "heron")] * hidden


def test_the_white_frames_of_a_recognised_page_hide_nothing(tmp_path):
    frame = '<w:framePr w:w="900" w:wrap="none" w:vAnchor="page" w:y="{}"/><w:shd w:fill="FFFFFF"/>'
    body = "".join(p("A line that fits in its own font.", frame.format(2000 + 260 * n)) for n in range(6))
    assert asides(read(tmp_path, body)) == []


def test_a_shape_hides_the_text_of_a_frame(tmp_path):
    frame = '<w:framePr w:w="4000" w:hAnchor="page" w:vAnchor="page" w:x="2000" w:y="6000"/>'
    body = p("heron", frame) + p(floating(area=(100, 300, 200, 12), origin="page") + run("Plain."))
    assert asides(read(tmp_path, body)) == [("hidden", "heron")]


@pytest.mark.parametrize("is_balanced", [False, True])
@pytest.mark.parametrize(
    ("anchor", "area", "origin", "line"),
    [
        (0, (252, 24, 100, 12), "paragraph", 12),
        (0, (324, 96, 100, 12), "page", 12),
        (12, (-252, 0, 100, 12), "paragraph", 2),
        (12, (72, 96, 100, 12), "page", 2),
        (12, (324, 96, 100, 12), "page", 12),
    ],
)
def test_a_cover_that_is_anchored_in_another_column(tmp_path, anchor, area, origin, line, is_balanced):
    columns = '<w:sectPr><w:cols w:num="2"/></w:sectPr>'
    lines = [floating(area=area, origin=origin) * (n == anchor) + run(f"Line {n}.") for n in range(20)]
    lines[10] = BREAK.replace("page", "column") * (not is_balanced) + lines[10]
    body = "".join(map(p, lines[:-1])) + p(lines[-1], columns * is_balanced)
    body += p("End.") + '<w:sectPr><w:type w:val="continuous"/></w:sectPr>' if is_balanced else columns
    hidden = {text for _, text in asides(read(tmp_path, body))}
    assert {f"Line {line}."} <= hidden <= {f"Line {line + n}." for n in (-1, 0, 1)}
