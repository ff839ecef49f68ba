"""Runs of text as one line, spaced as a browser spaces them."""

import re
from itertools import groupby
from typing import NamedTuple

from chunkwright.ingest.html.colours import Paint
from chunkwright.model.blocks import BlockKind
from chunkwright.model.han import CJK_CHARACTER

_BREAK_IN_CHINESE = re.compile(rf"(?<={CJK_CHARACTER.pattern})[ \t]*\n[ \t\n]*(?={CJK_CHARACTER.pattern})")
_SPACES = re.compile(r"[ \t\n\r\f\xa0]+")
_ZERO_WIDTH = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff"))


class Setting(NamedTuple):
    """What an element passes down to its text."""

    kind: BlockKind = "paragraph"
    level: int = 0
    struck: bool = False
    raised: bool = False
    bold: bool = False
    centred: bool = False
    preformatted: bool = False
    depth: int = 0
    in_article: bool = False
    paint: Paint = Paint()


class Run(NamedTuple):
    text: str
    setting: Setting


def line_text(runs: list[Run]) -> str:
    text = ""
    for (struck, raised), same in groupby(runs, key=lambda run: (run.setting.struck, run.setting.raised)):
        piece = "".join(run.text for run in same).translate(_ZERO_WIDTH)
        if words := piece.strip():
            marked = f"<sup>{words}</sup>" if raised else words
            piece = piece.replace(words, f"<del>{marked}</del>" if struck else marked, 1)
        text += piece
    if runs[0].setting.preformatted:
        return text.strip("\n").rstrip()
    return _SPACES.sub(" ", _BREAK_IN_CHINESE.sub("", text)).strip()
