"""Which of a page's marked content the file's structure tree calls a heading."""

import ctypes
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import pypdfium2.raw as raw

from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.text.styles import marked_as

_LONGEST_TYPE = 64  # characters
_DIVISIONS = ("Part", "Art", "Sect")  # their depth is the level of a bare H
# Most of a tree lies within these, and heads nothing.
_WITHOUT_HEADINGS = ("P", "Span", "Table", "TOC", "Figure", "Caption", "Formula", "Note")


def read_heading_roles(page: Any) -> dict[int, str] | None:
    """H1 to H6 or Title, by the marked content's number. None where the file has no tree."""
    if not (tree := raw.FPDF_StructTree_GetForPage(page)):
        return None
    try:
        roots = range(raw.FPDF_StructTree_CountChildren(tree))
        return dict(_headings(filter(None, map(native.tree_child, repeat(native.address(tree)), roots))))
    finally:
        raw.FPDF_StructTree_Close(tree)


def _headings(roots: Iterator[int]) -> Iterator[tuple[int, str]]:
    buffer = (ctypes.c_uint16 * _LONGEST_TYPE)()

    def name(ask: native.Call, element: int) -> str:
        length = ask(element, buffer, ctypes.sizeof(buffer))
        return bytes(buffer)[:length].decode("utf-16-le", "replace")[:-1]

    waiting, seen = [(root, "", 0) for root in roots], set()
    while waiting:
        element, role, depth = waiting.pop()
        if element in seen:  # a damaged tree may lead back to itself
            continue
        seen.add(element)
        kind = name(native.element_type, element)
        # A title is mapped to another role, since PDF 1.7 has none for it.
        if name(native.element_own_type, element) == "Title":
            kind = "Title"
        role = role or marked_as(f"H{min(max(depth, 1), 6)}" if kind == "H" else kind).role
        if role or kind not in _WITHOUT_HEADINGS:
            places = range(native.element_child_count(element))
            children = filter(None, map(native.element_child, repeat(element), places))
            waiting += [(child, role, depth + (kind in _DIVISIONS)) for child in children]
            numbers = map(native.element_content, repeat(element), places if role else ())
            yield from ((number, role) for number in numbers if number >= 0)
