import pytest

from chunkwright.ingest.symbols import inserted_symbol, typed_symbols


@pytest.mark.parametrize(
    ("font", "code", "sign"),
    [
        ("Wingdings", 0x4A, "☺"),
        ("Wingdings", 0xA4, "◉"),
        ("Wingdings", 0xFD, "☒"),
        ("Wingdings 2", 0xA3, "☐"),
        ("Wingdings 2", 0x99, "○"),
        ("Wingdings 3", 0x70, "▲"),
        ("Webdings", 0x72, "✗"),
        ("Zapf Dingbats", 0x34, "✔"),
    ],
)
def test_a_sign_is_the_same_however_it_was_entered(font, code, sign):
    entered = [chr(0xF000 + code), chr(code), bytes([code]).decode("cp1252")]
    assert {typed_symbols(each, font) for each in entered} == {sign}
    assert inserted_symbol(f"F0{code:X}", font) == inserted_symbol(f"{code:04X}", font) == sign


def test_other_fonts_and_other_scripts_keep_their_characters():
    assert typed_symbols("R", "Segoe UI Symbol") == typed_symbols("R", None) == "R"
    assert typed_symbols("“是” ☑", "Wingdings") == "“是” ☑"
