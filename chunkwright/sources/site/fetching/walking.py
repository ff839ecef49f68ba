"""The crawl: from the start pages and sitemaps along the links, and then what the store has besides."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable

from chunkwright.sources.site.fetching.downloads import Downloads, GivenUp, NoAnswer
from chunkwright.sources.site.fetching.frontier import Frontier, Job
from chunkwright.sources.site.fetching.kinds import has_unwanted_name
from chunkwright.sources.site.fetching.robots import MAX_HOPS, Robots
from chunkwright.sources.site.fetching.visiting import Visitor
from chunkwright.sources.site.messages import FORBIDDEN, Orders, Visit
from chunkwright.sources.site.state import Page, State
from chunkwright.sources.site.urls import root_of, url_of

# Requests that one site may have open, with the rate limited and lifted.
POLITELY, FLAT_OUT = 4, 16


class Walker:
    _tasks: asyncio.TaskGroup

    def __init__(
        self,
        orders: Orders,
        downloads: Downloads,
        tell: Callable[[Visit], None],
        room: Callable[[], Awaitable[None]],
    ) -> None:
        self._scope, self._bounds, self._stored = orders.scope, orders.bounds, orders.stored
        self._tell, self._room = tell, room
        self._contents = set(orders.stored.values()) - {""}
        self._state, self._frontier = State(orders.state_file, orders.scope), Frontier(orders.bounds)
        self._robots = Robots(downloads, orders.scope)
        self._visitor = Visitor(orders, downloads, self._robots)
        self._working: Counter[str] = Counter()  # tasks, by site
        self._followed: set[str] = set()

    async def crawl(self) -> None:
        async with asyncio.TaskGroup() as self._tasks:
            for address in self._scope.starts:
                self._add(Job(url_of(address), address), 0)
        # Nothing links to these now. Their links are left, or each crawl would go further into a trap.
        self._frontier.is_closed = True
        async with asyncio.TaskGroup() as self._tasks:
            for url in self._stored:
                self._add(Job(url, url), self._bounds.max_depth)

    async def again(self, urls: Iterable[str]) -> None:
        async def work(waiting: Iterable[str]) -> None:
            for url in waiting:
                await self._room()
                if page := await self._page(Job(url, url), afresh=True):
                    self._tell(page.visit)

        shared = iter(urls)
        await asyncio.gather(*(work(shared) for _ in range(POLITELY)))

    def limits_met(self) -> list[str]:
        return [
            f"{limit} left out some URLs, such as {url}" for limit, url in self._frontier.limits_met.items()
        ]

    def _add(self, job: Job, depth: int) -> None:
        if job.url in self._frontier.depths or not self._frontier.add(job, depth):
            return
        if (root := root_of(job.url)) not in self._working and self._bounds.max_depth:
            self._tasks.create_task(self._read_sitemaps(root))
        if self._working[root] < (POLITELY if self._bounds.rate else FLAT_OUT):
            self._working[root] += 1
            self._tasks.create_task(self._work(root))

    async def _read_sitemaps(self, root: str) -> None:
        async for address in self._robots.listed(root):
            if not has_unwanted_name(address):
                self._follow([(Job(url_of(address), address), 1)])

    async def _work(self, root: str) -> None:
        while job := self._frontier.take(root):
            await self._room()
            if page := await self._page(job):
                self._tell(page.visit._replace(referrer=job.referrer))
                if page.visit.target or (page.links and self._frontier.may_follow(page.visit)):
                    self._followed.add(job.url)
                    self._follow(self._leads(job, page))
        self._working[root] -= 1

    def _follow(self, leads: list[tuple[Job, int]]) -> None:
        """Pages answer in any order, so a shorter way to one may be found late. Its links then gain too."""
        depths = self._frontier.depths
        for job, depth in leads:
            if job.url not in depths:
                if self._scope.covers(job.url) and not self._scope.excludes(job.url):
                    self._add(job, depth)
            elif depth < depths[job.url]:
                depths[job.url] = depth
                if job.url in self._followed and (page := self._state.page(job.url)):
                    leads += self._leads(job, page)

    def _leads(self, job: Job, page: Page) -> list[tuple[Job, int]]:
        depths, depth = self._frontier.depths, self._frontier.depths[job.url]
        leads = [
            (Job(url, address, job.url), depth + 1)
            for address in page.links
            if depths.get(url := url_of(address), depth + 2) > depth + 1
        ]
        if (target := page.visit.target) and job.hops < MAX_HOPS and not has_unwanted_name(target):
            leads.insert(0, (Job(url_of(target), target, job.url, job.hops + 1), depth))
        return leads

    async def _page(self, job: Job, *, afresh: bool = False) -> Page | None:
        """None where the crawl has had its share of pages."""
        try:
            if not await self._robots.allows(job.address, job.url):
                return Page(Visit(job.url, "withdrawn", FORBIDDEN))
            if not afresh and not self._frontier.spend(job):
                return None
            last = None if afresh else self._remembered(job.url)
            if last and last.finished:
                return last
            page = await self._visitor.visit(job, last if last and last.visit.kind == "same" else None)
        except NoAnswer as error:
            return Page(Visit(job.url, "unchecked" if isinstance(error, GivenUp) else "failed", str(error)))
        except (ValueError, LookupError, RecursionError) as error:  # one odd answer must not end every crawl
            return Page(Visit(job.url, "failed", f"unexpected {type(error).__name__}: {error}"))
        if page.visit.kind != "failed":
            self._state.remember(page._replace(visit=page.visit._replace(path="", size=0)))
        return page

    def _remembered(self, url: str) -> Page | None:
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
