"""Numbers laid into a format's digit places: decimals, thousands, percentages, powers and fractions."""

import re
import sys
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_PLACES = {"0": "0", "#": "", "?": ""}  # what each shows where the number has no digit for it
_GENERAL_DIGITS = 10
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)  # room for any float under any format
_NUMERALS = {False: ("〇一二三四五六七八九", "千百十"), True: ("零壹贰叁肆伍陆柒捌玖", "仟佰拾")}


def general(value: float) -> str:
    """As in a column wide enough: whole numbers and cents are never rounded away."""
    digits = min(15, max(_GENERAL_DIGITS, len(str(int(abs(value)))) + 2))
    text = f"{value or 0:.{digits}g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1 else text.upper()


def digits_text(size: Decimal, tokens: Sequence[str]) -> str:
    if "general" in tokens:
        value = min(float(size), sys.float_info.max)  # which, rounded to 15 digits, is no float
        return "".join(general(value) if token == "general" else _literal(token) for token in tokens)
    if not any(token in _PLACES for token in tokens):
        return "".join(map(_literal, tokens))
    size *= 100 ** tokens.count("%")
    for at, token in enumerate(tokens):
        if token in ("e+", "e-"):
            return _power(size, tokens[:at], token, tokens[at + 1 :])
        if token == "/" and at and tokens[at - 1] in _PLACES:
            return _fraction(size, tokens[:at], tokens[at + 1 :])
    return _decimal(size, tokens)


def in_chinese(text: str, *, capitals: bool = False, places: bool = True) -> str:
    """With `places`, 12 is 十二; without, 一二."""
    digits, units = _NUMERALS[capitals]

    def spelled(number: int) -> str:
        for worth, unit in zip((10**8, 10**4, 1000, 100, 10), "亿万" + units, strict=True):
            if number >= worth:
                high, low = divmod(number, worth)
                gap = digits[0] if 0 < low < worth // 10 else ""
                return spelled(high) + unit + gap + (spelled(low) if low else "")
        return digits[number]

    if places:
        text = re.sub(r"(?<![.\d])\d+", lambda found: re.sub("^一十", "十", spelled(int(found[0]))), text)
    return text.translate(str.maketrans("0123456789", digits))


@lru_cache(maxsize=1024)
def _decimal_layout(tokens: tuple[str, ...]) -> tuple[int, int, Decimal, bool]:
    """The divisor, the point's place, the least step shown, and whether thousands are grouped."""
    shape = _shape(tokens)
    # A comma between digit places groups thousands, and one after them divides by a thousand.
    divisor = 1000 ** sum(map(len, re.findall(r"(?<=0),+(?![0,])", shape)))
    point = tokens.index(".") if "." in tokens else len(tokens)
    step = Decimal(1).scaleb(-shape[point:].count("0"))
    return divisor, point, step, bool(re.search("0,+0", shape[:point]))


def _decimal(size: Decimal, tokens: Sequence[str]) -> str:
    divisor, point, step, grouped = _decimal_layout(tuple(tokens))
    whole, _, part = f"{(size / divisor).quantize(step, context=_ROUNDING):f}".partition(".")
    text = _whole(whole, tokens[:point], grouped)
    digits = iter(part.rstrip("0"))
    return text + "".join(next(digits, _PLACES[t]) if t in _PLACES else _literal(t) for t in tokens[point:])


def _whole(digits: str, tokens: Sequence[str], grouped: bool = False) -> str:
    """From the right. The first place takes all the digits that are left."""
    places = [at for at, token in enumerate(tokens) if token in _PLACES]
    shown, digits = list(map(_literal, tokens)), digits.lstrip("0")
    if not places:
        return "".join(shown) + digits
    for count, at in enumerate(reversed(places)):
        own, digits = (digits, "") if at == places[0] else (digits[-1:], digits[:-1])
        shown[at] = ""
        for position, digit in enumerate(reversed(own or _PLACES[tokens[at]]), count):
            comma = "," if grouped and position and position % 3 == 0 else ""
            shown[at] = digit + comma + shown[at]
    return "".join(shown)


def _power(size: Decimal, mantissa: Sequence[str], mark: str, power: Sequence[str]) -> str:
    before, _, after = _shape(mantissa).partition(".")
    step = max(1, before.count("0"))
    rounded = Context(prec=1 + after.count("0"), rounding=ROUND_HALF_UP).plus(size) if step == 1 else size
    exponent = rounded.adjusted() // step * step if size else 0
    sign = "-" if exponent < 0 else mark[1].strip("-")
    return f"{_decimal(size.scaleb(-exponent), mantissa)}E{sign}{_whole(str(abs(exponent)), power)}"


def _fraction(size: Decimal, above: Sequence[str], below: Sequence[str]) -> str:
    integer = above[: len(_shape(above).rstrip("0"))]
    whole = int(size) if "0" in _shape(integer) else 0
    written = "".join(token.removeprefix('"') for token in below)
    suffix = written.lstrip("0123456789#?")
    places = written.removesuffix(suffix)
    if places.isdecimal() and int(places):
        bottom = int(places)
        top = int((size - whole) * bottom + Decimal("0.5"))
    else:
        limit = max(1, 10 ** len(places) - 1)
        top, bottom = Fraction(size - whole).limit_denominator(limit).as_integer_ratio()
    if top in (0, bottom) and "0" in _shape(integer):
        return (_whole(str(whole + bool(top)), integer).strip() or "0") + suffix
    return f"{_whole(str(whole), integer)}{top}/{bottom}{suffix}"


def _shape(tokens: Sequence[str]) -> str:
    """A character for each token."""
    return "".join("0" if token in _PLACES else token[0] for token in tokens)


def _literal(token: str) -> str:
    return "" if token == "," else token.removeprefix('"')
