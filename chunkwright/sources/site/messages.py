"""What the command's process and the fetching process tell each other."""

from typing import Literal, NamedTuple

from chunkwright.model.options import CrawlOptions
from chunkwright.sources.site.scope import Scope

FORBIDDEN = "robots.txt forbids it"
Kind = Literal[
    "content",  # it is in the spool
    "same",  # the store has its content
    "passed",  # it answered, but is no document, or is not included
    "withdrawn",  # robots.txt or noindex keeps it out
    "moved",
    "gone",
    "failed",
    "unchecked",  # its whole site is given up for this crawl
]


class Orders(NamedTuple):
    scope: Scope
    bounds: CrawlOptions
    stored: dict[str, str]  # by URL, the content's hash, or "" unless it is cut and labelled as asked today
    state_file: str
    spool: str


class Released(NamedTuple):
    """These visits have been dealt with, so there is room for more."""

    visits: int
    size: int


class Again(NamedTuple):
    """Fetch these in full, and follow nothing."""

    urls: list[str]


class Visit(NamedTuple):
    url: str
    kind: Kind
    cause: str = ""
    target: str = ""  # of a redirect
    permanent: bool = False
    content_hash: str = ""
    path: str = ""  # in the spool
    size: int = 0
    name: str = ""  # the title of a file that has none of its own
    charset: str = ""
    last_modified: str = ""  # as the header has it
    referrer: str = ""


class Idle(NamedTuple):
    """There is nothing left to fetch."""

    limits_met: list[str]
