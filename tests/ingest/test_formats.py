import shutil
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pytest

from chunkwright.ingest import detect_format, read_document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from tests.ingest.mail.compound import compound_file

FIXTURES = Path(__file__).parents[2] / "fixtures"
CONTRACT = (FIXTURES / "contract.docx").read_bytes()


@pytest.mark.parametrize(
    ("fixture", "name", "expected"),
    [("contract.docx", "a.DOC", "docx"), ("contract.docx", "a.pdf", "docx"), ("report.pdf", "a", "pdf")],
)
def test_the_content_decides_the_format(tmp_path, fixture, name, expected):
    path = shutil.copy(FIXTURES / fixture, tmp_path / name)
    assert detect_format(path) == read_document(path, ReadOptions()).file_type == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", b"", "^empty"),
        ("a.pdf", b"just words", "^corrupt"),
        ("a.pdf", b"<!DOCTYPE html><p>Sign in", "^corrupt: the content is a web page"),
        ("a.docx", CONTRACT[:2000], "^corrupt"),
        ("a.docx", compound_file({"EncryptedPackage": b"x"}), "^encrypted.*rights"),
        ("a.log", b"just words", "^unsupported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ReadError, match=message):
        read_document(tmp_path / name, ReadOptions())


def test_a_workbook_is_not_taken_for_a_word_file(tmp_path):
    with ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    assert detect_format(tmp_path / "a.docx") == "xlsx"


def test_a_missing_file_is_a_read_error(tmp_path):
    with pytest.raises(ReadError, match=r"^unreadable"):
        read_document(tmp_path / "gone.pdf", ReadOptions())


def test_damage_to_an_archive_is_never_a_crash(tmp_path):
    random, path, refused = Random(1), tmp_path / "a.docx", 0
    for _ in range(200):
        content = bytearray(CONTRACT)
        for _ in range(3):
            content[-random.randrange(1, 1400)] = random.randrange(256)  # within the list of parts
        path.write_bytes(content)
        try:
            read_document(path, ReadOptions())
        except ReadError:
            refused += 1
    assert refused > 0
