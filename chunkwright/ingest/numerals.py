"""The label of a list's item: a bullet, or a counter in the number formats that Word offers."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase

from chunkwright.ingest.number_words import IN_WORDS

_ROMAN = (
    (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"),
    (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
)  # fmt: skip
_HEBREW = tuple(
    zip((400, 300, 200, *range(100, 0, -10), *range(9, 0, -1)), "תשרקצפעסנמלכיטחזוהדגבא", strict=True)
)
_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
_SERIES: dict[str, Sequence[str]] = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographZodiac": _BRANCHES,
    "ideographZodiacTraditional": [_STEMS[year % 10] + _BRANCHES[year % 12] for year in range(60)],
    "ideographTraditional": _STEMS,
}  # fmt: skip
_AIUEO = "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
_IROHA = "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
# These begin again at their end, and the alphabets then double their letters.
_CYCLES = {
    **dict.fromkeys(("aiueo", "aiueoFullWidth"), _AIUEO),
    **dict.fromkeys(("iroha", "irohaFullWidth"), _IROHA),
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
}
_MOST_LETTERS = 30  # of one label; Word then begins again with one
_ALPHABETS: dict[str, Sequence[str]] = {
    "upperLetter": ascii_uppercase,
    "lowerLetter": ascii_lowercase,
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "thaiLetters": "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ",
    # Word has these two the wrong way round.
    "hindiVowels": [*map(chr, range(ord("क"), ord("ह") + 1))],
    "hindiConsonants": [*map(chr, range(ord("अ"), ord("औ") + 1)), "अं", "अः"],
    "chicago": "*†‡§",
}
_PATTERNS = {"decimalZero": "{:02}", "numberInDash": "- {} -", "hex": "{:X}"}
_DIGITS = {
    "koreanDigital": "영일이삼사오육칠팔구",
    "koreanDigital2": "零一二三四五六七八九",
    "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙",
    "hindiNumbers": "०१२३४५६७८९",
    **dict.fromkeys(("decimalFullWidth", "decimalFullWidth2"), "０１２３４５６７８９"),
    **dict.fromkeys(
        ("ideographDigital", "taiwaneseDigital", "japaneseDigitalTenThousand"), "〇一二三四五六七八九"
    ),
}
_BANKERS = {
    "japaneseLegal": str.maketrans("一二三五十千", "壱弐参伍拾阡"),
    "chineseLegalSimplified": str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟"),
    "ideographLegalTraditional": str.maketrans("一二三四五六七八九十百千", "壹貳參肆伍陸柒捌玖拾佰仟"),
}
_HAN_FORMATS = ("chineseCounting", "taiwaneseCounting")


def bullet_at(depth: int) -> str:
    """A chunk is plain text, in which only the bullet shows what is nested in what."""
    return "•◦▪"[depth % 3]


def numeral(count: int, number_format: str) -> str:
    if number_format == "none":
        return ""
    if not 0 < count < 10_000:
        return str(count)
    if number_format.startswith(_HAN_FORMATS):
        text = _han(count)
        return text[1:] if text.startswith("一十") else text
    if number_format in _BANKERS:
        text = _han(count).translate(_BANKERS[number_format])
        return text.replace("零", "") if number_format == "japaneseLegal" else text
    if number_format == "hebrew1" and count < 1000:
        return _added_up(count, _HEBREW).replace("יה", "טו").replace("יו", "טז")
    if number_format in _DIGITS:
        return "".join(_DIGITS[number_format][int(digit)] for digit in str(count))
    if number_format == "ordinal":
        suffix = None if count % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(count % 10)
        return f"{count}{suffix or 'th'}"
    if number_format.endswith("Roman"):
        text = _added_up(count, _ROMAN)
        return text.lower() if number_format.startswith("lower") else text
    if letters := _ALPHABETS.get(number_format) or _CYCLES.get(number_format):
        rounds, place = divmod(count - 1, len(letters))
        return letters[place] * (1 if number_format in _CYCLES else rounds % _MOST_LETTERS + 1)
    if number_format in IN_WORDS:
        return IN_WORDS[number_format](count)
    if number_format.startswith("00"):  # a custom format, stated by example: "001, 002, 003, ..."
        return str(count).zfill(len(number_format[:_MOST_LETTERS].partition(",")[0]))
    if count <= len(series := _SERIES.get(number_format, "")):
        return series[count - 1]
    return _PATTERNS.get(number_format, "{}").format(count)


def _added_up(count: int, signs: Sequence[tuple[int, str]]) -> str:
    text = ""
    for worth, letters in signs:
        times, count = divmod(count, worth)
        text += letters * times
    return text


def _han(count: int) -> str:
    text = ""
    for digit, unit in zip(f"{count:04}", ("千", "百", "十", ""), strict=True):
        if digit != "0":
            text += "一二三四五六七八九"[int(digit) - 1] + unit
        elif not text.endswith("零"):
            text += "零"
    return text.strip("零")
