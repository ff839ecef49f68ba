import pytest

from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.text.characters import font_signs, ordinary
from tests.ingest.pdf.drawn import read
from tests.ingest.pdf.written import SENTENCE, UNKNOWN_FONT, lines, said, stream, text, write
from tests.layout.typeset import texts


@pytest.mark.parametrize(
    "shifts", [[(0.3, 0)], [(0.3, 0), (0, 0.3)], [(-0.3, 0), (0, 0.3), (0.3, 0.3)], [(1, -1)]]
)
@pytest.mark.parametrize("words", ["Small llamas", "人人有责"])
def test_a_run_printed_again_is_one_bold_copy(tmp_path, page_of, words, shifts):
    commands = "".join(text(words, 100 + x, 500 + y) for x, y in [(0, 0), *shifts]) + text("plain", y=400)
    page = page_of(write(tmp_path, commands))
    assert lines(page) == [words, "plain"]
    assert [word.text for word in page.words if not word.style.bold] == ["plain"]


def test_glyphs_printed_three_times_each_are_bold_and_real_doubles_stay(tmp_path, page_of):
    commands = "".join(
        text(glyph, 100 + 10 * place + shift)
        for place, glyph in enumerate("人人有责天天向上")
        for shift in ((0, 0.25, 0.5) if place < 4 else (0,))
    )
    page = page_of(write(tmp_path, commands))
    assert [(word.text, word.style.bold) for word in page.words] == [("人人有责", True), ("天天向上", False)]


def test_a_glyph_doubled_by_kerning_back_is_one(tmp_path, page_of):
    page = page_of(write(tmp_path, "BT /F 10 Tf 100 500 Td [(H) 690 (Ha) 530 (al) 190 (ll) 190 (l)] TJ ET"))
    assert lines(page) == ["Hall"]


def test_a_paragraph_over_its_shadow_is_read_once_in_its_own_colour(tmp_path, page_of):
    rows = [f"Row {number} tells a story" for number in range(9)]
    commands = "".join(
        text(row, 100 + shift, 500 - 14 * number - shift, state=color)
        for shift, color in ((1, "0.7 g"), (0, "0 g"))
        for number, row in enumerate(rows)
    )
    page = page_of(write(tmp_path, commands))
    assert lines(page) == rows
    assert {(word.style.bold, word.style.color) for word in page.words} == {(True, 0)}


def test_different_texts_that_overlap_keep_all_their_letters(tmp_path, page_of):
    filler = "".join(text(f"row {number}", y=300 - 20 * number) for number in range(7))
    page = page_of(write(tmp_path, text("gauge") + filler + text("gates", 101, 501)))
    assert {"gauge", "gates"} <= {word.text for word in page.words}


@pytest.mark.filterwarnings("error")
def test_text_placed_absurdly_far_away_is_hidden_without_a_warning(tmp_path, page_of):
    page = page_of(write(tmp_path, text(SENTENCE) + text("lost", "34" + "0" * 22 + ".0")))
    assert lines(page) == [SENTENCE]


def mapped(folder, *targets, widths=f"/FirstChar 65 /LastChar 72 /Widths [{'800 ' * 8}]"):
    """Glyphs A, B, C and so on, which the font says are these."""
    pairs = " ".join(
        f"<{65 + n:02x}> <{target.encode('utf-16-be').hex()}>" for n, target in enumerate(targets)
    )
    cmap = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap 1 begincodespacerange <00> <ff>"
        f" endcodespacerange {len(targets)} beginbfchar {pairs} endbfchar endcmap end end"
    )
    font = f"/M << {UNKNOWN_FONT} /ToUnicode 5 0 R {widths} >>"
    commands = f"BT /M 10 Tf 100 500 Td ({'ABCDEFGH'[: len(targets)]}) Tj ET"
    return write(folder, commands, stream(cmap), fonts=font)


@pytest.mark.parametrize(
    ("glyphs", "expected"),
    [
        ("⼈⺠⻓，⼤", "人民长，大"),
        (["o", "ﬃ", "c", "e"], "office"),
        (["o", "ff", "i", "c", "e"], "office"),
        ("co\u00adop\u200bs", "coops"),
        ("1\u00ad12", "1-12"),
        ("10⁶", "10⁶"),
        ("𠮷野", "𠮷野"),
        ("cafe\u0301", "café"),
    ],
)
def test_stand_ins_become_the_ordinary_characters(tmp_path, page_of, glyphs, expected):
    assert lines(page_of(mapped(tmp_path, *glyphs))) == [expected]


@pytest.mark.parametrize(("width", "expected"), [(333, "re-sign"), (0, "resign")])
def test_a_soft_hyphen_that_takes_room_within_a_line_is_a_hyphen(tmp_path, page_of, width, expected):
    widths = f"/FirstChar 65 /LastChar 71 /Widths [600 600 {width} 600 600 600 600]"
    assert lines(page_of(mapped(tmp_path, *"re\u00adsign", widths=widths))) == [expected]


def test_a_gap_before_a_bracket_is_a_space(tmp_path, page_of):
    shown = "BT /F 10 Tf 100 500 Td (save) Tj 2.7 Tc [(d\\() 270] TJ 0 Tc (see f\\(x\\)\\)) Tj ET"
    assert lines(page_of(write(tmp_path, shown))) == ["saved (see f(x))"]


def test_punctuation_turned_for_columns_is_the_ordinary_punctuation():
    assert ordinary("︵甲︶︐﹁乙﹂︒") == "（甲），「乙」。"


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (r"[(B) -110 (\250) 445 (orsch) -280 (a)]", "Börsch a"),
        (r"[(Rube) 445 (\264) -110 (n)]", "Rubén"),
        (r"[(Fran) (c) 420 (\270) -85 (ois)]", "François"),
        ("[(x ) -152 (/) 430 (= y)]", "x ≠ y"),
        ("[(x 6) 556 (= y)]", "x ≠ y"),
        ("[(x =) 430 (/) -150 ( y)]", "x ≠ y"),
        ("[(x /= 6=y)]", "x /= 6=y"),
        ("[(a^b ~e `a`)]", "a^b ~e `a`"),
    ],
)
def test_an_accent_drawn_over_a_letter_joins_it(tmp_path, page_of, shown, expected):
    assert lines(page_of(write(tmp_path, f"BT /F 10 Tf 100 500 Td {shown} TJ ET"))) == [expected]


def kerned(words, gap, space):
    return f" {-space} ".join(f" {-gap} ".join(f"({letter})" for letter in word) for word in words.split())


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (kerned("ANNUAL REPORT", 300, 700), "ANNUAL REPORT"),
        (kerned("ANNUAL REPORT", 480, 1000), "ANNUAL REPORT"),
        (kerned("Annual report", 130, 420), "Annual report"),
        ("(C O N T E N T S)", "CONTENTS"),
        ("(Choose A B C D now)", "Choose A B C D now"),
        ("(1 2 3 5 8)", "1 2 3 5 8"),
        ("(Y N Y Y N)", "Y N Y Y N"),
        ("(Data ) 278 (, under)", "Data, under"),
        ("(Bonjour : oui)", "Bonjour : oui"),
        ("(tight) -175 (setting)", "tight setting"),
    ],
)
def test_spaces_are_where_a_person_sees_them(tmp_path, page_of, shown, expected):
    assert lines(page_of(write(tmp_path, f"BT /F 10 Tf 100 500 Td [{shown}] TJ ET"))) == [expected]


@pytest.mark.parametrize("spread", [1, 3, 6])
def test_justified_chinese_has_no_spaces_and_its_latin_words_keep_theirs(tmp_path, page_of, spread):
    commands = text("本院认为被告", state=f"{spread} Tc") + text("New York", 160 + 6 * spread)
    [line] = lines(page_of(write(tmp_path, commands)))
    assert line in ("本院认为被告New York", "本院认为被告 New York")


def test_a_line_break_leaves_no_space_in_chinese_and_no_hyphen_in_a_word(tmp_path):
    english = [
        "A well-known station made a careful measure-",
        "ment of the level at the end of the well-",
        "known river.",
    ]
    commands = text("本院认为被告应当承担全部赔偿责", y=700) + text("任并支付利息。", y=687)
    commands += "".join(text(line, y=500 - 12 * number) for number, line in enumerate(english))
    assert texts(read(write(tmp_path, commands))) == [
        "本院认为被告应当承担全部赔偿责任并支付利息。",
        "A well-known station made a careful measurement of the level at the end of the well-known river.",
    ]


@pytest.mark.parametrize("raising", ["4 Ts", "11.2 4 Td"])
def test_an_exponent_is_not_fused_with_its_number(tmp_path, page_of, raising):
    page = page_of(write(tmp_path, f"BT /F 10 Tf 100 500 Td (10) Tj /F 7 Tf {raising} (6) Tj ET"))
    assert lines(page) == ["10<sup>6</sup>"]


def test_latin_stored_as_full_width_but_set_narrow_is_plain_words(tmp_path, page_of):
    middles = [0, 5.4, 10.8, 15.8, 24.8, 30.3, 35.7, 40.2, 46.5]
    commands = "".join(text(glyph, 100 + x) for glyph, x in zip("ｏｐｅｎｄｏｏｒ．", middles, strict=True))
    page = page_of(write(tmp_path, commands + text("编号ＡＢ１２，完", y=400)))
    assert lines(page) == ["open door.", "编号ＡＢ１２，完"]


COLUMNS = ["天地玄黄宇宙洪荒日月", "盈昃辰宿列张寒来暑往", "秋收冬藏。"]


@pytest.mark.parametrize("one_by_one", [False, True])
def test_chinese_in_columns_reads_down_and_from_the_right(tmp_path, page_of, one_by_one):
    commands = ""
    for number, column in enumerate(COLUMNS):
        x = 400 - 15 * number
        if one_by_one:
            commands += "".join(text(glyph, x - 5, 691.2 - 10 * row) for row, glyph in enumerate(column))
        else:
            commands += text(column, x, 700).replace("/S", "/V")
    path = write(tmp_path, commands)
    page = page_of(path)
    columns = sorted(page.words, reverse=True)
    assert said(columns) == " ".join(COLUMNS)
    assert (columns[0].top, columns[0].bottom) == pytest.approx((100, 200), abs=2)
    assert columns[0].x0 - 1 < 400 < columns[0].x1 + 1
    assert texts(read(path)) == ["".join(COLUMNS)]


def test_a_narrow_cell_of_one_character_a_line_stays_upright(tmp_path, page_of):
    page = page_of(write(tmp_path, text("序", y=700) + text("号", y=689) + text(SENTENCE)))
    assert {word.turns for word in page.words} == {0}


def test_a_page_of_a_hundred_thousand_characters_is_read_whole(tmp_path):
    commands = "".join(text(f"r{row:03} " + "gauge " * 66, 10, 790 - 2.5 * row, 2) for row in range(300))
    with PdfFile(write(tmp_path, commands), None) as file:
        assert len(file.read(1).words) == 300 * 67


def test_signs_that_a_mathematical_font_files_under_letters():
    assert "p ¼ ðaþbÞ".translate(font_signs("AdvP4C4E74")) == "p = (a+b)"
    assert "¼ þ".translate(font_signs("Times-Roman")) == "¼ þ"


@pytest.mark.parametrize(("font", "expected"), [("SymbolMT", "μ=λ"), ("Wingdings", "○🖬●")])
def test_private_codes_of_the_symbol_font_become_its_signs(tmp_path, page_of, font, expected):
    codes = stream("begincmap 3 beginbfchar <41> <F06D> <42> <F03D> <43> <F06C> endbfchar endcmap")
    fonts = (
        f"/Y << /Type /Font /Subtype /TrueType /BaseFont /{font} /Encoding /WinAnsiEncoding"
        " /FirstChar 65 /LastChar 67 /Widths [600 600 600] /ToUnicode 5 0 R"
        f" /FontDescriptor << /FontName /{font} /Flags 32 /FontBBox [0 -200 1000 800] >> >>"
    )
    page = page_of(write(tmp_path, "BT /Y 10 Tf 100 500 Td (ABC) Tj ET", codes, fonts=fonts))
    assert lines(page) == [expected]


@pytest.mark.parametrize(
    ("shown", "wanted"),
    [
        ("(1) -170 (8) -50 (,) -50 (079)", "18,079"),
        ("(-) -170 (5) -50 (75)", "-575"),
        ("(3) -170 (,) -50 (006)", "3,006"),
        ("(10) -170 ( ) 278 (576)", "10 576"),
    ],
)
def test_a_space_among_digits_is_wider_than_their_other_gaps(tmp_path, page_of, shown, wanted):
    page = page_of(write(tmp_path, f"BT /F 10 Tf 100 500 Td [{shown}] TJ ET"))
    assert lines(page) == [wanted]
