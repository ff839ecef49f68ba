"""Real files, which LibreOffice itself writes from invented ones."""

import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from zipfile import ZipFile

import docx
import openpyxl
import pptx
import pytest
import xlsxwriter
from PIL import Image

from chunkwright.ingest import read_document
from chunkwright.ingest.legacy import libreoffice
from chunkwright.ingest.pictures import save_pictures
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from tests.ingest.sheets.reading import aside, rewrite

CONTRACT = Path(__file__).parents[3] / "fixtures/contract.docx"
needs_libreoffice = pytest.mark.skipif(
    not shutil.which("soffice") and not os.environ.get("CI"), reason="LibreOffice is not installed"
)


def read(path):
    return read_document(path, ReadOptions())


def saved_as(path, extension, *flags):
    profile = f"-env:UserInstallation={(path.parent / f'{extension}-profile').as_uri()}"
    command = ["soffice", profile, "--headless", *flags, "--convert-to", extension]
    command += ["--outdir", path.parent, path]
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, "LC_ALL": "C.UTF-8"})
    return path.with_suffix(f".{extension}")


def write_odt(path, body, manifest=""):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{space}:1.0"'
        for name, space in (("office", "office"), ("text", "text"), ("draw", "drawing"), ("m", "manifest"))
    )
    kind = "application/vnd.oasis.opendocument.text"
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", kind)
        archive.writestr(
            "META-INF/manifest.xml",
            f'<m:manifest {names}><m:file-entry m:full-path="/" m:media-type="{kind}"/>'
            f'<m:file-entry m:full-path="content.xml" m:media-type="text/xml">{manifest}</m:file-entry>'
            "</m:manifest>",
        )
        archive.writestr(
            "content.xml",
            f'<office:document-content {names} xmlns:xlink="http://www.w3.org/1999/xlink"><office:body>'
            f"<office:text>{body}</office:text></office:body></office:document-content>",
        )
    return path


@pytest.fixture(scope="module")
def old_contract(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    Image.radial_gradient("L").save(folder / "seal.png")
    document = docx.Document(CONTRACT)
    document.add_picture(str(folder / "seal.png"))
    document.save(folder / "合同 #1.docx")
    return saved_as(folder / "合同 #1.docx", "doc")


@needs_libreoffice
def test_a_doc_gives_the_accepted_text_and_its_pictures(old_contract, tmp_path):
    before = set(old_contract.parent.iterdir())
    document = read(old_contract)
    assert document.file_type == "doc"
    assert document.to_markdown() == read(old_contract.with_suffix(".docx")).to_markdown()
    assert ("deleted", "sixty (60)") in [(aside.reason, aside.text) for aside in document.set_aside]
    save_pictures(document, old_contract, ReadOptions(), tmp_path)
    with Image.open(tmp_path / "image/1.png") as picture:
        assert picture.size == (256, 256)
    assert set(old_contract.parent.iterdir()) == before


@needs_libreoffice
def test_a_damaged_or_encrypted_doc_is_refused(old_contract, tmp_path):
    content = old_contract.read_bytes()
    flags = content.index(b"\xec\xa5") + 11
    locked = content[:flags] + bytes([content[flags] | 1]) + content[flags + 1 :]
    for cause, changed in (("corrupt", content[: len(content) // 2]), ("encrypted", locked)):
        (tmp_path / f"{cause}.doc").write_bytes(changed)
        with pytest.raises(ReadError, match=f"^{cause}"):
            read(tmp_path / f"{cause}.doc")


def test_an_encrypted_odt_is_refused(tmp_path):
    with pytest.raises(ReadError, match=r"^encrypted"):
        read(write_odt(tmp_path / "a.odt", "", "<m:encryption-data/>"))


@needs_libreoffice
def test_sheets_slides_and_rtf_are_read_side_by_side(tmp_path):
    book, deck = openpyxl.Workbook(), pptx.Presentation()
    book.active.append(["Item", "Rate"])
    book.active.append(["Tax", 0.075])
    book.active["B2"].number_format = "0.0%"
    book.save(tmp_path / "a.xlsx")
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "年度计划"
    deck.save(tmp_path / "a.pptx")
    (tmp_path / "a.doc").write_text(r"{\rtf1\ansi Rent is due {\v secretly }monthly.\par}")
    with ThreadPoolExecutor() as pool:
        old = list(pool.map(saved_as, (tmp_path / "a.xlsx", tmp_path / "a.pptx"), ("xls", "ppt")))
        found = {d.file_type: d.to_markdown() for d in pool.map(read, [*old, tmp_path / "a.doc"])}
    assert "| Tax | 7.5% |" in found["xls"]
    assert "年度计划" in found["ppt"]
    assert found["rtf"] == "Rent is due monthly.\n"


@needs_libreoffice
def test_links_are_not_followed(tmp_path):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def parse_request(self):
            asked.append(self.raw_requestline)
            return False

    (tmp_path / "other.txt").write_text("Linked words")
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        body = f'<text:p><draw:frame><draw:image xlink:href="{url}/a.png"/></draw:frame></text:p>' + "".join(
            f'<text:section text:name="s{n}"><text:section-source xlink:href="{link}"/>'
            "<text:p>Saved words</text:p></text:section>"
            for n, link in enumerate((f"{url}/a.txt", (tmp_path / "other.txt").as_uri()))
        )
        field = rf'{{\field{{\*\fldinst INCLUDEPICTURE "{url}/b.png" \\d}}{{\fldrslt}}}}'
        (tmp_path / "a.rtf").write_text(rf"{{\rtf1\ansi Words{field}\par}}")
        try:
            document = read(write_odt(tmp_path / "a.odt", body))
            read(tmp_path / "a.rtf")
        finally:
            server.shutdown()
    assert [block.text for block in document.blocks if block.text] == ["Saved words"] * 2
    assert asked == []


def test_without_libreoffice_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(libreoffice, "_PROGRAMS", ("soffice",))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ReadError, match="apt-get install libreoffice-writer"):
        read(write_odt(tmp_path / "a.odt", ""))


def test_a_conversion_that_hangs_is_ended_with_its_children(tmp_path, monkeypatch):
    program = tmp_path / "soffice"
    program.write_text(f"#!/bin/sh\nsleep 600 &\necho $! > '{tmp_path}/child'\nwait\n")
    program.chmod(0o755)
    monkeypatch.setattr(libreoffice, "_PROGRAMS", (str(program),))
    monkeypatch.setattr(libreoffice, "LEAST_SECONDS", 1)
    with pytest.raises(ReadError, match=r"^timed out"):
        read(write_odt(tmp_path / "a.odt", ""))
    child = (tmp_path / "child").read_text().strip()
    state = subprocess.run(["ps", "-o", "stat=", "-p", child], capture_output=True, text=True).stdout
    assert not state.strip().startswith("S")


@needs_libreoffice
def test_a_filter_without_buttons_and_a_group_fold_rows_but_do_not_hide_them(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "stock.xlsx") as book:
        sheet = book.add_worksheet("Ann's 1.2")
        sheet.write_column("A1", ["Item", "Tea", "Filtered", None, "Grouped", "Oil", "By hand"])
        sheet.write("A9", "White", book.add_format({"font_color": "white"}))
        sheet.autofilter("A1:A3")
        sheet.filter_column_list("A", ["Tea"])
        for row in (2, 4, 6):
            sheet.set_row(row, options={"hidden": True, "level": int(row == 4)})
    path = saved_as(tmp_path / "stock.xlsx", "ods")
    advanced = "><table:filter table:condition-source-range-address=\"'Ann''s 1.2'.C1:.C2\">"
    buttons = ' table:display-filter-buttons="true"><table:filter>'
    rewrite(path, {"content.xml": lambda xml: advanced.join(xml.split(buttons)) if buttons in xml else None})
    assert aside(read(path)) == {("hidden", "By hand"), ("hidden", "White")}
