"""Single requests through Scrapy, at a pace that each host can bear."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from time import monotonic, time
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError, IgnoreRequest, StopDownload
from scrapy.http import Headers, Response

from chunkwright.model.options import CrawlOptions
from chunkwright.sources.site.dates import header_time
from chunkwright.sources.site.fetching.kinds import header
from chunkwright.sources.site.messages import Orders
from chunkwright.sources.site.urls import root_of
from chunkwright.version import __version__

AT_ONCE = 32
TRIES, FIRST_PAUSE = 3, 0.25
LONGEST_WAIT = 300  # a host that asks for more is left alone until the next crawl
FAILURES_IN_A_ROW = 20  # and so is one that has stopped answering
SITEMAP_BYTES = 52_428_800  # as the standard has it
_BUSY, _PASSING = (429, 503), (408, 500, 502, 504)

Unwanted = Callable[[Headers], bool]


def scrapy_settings(bounds: CrawlOptions) -> dict[str, Any]:
    """Nothing listens, and nothing makes a request of its own: no redirect, proxy or list of suffixes."""
    return {
        "TWISTED_REACTOR_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "EXTENSIONS_BASE": {},
        "SPIDER_MIDDLEWARES_BASE": {},
        "DOWNLOADER_MIDDLEWARES_BASE": {
            "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590
        },
        "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "ftps", "s3")),
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "DOWNLOAD_WARNSIZE": 0,
        "DOWNLOAD_MAXSIZE": ceil(bounds.max_size * 1e6),
        "CONCURRENT_REQUESTS": AT_ONCE,
        "CONCURRENT_REQUESTS_PER_DOMAIN": AT_ONCE,
        "RESPONSE_MAX_ACTIVE_SIZE": 0,
    }


class NoAnswer(Exception):
    """The message is the cause."""


class GivenUp(NoAnswer):
    """Nothing more is asked of the site in this crawl."""


@dataclass(slots=True)
class _Host:
    gap: float = 0
    last: float = float("-inf")
    rests_until: float = 0
    failures: int = 0
    given_up: str = ""


class Downloads:
    def __init__(self, crawler: Crawler, orders: Orders) -> None:
        self._engine, self._bounds, self._logins = crawler.engine, orders.bounds, orders.scope.logins
        gap = 1 / orders.bounds.rate if orders.bounds.rate else 0
        self._hosts: dict[str, _Host] = defaultdict(lambda: _Host(gap))
        self._slots = asyncio.Semaphore(AT_ONCE)
        crawler.signals.connect(self._stop_if_unwanted, signals.headers_received)

    def slow_down(self, root: str, gap: float) -> None:
        host = self._host(root)
        host.gap = max(host.gap, gap)
        if gap > LONGEST_WAIT:
            host.given_up = f"its robots.txt asks for {gap:,.0f} seconds between requests"

    async def get(
        self, address: str, headers: Mapping[str, bytes] = {}, unwanted: Unwanted | None = None
    ) -> Response:
        """Follows no redirect. A document comes without its body if it is `unwanted`."""
        host, tries = self._host(root_of(address)), 0
        while True:
            tries += 1
            pause = FIRST_PAUSE * 2**tries
            try:
                response = await self._in_turn(host, self._request(address, headers, unwanted))
            except GivenUp:
                raise
            except (DownloadCancelledError, IgnoreRequest) as error:
                raise NoAnswer(f"too large: over --max-size, {self._bounds.max_size:g} MB") from error
            except Exception as error:
                cause = "timed out" if isinstance(error, DownloadTimeoutError) else f"no answer: {error}"
                if tries == TRIES:
                    await self._note_failure(address, cause)
                    raise NoAnswer(cause) from error
            else:
                if response.status not in _BUSY:
                    host.failures = 0
                else:
                    # A bare 503 may be one broken page, and so holds up no other.
                    _rest(host, header(response.headers, "Retry-After"), pause * (response.status == 429))
                    if tries == TRIES:
                        await self._note_failure(address, f"HTTP {response.status}")
                if tries == TRIES or response.status not in _BUSY + _PASSING:
                    return response
            await asyncio.sleep(pause)

    async def _note_failure(self, address: str, cause: str) -> None:
        """Bad URLs can come in a row, so robots.txt is asked whether the host itself is down."""
        host = self._host(root := root_of(address))
        host.failures += 1
        if host.failures == FAILURES_IN_A_ROW:
            with suppress(Exception):
                if (
                    await self._in_turn(host, self._request(f"{root}/robots.txt", {}, None))
                ).status not in _BUSY:
                    host.failures = 0
            if host.failures >= FAILURES_IN_A_ROW:
                host.given_up = host.given_up or f"{FAILURES_IN_A_ROW} URLs in a row failed ({cause})"

    def _host(self, root: str) -> _Host:
        return self._hosts[root.partition("://")[2]]

    def _request(self, address: str, headers: Mapping[str, bytes], unwanted: Unwanted | None) -> Request:
        sent = {"User-Agent": f"Chunkwright/{__version__}", "Accept": "*/*", **headers}
        if login := self._logins.get(root_of(address)):
            sent["Authorization"] = login
        meta = {"verbatim_url": True, "download_timeout": self._bounds.fetch_timeout, "unwanted": unwanted}
        if not unwanted:
            meta["download_maxsize"] = SITEMAP_BYTES
        return Request(address, headers=sent, meta=meta)

    async def _in_turn(self, host: _Host, request: Request) -> Response:
        def wait() -> float:
            return max(host.last + host.gap, host.rests_until) - monotonic()

        assert self._engine
        while not host.given_up:
            async with self._slots:
                if wait() <= 0:
                    host.last = monotonic()
                    return await self._engine.download_async(request)
            await asyncio.sleep(wait())
        raise GivenUp(host.given_up)

    def _stop_if_unwanted(self, headers: Headers, request: Request) -> None:
        if (unwanted := request.meta["unwanted"]) and unwanted(headers):
            raise StopDownload(fail=False)


def _rest(host: _Host, retry_after: str, otherwise: float) -> None:
    if retry_after.isdecimal():
        seconds = float(retry_after)
    else:
        seconds = moment.timestamp() - time() if (moment := header_time(retry_after)) else otherwise
    host.rests_until = max(host.rests_until, monotonic() + min(seconds, LONGEST_WAIT))
    if seconds > LONGEST_WAIT:
        host.given_up = f"it asks to be left alone for {seconds:,.0f} seconds"
