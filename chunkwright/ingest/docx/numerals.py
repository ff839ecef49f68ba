"""A counter in the number formats that Word offers."""

from collections.abc import Sequence

_ROMAN = (
    (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"),
    (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
)  # fmt: skip
_SERIES: dict[str, Sequence[str]] = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "chicago": "*†‡§",
    "cardinalText": ("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten",
        "Eleven", "Twelve", "Thirteen", "Fourteen", "Fifteen", "Sixteen", "Seventeen", "Eighteen",
        "Nineteen", "Twenty"),
    "ordinalText": ("First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth",
        "Tenth", "Eleventh", "Twelfth", "Thirteenth", "Fourteenth", "Fifteenth", "Sixteenth",
        "Seventeenth", "Eighteenth", "Nineteenth", "Twentieth"),
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
}  # fmt: skip
_DIGITS = {
    **dict.fromkeys(("decimalFullWidth", "decimalFullWidth2"), "０１２３４５６７８９"),
    **dict.fromkeys(("ideographDigital", "taiwaneseDigital"), "〇一二三四五六七八九"),
}
_BANKERS = {
    "chineseLegalSimplified": str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟"),
    "ideographLegalTraditional": str.maketrans("一二三四五六七八九十百千", "壹貳參肆伍陸柒捌玖拾佰仟"),
}
_HAN_FORMATS = ("chineseCounting", "japaneseCounting", "taiwaneseCounting")


def numeral(count: int, number_format: str) -> str:
    if number_format == "none":
        return ""
    if not 0 < count < 10_000:
        return str(count)
    if number_format.startswith(_HAN_FORMATS):
        text = _han(count)
        return text[1:] if text.startswith("一十") else text
    if number_format in _BANKERS:
        return _han(count).translate(_BANKERS[number_format])
    if number_format in _DIGITS:
        return "".join(_DIGITS[number_format][int(digit)] for digit in str(count))
    if number_format == "ordinal":
        ending = None if count % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(count % 10)
        return f"{count}{ending or 'th'}"
    if number_format.endswith(("Roman", "Letter")):
        text = _roman(count) if number_format.endswith("Roman") else _letters(count)
        return text.lower() if number_format.startswith("lower") else text
    if count <= len(series := _SERIES.get(number_format, "")):
        return series[count - 1]
    return f"{count:02}" if number_format == "decimalZero" else str(count)


def _letters(count: int) -> str:
    rounds, letter = divmod(count - 1, 26)
    return chr(ord("A") + letter) * (rounds + 1)


def _roman(count: int) -> str:
    text = ""
    for worth, letters in _ROMAN:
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
