"""A question, its evidence, and what a search retrieved for it."""

from dataclasses import dataclass

from chunkwright.model.chunk import digest


@dataclass(frozen=True, slots=True)
class Evidence:
    """A passage if it has text, else pages if it has some, else the whole file."""

    file: str
    text: str = ""
    pages: tuple[int, ...] = ()
    grade: int = 1

    def is_in(self, path: str) -> bool:
        return self.file in names_of(path)

    def places_of(self, hit: "Retrieved") -> list["Retrieved"]:
        """The hit and its copies, as far as they stand in this file."""
        return [place for place in (hit, *hit.copies) if self.is_in(place.file)]


@dataclass(frozen=True, slots=True)
class Question:
    id: str | int | float  # as it was written, since a run is joined to its questions by this value
    query: str
    relevant: tuple[Evidence, ...]
    within: tuple[str, ...] | None = None  # None is every file, and () is none
    from_beir: bool = False
    model_labelled: bool = False

    @property
    def key(self) -> str:
        """A hash that is the same for the same words, by which a store knows what it was tuned on."""
        return digest("".join(filter(str.isalnum, self.query.casefold())) or self.query)

    @property
    def ranks_documents(self) -> bool:
        return not any(evidence.text or evidence.pages for evidence in self.relevant)


@dataclass(frozen=True, slots=True)
class Retrieved:
    """What scoring needs of a hit, which spares the memory of its boxes and cells."""

    id: str
    file: str
    pages: tuple[int, ...]
    text: str
    citation: str
    copies: tuple["Retrieved", ...] = ()


def names_of(path: str) -> tuple[str, str]:
    """A label names a file as `search --file` does: by its path within the source, or by its name."""
    return path, path.rstrip("/").rpartition("/")[2]
