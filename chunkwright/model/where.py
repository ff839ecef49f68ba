"""A filter on documents, as a tree that every store reads."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from chunkwright.model.chunk import Chunk, Meta, MetaItem
from chunkwright.model.document import Origin
from chunkwright.model.fields import Comparable, comparable, items_of

BUILT_IN = ("source", "file", "doc_id")


class Where(ABC):
    @abstractmethod
    def passes(self, subject: Origin | Chunk) -> bool: ...


@dataclass(frozen=True)
class BuiltInIs(Where):
    name: str  # one of BUILT_IN
    texts: tuple[str, ...]

    @cached_property
    def _allowed(self) -> frozenset[str]:
        return frozenset(self.texts)

    def passes(self, subject: Origin | Chunk) -> bool:
        return getattr(subject, self.name) in self._allowed


@dataclass(frozen=True)
class FieldIs(Where):
    name: str
    items: tuple[MetaItem, ...]
    is_plain: bool = False  # it was written as one bare value

    @cached_property
    def allowed(self) -> frozenset[Comparable]:
        return frozenset(map(comparable, self.items))

    def passes(self, subject: Origin | Chunk) -> bool:
        return not self.allowed.isdisjoint(_values(subject, self.name))


class Bound(NamedTuple):
    value: int | float
    included: bool


@dataclass(frozen=True)
class FieldBetween(Where):
    """One item of a list must meet both bounds."""

    name: str
    kind: str  # of `Comparable`
    low: Bound | None
    high: Bound | None

    def holds(self, item: Comparable) -> bool:
        low, high, (kind, value) = self.low, self.high, item
        return (
            kind == self.kind
            and (low is None or value > low.value or (low.included and value == low.value))
            and (high is None or value < high.value or (high.included and value == high.value))
        )

    def passes(self, subject: Origin | Chunk) -> bool:
        return any(map(self.holds, _values(subject, self.name)))


@dataclass(frozen=True)
class Joined(Where):
    operator: Literal["and", "or", "not"]  # "not" has one part, and the others at least one
    parts: tuple[Where, ...]

    def passes(self, subject: Origin | Chunk) -> bool:
        results = (part.passes(subject) for part in self.parts)
        return any(results) if self.operator == "or" else all(results) == (self.operator == "and")


NOTHING = BuiltInIs("doc_id", ())


def all_of(*filters: Where | None) -> Where | None:
    """None is no filter."""
    parts = [part for each in filters if each for part in _conjuncts(each)]
    return Joined("and", tuple(parts)) if len(parts) > 1 else parts[0] if parts else None


def equal_to(meta: Mapping[str, MetaItem]) -> Where | None:
    return all_of(*(FieldIs(name, (item,)) for name, item in meta.items()))


def fixed_fields(where: Where) -> Meta:
    """Those that the filter sets equal to a bare value."""
    parts = (part for part in _conjuncts(where) if isinstance(part, FieldIs))
    return {part.name: part.items[0] for part in parts if part.is_plain}


def conditions(where: Where) -> Iterator[Where]:
    """The leaves of the tree."""
    if isinstance(where, Joined):
        yield from (leaf for part in where.parts for leaf in conditions(part))
    else:
        yield where


def _conjuncts(where: Where) -> tuple[Where, ...]:
    if isinstance(where, Joined) and where.operator == "and":
        return tuple(conjunct for part in where.parts for conjunct in _conjuncts(part))
    return (where,)


def _values(subject: Origin | Chunk, name: str) -> Iterator[Comparable]:
    return map(comparable, items_of(subject.meta.get(name, [])))
