"""A site's robots.txt, by RFC 9309, and its sitemaps."""

import asyncio
import gzip
import zlib
from collections.abc import AsyncIterator
from io import BytesIO
from urllib.parse import urljoin

from lxml import etree
from protego import Protego

from chunkwright.sources.site.downloads import SITEMAP_BYTES, Downloads, GivenUp, NoAnswer
from chunkwright.sources.site.links import AGENT
from chunkwright.sources.site.urls import Scope, address_of, root_of

REDIRECTS = (301, 302, 303, 307, 308)
MAX_HOPS = 10
MAX_SITEMAPS = 500  # in one crawl
_ROBOTS_BYTES = 512_000  # as the standard has it


class Robots:
    def __init__(self, downloads: Downloads, scope: Scope) -> None:
        self._downloads, self._scope = downloads, scope
        self._rules: dict[str, asyncio.Task[Protego | str]] = {}
        self._sitemaps: set[str] = set()

    async def allows(self, *addresses: str) -> bool:
        """They are of one site. Raises GivenUp where its rules cannot be known."""
        rules = await self._of(root_of(addresses[0]))
        return all(rules.can_fetch(address, AGENT) for address in set(addresses))

    async def listed(self, root: str) -> AsyncIterator[str]:
        """The addresses in the site's sitemaps. One that cannot be read lists nothing."""
        try:
            waiting = [f"{root}/sitemap.xml", *(await self._of(root)).sitemaps]
        except GivenUp:
            return
        while waiting and len(self._sitemaps) < MAX_SITEMAPS:
            address = address_of(waiting.pop(), root)
            if address and address not in self._sitemaps and self._scope.covers(address):
                self._sitemaps.add(address)
                is_index, entries = await self._sitemap(address)
                for entry in entries:
                    if is_index:
                        waiting.append(entry)
                    elif page := address_of(entry, address):
                        yield page

    async def _sitemap(self, address: str) -> tuple[bool, list[str]]:
        """A redirect counts as an index of one, so that its target meets the same checks."""
        try:
            if not await self.allows(address):
                return False, []
            response = await self._downloads.get(address)
            if response.status in REDIRECTS:
                return True, [urljoin(address, response.location)]
            return _entries(response.body) if response.status == 200 else (False, [])
        except (NoAnswer, etree.LxmlError, ValueError, OSError, EOFError, zlib.error):
            return False, []

    async def _of(self, root: str) -> Protego:
        if root not in self._rules:
            self._rules[root] = asyncio.create_task(self._fetch(root))
        if isinstance(rules := await self._rules[root], str):
            raise GivenUp(f"its robots.txt cannot be read ({rules})")
        return rules

    async def _fetch(self, root: str) -> Protego | str:
        address = f"{root}/robots.txt"
        for _ in range(MAX_HOPS):
            try:
                response = await self._downloads.get(address)
            except NoAnswer as error:
                return str(error)
            if response.status >= 500 or response.status == 429:
                return f"HTTP {response.status}"
            if response.status not in REDIRECTS:
                text = response.body[:_ROBOTS_BYTES] if response.status < 300 else b""
                rules = Protego.parse(text.decode("utf-8-sig", "replace"))
                self._downloads.slow_down(root, rules.crawl_delay(AGENT) or 0)
                return rules
            target = address_of(response.location, address)
            if not target or not self._scope.covers(target):
                return f"it redirects to {target or 'no web page'}, outside the crawl; see --domain"
            address = target
        return Protego.parse("")  # the standard takes endless redirects for no file


def _entries(sitemap: bytes) -> tuple[bool, list[str]]:
    if sitemap.startswith(b"\x1f\x8b"):
        sitemap = gzip.GzipFile(fileobj=BytesIO(sitemap)).read(SITEMAP_BYTES)
    is_index, entries = False, []
    content, tags = BytesIO(sitemap.lstrip()), ("{*}url", "{*}sitemap")
    for _, entry in etree.iterparse(content, tag=tags, recover=True, resolve_entities=False):
        is_index = entry.tag.endswith("sitemap")
        entries.append(entry.findtext("{*}loc") or "")
        entry.clear()
    return is_index, list(filter(None, entries))
