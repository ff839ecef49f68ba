import pytest

from chunkwright.ingest import read_document
from chunkwright.ingest.pictures import save_pictures
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from tests.ingest.text.reading import asides, headings, read, texts

NOTICE = "图书馆自九月一日起延长开放时间，请各位读者相互转告，并按时归还所借图书。"


@pytest.fixture
def page(tmp_path):
    return lambda markup: read(tmp_path, "a.html", markup)


def test_what_lies_outside_the_main_content_is_set_aside(page):
    document = page(
        "<title>Hours - Library</title><header>Library</header><nav><a href=/>Home</a></nav><div>Promo</div>"
        "<main><header><h1>Hours</h1></header><p>Open <b>dai</b>ly.<script>track()</script></main>"
        "<footer>Imprint<script>x()</script></footer>"
    )
    assert (document.title, texts(document)) == ("Hours", ["Hours", "Open daily."])
    assert asides(document) == [
        ("header", "Library"),
        ("navigation", "Home"),
        ("margin", "Promo"),
        ("footer", "Imprint"),
    ]


def test_an_old_page_laid_out_in_a_table_is_prose(page):
    document = page(
        "<table><tr><td colspan=2><a href=a>首页</a> | <a href=b>新闻</a> | <a href=c>通知</a>"
        f"<tr><td>当前位置：首页<td><h2>通知</h2>{NOTICE}<br>第二段\n续行。"
        "<p><a href=1.pdf>甲</a><a href=2.doc>乙</a><a href=3.xls>丙</a></table><div id=footer>电话</div>"
    )
    assert texts(document) == ["通知", NOTICE, "第二段续行。", "甲乙丙"]
    assert [reason for reason, _ in asides(document)] == ["navigation", "navigation", "footer"]


def test_a_name_does_not_set_aside_most_of_the_page(page):
    assert texts(page(f"<div class=sidebar>{NOTICE}</div><p>完")) == [NOTICE, "完"]


def test_hidden_struck_and_raised_text(page):
    document = page(
        "<style>.tab{display:none} .tab.on{display:block} .old{text-decoration:line-through}"
        "@media print{p{display:none}} ::odd(({display:none}</style>"
        "<p>Pay <s>10 </s><span class=old>15</span> 20 m<sup>2</sup><i hidden>a</i>"
        "<p style='DISPLAY: none'>b<p class=tab>c<p class='tab on'>d"
    )
    assert texts(document) == ["Pay <del>10 15</del> 20 m<sup>2</sup>", "d"]
    assert asides(document) == [("hidden", text) for text in "abc"]


def test_lists_show_their_numbers(page):
    document = page(
        "<ol start=3><li><p>a<p>more<ol type=i><li>b<li value=9>c</ol><li hidden>x<li>d</ol>"
        "<ol reversed><li>e<li>f</ol><ol style='list-style-type:cjk-ideographic'><li>甲</ol><ul><li>g</ul>"
    )
    assert texts(document) == ["3. a", "more", "i. b", "ix. c", "4. d", "2. e", "1. f", "一、甲", "• g"]


def test_a_table_keeps_its_spans_caption_and_pictures(page):
    table, image = page(
        "<table><caption>Fees</caption><tr><th rowspan=2>Item<th colspan=2>Price<tr><th>Old<th>New"
        "<tr hidden><td>gone<tr><td rowspan=99>Tea<img src=t.png alt=Leaf><td>1<br>2<td>3</table>"
    ).blocks
    assert (table.text, table.anchor, table.table.header_rows) == ("Fees", "table 1", 2)
    assert [cell[:5] for cell in table.table.cells] == [
        (0, 0, "Item", 2, 1),
        (0, 1, "Price", 1, 2),
        (1, 1, "Old", 1, 1),
        (1, 2, "New", 1, 1),
        (2, 0, "Tea", 1, 1),
        (2, 1, "1\n2", 1, 1),
        (2, 2, "3", 1, 1),
    ]
    assert (image.image, image.text) == ("image/1", "Leaf")


def test_labels_are_headings_where_none_is_marked(page):
    document = page("<h1>办法</h1><p>第一章 总则<p>第一条 为了管理。<pre>第二章 代码\n  x</pre>")
    assert [text for _, text in headings(document)] == ["办法", "第一章 总则"]
    assert (document.blocks[-1].text, document.blocks[-1].anchor) == ("第二章 代码\n  x", "paragraph 4")


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("gb2312", "gbk", "朱镕基"),
        ("big5", "big5", "總則"),
        ("windows-1251", "cp1251", "Привет"),
        ("gb2312", "utf-8", NOTICE),
        ("utf-8", "gbk", NOTICE),
        ("utf-8", "utf-16", NOTICE),
        ("nonsense", "gbk", NOTICE),
    ],
)
def test_encodings_declared_rightly_or_wrongly(page, declared, encoding, text):
    assert texts(page(f'<meta charset="{declared}"><p>{text}'.encode(encoding))) == [text]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_character_cut_in_two_costs_only_itself(page, encoding):
    content = (
        f"<meta charset={encoding}><p>{NOTICE}<p>".encode(encoding) + "图".encode(encoding)[:1] + b"<p>x"
    )
    assert texts(page(content)) == [NOTICE, "�", "x"]


def test_a_linked_picture_is_not_read(page, tmp_path):
    (tmp_path / "b.png").write_bytes(b"\x89PNG")
    page("<p>Text<img src=b.png>")
    options = ReadOptions(ocr="images")
    document = read_document(tmp_path / "a.html", options)
    save_pictures(document, tmp_path / "a.html", options, tmp_path / "out")
    assert document.blocks[1].image == "image/1"
    assert not list((tmp_path / "out").rglob("*.*"))


def test_nesting_is_limited_but_unclosed_inline_tags_are_not(page):
    assert texts(page("<font>" * 2000 + "x")) == ["x"]
    with pytest.raises(ReadError, match=r"^too large.*nested"):
        page("<div>" * 300 + "x")
