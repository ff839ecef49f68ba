"""MathML as the elements of a Word equation, so that both are written alike."""

import re
from collections.abc import Callable
from typing import TypeVar

from lxml import etree
from selectolax.lexbor import LexborNode

from chunkwright.ingest.html.dom import attribute
from chunkwright.ingest.notation import BIG_OPERATORS
from chunkwright.ingest.office.equations import equation_text
from chunkwright.ingest.office.package import MATH, Element

S = TypeVar("S")

# Each with the parts that its children are, in order.
_SCHEMATA = {
    "msub": "sSub e sub",
    "msup": "sSup e sup",
    "msubsup": "sSubSup e sub sup",
    "munder": "limLow e lim",
    "mover": "limUpp e lim",
    "munderover": "sSubSup e sub sup",
    "mmultiscripts": "r e",
    "mfrac": "f num den",
    "mroot": "rad e deg",
}
_ROWS = {"msqrt": "rad", "mtable": "m", "mtr": "mr", "mlabeledtr": "mr", "mtd": "e", "mfenced": "d"}
_NO_LINE = re.compile(r"\s*(?:0+\.?|\.0)0*\s*[a-z%]*\s*")
_INVISIBLE = {0x2061: " ", 0x2062: "", 0x2063: " ", 0x2064: " "} | dict.fromkeys(
    [*range(0x20), 0xFFFE, 0xFFFF], " "
)


def mathml_text(math: LexborNode, style: S, shown: Callable[[LexborNode, S], S | None]) -> str:
    """`shown` gives a node's style from its parent's, or None where it cannot be seen."""

    def converted(node: LexborNode, outer: S) -> Element:
        tag = node.tag or ""
        name, *parts = _SCHEMATA.get(tag, _ROWS.get(tag, "r")).split()
        element = etree.Element(MATH + ("t" if node.is_text_node else name))
        if node.is_text_node:
            element.text = (node.text_content or "").strip(" \t\r\n").translate(_INVISIBLE)
        elif tag == "mspace" and not attribute(node, "width").startswith(("0e", "-")):
            etree.SubElement(element, MATH + "t").text = " "
        children = [] if tag == "mphantom" else list(node.iter(include_text=not parts))
        if tag == "mmultiscripts":
            children, parts = _multiscripts(children)
        for at, child in enumerate(children):
            holder = etree.SubElement(element, MATH + parts[at]) if at < len(parts) else element
            if (own := shown(child, outer)) is not None:
                holder.append(converted(child, own))
        if tag == "mmultiscripts":
            element.tag = MATH + ("sPre" if parts[:1] != ["e"] else "r")
        elif (
            parts
            and len(element)
            and (sign := "".join(map(str, element[0].itertext()))) in tuple(BIG_OPERATORS)
        ):
            element.tag = MATH + "nary"
            element.remove(element[0])
            _state(element, "chr", sign)
        elif _NO_LINE.fullmatch(attribute(node, "linethickness")):
            _state(element, "type", "noBar")
        elif tag == "mfenced":
            for ours, theirs, usual in (
                ("open", "beg", "("),
                ("close", "end", ")"),
                ("separators", "sep", ","),
            ):
                _state(
                    element,
                    f"{theirs}Chr",
                    (node.attributes.get(ours, usual) or "")[:1].translate(_INVISIBLE),
                )
        return element

    return equation_text(converted(math, style))


def _multiscripts(children: list[LexborNode]) -> tuple[list[LexborNode], list[str]]:
    """In the order of writing, with their parts. Those that precede the base follow a mark, in pairs."""
    mark = next((at for at, child in enumerate(children) if child.tag == "mprescripts"), len(children))
    before, after = children[mark + 1 :], children[1:mark]
    lead, tail = ([("sub", "sup")[at % 2] for at in range(len(own))] for own in (before, after))
    return [*before, *children[: min(1, mark)], *after], [*lead, "e", *tail]


def _state(element: Element, name: str, value: str) -> None:
    etree.SubElement(etree.SubElement(element, f"{element.tag}Pr"), MATH + name, {MATH + "val": value})
