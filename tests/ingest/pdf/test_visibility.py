import subprocess
import sys
from pathlib import Path

import pytest

from chunkwright.ingest.pdf.pdfium import reader
from chunkwright.ingest.pdf.pdfium.byte_search import RareFeatures, find_rare_features
from tests.ingest.pdf.drawn import read
from tests.ingest.pdf.written import SENTENCE, lines, picture, said, stream, text, write

BODY = text(SENTENCE, y=700)
SECRET = text("secret words")
BOX = "90 490 120 25 re"
WHITE_SECRET = text("secret words", state="1 g")


def form(commands, entries="", box="0 0 600 800"):
    return stream(commands, f"/Type /XObject /Subtype /Form /BBox [{box}] {entries}")


UNSEEN = {
    "render mode": text("secret words", state="3 Tr"),
    "no opacity": text("secret words", state="/Clear gs"),
    "white on the page": WHITE_SECRET,
    "white on white": f"1 g {BOX} f {WHITE_SECRET}",
    "black on black": f"0 g {BOX} f {SECRET}",
    "clipped away": f"q 0 0 50 50 re W n {SECRET} Q",
    "off the page": text("secret words", x=700),
    "under white": f"{SECRET} 1 g {BOX} f",
    "under black": f"{SECRET} 0 g {BOX} f",
    "in a clipped form": "q 0 0 50 50 re W n /X Do Q",
    "outside its form": "/Small Do",
}
SEEN = {
    "white on black": f"0 g {BOX} f {WHITE_SECRET}",
    "white on a picture": picture(90, 490, 120, 25) + WHITE_SECRET,
    "white on a curve": f"0 g 50 400 m 50 700 300 700 300 400 c f {WHITE_SECRET}",
    "white on a thick line": f"30 w 90 503 m 200 503 l S {WHITE_SECRET}",
    "outlined": text("secret words", state="1 g 0 G 1 Tr"),
    "on a later shade": f"{SECRET} /Faint gs 1 1 0 rg {BOX} f",
    "under a highlighter": f"{SECRET} /Multiply gs 1 1 0 rg {BOX} f",
    "inside a frame": f"{SECRET} 0 g 80 480 140 45 re {BOX} f*",
    "under a shape that is clipped away": f"{SECRET} q 0 0 9 9 re W n {BOX} f Q",
    "half clipped": f"q 0 503 600 50 re W n {SECRET} Q",
    "on white on black": f"0 g 0 400 600 200 re f 1 g {BOX} f 0 g {SECRET}",
    "white over its shadow": text("secret words", 101, 499) + WHITE_SECRET,
    "in a form": "/X Do",
}


def with_forms(folder, commands):
    forms = form(SECRET), form(SECRET, box="0 0 50 50")
    return write(folder, BODY + commands, *forms, resources="/XObject << /X 5 0 R /Small 6 0 R >>")


@pytest.mark.parametrize("kind", UNSEEN)
def test_text_that_cannot_be_seen_is_hidden(tmp_path, page_of, kind):
    page = page_of(with_forms(tmp_path, UNSEEN[kind]))
    assert (lines(page), said(page.hidden)) == ([SENTENCE], "secret words")


@pytest.mark.parametrize("kind", SEEN)
def test_text_that_can_be_seen_is_kept(tmp_path, page_of, kind):
    page = page_of(with_forms(tmp_path, SEEN[kind]))
    assert (lines(page), page.hidden) == ([SENTENCE, "secret words"], [])


def test_a_cover_that_is_only_drawn_in_part_hides_nothing(tmp_path):
    commands = f"{SECRET} q 90 490 m 210 490 l 210 515 l 209 491 l h W n 1 g {BOX} f Q"
    assert not read(write(tmp_path, commands)).set_aside


def test_a_figure_painted_out_and_typed_again_is_the_new_one(tmp_path, page_of):
    page = page_of(write(tmp_path, f"{text('Total 100')} q 1 g {BOX} f Q {text('Total 250', 100.4)}"))
    assert lines(page) == ["Total 250"]
    assert not any(word.style.bold for word in page.words)
    assert "100" in said(page.hidden)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("hiding", [f"/OC /Off BDC {SECRET} EMC", "/X Do"])
def test_a_layer_that_is_off_is_hidden_even_under_one_that_is_on(tmp_path, page_of, hiding, packed):
    path = write(
        tmp_path,
        f"{hiding} /OC /On BDC {text('Open to all', 102, 501)} EMC",
        "<< /Type /OCG /Name (Answers) >>",
        "<< /Type /OCG /Name (Questions) >>",
        form(SECRET, "/OC 5 0 R"),
        catalog="/OCProperties << /OCGs [5 0 R 6 0 R] /D << /OFF [5 0 R] >> >>",
        resources="/Properties << /Off 5 0 R /On 6 0 R >> /XObject << /X 7 0 R >>",
        packed=packed,
    )
    page = page_of(path)
    assert (lines(page), said(page.hidden)) == (["Open to all"], "secret words")


WITHOUT_FONTS = """
import ctypes, pathlib, sys
import pypdfium2.raw as raw
from chunkwright.ingest.pdf.file import PdfFile

path = pathlib.Path(sys.argv[1])
folders = (ctypes.c_char_p * 2)(bytes(path.parent), None)
config = raw.FPDF_LIBRARY_CONFIG(version=2)
config.m_pUserFontPaths = ctypes.cast(folders, type(config.m_pUserFontPaths))
raw.FPDF_DestroyLibrary()
raw.FPDF_InitLibraryWithConfig(config)
with PdfFile(path, None) as file:
    print("".join(word.text for word in file.read(1).words))
"""


def test_chinese_is_read_and_not_hidden_on_a_machine_without_its_font(tmp_path):
    path = write(
        tmp_path,
        f"/OC /On BDC {text('本院认')} {text('为', 130)} EMC",
        "<< /Type /OCG /Name (Answers) >>",
        "<< /Type /OCG /Name (Questions) >>",
        catalog="/OCProperties << /OCGs [5 0 R 6 0 R] /D << /OFF [5 0 R] >> >>",
        resources="/Properties << /On 6 0 R >>",
    )
    command = [sys.executable, "-X", "utf8", "-c", WITHOUT_FONTS, path]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[3]).decode().strip() == "本院认为"


def test_covered_chinese_is_hidden_on_a_machine_without_its_font(tmp_path):
    square = "<< /Subtype /Square /Rect [120 495 140 512] /IC [0 0 0] >>"
    path = write(tmp_path, text("户名张三开户"), square, page="/Annots [5 0 R]")
    command = [sys.executable, "-X", "utf8", "-c", WITHOUT_FONTS, path]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[3]).decode().strip() == "户名开户"


def test_the_text_layer_of_a_scan_is_kept(tmp_path, page_of):
    page = page_of(write(tmp_path, picture(0, 0, 600, 800) + text(SENTENCE, state="3 Tr")))
    assert (lines(page), page.hidden) == ([SENTENCE], [])


def test_an_ordinary_page_is_never_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "find_invisible", lambda *_: pytest.fail("drawn"))
    commands = f"1 g 0 0 600 800 re f 0 g {BODY} {SEEN['white on black']} 0.9 g 90 200 99 99 re f"
    assert read(write(tmp_path, commands)).blocks


def test_hidden_text_is_set_aside_with_its_reason(tmp_path):
    document = read(write(tmp_path, BODY + WHITE_SECRET))
    assert [(item.reason, item.text) for item in document.set_aside] == [("hidden", "secret words")]


def test_what_encryption_may_conceal_is_looked_for(tmp_path):
    path = write(tmp_path, BODY, packed=True)
    assert find_rare_features(path) == (False, False)
    path.write_bytes(path.read_bytes().replace(b"/Root", b"/Encrypt 9 0 R /Root"))
    assert find_rare_features(path) == RareFeatures(layers_off=True, user_units=True)
