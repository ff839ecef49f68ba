"""Pages that a browser and a word processor set are read back as they were typed."""

import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from chunkwright.model.account import block_characters
from scripts.browser import launch_chromium
from tests.conftest import skipped_without_tools
from tests.ingest.pdf.drawn import read
from tests.ingest.pdf.written import UNKNOWN_FONT, stream, write
from tests.layout.typeset import rows, texts
from tests.servers.tools import MissingTool

HEBREW = (
    "הספרייה נפתחת בשעה 8:30 (חוץ מיום שבת), והספרן רושם כל השאלה במחשב לפני היציאה, והתוכנה Open Shelf גובה"
    " 1,250.50 שקלים בשנה, כלומר 15% מהתקציב [ראו נספח], ומחשבת את f(x) לפי התקן (ISO) שנקבע בשנת 2024."
)
ARABIC = (
    "تفتح المكتبة كل يوم من الساعة 8:30 (ما عدا الجمعة)، ولا يسمح للقارئ بالخروج إلا بعد التوقيع. يكلف نظام"
    " Open Shelf مبلغ 1,250.50 دينار، أي 15% من الميزانية في عام ٢٠٢٤، فهل الأمر واضح؟"
)
ENGLISH = "The sign over the door says ברוכים הבאים לספרייה (welcome) and cost 40 dollars."
CELLS = [["שם הספר", "עותקים", "מחיר"], ["אטלס גדול", "12", "1,200.50"], ["قاموس صغير", "7", "35%"]]
COLUMNS = [f"{word} {HEBREW}" for word in ("ראשית", "שנית", "לבסוף")]


def paragraphs(*texts):
    return "".join(f"<p dir=rtl>{text}</p>" for text in texts)


TABLE = "".join(f"<tr><td>{'<td>'.join(row)}" for row in CELLS)
PAGE = (
    f"<!doctype html><meta charset=utf-8><body dir=rtl style='font-family: DejaVu Sans'>"
    f"{paragraphs(HEBREW, ARABIC)}<table dir=rtl border=1 cellpadding=5 style='border-collapse: collapse'>"
    f"{TABLE}</table><br><div style='columns: 2; column-gap: 30px'>{paragraphs(*COLUMNS)}</div>"
    f"<p dir=ltr style='page-break-before: always'>{ENGLISH}</p>"
)


@pytest.fixture(scope="module", params=["chromium", "soffice"])
def document(request, tmp_path_factory):
    with skipped_without_tools():
        if not shutil.which(request.param):
            raise MissingTool(f"{request.param} is needed to set the page")
    folder = tmp_path_factory.mktemp("set")
    if request.param == "chromium":
        with sync_playwright() as playwright, launch_chromium(playwright) as browser:
            page = browser.new_page()
            page.set_content(PAGE)
            page.pdf(path=folder / "page.pdf", margin=dict.fromkeys(("top", "left", "right"), "3cm"))
    else:
        (folder / "page.html").write_text(PAGE, "utf-8")
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        subprocess.run(["soffice", profile, "--convert-to", "pdf", "page.html"], cwd=folder, check=True)
    return read(folder / "page.pdf")


@pytest.mark.slow
def test_paragraphs_and_columns_are_in_logical_order(document):
    assert texts(document) == [HEBREW, ARABIC, *COLUMNS, ENGLISH]
    assert document.characters_read == sum(map(block_characters, document.blocks))


@pytest.mark.slow
def test_the_first_cell_is_the_one_on_the_right_and_keeps_its_place(document):
    [table] = [block.table for block in document.blocks if block.table]
    assert rows(table) == CELLS
    first, second, *_ = table.cells
    assert first.box.x0 > second.box.x0


def mapped(folder, glyphs, page=""):
    """One line of glyphs from the left, each with the characters that the font maps it to."""
    codes = bytes(range(65, 65 + len(glyphs)))
    pairs = "".join(f"<{codes[n]:02x}> <{text.encode('utf-16-be').hex()}> " for n, text in enumerate(glyphs))
    cmap = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {len(glyphs)} beginbfchar {pairs}"
    font = f"/M << {UNKNOWN_FONT} /ToUnicode 5 0 R >>"
    commands = f"BT /M 12 Tf 100 500 Td <{codes.hex()}> Tj ET"
    return write(folder, commands, stream(f"{cmap} endbfchar endcmap"), fonts=font, page=page)


@pytest.mark.parametrize(
    ("glyphs", "expected"),
    [
        ("\ufee1\ufefc\ufeb3", "سلام"),
        (["م", "لا", "س"], "سلام"),
        ("\ufdf2 \ufeaa\ufe92\ufecb", "عبد الله"),
        ("\ufe8f\ufe8e\u0640\u0640\ufe98\ufedb", "كتاب"),
        (".(םולש) רמא", "אמר (שלום)."),
        (".)םולש( רמא", "אמר (שלום)."),
    ],
)
def test_shaped_letters_and_brackets_are_read_however_the_font_maps_them(tmp_path, glyphs, expected):
    assert texts(read(mapped(tmp_path, glyphs))) == [expected]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rotated_page_reads_the_same(tmp_path, degrees):
    assert texts(read(mapped(tmp_path, ".םידומע 12 ארק ינד", f"/Rotate {degrees}"))) == ["דני קרא 12 עמודים."]
