"""What an organisation wants to see first. It orders hits and hides none, so it is no access control."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Literal, get_args

from chunkwright.model.chunk import MetaItem
from chunkwright.model.errors import UsageError

Field = Literal["name", "title", "section", "text"]
_TEXTS = ("site", "folder", "source", "type", "author")


@dataclass(frozen=True, slots=True)
class Boost:
    """Multiplies the score of a hit that meets all of its conditions."""

    weight: float
    site: str | None = None
    folder: str | None = None
    source: str | None = None
    type: str | None = None
    author: str | None = None
    found_in: Field | None = None
    meta: dict[str, MetaItem] = field(default_factory=dict)

    def __post_init__(self) -> None:
        weight = self.weight
        if isinstance(weight, bool) or not isinstance(weight, int | float) or not 0 < weight < math.inf:
            raise UsageError(f"A boost's weight must be a number above 0, not {weight!r}.")
        for name in _TEXTS:
            if (value := getattr(self, name)) is not None and not (isinstance(value, str) and value.strip()):
                raise UsageError(f"A boost's {name} must be one text, not {value!r}.")
        if self.site and "/" in self.site:
            raise UsageError(f"A boost's site is a host's name. For {self.site!r}, write folder instead.")
        if self.found_in not in (None, *get_args(Field)):
            raise UsageError(f"A boost's found_in must be one of {', '.join(get_args(Field))}.")
        if not isinstance(self.meta, dict) or not all(isinstance(v, MetaItem) for v in self.meta.values()):
            raise UsageError("A boost's meta must be a table of texts, numbers, true or false.")
        if not any(getattr(self, name) for name in (*_TEXTS, "found_in", "meta")):
            raise UsageError("A boost needs a condition, such as site, folder or meta.")


@dataclass(frozen=True, slots=True)
class Ranking:
    boosts: Sequence[Boost] = ()  # for every search
    audiences: Mapping[str, Sequence[Boost]] = field(default_factory=dict)
    keyword_weight: float | None = None  # in hybrid search, where vectors have the rest. None is the default.

    def __post_init__(self) -> None:
        weight = self.keyword_weight
        is_number = isinstance(weight, Real) and not isinstance(weight, bool)
        if weight is not None and not (is_number and 0 <= weight <= 1):
            raise UsageError(f"The keyword_weight must be a number from 0 to 1, not {weight!r}.")

    @classmethod
    def from_table(cls, table: object) -> "Ranking":
        """From the `[ranking]` table of a configuration file."""
        given = _table(table, "[ranking]", ("boosts", "audiences", "keyword_weight"))
        audiences = _table(given.get("audiences", {}), "[ranking.audiences]")
        return cls(
            _boosts(given.get("boosts", []), "ranking.boosts"),
            {name: _boosts(boosts, f"ranking.audiences.{name}") for name, boosts in audiences.items()},
            given.get("keyword_weight"),
        )

    def boosts_for(self, audiences: Sequence[str]) -> tuple[Boost, ...]:
        for name in audiences:
            if name not in self.audiences:
                known = ", ".join(self.audiences) or "none; they are set under [ranking.audiences]"
                raise UsageError(f"There is no audience {name!r}. Those configured: {known}.")
        return (*self.boosts, *(boost for name in sorted(set(audiences)) for boost in self.audiences[name]))


def _boosts(listed: object, name: str) -> list[Boost]:
    if not isinstance(listed, list):
        raise UsageError(f"Write each boost under a line [[{name}]], with two brackets.")
    keys = [each.name for each in fields(Boost)]
    unweighed: dict[str, Any] = {"weight": None}
    return [Boost(**unweighed | _table(each, f"[[{name}]]", keys)) for each in listed]


def _table(table: object, name: str, keys: Sequence[str] = ()) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UsageError(f"{name} must be a table.")
    if keys and (unknown := table.keys() - set(keys)):
        raise UsageError(f"{name} has no key {min(unknown)!r}. It takes: {', '.join(keys)}.")
    return table
