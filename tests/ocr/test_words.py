import pytest

from chunkwright.ocr.engine import Token
from chunkwright.ocr.words import respelled


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("河 水 上涨 , 各队", "河水上涨，各队"),
        ("170, 360, 000. 00", "170,360,000.00"),
        ("一 16. 10%", "-16.10%"),
        ("收入 〈 元 )", "收入（元）"),
        ("《 防洪 法 》 《 以下 简称 本 法 )", "《防洪法》（以下简称本法）"),
        ("(=)", "（二）"),
        ("一 2 号 闸", "一2号闸"),
        ("〈 甲 〉 and Alpha, Beta", "〈甲〉and Alpha, Beta"),
    ],
)
def test_a_chinese_page_is_respelled(read, meant):
    tokens = [Token(text, 0, 1, 1) for text in read.split()]
    assert " ".join(token.text for token in respelled(tokens)) == meant
