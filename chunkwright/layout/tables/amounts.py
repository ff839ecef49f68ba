"""Telling figures from words: 1,204, (36), 7%, 3.1 ± 0.2, and the dashes that stand for none."""

import re

from chunkwright.layout.text import unstruck

_NUMBER = r"[<>≤≥~±+\-−–]? ?[$€£¥￥]? ?[(\[]?[$€£¥￥\-−–+]? ?[.,]?\d[\d.,· ]*[)\]]? ?[%‰*†‡KMBkx×]*[)\]]?"
_FIGURE = re.compile(rf"{_NUMBER}(?: ?[±/–\-~,;]? ?{_NUMBER}){{0,2}}|\$? ?[-–—−†‡#*]+ ?%?|[Nn][./]?[AaSs]\.?")
_LONGEST_FIGURE = 32  # characters
_DIGITS = re.compile(r"\d[\d.,· ]*")
_RAISED = re.compile(r" ?<sup>.*?</sup>")
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?[-–/] ?\d{2,4})?\*?(?: ?\(\d\))?")


def is_figure(text: str) -> bool:
    text = unstruck(text)
    if text[:1].isalpha() and text[0] not in "Nn":
        return False
    if "<sup>" in text:
        text = _RAISED.sub("", text)
    # Squeezing the digits keeps the pattern from trying every way to share them among its numbers.
    return len(text) <= _LONGEST_FIGURE and bool(_FIGURE.fullmatch(_DIGITS.sub("0", text)))


def is_value(text: str) -> bool:
    """A figure that is unlikely to head a column, as a year might."""
    return is_figure(text) and not is_year(text)


def is_year(text: str) -> bool:
    return _YEAR.fullmatch(_RAISED.sub("", unstruck(text))) is not None
