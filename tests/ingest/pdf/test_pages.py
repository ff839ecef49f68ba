import pytest

from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.pdfium.reader import MOST_ENTRIES
from chunkwright.ingest.pdf.rendering import page_pictures
from tests.ingest.pdf.drawn import draw, read, sentence
from tests.ingest.pdf.written import HELVETICA, SENTENCE, lines, said, stream, text, write


@pytest.mark.parametrize(
    ("rotation", "x", "y"), [(0, 100, 300), (90, 500, 100), (180, 500, 500), (270, 300, 500)]
)
def test_a_rotated_page_has_upright_words_where_they_are_displayed(tmp_path, page_of, rotation, x, y):
    page = page_of(write(tmp_path, text(SENTENCE, degrees=rotation), page=f"/Rotate {rotation}"))
    assert lines(page) == [SENTENCE]
    assert (page.words[0].x0, page.words[0].top, page.words[0].turns) == pytest.approx((x, y - 8, 0), abs=0.5)


def test_boxes_are_from_the_corner_of_the_crop_box(tmp_path, page_of):
    page = page_of(write(tmp_path, text(SENTENCE) + text("slug", y=20), page="/CropBox [50 100 550 700]"))
    assert (page.width, page.height, lines(page), said(page.hidden)) == (500, 600, [SENTENCE], "slug")
    assert page.words[0][:2] == pytest.approx((50, 192), abs=0.5)


@pytest.mark.parametrize("packed", [False, True])
def test_a_page_with_its_own_unit_is_measured_in_points(tmp_path, page_of, packed):
    page = page_of(write(tmp_path, text(SENTENCE), page="/UserUnit 2", packed=packed))
    assert (page.width, page.words[0].size) == (1200, 20)
    assert page.words[0][:2] == pytest.approx((200, 584), abs=1)
    [picture] = page_pictures(tmp_path / "written.pdf", None, 400)
    assert picture.scale * page.height == 400


FIELD = "/Type /Annot /Subtype /Widget /FT /Tx /T (name) /DA (/F 10 Tf 0 g) /Rect [140 495 300 511]"
FREE_TEXT = "/Type /Annot /Subtype /FreeText /DA (/F 10 Tf 0 g) /Rect [140 495 300 511] /Contents (Ada Wong)"
APPEARANCE = stream(
    "BT /F 10 Tf 2 5 Td (Ada Wong) Tj ET",
    f"/Type /XObject /Subtype /Form /BBox [0 0 160 16] /Resources << /Font << /F {HELVETICA} >> >>",
)


def annotated(folder, entries):
    return write(
        folder,
        text("Name:"),
        f"<< {entries} >>",
        APPEARANCE,
        page="/Annots [5 0 R]",
        catalog=f"/AcroForm << /Fields [5 0 R] /DR << /Font << /F {HELVETICA} >> >> >>",
    )


@pytest.mark.parametrize("appearance", ["", "/AP << /N 6 0 R >>"])
@pytest.mark.parametrize("entries", [f"{FIELD} /V (Ada Wong)", FREE_TEXT])
def test_typed_text_is_read_in_its_place(tmp_path, page_of, entries, appearance):
    page = page_of(annotated(tmp_path, f"{entries} {appearance}"))
    assert said(page.words) == "Name: Ada Wong"
    assert (page.words[1].x0, page.words[1].top) == pytest.approx((141, 292), abs=2.5)
    assert page.words[-1].x1 == pytest.approx(185, abs=6)


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (f"{FIELD} /V (Ada Wong) /F 2 /AP << /N 6 0 R >>", "Name:"),
        (f"{FIELD} /V (sesame) /Ff 8192", "Name:"),
        (FIELD.replace("/Tx", "/Btn") + " /V /Yes /AS /Yes /AP << /N << /Yes 6 0 R >> >>", "Name: ☑"),
        (FIELD.replace("/Tx", "/Btn") + " /V /Off /AS /Off /AP << /N << /Yes 6 0 R >> >>", "Name:"),
    ],
)
def test_a_field_gives_only_what_it_shows(tmp_path, page_of, entries, expected):
    assert said(page_of(annotated(tmp_path, entries)).words) == expected


def test_a_filled_page_reads_the_same_twice(tmp_path):
    with PdfFile(annotated(tmp_path, f"{FIELD} /V (Ada Wong) /AP << /N 6 0 R >>"), None) as file:
        assert file.read(1) == file.read(1)


@pytest.mark.parametrize("kind", ["Text", "Highlight"])
def test_a_comment_is_set_aside(tmp_path, page_of, kind):
    path = annotated(tmp_path, f"/Subtype /{kind} /Rect [100 495 120 515] /Contents (Check this)")
    page = page_of(path)
    assert (said(page.words), page.comments) == ("Name:", [(100, 285, 120, 305, "Check this")])
    assert [(item.reason, item.text) for item in read(path).set_aside] == [("comment", "Check this")]


def test_marked_headings_and_furniture_are_tagged(tmp_path, page_of):
    commands = (
        f"/H2 << /MCID 0 >> BDC {text('River levels', y=700)} EMC /P << /MCID 1 >> BDC {text(SENTENCE)} EMC"
    )
    commands += f" /Artifact << /Type /Pagination /Subtype /Footer >> BDC {text('Page 1', y=30)} EMC"
    page = page_of(write(tmp_path, commands))
    assert sorted((round(tag.top), tag.role) for tag in page.tags) == [(92, "H2"), (762, "Pagination")]


def test_the_outline_has_levels_titles_and_pages(tmp_path):
    def marked(title, level):
        def page(canvas):
            sentence(canvas)
            canvas.bookmarkPage(f"{title}{level}")
            canvas.addOutlineEntry(title, f"{title}{level}", level)

        return page

    with PdfFile(draw(tmp_path, marked("总则", 0), marked("Scope", 1), marked("Annex", 0)), None) as file:
        assert file.outline() == [(1, "总则", 1), (2, "Scope", 2), (1, "Annex", 3)]


def outline_of(folder, *entries):
    with PdfFile(write(folder, "", "<< /First 6 0 R >>", *entries, catalog="/Outlines 5 0 R"), None) as file:
        return file.outline()


def test_an_outline_that_loops_ends(tmp_path):
    entries = (
        "<< /Title (One) /Next 7 0 R /Dest [3 0 R /Fit] >>",
        "<< /Title (Two) /Next 6 0 R /First 6 0 R >>",
    )
    assert outline_of(tmp_path, *entries) == [(1, "One", 1), (1, "Two", None)]


def test_a_huge_outline_is_cut_short(tmp_path):
    entries = [f"<< /Title (Entry) /Next {number + 7} 0 R >>" for number in range(MOST_ENTRIES + 5)]
    assert len(outline_of(tmp_path, *entries)) == MOST_ENTRIES
