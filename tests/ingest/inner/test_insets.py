"""Embedded files of which a page shows a part."""

import struct
from io import BytesIO
from zipfile import ZipFile

import olefile
import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from pptx import Presentation
from pptx.enum.shapes import PROG_ID
from reportlab.pdfgen.canvas import Canvas

import chunkwright
from chunkwright.model.errors import NotFoundError
from tests.files import stored_texts, zipped
from tests.ingest.docx.making import p, read, run
from tests.ingest.inner.test_embedded import ole_object
from tests.ingest.legacy.test_legacy import needs_libreoffice, saved_as


def saved(made):
    made.save(content := BytesIO())
    return content.getvalue()


def changed(content, member, old, new):
    with ZipFile(BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old in members[member]
    return zipped(members | {member: members[member].replace(old, new)})


def workbook(bird="Herons"):
    """Its page shows B2:C4 of the second sheet, where a group hides a row."""
    book = openpyxl.Workbook()
    book.active.append(["Secret sheet", 7])
    book.active = sheet = book.create_sheet("Birds")
    for row in (
        ["Secret top"],
        ["Secret left", bird, 41, "Secret right"],
        [0, "Secret group"],
        [0, "Cranes", 5],
    ):
        sheet.append(row)
    sheet["B9"], sheet["B2"].comment = "Secret bottom", Comment("Secret comment", "Ann")
    sheet.row_dimensions.group(3, 3, hidden=True)
    chart = BarChart()
    chart.title = "Secret chart"
    chart.add_data(Reference(sheet, 3, 2))
    sheet.add_chart(chart, "H20")
    return changed(saved(book), "xl/workbook.xml", b"<calcPr", b'<oleSize ref="B2:C4"/><calcPr')


def slides():
    deck = Presentation()
    for title in ("Herons", "Secret slide"):
        (slide := deck.slides.add_slide(deck.slide_layouts[5])).shapes.title.text = title
        slide.notes_slide.notes_text_frame.text = "Secret note"
    return saved(deck)


def pages():
    canvas = Canvas(content := BytesIO())
    for text in ("Herons nest by the weir.", "Secret second page."):
        canvas.drawString(72, 500, text)
        canvas.showPage()
    canvas.save()
    return ole_object("CONTENTS", content.getvalue())


def word(folder, body):
    read(folder, p("Herons") + body, "inner.docx")
    return (folder / "inner.docx").read_bytes()


def host(folder, content, aspect="Content", crop="", name="a.docx", **pictures):
    preview = f'<v:shape><v:imagedata r:id="picture" {crop}/></v:shape>'
    found = f'<w:r><w:object>{preview}<OLEObject DrawAspect="{aspect}" r:id="one"/></w:object></w:r>'
    read(folder, p("Plain.") + p(found), name, one=content, **pictures)
    return folder / name


def assert_only_an_icon_gives_it_all(folder, content):
    inset, icon = (chunkwright.read(host(folder, content, own), comments=True) for own in ("Content", "Icon"))
    assert "Herons" in inset.to_markdown() and not inset.unread
    assert "Secret" not in str(inset.to_json()) and "Secret" in icon.to_markdown()
    assert any(aside.reason == "hidden" and aside.withheld for aside in inset.inner[0].document.set_aside)
    return inset


@pytest.mark.parametrize(
    "make",
    [
        lambda _: workbook(),
        lambda _: slides(),
        lambda _: pages(),
        lambda at: word(at, p('<w:r><w:br w:type="page"/></w:r>' + run("Secret"))),
        lambda at: word(at, p("<w:r><w:lastRenderedPageBreak/><w:t>Secret</w:t></w:r>")),
        lambda at: word(at, p("A line.") * 90 + p("Secret")),
    ],
)
def test_only_what_the_page_shows_is_read(tmp_path, make):
    assert_only_an_icon_gives_it_all(tmp_path, make(tmp_path))


@needs_libreoffice
def test_an_old_workbook_gives_its_range(tmp_path):
    (tmp_path / "b.xlsx").write_bytes(workbook())
    with olefile.OleFileIO(saved_as(tmp_path / "b.xlsx", "xls")) as container:
        stream = container.openstream("Workbook").read()
    # In place of two settings that are at their defaults, so that nothing moves.
    settings, size = struct.pack("<6H", 0x8D, 2, 0, 0x22, 2, 0), struct.pack("<5H2B", 0xDE, 8, 0, 1, 3, 1, 2)
    inset = assert_only_an_icon_gives_it_all(tmp_path, ole_object("Workbook", stream.replace(settings, size)))
    assert [cell.text for cell in inset.inner[0].document.tables[0].cells] == ["Herons", "41", "Cranes", "5"]


@needs_libreoffice
def test_each_slide_of_an_old_presentation_has_its_own_object(tmp_path):
    deck = Presentation()
    for bird in ("Herons", "Egrets", "Storks"):
        slide = deck.slides.add_slide(deck.slide_layouts[6])
        found = slide.shapes.add_ole_object(
            BytesIO(ole_object("Package", workbook(bird))), "Other", 0, 0, 99999, 99999
        ).element
        found.find(".//{*}oleObj").set("showAsIcon", "0")
    slide.element.set("show", "0")
    deck.save(tmp_path / "a.pptx")
    text = chunkwright.read(saved_as(tmp_path / "a.pptx", "ppt")).to_markdown()
    assert [word in text for word in ("Herons", "Egrets", "Storks", "Secret sheet")] == [1, 1, 0, 0]


PONDS = [
    ["Pond", "Keeper", "Nests", "Eggs", "Secret pay"],
    *(["Secret pond", "Ann", 0, 1, 1] for _ in range(2)),
    ["Mill", "王芳A组", 0, 1, 0],
    ["Weir", "Bo", 1, 0, 0],
    ["Secret pond", "Bo", 1, 0, 11],
    *([None] * at + [word] for at, word in enumerate(("Here", "There", "Yonder"))),
]


def drawing(*pieces):
    records = b"".join(
        struct.pack("<2I36x2I24x", 84, 76 + 2 * len(own), len(own), 76) + own.encode("utf-16-le")
        for own in pieces
    )
    return struct.pack("<2I32x4s44x", 1, 88, b" EMF") + records


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["0", "1", "Bo", "1", "0", "王芳", "A", "组"], ["王芳A组", "0", "1", "Bo", "1", "0"]),
        (["Eggs", "1", "1", "1", "0"], ["Eggs", "1", "1", "1", "0"]),
        (["Here", "There", "Yonder"], ["Here", "There", "Yonder"]),
        (["Microsoft Excel", "Worksheet"], ["Active", "7"]),
        ([], ["Active", "7"]),
    ],
)
def test_a_workbook_that_states_no_range_gives_what_its_preview_has(tmp_path, pieces, expected):
    (book := openpyxl.Workbook()).active.append(["Active", 7])
    for row in PONDS:
        (book["Ponds"] if "Ponds" in book else book.create_sheet("Ponds")).append(row)
    inner = chunkwright.read(host(tmp_path, saved(book), picture=drawing(*pieces))).inner[0].document
    texts = [[cell.text for cell in b.table.cells] if b.table else [b.text] for b in inner.blocks[1:]]
    assert [text for own in texts for text in own] == expected


@pytest.mark.parametrize(
    ("maker", "pieces"), [(b"LibreOffice", []), (b"LibreOffice", ["Mill"]), (b"WPS", ["A", "B", "C", "D"])]
)
def test_a_drawn_workbook_whose_cells_the_preview_does_not_tell_is_reported(tmp_path, maker, pieces):
    (book := openpyxl.Workbook()).active.append(["Secret", 7])
    content = changed(saved(book), "docProps/app.xml", b"Microsoft Excel", maker)
    document = chunkwright.read(host(tmp_path, ole_object("Package", content), picture=drawing(*pieces)))
    assert "is not known" in document.inner[0].cause and "Secret" not in str(document.to_json())


@pytest.mark.parametrize("label", [[], ["Nesting"]])
def test_a_chart_beside_the_cells_is_read_if_the_preview_has_more_words(tmp_path, label):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["Mill", 4], ["Weir", 5], ["Secret", 6]):
        sheet.append(row)
    sheet.add_chart(chart := BarChart(), "D1")
    chart.title = "Nesting"
    chart.add_data(Reference(sheet, 2, 1, 2, 2))
    picture = drawing("Mill", "4", "Weir", "5", *label)
    text = chunkwright.read(host(tmp_path, saved(book), picture=picture)).to_markdown()
    assert ("Weir" in text, "Nesting" in text, "Secret" in text) == (True, bool(label), False)


def opendocument_slides(path):
    """Each shows B2:C3 of its own workbook's second sheet."""
    spaces = {
        "office": "office",
        "text": "text",
        "table": "table",
        "draw": "drawing",
        "svg": "svg-compatible",
    }
    spaces |= {"config": "config"}
    names = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in spaces.items())
    area = "".join(
        f'<config:config-item config:name="VisibleArea{side}" config:type="int">{size}</config:config-item>'
        for side, size in {"Top": 452, "Left": 2258, "Width": 4516, "Height": 903}.items()
    )
    area += (
        '<config:config-item-map-indexed config:name="Views"><config:config-item-map-entry>'
        '<config:config-item config:name="ActiveTable" config:type="string">Birds</config:config-item>'
        "</config:config-item-map-entry></config:config-item-map-indexed>"
    )

    def document(kind, body, settings=""):
        return (
            f'<office:document {names} xmlns:ooo="http://openoffice.org/2004/office" office:version="1.2" '
            f'office:mimetype="application/vnd.oasis.opendocument.{kind}">{settings}'
            f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
        )

    def sheet(name, *rows):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        lines = "".join(
            f"<table:table-row>{''.join(map(cell.format, own.split()))}</table:table-row>" for own in rows
        )
        columns = '<table:table-column table:number-columns-repeated="4"/>'
        return f'<table:table table:name="{name}">{columns}{lines}</table:table>'

    pages = ""
    for bird in ("Herons", "Egrets"):
        rows = "Secret Secret", f"Secret {bird} Nests Secret", f"Secret {bird}2 {bird}3", "Secret Secret"
        view = f'<config:config-item-set config:name="ooo:view-settings">{area}</config:config-item-set>'
        book = sheet("Pay", "Secret") + sheet("Birds", *rows)
        book = document("spreadsheet", book, f"<office:settings>{view}</office:settings>")
        frame = f'<draw:frame svg:width="9cm" svg:height="2cm"><draw:object>{book}</draw:object></draw:frame>'
        pages += f"<draw:page>{frame}</draw:page>"
    path.write_text('<?xml version="1.0"?>' + document("presentation", pages))
    return path


@needs_libreoffice
@pytest.mark.parametrize("kind", ["odp", "ppt", "pptx"])
def test_workbooks_that_libreoffice_embeds_give_the_cells_that_it_draws(tmp_path, kind):
    as_slides = "--infilter=OpenDocument Presentation Flat XML"  # it may take the inner workbook's type
    document = chunkwright.read(saved_as(opendocument_slides(tmp_path / "a.fodp"), kind, as_slides))
    assert "Secret" not in str(document.to_json())
    for file, bird in zip(document.inner, ("Herons", "Egrets"), strict=True):
        # Some versions save only the last slide's workbook in a .pptx file.
        if (kind, bird) != ("pptx", "Herons") or "is not known" not in file.cause:
            assert [cell.text for cell in file.document.tables[0].cells] == [
                bird,
                "Nests",
                bird + "2",
                bird + "3",
            ]


def test_a_cropped_inset_is_reported(tmp_path):
    document = chunkwright.read(host(tmp_path, ole_object("Package", workbook()), crop='cropright="30000f"'))
    assert "cropped or covered" in document.inner[0].cause and "41" not in document.to_markdown()


@pytest.mark.parametrize("is_covered", [False, True])
def test_an_inset_on_a_slide_has_a_placeholder_and_is_reported_if_partly_covered(is_covered):
    slide = (deck := Presentation()).slides.add_slide(deck.slide_layouts[6])
    found = slide.shapes.add_ole_object(BytesIO(workbook()), PROG_ID.XLSX, 0, 0, 4_000_000, 2_000_000)
    found.element.find(".//{*}oleObj").set("showAsIcon", "0")
    slide.shapes.add_shape(1, 3_000_000 if is_covered else 5_000_000, 0, 2_000_000, 900_000).fill.solid()
    document = chunkwright.read(saved(deck), name="a.pptx")
    assert ("cropped or covered" in document.inner[0].cause) == is_covered != ("41" in document.to_markdown())
    assert any(block.image for block in document.blocks)


def test_equal_bytes_are_synced_as_each_page_shows_them(tmp_path):
    (folder := tmp_path / "in").mkdir()
    content = workbook()
    with chunkwright.Library(tmp_path / "store.db") as library:

        def secrets(*aspects):
            for name, aspect in zip(("a.docx", "b.docx"), aspects, strict=True):
                host(folder, content, aspect, name=name)
            library.ingest(folder, vectors=False, jobs=1)
            return {hit.chunk.file[0] for hit in library.search("Secret", mode="keyword", k=50)}

        assert secrets("Icon", "Content") == {"a"}
        assert secrets("Content", "Icon") == {"b"}
        assert "Herons" in str(stored_texts(library))


def test_no_later_page_of_an_inset_is_drawn(tmp_path):
    with chunkwright.Library(tmp_path / "store.db") as library:
        library.ingest(host(tmp_path, pages()), vectors=False, jobs=1)
        [doc_id] = (own.doc_id for own in library.documents() if own.file.endswith(".pdf"))
        assert len(library.pages(doc_id).sizes) == 1 and library.page_picture(doc_id, 1)
        with pytest.raises(NotFoundError):
            library.page_picture(doc_id, 2)
