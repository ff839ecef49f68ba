from tests.layout.typeset import BOLD, REGULAR, Sheet, prose, read


def outline(headings):
    sheet, baseline = Sheet(), 130
    for number, (text, size, style) in enumerate(headings):
        sheet.line(60, baseline + 10, text, size, style)
        baseline = sheet.paragraph(60, baseline + 32, prose(number, 50))
    return [(block.level, block.text) for block in read(sheet).blocks if block.kind == "heading"]


def test_levels_follow_size_and_weight():
    headings = [("Rivers", 18, BOLD), ("Upper reaches", 13, BOLD), ("Springs", 10, BOLD), ("Delta", 13, BOLD)]
    assert outline(headings) == [(1, "Rivers"), (2, "Upper reaches"), (3, "Springs"), (2, "Delta")]


def test_levels_follow_numbering_where_the_type_is_alike():
    names = ["1 Scope", "1.1 Rivers", "1.1.1 Banks", "2 Terms"]
    assert outline([(name, 10, BOLD) for name in names]) == list(zip([1, 2, 3, 1], names, strict=True))


def test_chinese_divisions_are_headings_in_the_body_type():
    names = ["第一章 总则", "第一节 范围", "第二章 堤防"]
    assert outline([(name, 10, REGULAR) for name in names]) == list(zip([1, 2, 1], names, strict=True))


def test_a_bold_sentence_is_no_heading():
    assert outline([("Never cross the weir while the gates are open.", 10, BOLD)]) == []
