from contextlib import suppress
from itertools import product
from random import Random

import pytest

from chunkwright.ingest import read_document
from chunkwright.ingest.decoding import decoded
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.sync.settings import read_dictionary

SIMPLIFIED = "图书馆自九月一日起延长开放时间，请各位读者相互转告。朱镕基"
TRADITIONAL = "圖書館自九月一日起延長開放時間，請各位讀者相互轉告。沙田邨"
JAPANESE = "図書館は九月一日から開館時間を延長します。"
RUSSIAN = "С первого сентября библиотека открыта до девяти часов вечера."
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
MARKUP = '<div class="menu"><a href="/about/index.htm">About the library</a></div>\n' * 300
NAMES = ["a.txt", "a.csv", "a.md", "a.html"]


@pytest.fixture
def first_text(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content)
        return read_document(tmp_path / name, ReadOptions(**options)).blocks[0].text

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SIMPLIFIED, "gbk"),
        (TRADITIONAL, "big5hkscs"),
        (JAPANESE, "shift_jis"),
        (JAPANESE, "euc_jp"),
        ("도서관은 구월 일일부터 개관 시간을 연장합니다.", "euc_kr"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN.upper(), "cp1251"),
        (RUSSIAN.upper(), "koi8-r"),
        ("A card costs £5 \u2013 ask Ms Müller for the \u201cgreen\u201d form.", "cp1252"),
        ("Od września biblioteka będzie otwarta dłużej. Prosimy zwrócić książki.", "cp1250"),
        ("Dès septembre la bibliothèque fermera à neuf heures en été.", "mac_roman"),
        ("The library\u2019s café closes at nine in the evening.", "cp1252"),
        *((SIMPLIFIED + " 9", encoding) for encoding in UNICODE),
    ],
)
@pytest.mark.parametrize("name", NAMES)
def test_a_sentence_needs_no_statement(first_text, name, text, encoding):
    assert first_text(name, text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["gbk", "big5"])
def test_a_short_chinese_table_is_right_or_refused(encoding):
    random, refused = Random(1), 0
    words = ["姓名", "部門", "金額", "王芳", "李明", "台北", "人事部", "合同", "name", "city", "120", "3.5"]
    for _ in range(100):
        text = "\n".join(",".join(random.sample(words, 2)) for _ in range(random.randint(1, 6)))
        try:
            assert decoded(text.encode(encoding)) == text
        except ReadError as error:
            refused += "--encoding" in str(error)
            assert decoded(text.encode(encoding), ReadOptions(encoding=encoding)) == text
    assert 0 < refused < 100


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("by", ["charset", "encoding"])
@pytest.mark.parametrize(
    ("text", "encoding"), [("通知", "gbk"), ("費用5€", "big5"), ("Ölçü", "cp857"), ("通知", "utf-16-le")]
)
def test_the_user_and_the_server_are_obeyed(first_text, name, by, text, encoding):
    assert first_text(name, text.encode(encoding.replace("big5", "cp950")), **{by: encoding}) == text


def test_the_users_encoding_garbles_no_file_that_states_its_own(first_text):
    for text, encoding in product((SIMPLIFIED, "It\u2019s late", "café"), ("utf-8", "utf-8-sig", "utf-16")):
        assert first_text("a.txt", text.encode(encoding), encoding="gbk") == text
    for tag in ("<meta charset=big5>", '<?xml version="1.0" encoding="Big5"?>'):
        page = f"<!-- <meta charset=gbk> -->{tag}<p>通知".encode("big5")
        assert first_text("a.html", page, encoding="gbk") == "通知"
    assert first_text("a.txt", "通知".encode("big5"), charset="big5", encoding="gbk") == "通知"


def test_the_header_beats_the_tag_unless_it_is_a_servers_default(first_text):
    assert first_text("a.html", "<meta charset=big5>通知".encode("gbk"), charset="gbk") == "通知"
    assert first_text("a.html", "<meta charset=big5>通知".encode("big5"), charset="ISO-8859-1") == "通知"


def test_an_encoding_that_cannot_be_right_is_named():
    with pytest.raises(ReadError, match=r"^encoding: the text is not in utf-8.*--encoding"):
        decoded("合同".encode("gbk"), ReadOptions(encoding="utf-8"))


@pytest.mark.parametrize(
    ("text", "encoding"), [(SIMPLIFIED, "gbk"), (TRADITIONAL, "big5hkscs"), (SIMPLIFIED, "utf-8")]
)
def test_a_broken_character_among_markup_costs_only_itself(first_text, text, encoding):
    page = f"<meta charset={encoding}><p>{text}</p><p>我".encode(encoding)[:-1] + MARKUP.encode()
    for header in ("", "ISO-8859-1", "utf-8"):
        assert first_text("a.html", page, charset=header) == text


def test_the_whole_file_is_evidence():
    assert decoded(b"x" * 300_000 + "北京".encode()).endswith("x北京")


@pytest.mark.parametrize("lines", [3, 400])
@pytest.mark.parametrize(("text", "encoding"), [(SIMPLIFIED, "gbk"), (RUSSIAN, "cp1251")])
def test_english_does_not_vouch_for_the_text_after_it(lines, text, encoding):
    text = "The reading room on the first floor is open to all who have a card.\n" * lines + text
    assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize(("name", "encoding"), [("王芳", "gbk"), ("王芳", "big5"), ("Иван", "cp1251")])
def test_a_name_among_english_is_right_or_refused(name, encoding):
    text = f"The reading room on the first floor is open to all, and {name} has the key to the door."
    with suppress(ReadError):
        assert decoded(text.encode(encoding)) == text


def test_what_is_not_text_is_refused():
    assert decoded(b"") == ""
    with pytest.raises(ReadError, match=r"^corrupt"):
        decoded(bytes(range(256)) * 4)


def test_a_dictionary_is_read_as_windows_saves_it(tmp_path):
    (tmp_path / "terms.txt").write_bytes("图书馆\r\n开放时间\r\n".encode("utf-16"))
    assert read_dictionary(tmp_path / "terms.txt") == ["图书馆", "开放时间"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("text", [SIMPLIFIED, "Plain words.", "One page.\fAnother."])
def test_plain_utf_8_does_not_wait_for_the_detector(monkeypatch, text, encoding):
    monkeypatch.setattr("chardet.detect_all", lambda *_, **__: pytest.fail("the detector was asked"))
    assert decoded(text.encode(encoding)) == text


def test_an_encoding_of_seven_bits_is_not_taken_for_ascii():
    assert decoded(JAPANESE.encode("iso2022_jp")) == JAPANESE


@pytest.mark.parametrize("text", ["\x1b[31mFailed\x1b[0m to open", "\x1b[1m失败\x1b[0m"])
def test_a_terminals_colours_do_not_hide_the_encoding(text):
    assert decoded(text.encode()) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("通知", "gbk"),
        ("Tea à la carte", "cp1252"),
        ("Да", "koi8-r"),
        ("ドドマ,ウェストミース,41\r\nカゲラ,サカテカス,28\r\nアシャンティ,ナコンパノム,7\r\n", "euc_jp"),
        ("The reading room is open to all \u2013 and it closes at nine in the evening.", "cp1252"),
        ("The reading room was opened in Kolaşin and is kept by the town.", "cp1254"),
        ("The reading room is in the Virš wing of the old building.", "cp1257"),
        ("The reading room is in the Joslā wing of the old building.", "cp1257"),
        ("The catalogue lists the book under Seçeneği and no other name.", "cp1254"),
        ("The catalogue lists the book under Groß and no other name.", "mac_roman"),
        ("The catalogue lists the book under Chiriquí and no other name.", "mac_roman"),
        ("The catalogue lists the book under 表 and no other name.", "cp932"),
        ("Η ΒΙΒΛΙΟΘΗΚΗ ΕΙΝΑΙ ΑΝΟΙΧΤΗ ΜΕΧΡΙ ΤΙΣ ΕΝΝΕΑ ΤΟ ΒΡΑΔΥ ΑΠΟ ΤΟΝ ΣΕΠΤΕΜΒΡΙΟ.", "cp1253"),
        ("LE SYSTÈME DE LA SALLE DE LECTURE", "mac_roman"),
        ("The lens shows fibres of 5 µm and more on the first page.", "cp1252"),
    ],
)
def test_a_few_bytes_are_not_guessed_at(text, encoding):
    assert decoded(text.encode()) == text
    with suppress(ReadError):
        assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("width", [4, 30, 300])
@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("部门 本期金额 人事部 合计", "gbk"),
        ("部門 金額 人事部 合計", "big5"),
        ("부서 금액 인사부 합계", "euc_kr"),
        ("部署 金額 人事部 ごうけい", "euc_jp"),
        ("部署 金額 人事部 ごうけい", "cp932"),
    ],
)
def test_a_table_drawn_in_lines_is_right_or_refused(words, encoding, width):
    rule = f"├{'─' * width}┼{'─' * width}┤\n"
    text = rule + "".join(f"│{word}│{120 * row}│\n{rule}" for row, word in enumerate(words.split()))
    with suppress(ReadError):
        assert decoded(text.encode(encoding)) == text


def test_a_short_table_of_names_that_fits_only_one_language():
    text = "氏名,部署\r\n鈴木花子,41,横浜\r\n渡辺健,28,京都\r\n"
    assert decoded(text.encode("cp932")) == text
