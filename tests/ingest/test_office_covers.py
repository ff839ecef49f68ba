"""Ink, freeforms, vector pictures and covered pictures, in each Office format."""

import cmath
import struct
from io import BytesIO
from itertools import pairwise

import pytest
from lxml import etree
from PIL import Image, ImageDraw, ImageFont
from pptx.util import Pt

import chunkwright
from tests.ingest.docx import making
from tests.ingest.docx.making import NAMESPACES, p, run
from tests.ingest.docx.test_covers import BLACK, emu, floating, picture, vml
from tests.ingest.pptx.test_slides import Deck
from tests.ingest.pptx.test_visibility import block
from tests.ingest.sheets import test_covers as sheets
from tests.ingest.sheets.reading import aside, read, rewrite

# In points, from the top left of a word of 40 by 12.
ZIGZAG = [complex(x, 1 + 10 * (x % 4 > 0)) for x in range(0, 42, 2)]
TO_AND_FRO = [complex(40 * (y % 2), 1 + 1.4 * y) for y in range(8)]
RING = [complex(20 + 30 * (z := cmath.rect(1, n / 5)).real, 6 + 13 * z.imag) for n in range(34)]
MARKS = {  # the points, the pen's width, whether it is see-through, and whether the word goes
    "zigzag": (ZIGZAG, 1, False, True),
    "to and fro": (TO_AND_FRO, 1.4, False, True),
    "marker": ([6j, 20 + 7j, 40 + 6j], 10, False, True),
    "highlighter": (ZIGZAG, 8, True, False),
    "underline": ([12j, 20 + 13j, 40 + 12j], 2.8, False, False),
    "circle": (RING, 2.8, False, False),
    "tick": ([10 + 5j, 15 + 12j, 30], 2, False, False),
    "signature beside": ([own + 48 for own in ZIGZAG], 1, False, False),
}
PLACE = '<a:off x="{}" y="{}"/><a:ext cx="{}" cy="{}"/>'


def bounds(points, left=0, top=0):
    xs, ys = [own.real for own in points], [own.imag for own in points]
    return min(xs) + left, min(ys) + top, max(xs) - min(xs), max(ys) - min(ys)


def inkml(points, pen, is_clear):
    """As Office writes it: a place, a step, and then changes of the step."""
    steps = [(b - a) * 35 for a, b in pairwise(points)]
    changes = [f'"{(b - a).real:.1f}"{(b - a).imag:.1f} 0' for a, b in pairwise(steps)]
    changes[1:] = [own.replace('"', " ").replace(" -", "-") for own in changes[1:]]
    trace = ",".join(["500 700 9", f"'{steps[0].real:.1f}'{steps[0].imag:.1f}'0", *changes])
    mixing = '<brushProperty name="rasterOp" value="maskPen"/>' * is_clear
    brush = (
        f'<brush xml:id="br0"><brushProperty name="width" value="{pen / 28.35}" units="cm"/>{mixing}</brush>'
    )
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{brush}<trace brushRef="#br0">{trace}</trace></ink>'


def freeform(points, pen, is_clear, area, fill="<a:noFill/>"):
    left, top, across, down = bounds(points)
    first, *rest = ('<a:pt x="{}" y="{}"/>'.format(*emu(z.real - left, z.imag - top)) for z in points)
    path = f"<a:moveTo>{first}</a:moveTo>" + "".join(f"<a:lnTo>{own}</a:lnTo>" for own in rest)
    path = '<a:path w="{}" h="{}">{}</a:path>'.format(*emu(across, down), path)
    ink = BLACK.replace("/>", '><a:alpha val="40000"/></a:srgbClr>') if is_clear else BLACK
    outline = f"<a:custGeom><a:pathLst>{path}</a:pathLst></a:custGeom>"
    return f'<a:xfrm>{PLACE.format(*emu(*area))}</a:xfrm>{outline}{fill}<a:ln w="{emu(pen)[0]}">{ink}</a:ln>'


def in_word(folder, tool, points, *pen):
    area = bounds(points)
    if tool == "ink":
        mark = floating('<a:contentPart r:id="ink"/>', area)
    elif tool == "freeform":
        mark = floating(f"<wps:wsp><wps:spPr>{freeform(points, *pen, area)}</wps:spPr></wps:wsp>", area)
    else:
        first, *rest = (f"{z.real * 10:.0f},{z.imag * 10:.0f}" for z in points)
        more = f'coordsize="2000,120" path="m{first}l{",".join(rest)}e" filled="f" strokeweight="{pen[0]}pt"'
        mark = vml("shape", more, content='<v:stroke opacity=".4"/>' * pen[1])
    return making.read(
        folder, p(mark + run("herons")) + p("") + p("Plain."), ink=inkml(points, *pen).encode()
    )


def on_slide(folder, tool, points, *pen):
    deck = Deck(folder / "a.pptx")
    slide, area = deck.slide("Birds"), bounds(points, 107, 204)
    frame = slide.shapes.add_textbox(Pt(100), Pt(200), Pt(300), Pt(40)).text_frame
    frame.text, frame.paragraphs[0].runs[0].font.size = "herons", Pt(10)
    if tool == "ink":
        name = deck.attach(slide, "ink", "x/customXml", inkml(points, *pen))
        mark = f'<p:contentPart r:id="{name}"><a:xfrm>{PLACE.format(*emu(*area))}</a:xfrm></p:contentPart>'
    else:
        mark = f"<p:sp><p:spPr>{freeform(points, *pen, area)}</p:spPr></p:sp>"
    names = f'{NAMESPACES} xmlns:p="{making.SCHEMAS}/presentationml/2006/main"'
    xml = f"<mc:AlternateContent {names}><mc:Choice>{mark}</mc:Choice></mc:AlternateContent>"
    slide.shapes.element.append(etree.fromstring(xml))
    return deck.read()


def on_sheet(folder, tool, points, *pen):
    path, area = folder / "a.xlsx", bounds(points, 2, 122)
    sheets.saved(path, lambda sheet: (sheet.write("A9", "herons"), sheets.image(sheet, "H1", "red")))
    mark = (
        '<a:contentPart r:id="ink"/>'
        if tool == "ink"
        else f"<a:sp><a:spPr>{freeform(points, *pen, area)}</a:spPr></a:sp>"
    )
    anchor = (
        f"<a:absoluteAnchor>{PLACE.format(*emu(*area)).replace('a:off', 'a:pos')}{mark}</a:absoluteAnchor>"
    )
    changes = {
        "xl/drawings/drawing1.xml": lambda _: f"<a:wsDr {NAMESPACES}>{anchor}</a:wsDr>",
        "xl/drawings/_rels/drawing1.xml.rels": lambda _: '<r><r Id="ink" Target="../ink.xml"/></r>',
        "xl/ink.xml": lambda _: inkml(points, *pen),
    }
    rewrite(path, changes)
    return read(path)


@pytest.mark.parametrize("kind", MARKS)
@pytest.mark.parametrize(
    ("make", "tool"),
    [
        *((make, tool) for make in (in_word, on_slide, on_sheet) for tool in ("ink", "freeform")),
        (in_word, "vml"),
    ],
)
def test_only_a_scribble_hides_a_word(tmp_path, make, tool, kind):
    *mark, hides = MARKS[kind]
    document = make(tmp_path, tool, *mark)
    assert aside(document) == ({("hidden", "herons")} if hides else set())
    assert hides or not document.unread


@pytest.mark.parametrize(("corner", "hides"), [(0j, True), (200 + 100j, False)])
def test_a_filled_freeform_hides_only_what_is_inside_it(tmp_path, corner, hides):
    points = [corner, 200 + 0j, 100j, corner]
    drawn = f"<wps:wsp><wps:spPr>{freeform(points, 1, False, (0, 0, 200, 100), BLACK)}</wps:spPr></wps:wsp>"
    document = making.read(
        tmp_path, p(floating(drawn, (0, 0, 200, 100)) + run("herons")) + "<w:p/>" * 9 + p("Plain.")
    )
    assert bool(aside(document)) == hides


def emf(*records):
    header = struct.pack("<10i4s11i", 1, 88, *[0] * 8, b" EMF", *[0] * 11)
    return header + b"".join(
        struct.pack(f"<{len(own) + 1}i", own[0], 4 * len(own) + 4, *own[1:]) for own in records
    )


def wmf(*records):
    header = struct.pack("<9h", 1, 9, 0x300, *[0] * 6)
    return header + b"".join(struct.pack(f"<I{len(own)}h", len(own) + 2, *own) for own in records)


def svg(content):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 20">{content}</svg>'.encode()


@pytest.mark.parametrize(
    ("content", "hides"),
    [
        (emf((39, 1, 0, 0, 0), (37, 1), (43, 0, 0, 90, 20)), True),
        (emf((39, 1, 1, 0, 0), (37, 1), (43, 0, 0, 90, 20)), False),
        (emf((3, 0, 0, 0, 0, 3, 0, 0, 90, 0, 45, 20)), False),
        (emf((59,), (27, 0, 0), (54, 90, 0), (54, 90, 20), (54, 0, 20), (60,), (62, 0, 0, 0, 0)), True),
        (wmf((0x2FA, 0, 0, 0, 0, 0), (0x2FC, 0, 0, 0, 0), (0x12D, 1), (0x41B, 20, 90, 0, 0)), True),
        (wmf((0x2FA, 0, 0, 0, 0, 0), (0x2FC, 1, 0, 0, 0), (0x12D, 1), (0x41B, 20, 90, 0, 0)), False),
        (svg('<rect width="100%" height="100%"/>'), True),
        (svg('<path d="M0 0h90v20H0z"/>'), True),
        (svg('<path d="M0 0h90v20H0zm2 2v16h86V2z" fill="red"/>'), False),
        (svg('<style>.a{fill:none}</style><rect class="a" width="90" height="20"/>'), False),
        (svg('<g opacity=".4"><rect width="90" height="20"/></g>'), False),
        (b"a picture of an unknown kind", True),
    ],
    ids=lambda own: own if isinstance(own, bool) else len(own),
)
def test_a_vector_picture_hides_text_only_if_it_is_filled(tmp_path, content, hides):
    document = making.read(tmp_path, p(floating(picture("art")) + run("herons")) + p("Plain."), art=content)
    assert bool(aside(document)) == hides


def scan():
    """Of 300 by 90 points, with a word in each half."""
    image, content = Image.new("RGB", (400, 120), "white"), BytesIO()
    for left, word in ((20, "Harbour"), (230, "Secret")):
        ImageDraw.Draw(image).text((left, 36), word, "blue", ImageFont.load_default(40))
    image.save(content, "PNG")
    return content


def scan_in_word(folder, how):
    crop = '<a:srcRect r="50000"/>' * (how == "cropped")
    content = picture("scan").replace("</pic:blipFill>", crop + "</pic:blipFill>")
    inline = '<wp:extent cx="{}" cy="{}"/>'.format(*emu(300, 90))
    inline += f"<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>"
    pasted = f"<w:r><w:drawing><wp:inline>{inline}</wp:inline></w:drawing></w:r>"
    cover = floating(area=(160, -70, 120, 50)) * (how != "cropped")
    if how == "floating":
        pasted = floating(content, (0, 0, 300, 90), wrap="TopAndBottom", level=1)
        pasted, cover = pasted + floating(area=(160, 20, 120, 50), wrap="Square"), ""
    making.read(folder, p("Plain.") + p(pasted) + p(cover or ""), scan=scan().getvalue())
    return folder / "a.docx"


def scan_on_slide(folder, how):
    deck = Deck(folder / "a.pptx")
    slide = deck.slide("Birds")
    pasted = slide.shapes.add_picture(scan(), Pt(100), Pt(200), Pt(300), Pt(90))
    if how == "cropped":
        pasted.crop_right = 0.5
    else:
        pasted.rotation = 180 * (how == "turned")
        block(slide, (Pt(120 if how == "turned" else 260), Pt(220), Pt(120), Pt(50)))
    deck.read()
    return deck.path


def scan_on_sheet(folder, how):
    def draw(sheet):
        sheet.insert_image("A9", "a.png", {"image_data": scan()})
        sheet.insert_textbox("A9", "", {"x_offset": 210, "y_offset": 25, "width": 170, "height": 70})

    sheets.saved(folder / "a.xlsx", draw)
    return folder / "a.xlsx"


@pytest.mark.parametrize(
    ("make", "how"),
    [
        *((scan_in_word, how) for how in ("covered", "cropped", "floating")),
        *((scan_on_slide, how) for how in ("covered", "cropped", "turned")),
        (scan_on_sheet, "covered"),
    ],
)
def test_only_what_shows_of_a_picture_is_saved(tmp_path, make, how):
    chunkwright.chunk(make(tmp_path, how), images=tmp_path / "saved", tokenizer="chars", jobs=1)
    (saved,) = (tmp_path / "saved").rglob("*.png")
    with Image.open(saved) as image, Image.open(scan()) as whole:
        counts = [{color: n for n, color in own.getcolors()} for own in (image, whole.crop((0, 0, 200, 120)))]
    assert counts[0][0, 0, 255] == counts[1][0, 0, 255]


def test_only_what_shows_of_a_picture_is_read(tmp_path):
    chunks, _ = chunkwright.chunk(scan_on_slide(tmp_path, "covered"), ocr="images", tokenizer="chars", jobs=1)
    text = " ".join(own.text for own in chunks)
    assert "Harbour" in text and "Secret" not in text
