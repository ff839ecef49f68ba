"""What one search asks for."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from chunkwright.model.errors import UsageError
from chunkwright.model.ranking import Boost
from chunkwright.store.protocol import MAX_HITS, Filters, Order

Mode = Literal["hybrid", "keyword", "vector"]


@dataclass(frozen=True, slots=True)
class Request:
    query: str
    mode: Mode
    k: int  # of the first page, which fixes how deep every page's ranking goes
    filters: Filters
    sort: Order
    recent: float | None
    group: int | None
    rerank: bool
    boosts: tuple[Boost, ...] = ()

    def __post_init__(self) -> None:
        check_choice("search mode", self.mode, get_args(Mode))
        check_choice("order", self.sort, get_args(Order))
        check_count("number of hits", self.k)
        if self.group is not None:
            check_count("number of hits in a group", self.group)
        if self.recent is not None and not 0 < self.recent < math.inf:
            raise UsageError(f"The half-life of the boost must be more than 0 days, not {self.recent}.")
        if self.sort != "relevance" and (self.mode == "vector" or self.rerank or self.recent):
            raise UsageError(
                "Sorting by time lists keyword matches. It cannot go with vector mode, reranking or a boost."
            )

    @property
    def by_keyword_alone(self) -> bool:
        return self.mode == "keyword" or self.sort != "relevance"


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"The {name} must be one of {', '.join(choices)}, not {value!r}.")


def check_count(name: str, count: int) -> None:
    if not 1 <= count <= MAX_HITS:
        raise UsageError(f"The {name} must be from 1 to {MAX_HITS:,}, not {count}.")
