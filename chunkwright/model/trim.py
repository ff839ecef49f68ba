"""How the string that is embedded is made from a chunk's title, section and text."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from chunkwright.model.markdown import INDENT

_GRID = re.compile(
    rf"^(?:\| --- )+\|$|(?:(?<!\\)\| ?|</?(?:table|tr|th|td|br)(?: (?:row|col)span=\"\d+\")*>)(?:{INDENT})*",
    re.M,
)


class Trim(NamedTuple):
    """What is left out. It holds only lengths, so no text is stored twice, or outlives an edit."""

    title: int | None = None  # the characters that are kept, or None for all
    dropped: int = 0  # outer headings
    headings: tuple[int, ...] = ()  # the characters that are kept of each other one, or empty for all
    grid: bool = False  # a table's markup goes

    def context(self, title: str, section: Sequence[str]) -> str:
        kept = section[self.dropped :]
        if self.headings:
            kept = [heading[:length] for heading, length in zip(kept, self.headings, strict=False)]
        return "".join(f"{line}\n" for line in (title[: self.title], " > ".join(kept)) if line)

    def applied(self, title: str, section: Sequence[str], text: str) -> str:
        return self.context(title, section) + (without_grid(text) if self.grid else text)

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"headings": list(self.headings)}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Trim":
        # A server may drop a null or an empty list.
        headings = tuple(record.get("headings", ()))
        return cls(record.get("title"), record["dropped"], headings, record["grid"])


def without_grid(table: str) -> str:
    rows = (" ".join(line.split()) for line in _GRID.sub(" ", table).splitlines())
    return "\n".join(filter(None, rows)) or table
