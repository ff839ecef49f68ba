import pytest

from chunkwright.model.numbering import Label, Rank, article_label, heading_label


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("第三编　合同", Label("第三编", Rank.PART, "合同")),
        ("第一分编 通则", Label("第一分编", Rank.SUBPART, "通则")),
        ("　　第八章违约责任", Label("第八章", Rank.CHAPTER, "违约责任")),
        ("第 2 节", Label("第2节", Rank.SECTION, "")),
        ("第五百八十五条　当事人可以约定", Label("第五百八十五条", Rank.ARTICLE, "当事人可以约定")),
        ("第十七条之一　已满七十五周岁", Label("第十七条之一", Rank.ARTICLE, "已满七十五周岁")),
        ("第二条中华人民共和国境内", Label("第二条", Rank.ARTICLE, "中华人民共和国境内")),
        ("第九条所有权人有权", Label("第九条", Rank.ARTICLE, "所有权人有权")),
        ("一、一般规定", Label("一、", Rank.HAN_ITEM, "一般规定")),
        ("（二）证据", Label("（二）", Rank.HAN_SUBITEM, "证据")),
        ("3 Results", Label("3", Rank.DECIMAL, "Results")),
        ("1.2.3 Scope", Label("1.2.3", Rank.DECIMAL + 2, "Scope")),
        ("1.2总则", Label("1.2", Rank.DECIMAL + 1, "总则")),
        ("PART II", Label("PART II", Rank.PART, "")),
        ("Chapter 3: Methods", Label("Chapter 3", Rank.CHAPTER, "Methods")),
        ("Article 5. Payment", Label("Article 5", Rank.ARTICLE, "Payment")),
        ("Section 5.1 Invoices", Label("Section 5.1", Rank.DECIMAL + 1, "Invoices")),
    ],
)
def test_labels(line, label):
    assert heading_label(line) == label


@pytest.mark.parametrize(
    "line",
    [
        "依照本法第五条",
        "第五条规定的情形",
        "第五条 规定的情形",
        "第五条第二款所称",
        "第五条、第六条适用",
        "第五条和第六条",
        "第三章的内容",
        "（一）项所列",
        "一、二审法院均认为",
        "Article 5 of the Treaty",
        "Article 5(2) applies",
        "Article 5, however, does not",
        "Part A is optional",
        "Partial results",
        "1.5 million people",
        "3.5万元",
        "2024 Annual Report",
        "12个月内",
        "",
    ],
)
def test_references_and_quantities_are_not_labels(line):
    assert heading_label(line) is None


def test_only_articles_are_article_labels():
    assert article_label("第一条　目的").text == "第一条"
    assert article_label("第一章　总则") is None
