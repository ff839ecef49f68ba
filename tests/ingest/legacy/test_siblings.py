"""Templates, WPS's extensions, and what programs export under Office's."""

import shutil

import pytest

from benchmarks.binary_workbook import write_xlsb
from chunkwright.ingest import detect_format, is_known_extension
from chunkwright.model.errors import ReadError
from tests.ingest.legacy.test_legacy import CONTRACT, needs_libreoffice, read, saved_as
from tests.ingest.mail.compound import compound_file

WORD_XML = (
    '<?xml version="1.0"?>\n<?mso-application progid="Word.Document"?>\n'
    '<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml" '
    'xmlns:aml="http://schemas.microsoft.com/aml/2001/core"><w:styles><w:style w:styleId="a"><w:rPr>'
    '<w:vanish/></w:rPr></w:style><w:style w:styleId="b">'
    '<w:basedOn w:val="a"/></w:style></w:styles><w:body><w:p>'
    '<w:r><w:rPr><w:rStyle w:val="b"/></w:rPr><w:t>Draft</w:t></w:r><aml:annotation w:type="Word.Deletion">'
    "<aml:content><w:r><w:delText>Draft</w:delText></w:r></aml:content></aml:annotation>"
    "<w:r><w:t>码头 closes.</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>Draft</w:t></w:r></w:p></w:body>"
    "</w:wordDocument>"
)
SHEET_XML = (
    '<?xml version="1.0"?>\n<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" '
    'xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="Fees"><Table>'
    '<Column ss:Index="2" ss:Hidden="1"/><Row>'
    '<Cell ss:Formula="=Old!R1C1"><Data ss:Type="String">码头 closes.'
    "</Data><Comment><Data>Draft</Data></Comment></Cell>"
    '<Cell><Data ss:Type="String">Draft</Data></Cell></Row>'
    '<Row ss:Hidden="1"><Cell><Data ss:Type="String">Draft</Data></Cell></Row></Table></Worksheet>'
    '<Worksheet ss:Name="Old"><Table><Row><Cell><Data ss:Type="String">Draft</Data></Cell></Row></Table>'
    '<WorksheetOptions xmlns="urn:schemas-microsoft-com:office:excel"><Visible>SheetHidden</Visible>'
    "</WorksheetOptions></Worksheet></Workbook>"
)


@pytest.mark.parametrize(
    ("suffix", "stream", "kind"),
    [(".wps", "WordDocument", "doc"), (".et", "Workbook", "xls"), (".dps", "PowerPoint Document", "ppt")],
)
def test_wps_files_are_offices(tmp_path, suffix, stream, kind):
    (path := tmp_path / f"a{suffix}").write_bytes(
        compound_file({stream: b"x", "Pool": {"WordDocument": b"y"}})
    )
    assert is_known_extension(suffix) and detect_format(path) == kind


@needs_libreoffice
@pytest.mark.parametrize("extension", ["dotx", "ott"])
def test_a_template(tmp_path, extension):
    template = saved_as(shutil.copy(CONTRACT, tmp_path / "a.docx"), extension)
    assert is_known_extension(template.suffix) and read(template).title == read(CONTRACT).title


@needs_libreoffice
@pytest.mark.parametrize(("name", "content"), [("a.doc", WORD_XML), ("a.xls", SHEET_XML)], ids=["doc", "xls"])
def test_office_2003_xml(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    text = read(tmp_path / name).to_markdown()
    assert "码头 closes." in text and "Draft" not in text


def test_xml_that_could_declare_entities_is_refused(tmp_path):
    (tmp_path / "a.xls").write_text(SHEET_XML.replace("\n", "<!DOCTYPE Workbook []>"), "utf-8")
    with pytest.raises(ReadError, match=r"^corrupt"):
        read(tmp_path / "a.xls")


def test_comma_separated_values_under_excels_extension(tmp_path):
    (tmp_path / "a.xls").write_text("Item,Fee\nBerth,120\nRope,8\n")
    assert [cell.text for cell in read(tmp_path / "a.xls").tables[0].cells][2:4] == ["Berth", "120"]


@needs_libreoffice
def test_a_binary_workbook(tmp_path):
    write_xlsb(tmp_path / "a.xlsb", "码头 closes.")
    document = read(tmp_path / "a.xlsb")
    assert (document.file_type, [block.text for block in document.blocks]) == (
        "xlsb",
        ["Fees", "码头 closes."],
    )
