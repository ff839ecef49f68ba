"""The crawl: from the start pages and sitemaps along the links, and then what the store has besides."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from http.client import responses
from itertools import count
from pathlib import Path
from urllib.parse import urljoin

from chunkwright.ingest.style_sheets import sheet_links
from chunkwright.model.options import ReadOptions
from chunkwright.sources.site.downloads import Downloads, GivenUp, NoAnswer, Unwanted
from chunkwright.sources.site.frontier import Frontier, QueuedUrl
from chunkwright.sources.site.links import PageLinks, find_links, header_directives
from chunkwright.sources.site.responses import (
    HttpResponse,
    conditions,
    has_unwanted_name,
    is_no_page,
    is_unwanted,
    spool,
)
from chunkwright.sources.site.robots import MAX_HOPS, REDIRECTS, Robots
from chunkwright.sources.site.sheets import SiteSheets, addressed
from chunkwright.sources.site.state import FORBIDDEN, CrawlPlan, CrawlState, Visit, VisitedPage
from chunkwright.sources.site.urls import address_of, root_of, url_of

# Requests that one site may have open.
OPEN_WITH_RATE, OPEN_WITHOUT_RATE = 4, 16
NO_DOCUMENT = "not a page or a document"
_PERMANENT, _GONE = (301, 308), (404, 410)


class Crawler:
    _tasks: asyncio.TaskGroup

    def __init__(
        self,
        plan: CrawlPlan,
        tell: Callable[[Visit], None],
        room: Callable[[], Awaitable[None]],
    ) -> None:
        self._scope, self._options, self._stored = plan.scope, plan.options, plan.stored
        self._tell, self._room = tell, room
        self._contents = set(plan.stored.values()) - {""}
        self._state, self._frontier = CrawlState(plan.state_file, plan.scope), Frontier(plan.options)
        downloads = Downloads(plan.options, plan.scope.logins)
        self._robots = Robots(downloads, plan.scope)
        self._visitor = _Visitor(plan, self._state, downloads, self._robots)
        self._working: Counter[str] = Counter()  # tasks, by site
        self._followed: set[str] = set()

    async def crawl(self) -> None:
        async with asyncio.TaskGroup() as self._tasks:
            for address in self._scope.starts:
                self._add(QueuedUrl(url_of(address), address), 0)
        # Nothing links to these now. Their links are left, or each crawl would go further into a trap.
        self._frontier.is_closed = True
        async with asyncio.TaskGroup() as self._tasks:
            for url in self._stored:
                self._add(QueuedUrl(url, url), self._options.max_depth)

    async def refetch(self, urls: Iterable[str]) -> None:
        async def work(waiting: Iterable[str]) -> None:
            for url in waiting:
                await self._room()
                if page := await self._page(QueuedUrl(url, url), afresh=True):
                    self._tell(page.visit)

        shared = iter(urls)
        await asyncio.gather(*(work(shared) for _ in range(OPEN_WITH_RATE)))

    def limits_met(self) -> list[str]:
        return [
            f"{limit} left out some URLs, such as {url}" for limit, url in self._frontier.limits_met.items()
        ]

    def _add(self, queued: QueuedUrl, depth: int) -> None:
        if queued.url in self._frontier.depths or not self._frontier.add(queued, depth):
            return
        if (root := root_of(queued.url)) not in self._working and self._options.max_depth:
            self._tasks.create_task(self._read_sitemaps(root))
        if self._working[root] < (OPEN_WITH_RATE if self._options.rate else OPEN_WITHOUT_RATE):
            self._working[root] += 1
            self._tasks.create_task(self._work(root))

    async def _read_sitemaps(self, root: str) -> None:
        async for address in self._robots.listed(root):
            if not has_unwanted_name(address):
                self._follow([(QueuedUrl(url_of(address), address), 1)])

    async def _work(self, root: str) -> None:
        while queued := self._frontier.take(root):
            await self._room()
            if page := await self._page(queued):
                self._tell(page.visit._replace(referrer=queued.referrer))
                if page.visit.target or (page.links and self._frontier.may_follow(page.visit)):
                    self._followed.add(queued.url)
                    self._follow(self._leads(queued, page))
        self._working[root] -= 1

    def _follow(self, leads: list[tuple[QueuedUrl, int]]) -> None:
        """Pages answer in any order, so a shorter way to one may be found late. Its links then gain too."""
        depths = self._frontier.depths
        for queued, depth in leads:
            if queued.url not in depths:
                if self._scope.covers(queued.url) and not self._scope.excludes(queued.url):
                    self._add(queued, depth)
            elif depth < depths[queued.url]:
                depths[queued.url] = depth
                if queued.url in self._followed and (page := self._state.page(queued.url)):
                    leads += self._leads(queued, page)

    def _leads(self, queued: QueuedUrl, page: VisitedPage) -> list[tuple[QueuedUrl, int]]:
        depths, depth = self._frontier.depths, self._frontier.depths[queued.url]
        leads = [
            (QueuedUrl(url, address, queued.url), depth + 1)
            for address in page.links
            if depths.get(url := url_of(address), depth + 2) > depth + 1
        ]
        if (target := page.visit.target) and queued.hops < MAX_HOPS and not has_unwanted_name(target):
            leads.insert(0, (QueuedUrl(url_of(target), target, queued.url, queued.hops + 1), depth))
        return leads

    async def _page(self, queued: QueuedUrl, *, afresh: bool = False) -> VisitedPage | None:
        """None where the crawl has had its share of pages."""
        try:
            if not await self._robots.allows(queued.address, queued.url):
                return VisitedPage(Visit(queued.url, "withdrawn", FORBIDDEN))
            if not afresh and not self._frontier.spend(queued):
                return None
            last = None if afresh else self._remembered(queued.url)
            if last and last.finished:
                return last
            page = await self._visitor.visit(queued, last if last and last.visit.kind == "same" else None)
        except NoAnswer as error:
            return VisitedPage(
                Visit(queued.url, "unchecked" if isinstance(error, GivenUp) else "failed", str(error))
            )
        except (ValueError, LookupError, RecursionError) as error:  # one odd answer must not end every crawl
            return VisitedPage(Visit(queued.url, "failed", f"unexpected {type(error).__name__}: {error}"))
        if page.visit.kind != "failed":
            self._state.remember(page._replace(visit=page.visit._replace(path="", size=0, sheets=())))
        return page

    def _remembered(self, url: str) -> VisitedPage | None:
        """The last visit, if the store agrees with it. Nothing is removed on the word of an earlier run."""
        if not (page := self._state.page(url)):
            return None
        if page.visit.kind not in ("content", "same"):
            return None if url in self._stored else page
        content = page.visit.content_hash
        is_held = self._stored[url] == content if url in self._stored else content in self._contents
        return (
            page._replace(visit=page.visit._replace(kind="same"))
            if is_held and self._scope.wants(url)
            else None
        )


class _Visitor:
    """One URL: the request for it, and what the answer means."""

    def __init__(self, plan: CrawlPlan, state: CrawlState, downloads: Downloads, robots: Robots) -> None:
        self._scope, self._encoding = plan.scope, plan.encoding
        self._downloads, self._robots = downloads, robots
        self._sheets = SiteSheets(plan, state, downloads, robots)
        self._places = (Path(plan.spool, str(number)) for number in count())

    async def visit(self, queued: QueuedUrl, held: VisitedPage | None) -> VisitedPage:
        """`held` is the last visit, where the store has its content. Raises NoAnswer."""
        if held and [*(await self._sheets.of(held.visit.sheet_links)).hashes] != [*held.visit.sheet_hashes]:
            held = None
        headers = conditions(held.etag, held.visit.last_modified) if held else {}
        unwanted = is_unwanted if self._scope.wants(queued.url) else is_no_page
        response = await self._answer(queued, headers, unwanted)
        status = response.status
        if status in REDIRECTS:
            return _moved(queued, address_of(response.location, queued.address), status in _PERMANENT)
        if status == 304 and held and headers:
            return _obeying(held._replace(visit=held.visit._replace(kind="same")), response, PageLinks())
        if status not in (200, 203):
            cause = f"HTTP {status} {responses.get(status, '')}".strip()
            return VisitedPage(Visit(queued.url, "gone" if status in _GONE else "failed", cause))
        if unwanted(response):
            return VisitedPage(Visit(queued.url, "passed", NO_DOCUMENT))
        if not response.body:
            raise NoAnswer("empty: the answer has no bytes")
        page = self._read(queued, response)
        if page.visit.kind == "content" and page.visit.path.endswith(".html"):
            return page._replace(visit=await self._with_sheets(page.visit, response, queued.address))
        return page

    async def _with_sheets(self, visit: Visit, response: HttpResponse, address: str) -> Visit:
        base, written = sheet_links(
            response.body, ReadOptions(encoding=self._encoding, charset=visit.charset)
        )
        found = await self._sheets.of(links := addressed(written, address_of(base, address) or address))
        visit = visit._replace(content_hash=found.content_hash(visit.content_hash))
        return visit._replace(sheet_links=links, sheet_hashes=found.hashes, sheets=found.files)

    async def _answer(self, queued: QueuedUrl, headers: dict[str, str], unwanted: Unwanted) -> HttpResponse:
        """A server may insist on its own spelling of a URL, as with a session in it."""
        address, root = queued.address, root_of(queued.url)
        for _ in range(MAX_HOPS):
            response = await self._downloads.get(address, headers, unwanted)
            location = response.location.partition("#")[0]
            target = address_of(location, address) if response.status in REDIRECTS else None
            if not target or url_of(target) != queued.url:
                return response
            spelling = urljoin(address, location)
            if spelling == address or not spelling.startswith(f"{root}/"):
                break
            if not await self._robots.allows(address := spelling):
                break
        raise NoAnswer("it redirects to itself")

    def _read(self, queued: QueuedUrl, response: HttpResponse) -> VisitedPage:
        body, charset = response.body, response.charset
        if not (spooled := spool(response, queued.url, next(self._places))):
            return VisitedPage(Visit(queued.url, "passed", NO_DOCUMENT))
        options = ReadOptions(encoding=self._encoding, charset=charset)
        found = find_links(body, queued.address, options) if spooled.path.suffix == ".html" else PageLinks()
        visit = Visit(
            queued.url,
            "content" if self._scope.wants(queued.url) else "passed",
            content_hash=hashlib.sha256(body).hexdigest(),
            path=str(spooled.path),
            size=len(body),
            name=spooled.name,
            charset=charset,
            last_modified=response.header("Last-Modified"),
        )
        if found.redirect and url_of(found.redirect) != queued.url:
            visit = visit._replace(kind="moved", target=found.redirect)
        return _obeying(VisitedPage(visit, response.header("ETag"), found.links), response, found)


def _moved(queued: QueuedUrl, target: str | None, permanent: bool) -> VisitedPage:
    if not target:
        raise NoAnswer("it redirects to no web page")
    return VisitedPage(Visit(queued.url, "moved", target=target, permanent=permanent))


def _obeying(page: VisitedPage, response: HttpResponse, found: PageLinks) -> VisitedPage:
    directives = found.directives | header_directives(response.headers.get("x-robots-tag", ()))
    if "noindex" in directives and page.visit.kind in ("content", "same"):
        page = page._replace(visit=page.visit._replace(kind="withdrawn", cause="noindex"))
    return page._replace(links=()) if "nofollow" in directives else page
