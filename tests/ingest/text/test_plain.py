import textwrap

import pytest

from tests.ingest.text.reading import headings, read, texts

ENGLISH = [
    "The tenant shall keep the well-known garden in good order. The landlord may inspect it twice a year, "
    "having given notice in writing, and shall bear the cost of any repair that the inspection calls for.",
    "Rent is due on the first day of each month, and a payment that is late by more than ten days bears "
    "interest at the rate that the bank then publishes.",
]
CHINESE = [
    "第一条 为了规范图书馆的借阅服务，保障读者的合法权益，根据有关法律法规，"
    "结合本市实际情况，制定本办法并予公布。",
    "第二条 读者遗失图书的，可以购买相同版本归还，或者按照定价的两倍赔偿；逾期不赔偿的，暂停其借阅资格。",
]


@pytest.mark.parametrize("width", [50, 72, 80, 1000])
def test_wrapped_english_is_joined(tmp_path, width):
    content = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in ENGLISH)
    assert texts(read(tmp_path, "a.txt", content)) == ENGLISH


def test_a_chinese_name_at_the_end_of_an_english_line_keeps_its_space(tmp_path):
    content = "The lease was signed in the spring at 北京\nby both of the parties."
    assert texts(read(tmp_path, "a.txt", content)) == [content.replace("\n", " ")]


def test_a_line_that_sticks_out_does_not_move_the_margin(tmp_path):
    content, longer = (
        "\n\n".join(textwrap.fill(paragraph, 72) for paragraph in ENGLISH),
        "month, without any deduction,",
    )
    document = read(tmp_path, "a.txt", content.replace("month,", longer))
    assert texts(document) == [paragraph.replace("month,", longer) for paragraph in ENGLISH]


@pytest.mark.parametrize("width", [18, 25, 30, 1000])
def test_wrapped_chinese_is_joined_under_its_headings(tmp_path, width):
    wrapped = [text[at : at + width] for text in CHINESE for at in range(0, len(text), width)]
    document = read(tmp_path, "a.txt", "\r\n".join(["借阅办法", "第一章 总　则", *wrapped]).encode("gbk"))
    assert (document.title, headings(document)[1][1]) == ("借阅办法", "第一章 总则")
    assert texts(document)[2:] == CHINESE
    assert document.blocks[2].anchor == "line 3"


@pytest.mark.parametrize(
    "lines",
    [
        ["Apples", "Pears", "Plums"],
        ["The first rule is that doors stay shut.", "The second rule is that lights go off."],
        ["- bring the forms that were sent by post", "- bring a photograph taken in this year"],
    ],
)
def test_lines_that_stand_alone_are_not_joined(tmp_path, lines):
    assert texts(read(tmp_path, "a.txt", "\n".join(lines))) == lines


def test_a_terminals_colors_are_no_text(tmp_path):
    assert texts(read(tmp_path, "a.txt", "It \x1b[1;32mpassed\x1b[0m.")) == ["It passed."]
