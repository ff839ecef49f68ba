"""Single requests, at a pace that each host can bear."""

import asyncio
import ssl
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass
from io import BytesIO
from math import ceil
from time import monotonic, time

import httpx
import urllib3

from chunkwright.model.options import CrawlOptions
from chunkwright.sources.site.responses import HttpResponse, header_time
from chunkwright.sources.site.urls import root_of
from chunkwright.version import __version__

AT_ONCE = 32
TRIES, FIRST_PAUSE = 3, 0.25
LONGEST_WAIT = 300  # a host that asks for more is left alone until the next crawl
FAILURES_IN_A_ROW = 20  # and so is one that has stopped answering
SITEMAP_BYTES = 52_428_800  # as the standard has it
_BUSY, TRANSIENT = (429, 503), (408, 429, 500, 502, 503, 504)

_HEADERS = {"User-Agent": f"Chunkwright/{__version__}", "Accept": "*/*", "Accept-Encoding": "gzip, deflate"}
_REQUEST_ERRORS = (OSError, httpx.HTTPError, httpx.InvalidURL, urllib3.exceptions.HTTPError)

Unwanted = Callable[[HttpResponse], bool]  # asked before the body is read


class NoAnswer(Exception):
    """The message is the cause."""


class GivenUp(NoAnswer):
    """Nothing more is asked of the site in this crawl."""


class TooLarge(NoAnswer):
    pass


@dataclass(slots=True)
class _Host:
    gap: float = 0
    last: float = float("-inf")
    rests_until: float = 0
    failures: int = 0
    given_up: str = ""


class Downloads:
    def __init__(self, options: CrawlOptions, logins: Mapping[str, str]) -> None:
        self._options, self._logins = options, logins
        gap = 1 / options.rate if options.rate else 0
        self._hosts: dict[str, _Host] = defaultdict(lambda: _Host(gap))
        trusted = ssl.create_default_context()
        if options.site_ca_file:
            trusted.load_verify_locations(options.site_ca_file)
        # A transport, unlike a client, knows nothing of redirects, cookies, proxies or .netrc.
        # Each serves one request at a time, since a shared pool checks all of its connections at each step.
        self._transports: asyncio.LifoQueue[httpx.AsyncHTTPTransport] = asyncio.LifoQueue()
        for _ in range(AT_ONCE):
            self._transports.put_nowait(httpx.AsyncHTTPTransport(trusted, trust_env=False))

    def slow_down(self, root: str, gap: float) -> None:
        host = self._host(root)
        host.gap = max(host.gap, gap)
        if gap > LONGEST_WAIT:
            host.given_up = f"its robots.txt asks for {gap:,.0f} seconds between requests"

    async def get(
        self, address: str, headers: Mapping[str, str] = {}, unwanted: Unwanted | None = None
    ) -> HttpResponse:
        """Follows no redirect. A document comes without its body if it is `unwanted`."""
        host, tries = self._host(root_of(address)), 0
        while True:
            tries += 1
            pause = FIRST_PAUSE * 2**tries
            try:
                response = await self._in_turn(host, address, headers, unwanted)
            except TooLarge as error:
                raise TooLarge(f"too large: over --max-size, {self._options.max_size:g} MB") from error
            except _REQUEST_ERRORS as error:
                cause = "timed out" if isinstance(error, TimeoutError) else f"no answer: {_cause(error)}"
                if tries == TRIES:
                    await self._note_failure(address, cause)
                    raise NoAnswer(cause) from error
            else:
                if response.status not in _BUSY:
                    host.failures = 0
                else:
                    # A bare 503 may be one broken page, and so holds up no other.
                    _rest(host, response.header("Retry-After"), pause * (response.status == 429))
                    if tries == TRIES:
                        await self._note_failure(address, f"HTTP {response.status}")
                if tries == TRIES or response.status not in TRANSIENT:
                    return response
            await asyncio.sleep(pause)

    async def _note_failure(self, address: str, cause: str) -> None:
        """Bad URLs can come in a row, so robots.txt is asked whether the host itself is down."""
        host = self._host(root := root_of(address))
        host.failures += 1
        if host.failures == FAILURES_IN_A_ROW:
            with suppress(GivenUp, TooLarge, *_REQUEST_ERRORS):
                if (await self._in_turn(host, f"{root}/robots.txt", {}, None)).status not in _BUSY:
                    host.failures = 0
            if host.failures >= FAILURES_IN_A_ROW:
                host.given_up = host.given_up or f"{FAILURES_IN_A_ROW} URLs in a row failed ({cause})"

    def _host(self, root: str) -> _Host:
        return self._hosts[root.partition("://")[2]]

    async def _in_turn(
        self, host: _Host, address: str, headers: Mapping[str, str], unwanted: Unwanted | None
    ) -> HttpResponse:
        while not host.given_up:
            transport = await self._transports.get()
            try:
                wait = max(host.last + host.gap, host.rests_until) - monotonic()
                if wait <= 0 and not host.given_up:
                    host.last = monotonic()
                    limit = ceil(self._options.max_size * 1e6) if unwanted else SITEMAP_BYTES
                    async with asyncio.timeout(self._options.fetch_timeout):
                        return await _download(transport, self._request(address, headers), unwanted, limit)
            finally:
                self._transports.put_nowait(transport)
            await asyncio.sleep(wait)
        raise GivenUp(host.given_up)

    def _request(self, address: str, headers: Mapping[str, str]) -> httpx.Request:
        root, sent = root_of(address), {**_HEADERS, **headers}
        if login := self._logins.get(root):
            sent["Authorization"] = login
        raw = [(name.encode(), value.encode("latin-1")) for name, value in sent.items()]
        # Given apart from the URL, the path and query are sent verbatim.
        return httpx.Request("GET", root, headers=raw, extensions={"target": address[len(root) :].encode()})


async def _download(
    transport: httpx.AsyncHTTPTransport, request: httpx.Request, unwanted: Unwanted | None, limit: int
) -> HttpResponse:
    async with aclosing(await transport.handle_async_request(request)) as answer:
        response, body = HttpResponse(answer.status_code, {}), BytesIO()
        for name, value in answer.headers.raw:
            response.headers.setdefault(name.decode().lower(), []).append(value.decode("latin-1").strip())
        if unwanted and unwanted(response):
            return response
        if (length := response.header("Content-Length")).isdecimal() and int(length) > limit:
            raise TooLarge
        async for piece in answer.aiter_raw():
            body.write(piece)
            if body.tell() > limit:
                raise TooLarge
    body.seek(0)
    # httpx would unpack a compression bomb whole, where urllib3 stops at the amount that it is asked for.
    encoding = {"Content-Encoding": ",".join(response.headers.get("content-encoding", ()))}
    content = urllib3.HTTPResponse(body, encoding, preload_content=False).read(limit + 1)
    if len(content) > limit:
        raise TooLarge
    return response._replace(body=content)


def _cause(error: Exception) -> str:
    """A lost connection comes without a message."""
    return str(error) or type(error).__name__


def _rest(host: _Host, retry_after: str, otherwise: float) -> None:
    if retry_after.isdecimal():
        seconds = float(retry_after)
    else:
        seconds = moment.timestamp() - time() if (moment := header_time(retry_after)) else otherwise
    host.rests_until = max(host.rests_until, monotonic() + min(seconds, LONGEST_WAIT))
    if seconds > LONGEST_WAIT:
        host.given_up = f"it asks to be left alone for {seconds:,.0f} seconds"
