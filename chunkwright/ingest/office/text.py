"""The paragraphs of a text body, with their bullets, numbers and marks."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from chunkwright.ingest.notation import lowered
from chunkwright.ingest.numerals import bullet_at, numeral
from chunkwright.ingest.office.equations import equation_text
from chunkwright.ingest.office.package import MATH, Element
from chunkwright.model.blocks import Block

BLANKED = "blanked"  # marks a paragraph whose words were taken out, and which still uses up a number
_NUMBER_FORMATS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "ea1": "chineseCounting",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


def marked(runs: Iterable[tuple[str, bool, int]]) -> str:
    """From each run's text, and whether it is struck, and its rise: 1, 0 or -1."""
    pieces = []
    for struck, own in groupby(runs, lambda run: run[1]):
        by_rise = (("".join(run[0] for run in same), rise) for rise, same in groupby(own, lambda run: run[2]))
        text = "".join(
            lowered(words) if rise < 0 else _within("sup", words, rise > 0) for words, rise in by_rise
        )
        pieces.append(_within("del", text, struck))
    return "".join(pieces)


def body_text(body: Element | None) -> str:
    return "\n".join(block.text for block in paragraphs(body))


def paragraphs(body: Element | None, inherited: Iterable[Element] = ()) -> Iterator[Block]:
    """`inherited` are the list styles of the placeholders behind it, the nearest first."""
    if body is None:
        return
    styles = [*body.iterfind("{*}lstStyle"), *inherited]
    counts: dict[int, int] = {}
    for paragraph in body.iterfind("{*}p"):
        if not (text := marked(_runs(paragraph)).strip()) and BLANKED not in paragraph.attrib:
            continue
        own = paragraph.findall("{*}pPr")
        level = int(own[0].get("lvl", 0)) if own else 0
        settings = [*own, *(found for style in styles for found in style.iterfind(f"{{*}}lvl{level + 1}pPr"))]
        kinds = ("{*}buNone", "{*}buChar", "{*}buBlip", "{*}buAutoNum")
        bullet = next((found for setting in settings for found in setting.iter(*kinds)), None)
        numbered = bullet is not None and bullet.tag.endswith("buAutoNum")
        counts = {at: count for at, count in counts.items() if at < level + numbered}
        if numbered:
            counts[level] = counts.get(level, 0) + 1
        if not text:
            continue
        if bullet is None or bullet.tag.endswith("buNone"):
            yield Block("paragraph", text)
        elif numbered:
            label = _label(counts[level] + int(bullet.get("startAt", 1)) - 1, bullet.get("type", ""))
            yield Block("list_item", f"{label} {text}")
        else:
            yield Block("list_item", f"{bullet_at(level)} {text}")


def _runs(paragraph: Element) -> Iterator[tuple[str, bool, int]]:
    for run in paragraph:
        if run.tag.endswith("}br"):
            yield "\n", False, False
        elif (equation := next(run.iter(MATH + "oMath"), None)) is not None:
            yield equation_text(equation), False, False
        elif text := run.findtext("{*}t"):
            font = next(run.iterfind("{*}rPr"), run)
            shift = float(font.get("baseline", "0").rstrip("%"))
            yield text, font.get("strike", "noStrike") != "noStrike", (shift > 0) - (shift < 0)


def _label(count: int, scheme: str) -> str:
    number_format = next((name for start, name in _NUMBER_FORMATS.items() if scheme.startswith(start)), "")
    pattern = next((pattern for end, pattern in _PUNCTUATION.items() if scheme.endswith(end)), "{}")
    return pattern.format(numeral(count, number_format))


def _within(mark: str, text: str, applies: bool) -> str:
    """Line by line, since Markdown and chunks may part the lines."""
    return re.sub(r"\S(?:.*\S)?", rf"<{mark}>\g<0></{mark}>", text) if applies else text
