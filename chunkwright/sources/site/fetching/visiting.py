"""One URL: the request for it, and what the answer means."""

import hashlib
from http.client import responses
from itertools import count
from pathlib import Path
from urllib.parse import urljoin

from scrapy.http import Response
from w3lib.encoding import http_content_type_encoding

from chunkwright.sources.site.fetching.downloads import Downloads, NoAnswer, Unwanted
from chunkwright.sources.site.fetching.frontier import Job
from chunkwright.sources.site.fetching.kinds import header, is_no_page, is_unwanted, spool
from chunkwright.sources.site.fetching.links import Signs, header_directives, read_signs
from chunkwright.sources.site.fetching.robots import MAX_HOPS, REDIRECTS, Robots, location_of
from chunkwright.sources.site.messages import Orders, Visit
from chunkwright.sources.site.state import Page
from chunkwright.sources.site.urls import address_of, root_of, url_of

NO_DOCUMENT = "not a page or a document"
_PERMANENT, _GONE = (301, 308), (404, 410)


class Visitor:
    def __init__(self, orders: Orders, downloads: Downloads, robots: Robots) -> None:
        self._scope, self._downloads, self._robots = orders.scope, downloads, robots
        self._places = (Path(orders.spool, str(number)) for number in count())

    async def visit(self, job: Job, held: Page | None) -> Page:
        """`held` is the last visit, where the store has its content. Raises NoAnswer."""
        validators = (
            {"If-None-Match": held.etag, "If-Modified-Since": held.visit.last_modified} if held else {}
        )
        headers = {name: value.encode("latin-1") for name, value in validators.items() if value}
        unwanted = is_unwanted if self._scope.wants(job.url) else is_no_page
        response = await self._answer(job, headers, unwanted)
        status = response.status
        if status in REDIRECTS:
            return _moved(job, address_of(location_of(response) or "", job.address), status in _PERMANENT)
        if status == 304 and held and headers:
            return _obeying(held._replace(visit=held.visit._replace(kind="same")), response, Signs())
        if status not in (200, 203):
            cause = f"HTTP {status} {responses.get(status, '')}".strip()
            return Page(Visit(job.url, "gone" if status in _GONE else "failed", cause))
        if unwanted(response.headers):
            return Page(Visit(job.url, "passed", NO_DOCUMENT))
        if not response.body:
            raise NoAnswer("empty: the answer has no bytes")
        return self._read(job, response)

    async def _answer(self, job: Job, headers: dict[str, bytes], unwanted: Unwanted) -> Response:
        """A server may insist on its own spelling of a URL, as with a session in it."""
        address, root = job.address, root_of(job.url)
        for _ in range(MAX_HOPS):
            response = await self._downloads.get(address, headers, unwanted)
            location = (location_of(response) or "").partition("#")[0]
            target = address_of(location, address) if response.status in REDIRECTS else None
            if not target or url_of(target) != job.url:
                return response
            spelling = urljoin(address, location)
            if spelling == address or not spelling.startswith(f"{root}/"):
                break
            if not await self._robots.allows(address := spelling):
                break
        raise NoAnswer("it redirects to itself")

    def _read(self, job: Job, response: Response) -> Page:
        body, headers = response.body, response.headers
        if not (spooled := spool(body, headers, job.url, next(self._places))):
            return Page(Visit(job.url, "passed", NO_DOCUMENT))
        charset = http_content_type_encoding(header(headers, "Content-Type")) or ""
        signs = read_signs(body, job.address, charset) if spooled.path.suffix == ".html" else Signs()
        visit = Visit(
            job.url,
            "content" if self._scope.wants(job.url) else "passed",
            content_hash=hashlib.sha256(body).hexdigest(),
            path=str(spooled.path),
            size=len(body),
            name=spooled.name,
            charset=charset,
            last_modified=header(headers, "Last-Modified"),
        )
        if signs.redirect and url_of(signs.redirect) != job.url:
            visit = visit._replace(kind="moved", target=signs.redirect)
        return _obeying(Page(visit, header(headers, "ETag"), signs.links), response, signs)


def _moved(job: Job, target: str | None, permanent: bool) -> Page:
    if not target:
        raise NoAnswer("it redirects to no web page")
    return Page(Visit(job.url, "moved", target=target, permanent=permanent))


def _obeying(page: Page, response: Response, signs: Signs) -> Page:
    directives = signs.directives | header_directives(response.headers.getlist("X-Robots-Tag"))
    if "noindex" in directives and page.visit.kind in ("content", "same"):
        page = page._replace(visit=page.visit._replace(kind="withdrawn", cause="noindex"))
    return page._replace(links=()) if "nofollow" in directives else page
