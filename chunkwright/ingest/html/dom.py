"""An element's attributes, ancestors and text, as the other modules here ask for them."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode


def attribute(node: LexborNode, name: str) -> str:
    return (node.attributes.get(name) or "").strip()


def integer(node: LexborNode, name: str, default: int) -> int:
    match = re.match(r"-?\d{1,9}", attribute(node, name))
    return int(match[0]) if match else default


def spaced(text: str) -> str:
    return " ".join(text.split())


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    outer = node.parent
    while outer is not None:
        yield outer
        outer = outer.parent
