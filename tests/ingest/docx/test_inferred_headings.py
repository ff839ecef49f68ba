"""Documents typed without styles: their headings, contents lists and layout tables."""

import pytest

from chunkwright.chunking.sections import split_sections
from tests.ingest.docx.making import asides, cell, p, read, run, table, texts

BODY = "The parties shall act in good faith, and neither may assign this agreement."
CENTRED = '<w:jc w:val="center"/>'
BORDERS = '<w:tblPr><w:tblBorders><w:insideH w:val="single"/></w:tblBorders></w:tblPr>'


def bold(text, size=20):
    return p(run(text, f'<w:b/><w:sz w:val="{size}"/>'))


def typed(*lines):
    return "".join(line if line.startswith("<") else p(line) for line in lines)


def paths(document):
    return [" > ".join(section.path) for section in split_sections(document.blocks, document.title)]


def test_an_english_contract_gets_its_full_path(tmp_path):
    body = typed(
        *("Part I General", bold("ARTICLE IV"), bold("FEES"), f"4.1 {BODY}", f"4.1.1 {BODY}", f"4.2 {BODY}"),
        *(f"7.5 {BODY}", bold("Schedule 1"), bold("Prices"), BODY),
    )
    article = "Part I General > ARTICLE IV FEES"
    assert paths(read(tmp_path, body)) == [f"{article} > 4.1", f"{article} > 4.2", "Schedule 1 Prices"]


def test_a_chinese_contract_has_named_articles_and_a_law_has_not(tmp_path):
    contract = typed("第一条 标的", "1.1 甲方交货。", "1.2 乙方付款。", "第二条 违约责任", "违约方应当赔偿。")
    assert paths(read(tmp_path, contract)) == ["第一条 标的 > 1.1", "第一条 标的 > 1.2", "第二条 违约责任"]
    law = typed("第一条 甲。", "第二条 （删去）", p(run("第三条 乙。", "<w:strike/>")))
    assert paths(read(tmp_path, law)) == ["第一条", "第二条", "第三条"]


def test_size_and_weight_rank_unlabelled_headings(tmp_path):
    body = typed(bold("Costs", 32), bold("Labour"), BODY, bold("Note: draft"), BODY, bold("Risks", 32), BODY)
    assert paths(read(tmp_path, body)) == ["Costs > Labour", "Risks"]


def test_a_list_of_short_items_is_no_outline(tmp_path):
    assert paths(read(tmp_path, typed("Bring these:", "1. Passport", "2. Ticket", "3. Visa", BODY))) == [""]


def test_the_title_leaves_out_the_issuer_and_the_serial_number(tmp_path):
    lines = [p(text, CENTRED) for text in ("示例院", "示发〔2021〕2号", "办案规则")]
    assert read(tmp_path, typed(*lines, "第一条 甲。"), name="办案规则.docx").title == "办案规则"


def test_contents_are_set_aside_by_style_or_because_they_recur(tmp_path):
    entries, body = ["Scope ..... 1", "Fees ..... 2"], ["Scope", BODY, "Fees", BODY]
    expected = [("contents", text) for text in ("Contents", *entries)]
    assert asides(read(tmp_path, typed("Contents", *entries, *body))) == expected
    styled = [p(entry, '<w:pStyle w:val="t"/>') for entry in entries]
    styles = '<w:style w:styleId="t"><w:name w:val="toc 1"/></w:style>'
    assert asides(read(tmp_path, typed("Contents", *styled, BODY), styles=styles)) == expected
    assert asides(read(tmp_path, typed("Contents", "Screws 12", "Hinges 4", BODY))) == []


@pytest.mark.parametrize(
    ("rows", "prose"),
    [
        ([("1.1", BODY), ("1.2", BODY)], [f"1.1 {BODY}", f"1.2 {BODY}"]),
        ([("电话：1", "邮编：2"), ("地址：3", "传真：4")], ["电话：1", "邮编：2", "地址：3", "传真：4"]),
        ([("甲方：A", "乙方：B"), ("代表：a", "代表：b")], ["甲方：A", "代表：a", "乙方：B", "代表：b"]),
        ([("Item", "Cost"), ("Tea", "3")], None),
    ],
)
def test_a_table_without_borders_is_prose_unless_it_holds_data(tmp_path, rows, prose):
    xml = table(*("".join(map(cell, row)) for row in rows))
    assert texts(read(tmp_path, xml)) == (prose or [""])
    assert read(tmp_path, xml.replace("<w:tbl>", f"<w:tbl>{BORDERS}")).blocks[0].table


def test_a_picture_keeps_its_place_in_a_layout_table(tmp_path):
    picture = p('<w:r><w:drawing><a:docPr descr="Seal"/><a:blip r:embed="x"/></w:drawing></w:r>')
    assert texts(read(tmp_path, table(cell("One"), cell(picture), cell("Two")))) == ["One", "Seal", "Two"]


def test_a_style_takes_the_level_that_its_list_gives_it(tmp_path):
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:pStyle w:val="s{depth}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, text in enumerate(("%1.", "%1.%2"))
    )
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    styles = "".join(
        f'<w:style w:styleId="s{depth}"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        for depth in (0, 1)
    )
    body = "".join(p("x", f'<w:pStyle w:val="s{depth}"/>') for depth in (0, 1, 1))
    assert texts(read(tmp_path, body, numbering=numbering, styles=styles)) == ["1. x", "1.1 x", "1.2 x"]


def test_a_symbol_font_and_a_mixed_number_keep_their_meaning(tmp_path):
    one, two = (f"<m:r><m:t>{text}</m:t></m:r>" for text in "12")
    mixed = f"<m:oMath>{two}<m:f><m:num>{one}</m:num><m:den>{two}</m:den></m:f></m:oMath>"
    assert texts(read(tmp_path, p(run("\uf0b3", '<w:rFonts w:ascii="Symbol"/>') + mixed))) == ["≥2 1/2"]


def test_a_heading_in_a_text_box_ends_with_the_box(tmp_path):
    box = p(f"<w:r><w:pict><w:txbxContent>{typed(bold('Tip', 40), BODY)}</w:txbxContent></w:pict></w:r>")
    body = typed(BODY, bold("Costs"), BODY, box, BODY, bold("Risks"), BODY)
    assert paths(read(tmp_path, body)) == ["", "Costs", "Costs > Tip", "Costs", "Risks"]


@pytest.mark.parametrize(("size", "is_title"), [(20, False), (40, True)])
def test_a_shapes_centred_label_is_the_title_only_in_large_type(tmp_path, size, is_title):
    label = p(run("Flood plan", f'<w:sz w:val="{size}"/>'), CENTRED)
    box = p(f"<w:r><w:pict><w:txbxContent>{label}</w:txbxContent></w:pict></w:r>")
    assert (read(tmp_path, typed(box, BODY, BODY)).title == "Flood plan") == is_title


def test_the_contents_give_depths_and_the_cover_heads_nothing(tmp_path):
    styles = "".join(f'<w:style w:styleId="t{n}"><w:name w:val="toc {n}"/></w:style>' for n in (1, 2))
    entries = [
        p(f"{text} 2", f'<w:pStyle w:val="t{n}"/>') for text, n in (("Costs", 1), ("Fuel", 2), ("Risks", 1))
    ]
    cover = (bold("Harbour plan", 50), bold("Second draft", 40))
    body = typed(*cover, *entries, "Costs", BODY, "Fuel", BODY, "Risks", BODY)
    assert paths(read(tmp_path, body, styles=styles)) == ["", "Costs", "Costs > Fuel", "Risks"]


def test_a_continued_heading_starts_no_section(tmp_path):
    body = typed(bold("一、收入"), BODY, bold("一、收入（续）"), BODY, bold("二、成本"), BODY)
    assert paths(read(tmp_path, body)) == ["一、收入", "二、成本"]


def test_an_annex_stands_beside_the_articles(tmp_path):
    body = typed(bold("第一条 标的", 32), BODY, bold("第二条 价款", 32), BODY, bold("附件 价目"), BODY)
    assert paths(read(tmp_path, body)) == ["第一条 标的", "第二条 价款", "附件 价目"]


def test_an_author_who_uses_styles_is_taken_at_their_word(tmp_path):
    costs, risks = (p(text, '<w:outlineLvl w:val="2"/>') for text in ("Costs", "Risks"))
    document = read(tmp_path, typed(costs, bold("Urgent"), BODY, risks, bold("Draft"), BODY))
    assert [(block.level, block.text) for block in document.blocks if block.level] == [
        (3, "Costs"),
        (3, "Risks"),
    ]


def test_a_report_that_quotes_an_article_is_no_law(tmp_path):
    body = typed(
        "一、依据", "第五条 河道应当每年疏浚。", "二、做法", "先清淤，再筑堤。", "三、经费", "由县里拨付。"
    )
    assert paths(read(tmp_path, body)) == ["一、依据 > 第五条", "二、做法", "三、经费"]
