"""What was saved is what is read, on any day and from any folder."""

import pytest
import xlsxwriter

from benchmarks.binary_workbook import write_xlsb
from tests.ingest.legacy.test_legacy import needs_libreoffice, read, saved_as, write_odt

pytestmark = needs_libreoffice
SAVED = {"DATE": "3 March 2019", "FILENAME \\\\p": "lease.doc", "SAVEDATE": "in 2020", "MERGEFIELD To": "Ann"}


def test_the_fields_of_rich_text(tmp_path):
    fields = (
        r"{\field{\*\fldinst {\lang1033 " + name + r"}}{\fldrslt " + text + "}}"
        for name, text in SAVED.items()
    )
    (tmp_path / "a.rtf").write_text(r"{\rtf1\ansi Signed " + ", ".join(fields) + r".\par}")
    assert read(tmp_path / "a.rtf").to_markdown() == f"Signed {', '.join(SAVED.values())}.\n"


def test_the_fields_of_word_2003(tmp_path):
    (tmp_path / "a.doc").write_text(
        '<?xml version="1.0"?><?mso-application progid="Word.Document"?>'
        '<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml"><w:body><w:p>'
        '<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText> DATE </w:instrText></w:r>'
        '<w:r><w:fldChar w:fldCharType="separate"/></w:r><w:r><w:t>3 March 2019</w:t></w:r>'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r></w:p></w:body></w:wordDocument>'
    )
    assert read(tmp_path / "a.doc").to_markdown() == "3 March 2019\n"


def test_the_fields_of_open_document_and_of_a_doc_file(tmp_path):
    body = "<text:p>Signed <text:date>3 March 2019</text:date> as "
    body += '<text:file-name text:display="name-and-extension">'
    path = write_odt(tmp_path / "first.odt", body + "lease.odt</text:file-name>.</text:p>")
    assert read(path).to_markdown() == "Signed 3 March 2019 as lease.odt.\n"
    assert (
        read(saved_as(path, "doc").rename(tmp_path / "later.doc")).to_markdown().endswith(" as first.odt.\n")
    )


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_formulas_that_change_at_every_opening(tmp_path, kind):
    formulas = ("=RAND()", '="第"&RAND()', '=CELL("filename")', "=RAND()/0", "=0*RAND()")
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for row, formula in enumerate(formulas):
            sheet.write_row(row, 0, ["Row", formula])
    path = saved_as(tmp_path / "a.xlsx", kind)
    first, second = (read(path := path.rename(path.with_stem(stem))).to_markdown() for stem in "bc")
    assert first == second and "| 第0." in first and "a.xlsx" in first
    assert first.endswith("| Row | #DIV/0! |\n| Row | 0 |\n")


def test_the_formulas_of_a_binary_workbook(tmp_path):
    write_xlsb(tmp_path / "a.xlsb", "Drawn", 0.25)
    assert "0.25" in read(tmp_path / "a.xlsb").to_markdown()


def test_a_workbook_that_was_never_calculated_is(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_row(0, 0, ["Sum", "=2+3"])
    assert "5" in read(saved_as(tmp_path / "a.xlsx", "xls")).to_markdown()
