"""The numbers from 1 to 9,999 in the words that a list may count in."""

from collections.abc import Callable, Sequence
from functools import partial

_ONES = (
    "", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDINGS = {
    "one": "first", "two": "second", "three": "third", "ve": "fth", "eight": "eighth", "nine": "ninth",
    "y": "ieth", "": "th",
}  # fmt: skip
_HINDI = """
एक दो तीन चार पाँच छह सात आठ नौ दस ग्यारह बारह तेरह चौदह पंद्रह सोलह सत्रह अठारह उन्नीस बीस इक्कीस बाईस
तेईस चौबीस पच्चीस छब्बीस सत्ताईस अट्ठाईस उनतीस तीस इकतीस बत्तीस तैंतीस चौंतीस पैंतीस छत्तीस सैंतीस
अड़तीस उनतालीस चालीस इकतालीस बयालीस तैंतालीस चौवालीस पैंतालीस छियालीस सैंतालीस अड़तालीस उनचास पचास
इक्यावन बावन तिरपन चौवन पचपन छप्पन सत्तावन अट्ठावन उनसठ साठ इकसठ बासठ तिरसठ चौंसठ पैंसठ छियासठ सड़सठ
अड़सठ उनहत्तर सत्तर इकहत्तर बहत्तर तिहत्तर चौहत्तर पचहत्तर छिहत्तर सतहत्तर अठहत्तर उन्यासी अस्सी इक्यासी
बयासी तिरासी चौरासी पचासी छियासी सत्तासी अट्ठासी नवासी नब्बे इक्यानवे बानवे तिरानवे चौरानवे पचानवे
छियानवे सत्तानवे अट्ठानवे निन्यानवे
""".split()  # noqa: SIM905
_SINO_KOREAN = "일이삼사오육칠팔구", "천백십"
_KOREAN_ONES = ("", "하나", "둘", "셋", "넷", "다섯", "여섯", "일곱", "여덟", "아홉")
_KOREAN_TENS = ("", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔")
_THAI = ("หนึ่ง", "สอง", "สาม", "สี่", "ห้า", "หก", "เจ็ด", "แปด", "เก้า"), ("พัน", "ร้อย", "สิบ")
_VIETNAMESE = ("một", "hai", "ba", "bốn", "năm", "sáu", "bảy", "tám", "chín"), (" nghìn ", " trăm ", " mươi ")


def _by_places(ones: Sequence[str], places: Sequence[str], count: int, *, says_one: bool = False) -> str:
    """Each digit before the name of its place."""
    digits = zip(map(int, f"{count:04}"), (*places, ""), strict=True)
    return "".join(ones[own - 1] * (own > 1 or says_one or not place) + place for own, place in digits if own)


def _by_hundreds(below_100: Callable[[int], str], places: tuple[str, str], count: int) -> str:
    parts = zip((count // 1000, count // 100 % 10, count % 100), (*places, ""), strict=True)
    return " ".join(f"{below_100(own)} {place}" for own, place in parts if own).strip()


def _english(count: int) -> str:
    def below_100(own: int) -> str:
        return _ONES[own] if own < 20 else f"{_TENS[own // 10 - 2]}-{_ONES[own % 10]}".strip("-")

    return _by_hundreds(below_100, ("thousand", "hundred"), count)


def _english_ordinal(count: int) -> str:
    ending = next(filter((text := _english(count)).endswith, _ORDINAL_ENDINGS))
    return (text.removesuffix(ending) + _ORDINAL_ENDINGS[ending]).capitalize()


def _native_korean(count: int) -> str:
    if count >= 100:
        return _by_places(*_SINO_KOREAN, count)
    return _KOREAN_TENS[count // 10] + _KOREAN_ONES[count % 10]


def _thai(count: int) -> str:
    text = _by_places(*_THAI, count, says_one=True).replace("หนึ่งสิบ", "สิบ").replace("สองสิบ", "ยี่สิบ")
    return text.removesuffix("หนึ่ง") + "เอ็ด" if count > 1 and count % 10 == 1 else text


def _vietnamese(count: int) -> str:
    head, rest = (_by_places(*_VIETNAMESE, own, says_one=True) for own in (count // 100 * 100, count % 100))
    rest = rest.replace("mươi năm", "mươi lăm").replace("một mươi", "mười").replace("mươi một", "mươi mốt")
    gap = "không trăm " * head.endswith("nghìn ") + "linh " * (count % 100 < 10) if head and rest else ""
    return (head + gap + rest).strip()


IN_WORDS: dict[str, Callable[[int], str]] = {
    "cardinalText": lambda count: _english(count).capitalize(),
    "ordinalText": _english_ordinal,
    "japaneseCounting": partial(_by_places, "一二三四五六七八九", "千百十"),
    "koreanCounting": partial(_by_places, *_SINO_KOREAN),
    "koreanLegal": _native_korean,
    "thaiCounting": _thai,
    "vietnameseCounting": _vietnamese,
    "hindiCounting": partial(_by_hundreds, lambda own: _HINDI[own - 1], ("हज़ार", "सौ")),
}
