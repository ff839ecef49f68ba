"""Files that are embedded in Office files."""

import struct
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.shapes import PROG_ID

import chunkwright
from tests.files import write_docx, write_pdf, zipped
from tests.ingest.docx.making import SCHEMAS, p, read, run

FREE, END = 0xFFFFFFFF, 0xFFFFFFFE


def ole_object(stream, content):
    """A compound file of one stream, which is padded so that it lies in ordinary sectors."""

    def entry(name, kind, child, start, size):
        wide = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3L36xLQ", wide, len(wide), kind, 1, FREE, FREE, child, start, size)

    content = content.ljust(max(4096, -(-len(content) // 512) * 512))
    chain = [0xFFFFFFFD, END, *range(3, len(content) // 512 + 2), END]
    facts = struct.pack("<16x5H10x9L", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, END, 0, END, 0, 0)
    header = (bytes.fromhex("d0cf11e0a1b11ae1") + facts).ljust(512, b"\xff")
    directory = entry("Root Entry", 5, 1, END, 0) + entry(stream, 2, FREE, 2, len(content))
    table = struct.pack(f"<{len(chain)}L", *chain).ljust(512, b"\xff")
    return header + table + directory.ljust(512, b"\0") + content


def packaged(path, content, wide=""):
    def counted(data, unit=1):
        return struct.pack("<L", len(data) // unit) + data

    names = counted(wide.encode("utf-16-le"), 2) * 3 if wide else b""
    body = b"\2\0A label\0" + path + b"\0\0\0\3\0" + counted(b"temp\0") + counted(content) + names
    return ole_object("\1Ole10Native", counted(body))


def embedded(program="Package", properties="", relation="one", kind="Embed", style=""):
    found = f'<v:shape style="{style}"/><OLEObject Type="{kind}" ProgID="{program}" r:id="{relation}"/>'
    return f"<w:r><w:rPr>{properties}</w:rPr><w:object>{found}</w:object></w:r>"


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Herons", 41])
    book.create_sheet("Pay").append(["Salary", 7])
    book["Pay"].sheet_state = "hidden"
    book.save(saved := BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("program", "make", "name"),
    [
        ("Package", lambda _: packaged("C:\\私人\\合同.txt".encode("gbk"), b"Herons."), "合同.txt"),
        ("Package", lambda _: packaged(b"C:\\??.txt", b"Herons.", "C:\\a\\보고.txt"), "보고.txt"),
        ("Excel.Sheet.12", lambda _: ole_object("package", workbook()), "one.xlsx"),
        (
            "Acrobat.Document",
            lambda at: ole_object("CONTENTS", write_pdf(at, "Herons.").read_bytes()),
            "one.pdf",
        ),
        ("Word.Document.12", lambda at: write_docx(at, "Herons.").read_bytes(), "one.xml"),
    ],
)
def test_an_object_in_word_is_unwrapped_and_read(tmp_path, program, make, name):
    read(tmp_path, p(embedded(program) * 2), one=make(tmp_path / "made"))
    [file] = (document := chunkwright.read(tmp_path / "a.docx")).inner
    assert file.name == name and "Herons" in file.document.to_markdown() and not document.unread


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "corrupt"),
        (packaged(b"a.txt", b"Herons.")[:700], "corrupt"),
        (ole_object("VisioDocument", b"?"), "unsupported: the content is an object of Visio"),
    ],
)
def test_an_object_that_cannot_be_read_is_reported(tmp_path, content, cause):
    [file] = read(tmp_path, p("Plain.") + p(embedded("Visio")), one=content).inner
    assert file.cause.startswith(cause)


@pytest.mark.parametrize(
    "content",
    [
        embedded(properties="<w:vanish/>"),
        f"<w:del>{embedded()}</w:del>",
        f"<w:r><w:pict><v:shape><w:txbxContent>{p(embedded(properties='<w:vanish/>'))}</w:txbxContent></v:shape></w:pict></w:r>",
        embedded(style="visibility:hidden"),
        embedded(kind="Link"),
        embedded("Equation.DSMT4"),
        run("Nothing refers to it."),
    ],
)
def test_an_object_that_word_does_not_show_as_a_file_is_not_read(tmp_path, content):
    assert not read(tmp_path, p("Plain.") + p(content), one=packaged(b"a.txt", b"Herons.")).inner


def test_a_file_that_word_has_yet_to_merge_is_read(tmp_path):
    [file] = read(tmp_path, p("Plain.") + '<w:altChunk r:id="one"/>', one=b"Herons.").inner
    assert file.content == b"Herons."


def test_a_worksheet_on_a_slide_is_read_without_its_hidden_sheets_and_a_charts_is_not():
    deck, data = Presentation(), CategoryChartData()
    data.categories = ["May"]
    data.add_series("Nests", [3])
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_ole_object(BytesIO(workbook()), PROG_ID.XLSX, 0, 0)
    shapes.add_chart(51, 3_000_000, 3_000_000, 900_000, 900_000, data)
    deck.save(saved := BytesIO())
    [inner] = chunkwright.read(saved.getvalue(), name="a.pptx").inner_documents()
    assert inner.origin.file == "a.pptx/Microsoft_Excel_Sheet1.xlsx"
    assert "Herons" in inner.to_markdown() and "Salary" not in str(inner.to_json())


@pytest.mark.parametrize(
    ("sheet", "row", "style", "is_read"),
    [
        (1, "", "", True),
        (2, "", "", False),
        (1, 'hidden="1"', "", False),
        (1, "", "visibility:hidden", False),
    ],
)
def test_an_object_on_a_sheet_is_read_where_it_shows(sheet, row, style, is_read):
    with ZipFile(BytesIO(workbook())) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    row_5 = f'<row xmlns="{SCHEMAS}/drawingml/2006/spreadsheetDrawing">4</row>'
    ends = "".join(f"<{end}>{row_5}</{end}>" for end in ("from", "to"))
    found = f'<oleObject shapeId="1025" r:id="one"><objectPr><anchor>{ends}</anchor></objectPr></oleObject>'
    objects = f'<oleObjects xmlns:r="{SCHEMAS}/officeDocument/2006/relationships">{found}</oleObjects>'
    part = f"xl/worksheets/sheet{sheet}.xml"
    members[part] = members[part].replace(
        b"</sheetData>", f'<row r="5" {row}/></sheetData>{objects}'.encode()
    )
    relations = '<R Id="one" Target="../one.bin"/><R Id="v" Type="x/vmlDrawing" Target="../v.vml"/>'
    members[f"xl/worksheets/_rels/sheet{sheet}.xml.rels"] = f"<Relationships>{relations}</Relationships>"
    members["xl/one.bin"] = packaged(b"a.txt", b"Cranes.")
    members["xl/v.vml"] = f"<xml><v:shape id=\"_x0000_s1025\" style='{style}'><br></v:shape></xml>"
    assert ("Cranes" in chunkwright.read(zipped(members), name="a.xlsx").to_markdown()) == is_read
