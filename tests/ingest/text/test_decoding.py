import pytest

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


def test_the_whole_file_is_evidence():
    assert decoded(b"x" * 300_000 + "北京".encode()).endswith("x北京")


def test_what_is_not_text_is_refused():
    with pytest.raises(ReadError, match=r"^corrupt"):
        decoded(bytes(range(256)) * 4)
