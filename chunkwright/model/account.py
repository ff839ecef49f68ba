"""Where a document's characters went."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from chunkwright.model.blocks import INLINE_MARK, Block, SetAside

# Layout may drop hyphens at the ends of lines, and the dots that lead to a page number or a figure.
# It puts bars between the cells of a nested table.
_UNCOUNTED = "|-\u00ad\u2010\u2011.\u00b7\u2024\u2025\u2026\u22ef\uff0e"
# What the author did not mean a reader to see. Furniture is no secret.
PRIVATE_REASONS = ("hidden", "deleted", "comment")


@dataclass(slots=True)
class Account:
    """`read` is counted from what the reader found, and the others from what came out."""

    read: int = 0
    in_chunks: int = 0
    set_aside: dict[str, int] = field(default_factory=dict)  # by reason

    @property
    def unaccounted(self) -> int:
        """Above 0 where text was lost, and below where it was doubled. Either is a fault of ours."""
        return self.read - self.in_chunks - sum(self.set_aside.values())

    def __add__(self, other: "Account") -> "Account":
        set_aside = Counter(self.set_aside) + Counter(other.set_aside)
        return Account(self.read + other.read, self.in_chunks + other.in_chunks, dict(set_aside))

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*self.__slots__, "unaccounted")}


def count_characters(*texts: str) -> int:
    """All but white space, hyphens, dots, bars and inline marks."""
    text = "".join(INLINE_MARK.sub("", "".join(texts)).split())
    return len(text) - sum(map(text.count, _UNCOUNTED))


def block_characters(block: Block) -> int:
    return count_characters(block.text, *(cell.text for cell in (block.table.cells if block.table else ())))


def characters_by_reason(set_aside: Iterable[SetAside]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for aside in set_aside:
        counts[aside.reason] += aside_characters(aside)
    return dict(sorted((+counts).items()))


def aside_characters(aside: SetAside) -> int:
    return aside.withheld + count_characters(aside.text)


def without_private_text(aside: SetAside) -> SetAside:
    """Only its reason, place and length are left."""
    if aside.reason not in PRIVATE_REASONS or not aside.text:
        return aside
    return replace(aside, text="", withheld=aside_characters(aside))
