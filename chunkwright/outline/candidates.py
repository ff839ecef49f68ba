"""A document's blocks as the outline sees them, whatever format they came from."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class Look(NamedTuple):
    size: float = 0.0
    bold: bool = False
    italic: bool = False
    capitals: bool = False
    centred: bool = False
    color: int = 0


class Decoration(IntEnum):
    """From the weakest."""

    NONE, UNDERLINE, RULE, BAND = range(4)


class Placement(NamedTuple):
    """What may tell headings of one look apart. Distances are in ems."""

    centred: bool = False
    decoration: Decoration = Decoration.NONE
    indent: float | None = None
    typeface: str = ""
    space: float | None = None  # above it
    under_like: bool = False  # it stands directly under a short line in its own type


_PLAIN, _UNKNOWN = Look(), Placement()


@dataclass(slots=True, eq=False)
class Candidate:
    """One block, and what speaks for its being a heading. The inference revises it, and gives the levels."""

    text: str  # without inline marks
    look: Look = _PLAIN
    is_prose: bool = True  # a table, a caption or an entry of the contents heads nothing
    is_heading: bool = False  # by its look or style, until the inference has decided
    lead: int = 0  # the characters at its start that are set apart, as in bold
    page: int = 0
    stated: int = 0  # its level by a bookmark, a tag or a style
    listed: int = 0  # its depth in the printed contents
    panel: int = 0  # numbers the box that it stands in, apart from the main text
    after_break: bool = False  # it opens its page, and the page before was left short
    placement: Placement = _UNKNOWN
    level: int = 0  # of the heading that it is, or that its lead is
    ends_level: int = 0  # sections of this level and deeper end before it

    @property
    def wording(self) -> str:
        return self.text if self.is_heading or not self.lead else self.text[: self.lead]
