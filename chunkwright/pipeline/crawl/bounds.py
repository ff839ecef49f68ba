"""How fast and how far a crawl may go."""

from dataclasses import dataclass
from math import inf

from chunkwright.model.errors import UsageError


@dataclass(frozen=True, slots=True)
class Bounds:
    rate: float = 2  # requests a second to one host; 0 lifts the limit
    max_depth: int = 30
    max_pages: int = 50_000
    max_size: float = 50  # megabytes
    fetch_timeout: float = 120

    def __post_init__(self) -> None:
        if not (0 <= self.rate < inf and self.max_depth >= 0):
            raise UsageError("--rate and --max-depth must be 0 or more.")
        if not all(0 < limit < inf for limit in (self.max_pages, self.max_size, self.fetch_timeout)):
            raise UsageError("--max-pages, --max-size and --fetch-timeout must be above 0.")
