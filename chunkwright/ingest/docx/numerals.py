"""A counter in the number formats that Word offers."""

_ROMAN = (
    (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"),
    (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
)  # fmt: skip
_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
}
_HAN_FORMATS = ("chineseCounting", "japaneseCounting", "taiwaneseCounting")


def numeral(count: int, number_format: str) -> str:
    if number_format == "none":
        return ""
    if not 0 < count < 10_000:
        return str(count)
    if number_format.startswith(_HAN_FORMATS):
        return _han(count)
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
    text = text.strip("零")
    return text[1:] if text.startswith("一十") else text
