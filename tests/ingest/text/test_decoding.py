from itertools import product

import pytest

from chunkwright.ingest import ReadOptions, read_document
from chunkwright.ingest.decoding import decoded
from chunkwright.model.errors import ReadError

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (text, "gb18030")
            for text in ("合同", "姓名,金额\n张三,100\n", "name,city\nAl,北京\n", "朱镕基 喆 𠀀")
        ),
        *((text, "big5") for text in ("你好", "第一章 總則", "name,city\nAl,台北\n")),
        *((text, "cp1252") for text in ("café", "Price: 5 €, 20°C")),
        *(("第一章 总则\n本合同自签订之日起生效。", encoding) for encoding in UNICODE),
        ("", "utf-8"),
    ],
)
def test_short_text_is_decoded(text, encoding):
    assert decoded(text.encode(encoding)) == text


SIMPLIFIED = "图书馆自九月一日起延长开放时间，请各位读者相互转告。朱镕基"
TRADITIONAL = "圖書館自九月一日起延長開放時間，請各位讀者相互轉告。沙田邨"
MARKUP = '<div class="menu"><a href="/about/index.htm">About the library</a></div>\n' * 300


@pytest.mark.parametrize("damaged", [False, True])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(SIMPLIFIED, "gbk"), (TRADITIONAL, "gbk"), (TRADITIONAL, "big5hkscs"), (SIMPLIFIED, "utf-8")],
)
def test_chinese_among_markup_is_read_whatever_is_declared(text, encoding, damaged, tmp_path):
    path, cut = tmp_path / "a.html", "我".encode(encoding)[:damaged]
    for header, meta in product(("", "ISO-8859-1", "utf-8", "gb2312", "big5"), ("", "gb2312", "utf-8")):
        page = f"<meta charset={meta}><p>{text}</p><p>".encode(encoding) + cut + MARKUP.encode()
        path.write_bytes(page)
        assert read_document(path, ReadOptions(charset=header)).blocks[0].text == text, (header, meta)


def test_a_byte_order_mark_beats_the_header_which_beats_the_meta_tag():
    assert decoded("通知".encode("utf-8-sig"), "gbk", "big5") == "通知"
    assert decoded("通知".encode("gbk"), "gbk", "big5") == "通知"
    assert decoded("通知".encode("big5"), "big5", "gbk") == "通知"
    assert decoded("Привет".encode("cp1251"), "ISO-8859-1", "windows-1251") == "Привет"


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.md"])
def test_the_header_counts_for_other_text_too(name, tmp_path):
    (tmp_path / name).write_bytes("お知らせ".encode("shift_jis"))
    assert "お知らせ" in repr(read_document(tmp_path / name, ReadOptions(charset="Shift_JIS")).blocks)


def test_the_whole_file_is_evidence():
    assert decoded(b"x" * 300_000 + "北京".encode()).endswith("x北京")


def test_what_is_not_text_is_refused():
    with pytest.raises(ReadError, match=r"^corrupt"):
        decoded(bytes(range(256)) * 4)
