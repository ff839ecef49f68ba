"""The bullets and numbers that a browser shows before list items."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from chunkwright.ingest.docx.numerals import numeral
from chunkwright.ingest.html.styles import Styles, attribute, integer

_HAN = ("cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal")
_NUMBER_FORMATS = {
    **dict.fromkeys(("1", "decimal"), "decimal"),
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerLetter"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperLetter"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
    **dict.fromkeys(_HAN, "chineseCounting"),
    "decimal-leading-zero": "decimalZero",
}


def item_labels(element: LexborNode, styles: Styles) -> Iterator[tuple[int, str]]:
    """Each shown item's `mem_id`, and its label with the gap after it."""
    items = [child for child in element.iter() if child.tag == "li" and not styles.hides(child)]
    step = -1 if "reversed" in element.attributes else 1
    number = integer(element, "start", len(items) if step < 0 else 1)
    usual = _marker(element, styles) or ("decimal" if element.tag == "ol" else "disc")
    for item in items:
        number = integer(item, "value", number)
        marker = _marker(item, styles) or usual
        if marker in _NUMBER_FORMATS:
            yield item.mem_id, numeral(number, _NUMBER_FORMATS[marker]) + ("、" if marker in _HAN else ". ")
        else:
            yield item.mem_id, "" if marker == "none" else "• "
        number += step


def _marker(node: LexborNode, styles: Styles) -> str | None:
    stated = (*styles.of(node).get("list-style", "").split(), attribute(node, "type"))
    return next(
        (word for word in stated if word in (*_NUMBER_FORMATS, "none", "disc", "circle", "square")), None
    )
