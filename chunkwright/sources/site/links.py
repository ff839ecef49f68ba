"""What a page tells a crawler: its links, and whether to index it and follow them."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from time import thread_time
from typing import NamedTuple

from lxml import etree

from chunkwright.ingest.decoding import encoding_of
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.sources.site.downloads import NoAnswer
from chunkwright.sources.site.responses import has_unwanted_name
from chunkwright.sources.site.urls import address_of, root_of

AGENT = "chunkwright"
# Of processor time for one page, during which nothing else is fetched. An ordinary one takes a millisecond.
MAX_SECONDS = 10
_PIECE = 1024  # bytes that are parsed between looks at the clock
_LINK_ATTRIBUTES = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_REFRESH = re.compile(r"\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_FOR_AN_AGENT = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)")
_address = lru_cache(maxsize=2048)(address_of)  # every page repeats its site's menus


class PageLinks(NamedTuple):
    links: tuple[str, ...] = ()
    directives: frozenset[str] = frozenset()
    redirect: str | None = None  # a refresh without delay


class _Tags:
    """Hears the tags and builds no tree, which for a page of deeply nested ones could take hours."""

    def __init__(self) -> None:
        self.base: str | None = None
        self.links: list[str] = []
        self.rules: list[str] = []
        self.redirect: str | None = None
        self._open = {"noscript": 0, "template": 0}

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in self._open:
            self._open[tag] += 1
        elif self._open["template"]:
            return
        elif tag == "base" and self.base is None:
            self.base = attributes.get("href")
        elif tag == "meta" and not self._open["noscript"]:  # that one leads to "please turn on scripts"
            self._meta(attributes)
        elif (name := _LINK_ATTRIBUTES.get(tag, "")) in attributes and (
            "nofollow" not in attributes.get("rel", "").lower()
        ):
            self.links.append(attributes[name])

    def end(self, tag: str) -> None:
        if self._open.get(tag):
            self._open[tag] -= 1

    def close(self) -> None:
        pass

    def _meta(self, attributes: Mapping[str, str]) -> None:
        content = attributes.get("content", "")
        if attributes.get("name", "").lower() in ("robots", AGENT):
            self.rules.append(content)
        elif attributes.get("http-equiv", "").lower() == "refresh" and (refresh := _REFRESH.match(content)):
            self.links.append(refresh[2])
            if not refresh[1].strip("0."):
                self.redirect = refresh[2]


def find_links(body: bytes, address: str, options: ReadOptions) -> PageLinks:
    """Raises NoAnswer for a page that takes too long."""
    markup, encoding = _decoded(body, options)
    tags, deadline = _Tags(), thread_time() + MAX_SECONDS

    def check_time() -> None:
        if thread_time() > deadline:
            raise NoAnswer(f"too complex: finding its links takes over {MAX_SECONDS} seconds")

    parser = etree.HTMLParser(target=tags, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    for start in range(0, len(markup), _PIECE):
        parser.feed(markup[start : start + _PIECE])
        check_time()
    parser.feed(b" ")  # it refuses to close on nothing
    parser.close()
    base = (tags.base and address_of(tags.base, address, encoding)) or address
    root = root_of(base)

    def resolved(link: str) -> str | None:
        check_time()
        return _address(link, root if link.startswith(("/", "http://", "https://")) else base, encoding)

    links = dict.fromkeys(map(resolved, tags.links))
    wanted = tuple(link for link in links if link and not has_unwanted_name(link))
    return PageLinks(wanted, _directives(tags.rules), tags.redirect and resolved(tags.redirect))


def header_directives(values: Iterable[str]) -> frozenset[str]:
    """Of X-Robots-Tag, whose value may begin with the crawler that it is meant for."""
    rules = []
    for value in map(str.lower, values):
        if not (addressed := _FOR_AN_AGENT.match(value)):
            rules.append(value)
        elif addressed[1] == AGENT:
            rules.append(addressed[2])
    return _directives(rules)


def _directives(rules: Iterable[str]) -> frozenset[str]:
    # In "max-image-preview: none", the last word is a value.
    words = frozenset(re.split(r"[\s,;]+", re.sub(r"\s*:\s*", ":", ",".join(rules).lower())))
    return words | {"noindex", "nofollow"} if "none" in words else words


def _decoded(body: bytes, options: ReadOptions) -> tuple[bytes, str]:
    """The markup in UTF-8, and the encoding of its links' queries."""
    try:
        encoding = encoding_of(body, options, is_page=True)
    except ReadError:  # its reader reports the page, and a query's bytes pass through this one unchanged
        encoding = "latin-1"
    markup = body.decode(encoding, "replace").encode(errors="replace")
    return markup, "utf-8" if encoding.startswith("utf") else encoding
