import random
import string

import pytest

from chunkwright.layout.content import TextStyle, Word
from chunkwright.ocr.triage.garbled import garbled_fonts, is_poor

ENGLISH = (
    "The river rose quickly after three days of heavy rain, and the keeper opened both gates before dawn."
    " Farmers along the lower valley moved their cattle to higher ground while engineers watched the bridge."
)
CHINESE = (
    "连续三天的大雨之后，河水迅速上涨，管理员在天亮以前打开了两道闸门。下游的农民把牲畜转移到高处，"
    "工程师则守在桥头观察水情。县里成立了临时指挥部，要求各村每小时报告一次水位，并准备好沙袋、粮食和药品。"
)


def words(text, font="Body"):
    return [Word(0, 0, 1, 1, word, 10, TextStyle(font)) for word in text.split()]


def substituted(text, seed):
    letters = "".join(random.Random(seed).sample(string.ascii_lowercase, 26))
    return text.lower().translate(str.maketrans(string.ascii_lowercase, letters))


def shifted(text, by):
    return "".join(character if character == " " else chr(ord(character) + by) for character in text)


def numbered_by_use(text):
    codes = {character: chr(33 + n) for n, character in enumerate(dict.fromkeys(text.replace(" ", "")))}
    return text.translate(str.maketrans(codes))


def drawn_from(alphabet, count, block=10):
    choose = random.Random(1).choices
    return " ".join("".join(choose(alphabet, k=block)) for _ in range(count))


EVERYDAY_HAN = [
    bytes([row, cell]).decode("gb2312") for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF)
]
NONSENSE = {
    "shifted letters": shifted(ENGLISH, 3),
    "shifted into capitals": shifted(ENGLISH.lower().replace(",", "").replace(".", ""), -29),
    "numbered by use": numbered_by_use(ENGLISH),
    "private use": shifted(ENGLISH, 0xE000),
    "bytes as Latin-1": CHINESE.encode("gbk").decode("latin-1"),
    "glyph numbers": drawn_from([chr(code) for code in range(0x400, 0x4000)], 8),
    "any Han": drawn_from([chr(code) for code in range(0x4E00, 0x9FA5)], 6),
    "everyday Han": drawn_from(EVERYDAY_HAN, 30),
}
SOUND = {
    "English": ENGLISH,
    "Chinese": CHINESE,
    "traditional": "連續三天的大雨之後，河水迅速上漲，管理員在天亮以前打開了兩道閘門，農民把牲畜轉移到高處。",
    "Japanese": "三日間の大雨の後、川の水位が急に上がり、管理人は夜明け前に両方の水門を開けた。",
    "Korean": "사흘 동안 큰비가 내린 뒤 강물이 빠르게 불어나 관리인은 水門을 열었다.",
    "Russian": "После трёх дней дождя река быстро поднялась, и смотритель открыл шлюзы (№ 2, 5°С).",
    "Arabic": "ارتفع النهر بسرعة بعد ثلاثة أيام من المطر الغزير",
    "Hindi": "तीन दिन की भारी बारिश के बाद नदी तेज़ी से बढ़ी।",
    "Polish": "Po trzech dniach ulewy rzeka szybko wezbrała, więc strażnik przed świtem otworzył wszystkie"
    " śluzy, gdyż mieszkańcy wsi zaczęli wywozić bydło, pszczoły oraz sprzęt przez zwykły most.",
    "Vietnamese": "Sau ba ngày mưa lớn, nước sông dâng nhanh và người gác đã mở cả hai cửa cống.",
    "Spanish": "¿Él abrió la 2ª compuerta? ¡Ánimo! Álvaro llegó el 1º de año.",
    "numbers": "1,204 (3.5%) $17.20 -0.04* <0.001** 12/31 #4 8±2 ≥65 " * 9,
    "DNA": drawn_from("ACGT", 40),
    "protein": drawn_from("ACDEFGHIKLMNPQRSTVWY", 40),
    "code": "if (!ready && *next != \"#\") { total += $rate % 7; } else { call(@items, 'x'); } " * 4,
    "lost ligatures": ENGLISH + " The o\ufffdcer \ufffdled a brief.",
    "lost bullets": "\ufffd Rain \ufffd Wind \ufffd Snow \ufffd Hail \ufffd Frost",
}


@pytest.mark.parametrize("kind", NONSENSE)
def test_only_the_font_that_yields_nonsense_is_garbled(kind):
    assert garbled_fonts(words(ENGLISH) + words(NONSENSE[kind], "Other")) == {"Other"}


@pytest.mark.parametrize("kind", SOUND)
def test_real_writing_is_not_garbled(kind):
    assert not garbled_fonts(words(SOUND[kind]))


def test_nearly_every_swapped_alphabet_is_garbled():
    assert sum(bool(garbled_fonts(words(substituted(ENGLISH, seed)))) for seed in range(100)) >= 90


@pytest.mark.parametrize("font", ["CMEX10", "SymbolMT", "Wingdings-Regular", "CambriaMath"])
def test_a_font_of_signs_is_not_garbled(font):
    assert not garbled_fonts(words(ENGLISH) + words("\uf8eb\uf8ec\uf8ed \uf8f6\uf8f7\uf8f8", font))


def test_a_font_with_few_glyphs_is_judged_by_its_company():
    few = words("!", "Subset2")
    assert not garbled_fonts(words(ENGLISH) + few)
    assert garbled_fonts(words(numbered_by_use(ENGLISH), "Subset1") + few) == {"Subset1", "Subset2"}


def test_a_layer_is_poor_by_its_share_of_misread_words():
    assert not is_poor(words(ENGLISH.replace("river", "r1ver") + CHINESE))
    assert is_poor(words("Tlie r1ver ro~e qu!ckly aftcr thrcc d4ys of hcavY ra;n and tbe kcep^r 0pened"))
