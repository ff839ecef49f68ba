"""The names in Word's XML, and its ways of stating a property."""

from collections.abc import Iterable, Iterator
from itertools import islice

from lxml import etree

Element = etree._Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"


def value(properties: Element | None, name: str) -> str | None:
    found = None if properties is None else properties.find(W + name)
    return None if found is None else found.get(W + "val", "")


def number(properties: Element | None, name: str) -> int | None:
    text = value(properties, name)
    return int(text) if text and text.isdecimal() else None


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def draws_borders(borders: Element) -> bool:
    return any(edge.get(W + "val", "nil") not in ("nil", "none") for edge in borders)


def shown(parent: Element) -> Iterable[Element]:
    """Its children. Of alternatives only the first: the others repeat it for older programs."""
    return islice(parent, 1) if parent.tag == ALTERNATIVES else parent


def children(parent: Element, *names: str) -> Iterator[Element]:
    """Also those inside wrappers, such as content controls and tracked insertions."""
    tags = [W + name for name in names]
    for child in shown(parent):
        if child.tag in tags:
            yield child
        else:
            yield from children(child, *names)
