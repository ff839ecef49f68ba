"""The style sheets of a crawl's pages. Each is asked for once, and waits in the spool until the end."""

import asyncio
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from chunkwright.ingest.style_sheets import MAX_SHEET_BYTES, MAX_SHEETS, LinkedSheets, sheet_facts
from chunkwright.model.chunk import digest
from chunkwright.sources.site.downloads import TRANSIENT, Downloads, NoAnswer, TooLarge
from chunkwright.sources.site.responses import conditions
from chunkwright.sources.site.robots import MAX_HOPS, REDIRECTS, Robots
from chunkwright.sources.site.state import CrawlPlan, CrawlState, HeldSheet
from chunkwright.sources.site.urls import address_of, url_of

SheetLinks = list[tuple[str, str]]  # each as it is written, and its address


class _Fetched(NamedTuple):
    file: str
    hashed: str
    imports: SheetLinks


def addressed(links: Iterable[str], base: str) -> SheetLinks:
    return [(link, address) for link in links if (address := address_of(link, base))]


class SiteSheets:
    def __init__(self, plan: CrawlPlan, state: CrawlState, downloads: Downloads, robots: Robots) -> None:
        self._scope, self._spool = plan.scope, plan.spool
        self._state, self._downloads, self._robots = state, downloads, robots
        self._fetched: dict[str, asyncio.Task[_Fetched | None]] = {}

    async def of(self, links: Iterable[tuple[str, str]]) -> LinkedSheets:
        """Raises NoAnswer where one fails for now, for the page would be stored with what that hides."""
        waiting, files, hashes, seen = [("", *link) for link in links], [], [], set()
        for referrer, link, address in waiting:
            if address not in self._fetched:
                self._fetched[address] = asyncio.create_task(self._fetch(address))
            if sheet := await self._fetched[address]:
                files.append((referrer, link, sheet.file))
                hashes.append(sheet.hashed)
                imported = [] if address in seen else sheet.imports
                waiting += [(sheet.file, *each) for each in imported[: MAX_SHEETS - len(waiting)]]
                seen.add(address)
        return LinkedSheets(tuple(files), tuple(hashes))

    async def _fetch(self, address: str | None) -> _Fetched | None:
        for _ in range(MAX_HOPS):
            if not address or not self._scope.covers(address) or self._scope.excludes(address):
                return None
            sheet = self._state.sheet(address)
            try:
                if not await self._robots.allows(address):
                    return None
                headers = conditions(sheet.etag, sheet.last_modified) if sheet else {}
                response = await self._downloads.get(address, headers, lambda r: "html" in r.media_type)
                if response.status in TRANSIENT:
                    raise NoAnswer(f"HTTP {response.status}")
            except NoAnswer as error:
                if sheet or isinstance(error, TooLarge):
                    break
                raise type(error)(f"its style sheet {url_of(address)} failed: {error}") from error
            if response.status in REDIRECTS:
                address, sheet = address_of(response.location, address), None
                continue
            if response.status in (404, 410):
                return None
            if response.status in (200, 203) and "html" not in response.media_type:
                sheet = HeldSheet(response.header("ETag"), response.header("Last-Modified"), response.body)
            break
        # After a failure the last copy serves.
        if not address or not sheet or len(sheet.content) > MAX_SHEET_BYTES:
            return None
        self._state.remember_sheet(address, sheet)
        hashed, links = sheet_facts(sheet.content)
        imports = addressed(links, address)
        if not (file := Path(self._spool, f"{digest(hashed, imports)}.css")).exists():
            file.write_bytes(sheet.content)
        return _Fetched(str(file), hashed, imports)
