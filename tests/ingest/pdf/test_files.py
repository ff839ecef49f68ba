from pathlib import Path
from unittest.mock import Mock

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from chunkwright.ingest.pdf.pdfium.reader import PdfiumReader
from chunkwright.model.errors import ReadError
from tests.ingest.pdf.drawn import draw, read, sentence
from tests.layout.typeset import rows, texts

FIXTURES = Path(__file__).parents[3] / "fixtures"
SENTENCE = ["The gauge rose after rain."]


def test_the_judgment_reads_column_by_column_without_its_footer():
    document = read(FIXTURES / "judgment.pdf")
    body = "\n".join(texts(document))
    assert "本页" not in body
    assert "物流公司辩称，认可李某系该公司员工。" in body
    assert [text[0] for text in texts(document, "heading")[1:]] == list("一二三四五六")
    [table] = [block.table for block in document.blocks if block.table]
    assert rows(table)[1] == ["医疗费", "住院及门诊票据", "48236.50"]
    assert [block.image for block in document.blocks if block.image] == ["p8/1"]


def test_the_second_reader_gives_the_same_text_where_the_first_fails(monkeypatch):
    expected = read(FIXTURES / "judgment.pdf")
    failing = Mock(spec=PdfiumReader, page_count=expected.page_count)
    failing.configure_mock(
        **{"title.return_value": "", "author.return_value": "", "outline.return_value": []}
    )
    failing.read.side_effect = failing.draw.side_effect = pypdfium2.PdfiumError("Failed to load page.")
    monkeypatch.setattr("chunkwright.ingest.pdf.file.PdfiumReader", lambda *_: failing)
    assert read(FIXTURES / "judgment.pdf").blocks == expected.blocks


def test_an_encrypted_file_that_pdfium_refuses_is_read(tmp_path):
    path = draw(tmp_path, sentence, sentence, encrypt="sesame")
    path.write_bytes(path.read_bytes().replace(b"%PDF", b"%   "))
    assert [block.pages for block in read(path, password="sesame").blocks] == [(1,), (2,)]


def test_a_scanned_page_is_unread_and_a_blank_one_is_blank(tmp_path):
    def scan(canvas):
        canvas.drawImage(ImageReader(Image.effect_noise((60, 80), 90)), 0, 0, 600, 800)

    document = read(draw(tmp_path, sentence, lambda canvas: None, scan))
    assert [page.page for page in document.unread] == [3]
    assert texts(document) == SENTENCE


def test_a_password_is_asked_for_and_used(tmp_path):
    path = draw(tmp_path, sentence, encrypt="sesame")
    with pytest.raises(ReadError, match="--password"):
        read(path)
    with pytest.raises(ReadError, match="password is wrong"):
        read(path, password="other")
    assert texts(read(path, password="sesame")) == SENTENCE


@pytest.mark.parametrize("password", [None, "meant for another file"])
def test_encryption_that_only_restricts_printing_is_read(tmp_path, password):
    path = draw(tmp_path, sentence, encrypt=StandardEncryption("", "owner", canPrint=0))
    assert texts(read(path, password=password)) == SENTENCE


def test_a_file_cut_short_is_named_corrupt(tmp_path):
    path = draw(tmp_path, sentence)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ReadError, match="corrupt"):
        read(path)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("__init__", "pdfplumber.pdf.PDFDocument"),
        ("read", "chunkwright.ingest.pdf.plumber.reader.rebuilt"),
    ],
)
def test_running_out_of_memory_in_the_second_reader_is_not_called_damage(
    tmp_path, monkeypatch, first, second
):
    monkeypatch.setattr(PdfiumReader, first, Mock(side_effect=pypdfium2.PdfiumError("Failed to load.")))
    monkeypatch.setattr(second, Mock(side_effect=MemoryError))
    with pytest.raises(MemoryError):
        read(draw(tmp_path, sentence))
