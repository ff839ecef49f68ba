"""The URLs that wait, in an order that lets no one kind of page crowd out the others."""

import re
from collections import Counter, defaultdict
from heapq import heappop, heappush
from typing import NamedTuple

from chunkwright.model.options import CrawlOptions
from chunkwright.sources.site.state import Visit
from chunkwright.sources.site.urls import path_of, root_of

CALENDAR_PAGES = 200  # of one shape, that only other pages of that shape lead to
# A server that answers any path makes new URLs of its relative links for ever: /a/b/a/b/a.
COPIES_FOLLOWED, REPEATS_IN_A_PATH = 50, 3
SPARE_URLS = 200_000  # noted beyond --max-pages, to choose from
_NUMBER = re.compile(r"\d+")
_VALUE = re.compile(r"=[^&]*")
_DATE = re.compile(
    r"(?<!\d)(?:19|2\d)\d\d(?:[-/](?:0?[1-9]|1[0-2])|(?:0[1-9]|1[0-2])[0-3]\d)(?!\d)"
    r"|[?&](?:year|month|date|day)=\d",
    re.IGNORECASE,
)


class QueuedUrl(NamedTuple):
    url: str
    address: str
    referrer: str = ""
    hops: int = 0  # redirects that led here


class Frontier:
    """URLs that differ only in their numbers have one shape. Shapes take turns, and so do a site's parts."""

    def __init__(self, options: CrawlOptions) -> None:
        self._options = options
        self.depths: dict[str, int] = {}  # of every URL that was taken on, by the shortest way known
        self._waiting: dict[str, list[tuple[int, int, QueuedUrl]]] = defaultdict(list)
        self._shapes: Counter[str] = Counter()
        self._parts: Counter[tuple[str, str, str]] = Counter()
        self._calendars: Counter[str] = Counter()
        self._copies: Counter[str] = Counter()
        self._taken = 0
        self.is_closed = False  # to links, so one that is left is no news
        self.limits_met: dict[str, str] = {}  # an example of what each left out

    def add(self, queued: QueuedUrl, depth: int) -> bool:
        root, shape = root_of(queued.url), _shape(queued.url)
        if limit := self._limit_against(queued, depth, shape):
            if not self.is_closed:
                self.limits_met.setdefault(limit, queued.url)
            return False
        self.depths[queued.url] = depth
        part = (root, path_of(shape).split("/")[1], _VALUE.sub("", shape.partition("?")[2]))
        # A redirect's target takes the turn of the URL that led to it.
        turn = 0 if queued.hops else self._shapes[shape] + self._parts[part]
        heappush(self._waiting[root], (turn, depth, queued))
        self._shapes[shape] += 1
        self._parts[part] += 1
        return True

    def take(self, root: str) -> QueuedUrl | None:
        return heappop(waiting)[2] if (waiting := self._waiting[root]) else None

    def spend(self, queued: QueuedUrl) -> bool:
        """Whether one more page may be fetched."""
        self._taken += 1
        if self._taken > self._options.max_pages:
            self.limits_met.setdefault("--max-pages", queued.url)
        return self._taken <= self._options.max_pages

    def may_follow(self, visit: Visit) -> bool:
        self._copies[visit.content_hash] += 1
        return self._copies[visit.content_hash] <= COPIES_FOLLOWED

    def _limit_against(self, queued: QueuedUrl, depth: int, shape: str) -> str | None:
        if depth > self._options.max_depth:
            return "--max-depth"
        if not queued.referrer:
            return None
        if len(self.depths) > self._options.max_pages + SPARE_URLS:
            return "--max-pages"
        names = [name for name in path_of(queued.url).split("/") if name and not name.isdigit()]
        if any(names.count(name) > REPEATS_IN_A_PATH for name in names):
            return "The limit on paths that repeat themselves"
        if _DATE.search(queued.url) and _DATE.search(queued.referrer) and shape == _shape(queued.referrer):
            self._calendars[shape] += 1
            if self._calendars[shape] > CALENDAR_PAGES:
                return "The limit on calendars"
        return None


def _shape(url: str) -> str:
    root = root_of(url)
    return root + _NUMBER.sub("0", url[len(root) :])
