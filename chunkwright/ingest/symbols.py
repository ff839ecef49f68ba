"""Symbol fonts put their signs at the codes of other characters. A ticked box is a contract's answer."""

_UNKNOWN = "\ufffd"
_PRIVATE_USE = range(0xF020, 0xF100)
_SYMBOL_ROWS = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
    0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x60: "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
    0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    0xE0: "◊⟨®©™∑",
    0xF1: "⟩∫",
}
_FONTS = {
    "Symbol": {code: sign for first, row in _SYMBOL_ROWS.items() for code, sign in enumerate(row, first)},
    "Wingdings": {0x6F: "☐", 0xA8: "☐", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑", 0xE0: "→"},
    "Wingdings 2": {0x4F: "✗", 0x50: "✓", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0xA3: "☐"},
}


def inserted_symbol(hex_code: str, font: str) -> str:
    try:
        code = int(hex_code, 16)
    except ValueError:
        return _UNKNOWN
    if 0x100 <= code < 0xD800:
        return chr(code)
    return _FONTS.get(font, {}).get(code & 0xFF, _UNKNOWN)


def typed_symbols(text: str, font: str | None) -> str:
    if font is None or (signs := _FONTS.get(font)) is None:
        return text
    return "".join(
        signs.get(ord(each) & 0xFF, _UNKNOWN) if ord(each) in _PRIVATE_USE else each for each in text
    )
