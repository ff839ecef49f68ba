"""The ways in which Word's XML states a property, and wraps its content."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from chunkwright.ingest.office.package import Element, W, shown

DRAWINGS = (W + "drawing", W + "pict", W + "object")
_MOST_DIGITS = 10  # Word's numbers have 32 bits
COVERED = "covered"  # our own element in a run, for text that lies under a shape


def first_child(parent: Element, name: str) -> Element | None:
    """As `find`, which takes several times as long, since it reads the name as a path."""
    tag = W + name
    for child in parent:
        if child.tag == tag:
            return child
    return None


def value(properties: Element | None, name: str) -> str | None:
    found = None if properties is None else first_child(properties, name)
    return None if found is None else found.get(W + "val", "")


def number(properties: Element | None, name: str) -> int | None:
    text = value(properties, name)
    return int(text) if text and text.isdecimal() and len(text) <= _MOST_DIGITS else None


def draws_borders(borders: Element) -> bool:
    return any(edge.get(W + "val", "nil") not in ("nil", "none") for edge in borders)


def children(parent: Element, *names: str) -> Iterator[Element]:
    """Also those inside wrappers, such as content controls and tracked insertions."""
    tags = [W + name for name in names]
    for child in shown(parent):
        if child.tag in tags:
            yield child
        else:
            yield from children(child, *names)


def packed(element: Element) -> str:
    """A property of several attributes, as one value of a `Properties`."""
    return " ".join(f"{str(name).removeprefix(W)}={text!s}" for name, text in element.items())


@lru_cache(maxsize=256)
def unpacked(text: str) -> Mapping[str, str]:
    return dict(pair.partition("=")[::2] for pair in text.split())
