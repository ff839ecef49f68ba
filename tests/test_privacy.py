"""What an author hid, deleted or only commented reaches no store, export or answer."""

import gzip

import docx
import pytest
from click.testing import CliRunner
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl import Workbook

from chunkwright import Library
from chunkwright.app.cli import program
from chunkwright.app.web.shapes import document_json
from tests.files import QUICK

SECRETS = ("heron", "osprey", "plover")


@pytest.fixture
def docs(tmp_path):

    (tmp_path / "docs").mkdir()
    memo = docx.Document()
    memo.sections[0].footer.paragraphs[0].text = "Harbour office"
    paragraph = memo.add_paragraph("The gate opens at six.")
    memo.add_comment(paragraph.runs, "Ask heron first.", author="")
    paragraph.add_run("osprey").font.hidden = True
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>plover</w:delText></w:r></w:del>"))
    memo.save(tmp_path / "docs" / "memo.docx")
    return tmp_path / "docs"


def test_only_reason_place_and_length_are_kept(docs, store_location, tmp_path):
    with Library(store_location) as library:
        library.ingest(docs, **QUICK)
        [record] = library.status().documents
        library.export_to(tmp_path / "export.gz")
    served = document_json(record)["set_aside"]
    assert sorted((aside["reason"], aside["text"], aside["length"]) for aside in served) == [
        ("comment", "", 13),
        ("deleted", "", 6),
        ("footer", "Harbour office", 13),
        ("hidden", "", 6),
    ]
    assert {aside["anchor"] for aside in served if not aside["text"]} == {"paragraph 1"}
    assert record.account.unaccounted == 0
    written = gzip.decompress((tmp_path / "export.gz").read_bytes())
    written += b"".join(file.read_bytes() for file in tmp_path.glob("store.db*"))
    assert b"Harbour office" in written
    assert not [word for word in SECRETS if word.encode() in written]


def test_the_summary_counts_the_files_with_cells_hidden_by_hand(tmp_path):
    for name, hidden in (("a.xlsx", True), ("b.xlsx", False)):
        book = Workbook()
        for row in (("Item", "Price"), ("Rope", 4), ("Tar", 9)):
            book.active.append(row)
        book.active.row_dimensions[3].hidden = hidden
        book.save(tmp_path / name)
    cutting = ["--tokenizer", "chars"]
    for command in (
        ["convert", "--out", str(tmp_path / "out")],
        ["chunk", *cutting],
        ["ingest", *cutting, "--no-vectors", "--store", str(tmp_path / "store.db")],
    ):
        said = CliRunner().invoke(program, [*command, str(tmp_path), "--jobs", "1"]).stderr
        assert "1 file had hidden rows, columns or sheets" in said
