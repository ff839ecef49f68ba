"""What an OCR engine does."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from chunkwright.layout.geometry import Rect

Pixels = NDArray[np.uint8]
ENGLISH, SIMPLIFIED, TRADITIONAL = "eng", "chi_sim", "chi_tra"


class OcrError(Exception):
    """The page could not be recognised. The message is its cause."""

    def __init__(self, cause: str, *, transient: bool = False) -> None:
        super().__init__(cause)
        self.transient = transient  # any other would recur until something else is installed


class Illegible(OcrError):
    """There is writing, or something like it, that the engine cannot read."""


class Token(NamedTuple):
    text: str
    start: float  # shares of the line's width
    end: float
    confidence: float
    weakest: float = 1.0  # the chance of its least sure character, where the engine gives one


class LineReading(NamedTuple):
    tokens: tuple[Token, ...] = ()
    is_loss: bool = False  # it is illegible, and more than a signature or a mark

    @property
    def text(self) -> str:
        return " ".join(token.text for token in self.tokens)

    @property
    def confidence(self) -> float:
        length = sum(len(token.text) for token in self.tokens)
        return sum(token.confidence * len(token.text) for token in self.tokens) / (length or 1)


def confidence_of(readings: Sequence[LineReading]) -> float:
    return LineReading(tuple(token for reading in readings for token in reading.tokens)).confidence


class Engine(Protocol):
    @property
    def languages(self) -> Sequence[str]:
        """The models to choose among for each line, by Tesseract's names."""

    def read(self, lines: Sequence[Pixels], language: str, seconds: float) -> list[LineReading]:
        """Each picture is one line, dark on white and cut close. Raises OcrError once the time is up."""


class FoundLine(NamedTuple):
    box: Rect
    picture: Pixels  # levelled, in its own shades and with some ground around it
    chance: float  # that it is writing


@runtime_checkable
class Finder(Protocol):
    """An engine that can also tell writing from scenery."""

    def find(self, grey: Pixels, side: int) -> list[FoundLine]:
        """It looks at the picture with its longer side reduced to so many pixels."""
