"""What the check of a quote gives."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from chunkwright.model.blocks import Box
from chunkwright.model.chunk import Chunk
from chunkwright.search.hit import cite


@dataclass(frozen=True, slots=True)
class Place:
    text: str  # as the source words it, with all that an ellipsis left out
    chunks: tuple[Chunk, ...]  # several where it runs over a boundary
    pages: tuple[int, ...]
    boxes: tuple[Box, ...]  # of its lines and cells, or of its chunks where the store knows no more
    stale: bool

    @property
    def chunk(self) -> Chunk:
        """The one that it begins in."""
        return self.chunks[0]

    @property
    def citation(self) -> str:
        return cite(replace(self.chunk, pages=self.pages))

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "citation": self.citation,
            "pages": list(self.pages),
            "boxes": [{"page": box.page, "bbox": list(box[1:])} for box in self.boxes],
            "stale": self.stale,
            "chunks": [chunk.to_record() | {"citation": cite(chunk)} for chunk in self.chunks],
        }


@dataclass(frozen=True, slots=True)
class Difference:
    quoted: str
    stored: str  # empty where nothing near is like it
    start: int  # of `quoted`, in the quote

    def __str__(self) -> str:
        return f"The quote has “{self.quoted}” where the source has {self._stored}."

    @property
    def _stored(self) -> str:
        return f"“{self.stored}”" if self.stored else "nothing like it"


@dataclass(frozen=True, slots=True)
class QuoteCheck:
    """True where the quote was found. Otherwise it has the nearest passage, if any is like the quote."""

    place: Place | None = None
    nearest: Place | None = None
    difference: Difference | None = None  # the first, from `nearest`

    def __bool__(self) -> bool:
        return self.place is not None

    @property
    def note(self) -> str | None:
        """Why it was not found."""
        return None if self.place else str(self.difference or "No stored passage is like the quote.")

    def to_json(self) -> dict[str, Any]:
        return {
            "found": bool(self),
            "place": self.place and self.place.to_json(),
            "nearest": self.nearest and self.nearest.to_json(),
            "difference": self.difference and asdict(self.difference),
            "note": self.note,
        }
