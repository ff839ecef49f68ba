"""A body in plain text: flowed lines joined, and quoted lines marked once a paragraph."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from chunkwright.ingest.text import text_lines, text_paragraphs
from chunkwright.model.blocks import Block

_QUOTES = re.compile(r"(?:>+ ?)*")
_BEFORE_SIGNATURE = "-- "
_CLEAR_SIGNED = re.compile(
    r"^-----BEGIN PGP SIGNED MESSAGE-----\s*?\n(?:Hash: .*\n)*"
    r"|^-----BEGIN PGP SIGNATURE-----\s*?\n(?:[\w+/=: .()-]*\r?\n){,100}-----END PGP SIGNATURE-----",
    re.MULTILINE,
)


def plain_blocks(text: str, is_flowed: bool, deletes_space: bool) -> Iterator[Block]:
    for depth, same in groupby(map(_unquoted, text_lines(_CLEAR_SIGNED.sub("", text))), key=itemgetter(0)):
        lines = ["" if line.rstrip() == _BEFORE_SIGNATURE.rstrip() else line for _, line in same]
        if is_flowed:
            unstuffed = "\n".join(line if depth else line.removeprefix(" ") for line in lines)
            lines = re.sub(r" \n(?=.)", "" if deletes_space else " ", unstuffed).split("\n")
        for block in text_paragraphs(lines):
            yield (
                replace(block, row_numbers=())
                if block.table
                else replace(block, text="> " * depth + block.text)
            )


def _unquoted(line: str) -> tuple[int, str]:
    marks = next(_QUOTES.finditer(line))[0]
    if marks == ">" and line[1:2].isdigit() | line.startswith(">="):  # ">5 days" is a comparison
        return 0, line
    return marks.count(">"), line[len(marks) :]
