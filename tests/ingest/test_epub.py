from zipfile import ZipFile

import pytest

import chunkwright
from benchmarks.books import write_epub
from chunkwright.ingest import read_document
from chunkwright.ingest.pictures import save_pictures
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

TIDES = "<h1>Tides</h1><p>The water rises twice a day.</p>"
WINDS = "<h1>Winds</h1><p>The west wind brings rain.</p>"
CONTENTS = (
    '<h1>Contents</h1><ol><li><a href="a.xhtml">Tides</a></li><li><a href="b.xhtml">Winds</a></li></ol>'
)


def read(tmp_path, pages, **parts):
    return read_document(write_epub(tmp_path / "book.epub", pages, **parts), ReadOptions())


def texts(document):
    return [block.text for block in document.blocks]


def asides(document):
    return [(aside.reason, aside.text) for aside in document.set_aside]


def test_chapters_come_in_the_spines_order_and_are_cited_by_their_files(tmp_path):
    pages = {"a.xhtml": TIDES, "第 2 章.xhtml": WINDS}
    path = write_epub(tmp_path / "book.epub", pages, spine=["第 2 章.xhtml", "a.xhtml"])
    document = chunkwright.read(path)
    assert (document.title, document.author, document.file_type) == ("The Coast", "Ines Roy, 林海", "epub")
    assert [(chunk.section, chunk.anchor) for chunk in chunkwright.split(document)] == [
        (("Winds",), "第 2 章.xhtml, paragraph 2"),
        (("Tides",), "a.xhtml, paragraph 2"),
    ]


def test_pages_outside_the_reading_order_are_kept(tmp_path):
    pages = {"a.xhtml": TIDES, "aside.xhtml": "<p>An answer.</p>", "linked.xhtml": "<p>A gloss.</p>"}
    document = read(tmp_path, pages, spine=["a.xhtml", "aside.xhtml"], non_linear=["aside.xhtml"])
    assert texts(document)[2:] == ["An answer.", "A gloss."]


@pytest.mark.parametrize(
    ("page", "guide"),
    [(f'<nav epub:type="toc">{CONTENTS}</nav>', ""), (CONTENTS, '<reference type="toc" href="n.xhtml"/>')],
)
def test_the_contents_are_set_aside(tmp_path, page, guide):
    document = read(tmp_path, {"n.xhtml": page, "a.xhtml": TIDES}, guide=guide)
    assert texts(document) == ["Tides", "The water rises twice a day."]
    assert {reason for reason, _ in asides(document)} == {"contents"}


def test_a_chapter_that_the_guide_calls_the_contents_is_kept(tmp_path):
    document = read(tmp_path, {"a.xhtml": TIDES}, guide='<reference type="toc" href="a.xhtml"/>')
    assert texts(document) == ["Tides", "The water rises twice a day."]


def test_its_sheets_hide_text_but_not_notes(tmp_path):
    page = (
        '<p>High<span epub:type="pagebreak">12</span> water<a epub:type="noteref" href="#n">1</a></p>'
        '<p class="draft">Ask the editor.</p><aside epub:type="footnote" id="n">At noon.</aside>'
    )
    document = read(
        tmp_path, {"a.xhtml": page}, extra={"OPS/look.css": "body > .draft, aside {display: none}"}
    )
    assert texts(document) == ["High water<sup>1</sup>", "At noon."]
    assert asides(document) == [("page-number", "12"), ("hidden", "Ask the editor.")]


def test_empty_elements_swallow_nothing(tmp_path):
    page = '<script src="a/b.js"/><div hidden=""/><p>One<br/>two <![CDATA[a < b]]></p>'
    assert texts(read(tmp_path, {"a.xhtml": page})) == ["One", "two a < b"]


def test_the_contents_name_chapters_that_have_no_heading(tmp_path):
    pages = {"a.xhtml": "<p>TIDES</p><p>It rises.</p>", "b.xhtml": "<p>It blows.</p>"}
    document = read(tmp_path, pages, labels={"a.xhtml": "Tides", "b.xhtml": "Winds"})
    assert texts(document) == ["TIDES", "It rises.", "Winds", "It blows."]
    assert [block.text for block in document.outline] == ["TIDES", "Winds"]


def test_pictures_are_numbered_through_the_book_and_saved(tmp_path):
    pages = {name: f'<p>Map</p><img src="../art/{name[0]}.png"/>' for name in ("a.xhtml", "b.xhtml")}
    document = read(tmp_path, pages, extra={"art/a.png": "first", "art/b.png": "second"})
    save_pictures(document, tmp_path / "book.epub", ReadOptions(), tmp_path)
    assert [(tmp_path / f"image/{number}.png").read_text() for number in (1, 2)] == ["first", "second"]


def test_a_missing_chapter_is_reported(tmp_path):
    document = read(tmp_path, {"a.xhtml": TIDES, "b.xhtml": None})
    assert [page.cause for page in document.unread] == ["b.xhtml: it is missing"]


def locked(member):
    return {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{member}"/></encryption>'}


def test_drm_is_reported_and_an_obfuscated_font_is_none(tmp_path):
    assert texts(read(tmp_path, {"a.xhtml": TIDES}, extra=locked("OPS/a.otf")))[0] == "Tides"
    with pytest.raises(ReadError, match=r"^encrypted.*DRM"):
        read(tmp_path, {"a.xhtml": TIDES}, extra=locked("OPS/a.xhtml"))


def test_a_book_without_its_package_is_corrupt(tmp_path):
    with ZipFile(tmp_path / "a.epub", "w") as archive:
        archive.writestr("META-INF/container.xml", "<container/>")
    with pytest.raises(ReadError, match=r"^corrupt"):
        read_document(tmp_path / "a.epub", ReadOptions())


def test_a_chapter_that_begins_within_a_file_does_not_head_its_top(tmp_path):
    pages = {
        "a.xhtml": '<p>It rises.</p><p id="w">Winds</p><p>It blows.</p><p id="r">Rain</p><p>It falls.</p>'
    }
    document = read(tmp_path, pages, labels={"a.xhtml#w": "Winds", "a.xhtml#r": "Rain"})
    assert [block.kind == "heading" for block in document.blocks] == [False, True, False, True, False]
