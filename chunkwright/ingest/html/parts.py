"""HTML that is a part of another file: a book's chapter, a message's body or an archived page."""

import re
from collections.abc import Callable
from html import escape

from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.html.dom import PICTURE_PART, attribute

_EMPTY_ELEMENT = re.compile(r"<(?!br\b)([A-Za-z][\w:.-]*+)((?:[^<>\"'/]|\"[^\"<]*\"|'[^'<]*')*+)/>")
_CHARACTER_DATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def as_html(xhtml: str) -> str:
    """To an HTML parser `<title/>` is never closed, and would swallow all that follows."""
    xhtml = _CHARACTER_DATA.sub(lambda data: escape(data[1], quote=False).replace("&gt;", ">"), xhtml)
    return _EMPTY_ELEMENT.sub(r"<\1\2></\1>", xhtml)


def name_pictures(page: LexborHTMLParser, part_at: Callable[[str], str]) -> None:
    for picture in page.css("img"):
        picture.attrs[PICTURE_PART] = part_at(attribute(picture, "src"))
