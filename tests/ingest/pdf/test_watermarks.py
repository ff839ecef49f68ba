import pytest

from tests.ingest.pdf.written import lines, said, text, write

ROWS = [f"Reading {number} of the gauge was taken at the bridge soon after the rain." for number in range(40)]
BODY = "".join(text(row, y=700 - 14 * number) for number, row in enumerate(ROWS))


def tiled(words, **setting):
    return "".join(text(words, x, y, **setting) for x in (40, 240, 460) for y in (60, 253, 450, 645))


MARKS = {
    "slanted": text("DRAFT", 150, 300, 80, degrees=45),
    "slanted, small and dark": text("DRAFT", 150, 300, degrees=30),
    "slanted tiles": tiled("DRAFT", degrees=30),
    "slanted Chinese tiles": tiled("内部资料", size=16, state="0.8 g", degrees=30),
    "faint tiles": tiled("DRAFT", state="/Faint gs"),
    "pale tiles": tiled("DRAFT", size=14, state="0.8 g"),
    "big and pale": text("DRAFT", 150, 400, 70, state="0.85 g"),
    "big and faint": text("DRAFT", 150, 400, 70, state="/Faint gs 1 0 0 rg"),
    "marked": f"/Artifact << /Type /Pagination /Subtype /Watermark >> BDC {text('DRAFT', 300, 403)} EMC ",
}


@pytest.mark.parametrize("under", [True, False])
@pytest.mark.parametrize("kind", MARKS)
def test_a_watermark_is_set_aside_with_none_of_its_letters_in_the_lines(tmp_path, page_of, kind, under):
    page = page_of(write(tmp_path, MARKS[kind] + BODY if under else BODY + MARKS[kind]))
    assert lines(page) == ROWS
    assert set(said(page.watermark).split()) in ({"DRAFT"}, {"内部资料"})


@pytest.mark.parametrize(
    "commands",
    [
        text("Annual report", y=740, size=40, state="0.75 g"),
        text("Annual report", y=740, state="/Faint gs"),
        "".join(text("Annual report", 480, y, state="0.7 g") for y in (200, 400, 600)),
    ],
)
def test_pale_text_that_has_its_place_to_itself_is_content(tmp_path, page_of, commands):
    page = page_of(write(tmp_path, BODY + commands))
    assert page.watermark == []
    assert "Annual report" in said(page.words)


def test_short_slanted_labels_side_by_side_stay_apart(tmp_path, page_of):
    labels = ["Jan", "Feb", "Mar", "Apr"]
    axis = "".join(text(label, 100 + 16 * n, 50, degrees=45) for n, label in enumerate(labels))
    assert [word.text for word in page_of(write(tmp_path, axis)).words] == labels


@pytest.mark.parametrize("color", ["0 g", "0.65 g"])
def test_the_slanted_labels_of_an_axis_are_upright_words_in_their_true_boxes(tmp_path, page_of, color):
    labels = ["North Shore", "Old Town", "Harbour", "West End"]
    axis = "".join(text(label, 100 + 60 * n, 50, state=color, degrees=45) for n, label in enumerate(labels))
    page = page_of(write(tmp_path, BODY + axis))
    assert page.watermark == []
    assert [(word.text, word.turns) for word in page.words[-4:]] == [(label, 0) for label in labels]
    assert page.words[-4][:4] == pytest.approx((94, 706, 140, 752), abs=3)
