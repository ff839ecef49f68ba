"""Files that LibreOffice itself encrypts, from invented ones."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import openpyxl
import pptx
import pytest
from docx import Document
from msoffcrypto.format.ooxml import OOXMLFile
from PIL import Image

import chunkwright
from chunkwright.ingest import docx, read_document
from chunkwright.ingest.pictures import save_pictures
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from tests.files import write_pdf

CONTRACT = Path(__file__).parents[2] / "fixtures/contract.docx"
PASSWORD = "码头 pier"
SAVED = {
    "locked.docx": ("a.docx", "MS Word 2007 XML", PASSWORD),
    "locked.doc": ("a.docx", "MS Word 97", PASSWORD),
    "locked.xlsx": ("a.xlsx", "Calc MS Excel 2007 XML", PASSWORD),
    "locked.xls": ("a.xlsx", "MS Excel 97", PASSWORD),
    "locked.pptx": ("a.pptx", "Impress MS PowerPoint 2007 XML", PASSWORD),
    "protected.xlsx": ("a.xlsx", "Calc MS Excel 2007 XML", "VelvetSweatshop"),
    "protected.xls": ("a.xlsx", "MS Excel 97", "VelvetSweatshop"),
}
# The command line has no option for a password, so a macro saves them.
MACRO = """<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
 script:language="StarBasic">
Sub Save(source, target, filter, password)
  Dim opening(0) As New com.sun.star.beans.PropertyValue, saving(1) As New com.sun.star.beans.PropertyValue
  opening(0).Name = "Hidden" : opening(0).Value = True
  saving(0).Name = "FilterName" : saving(0).Value = filter
  saving(1).Name = "Password" : saving(1).Value = password
  If InStr(filter, "XML") Then
    Dim key(1) As New com.sun.star.beans.NamedValue
    key(0).Name = "OOXPassword" : key(0).Value = password
    key(1).Name = "CryptoType" : key(1).Value = "Standard"
    saving(1).Name = "EncryptionData" : saving(1).Value = key()
  End If
  document = StarDesktop.loadComponentFromURL(source, "_blank", 0, opening())
  document.storeToURL(target, saving())
  document.close(True)
End Sub
Sub Main
{}
End Sub
</script:module>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not shutil.which("soffice") and not os.environ.get("CI"):
        pytest.skip("LibreOffice is not installed")
    folder, book, deck = tmp_path_factory.mktemp("locked"), openpyxl.Workbook(), pptx.Presentation()
    shutil.copy(CONTRACT, folder / "a.docx")
    book.active.append(["Mooring fee", 120])
    book.save(folder / "a.xlsx")
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Mooring fee"
    deck.save(folder / "a.pptx")
    calls = (
        f'Save("{(folder / source).as_uri()}", "{(folder / name).as_uri()}", "{kind}", "{password}")'
        for name, (source, kind, password) in SAVED.items()
    )
    office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    subprocess.run([*office, "--terminate_after_init"], check=True, capture_output=True)
    (folder / "profile/user/basic/Standard/Module1.xba").write_text(MACRO.format("\n".join(calls)), "utf-8")
    subprocess.run([*office, "macro:///Standard.Module1.Main"], check=True, capture_output=True, timeout=200)
    return folder


def cause(path, password):
    with pytest.raises(ReadError) as refusal:
        chunkwright.read(path, password=password)
    return str(refusal.value)


@pytest.mark.parametrize("name", [name for name in SAVED if name.startswith("locked")])
def test_it_opens_with_its_password_and_is_refused_as_a_pdf_is(folder, tmp_path, caplog, name):
    caplog.set_level("DEBUG")
    document = chunkwright.read(folder / name, password=PASSWORD)
    assert "pier" not in caplog.text
    assert document.file_type == name.partition(".")[2]
    assert ("Supplier" if "doc" in name else "Mooring fee") in document.to_markdown()
    write_pdf(pdf := tmp_path / "a.pdf", "Fee", password="other")
    for password in (None, "wrong"):
        assert cause(folder / name, password) == cause(pdf, password)


@pytest.mark.parametrize(("name", "password"), [("protected.xlsx", None), ("protected.xls", "of another")])
def test_excels_own_password_is_not_asked_for(folder, name, password):
    assert "Mooring fee" in chunkwright.read(folder / name, password=password).to_markdown()


def test_todays_encryption_with_pictures_and_nothing_plain_on_disk(tmp_path, monkeypatch):
    original = Document(CONTRACT)
    Image.new("RGB", (256, 256)).save(tmp_path / "seal.png")
    original.add_picture(str(tmp_path / "seal.png"))
    original.save(tmp_path / "plain.docx")
    with (tmp_path / "plain.docx").open("rb") as plain, (path := tmp_path / "a.docx").open("wb") as locked:
        OOXMLFile(plain).encrypt(PASSWORD, locked)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    read_docx, links = docx.read_docx, []

    def watching(*given):
        links.extend(file.is_symlink() for file in scratch.rglob("*") if file.is_file())
        return read_docx(*given)

    monkeypatch.setattr(docx, "read_docx", watching)
    options = ReadOptions(password=PASSWORD)
    document = read_document(path, options)
    save_pictures(document, path, options, tmp_path)
    assert links == [hasattr(os, "memfd_create")] and not list(scratch.iterdir())
    assert document.blocks == chunkwright.read(tmp_path / "plain.docx").blocks
    with Image.open(tmp_path / "image/1.png") as picture:
        assert picture.size == (256, 256)


def test_damage_is_not_taken_for_a_wrong_password(folder, tmp_path):
    content = (folder / "locked.docx").read_bytes()
    (tmp_path / "a.docx").write_bytes(content[: len(content) // 2])
    assert cause(tmp_path / "a.docx", PASSWORD).startswith("corrupt")
