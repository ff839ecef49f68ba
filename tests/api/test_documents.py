"""`read` gives the document, `split` cuts it, and the other functions are those two steps."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import chunkwright
from chunkwright import Block, Box, Cell, Document, ReadError, Table, UsageError, read, split
from chunkwright.model.blocks import LineBox, SetAside, UnreadPage
from chunkwright.model.document import compressed, decompressed
from tests.files import write_pdf, write_text

FIXTURES = Path(__file__).parents[2] / "fixtures"
NAMES = ["report.pdf", "judgment.pdf", "contract.docx", "regulation.docx", "notice.png"]


@pytest.fixture(scope="module", params=NAMES)
def document(request):
    return read(FIXTURES / request.param)


def test_a_document_survives_json_and_the_store_s_form(document):
    saved = document.to_json()
    assert json.loads(json.dumps(saved)) == saved
    assert Document.from_json(saved) == Document.from_json(json.dumps(saved)) == document
    assert decompressed(compressed(document), document.origin) == document


def test_chunk_and_convert_are_read_and_split(document, tmp_path):
    path, options = FIXTURES / document.origin.file, {"tokenizer": "chars", "max_tokens": 150, "overlap": 20}
    assert split(document, **options) == chunkwright.chunk(path, jobs=1, **options)[0] != []
    [outcome] = chunkwright.convert(path, out=tmp_path, jobs=1).outcomes
    assert Path(outcome.output).read_text("utf-8") == document.to_markdown()


def test_a_long_sheet_survives_json(tmp_path):
    sheet = read(write_text(tmp_path / "a.csv", "Item,Count\n" + "Rope,4\n" * 30_000))
    assert Document.from_json(sheet.to_json()) == sheet
    assert sum(table.row_count - table.header_rows for table in sheet.tables) == 30_000


TEXTS = st.text(st.characters(exclude_categories=["Cs"]) | st.just("\udc80"), max_size=8)
BOXES = st.builds(Box, st.integers(1, 9), *[st.floats(-99, 999)] * 4)
CELLS = st.builds(
    Cell,
    *[st.integers(0, 9)] * 2,
    TEXTS,
    *[st.integers(1, 3)] * 2,
    st.none() | st.integers(1, 9),
    st.none() | BOXES,
    st.lists(BOXES, max_size=2).map(tuple),
)
BLOCKS = st.builds(
    Block,
    st.sampled_from(["paragraph", "table"]),
    TEXTS,
    boxes=st.lists(BOXES, max_size=2).map(tuple),
    box_starts=st.lists(st.integers(0, 9)).map(tuple),
    lines=st.lists(st.builds(LineBox, st.integers(0, 9), BOXES), max_size=2).map(tuple),
    table=st.none() | st.builds(Table, st.lists(CELLS, max_size=3).map(tuple), st.integers(0, 2)),
    ocr=st.none() | st.floats(0, 1),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(BLOCKS, max_size=3), TEXTS, st.none() | BOXES)
def test_any_document_survives(blocks, text, box):
    made = Document(
        "pdf", text, tuple(blocks), (SetAside("footer", text, box),), (UnreadPage(1, text, True),)
    )
    assert Document.from_json(json.dumps(made.to_json())) == made
    assert decompressed(compressed(made), made.origin) == made


def test_its_outline_tables_and_pages():
    judgment = read(FIXTURES / "judgment.pdf")
    assert "四、本院的裁判理由" in [heading.text for heading in judgment.outline]
    assert [cell.text for cell in judgment.tables[0].cells[:3]] == ["赔偿项目", "计算依据", "金额（元）"]
    assert [page.number for page in judgment.pages] == list(range(1, 9))
    assert [page.number for page in judgment.pages if any(block.table for block in page.blocks)] == [6]


def test_a_partly_read_document_names_its_missing_pages(tmp_path):
    typed, scanned = read(write_pdf(tmp_path / "a.pdf", "A cover note.", scanned_page=True), ocr="off").pages
    assert (typed.unread, typed.blocks[0].text) == (None, "A cover note.")
    assert "OCR is off" in scanned.unread


def test_comments_are_kept_only_on_request():
    plain, commented = (read(FIXTURES / "contract.docx", comments=asked) for asked in (None, True))
    [comment] = [chunk.text for chunk in split(commented, tokenizer="chars") if chunk.kind == "comment"]
    assert comment not in json.dumps(plain.to_json(), ensure_ascii=False)
    assert split(commented, tokenizer="chars", comments=False) == split(plain, tokenizer="chars")
    assert not [aside for aside in commented.set_aside if aside.reason == "deleted" and aside.text]
    with pytest.raises(UsageError, match="comments=True"):
        split(plain, comments=True)


@pytest.mark.parametrize("jobs", [None, 2])
def test_a_file_that_cannot_be_read_raises_its_cause(tmp_path, jobs):
    locked = write_pdf(tmp_path / "a.pdf", "Under lock.", password="sesame")
    for path, cause in ((locked, "encrypted"), (tmp_path / "no.pdf", "no such file"), (tmp_path, "regular")):
        with pytest.raises(ReadError, match=cause):
            read(path, jobs=jobs)
    assert read(locked, password="sesame", jobs=jobs).to_markdown() == "Under lock.\n"


@pytest.mark.parametrize("saved", ["{", "[]", {}, {"format": 1}, {"format": 99}])
def test_other_json_is_refused(saved):
    with pytest.raises(UsageError):
        Document.from_json(saved)
