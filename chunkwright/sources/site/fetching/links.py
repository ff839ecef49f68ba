"""What a page tells a crawler: its links, and whether to index it and follow them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.decoding import encoding_of
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.sources.site.fetching.kinds import has_unwanted_name
from chunkwright.sources.site.urls import address_of, root_of

AGENT = "chunkwright"
_REFRESH = re.compile(r"\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_FOR_AN_AGENT = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)")
_address = lru_cache(maxsize=2048)(address_of)  # every page repeats its site's menus


class Signs(NamedTuple):
    links: tuple[str, ...] = ()
    directives: frozenset[str] = frozenset()
    redirect: str | None = None  # a refresh without delay


def read_signs(body: bytes, address: str, charset: str) -> Signs:
    markup, encoding = _decoded(body, charset)
    page = LexborHTMLParser(markup, scripting=True)
    stated = page.css_first("base[href]")
    base = (address_of(stated.attributes["href"] or "", address, encoding) if stated else None) or address
    root = root_of(base)

    def resolved(link: str) -> str | None:
        return _address(link, root if link.startswith(("/", "http://", "https://")) else base, encoding)

    links, rules, redirect = [], [], None
    for node in page.css("a[href], area[href], frame[src], iframe[src], meta[content]"):
        attributes = node.attributes
        if node.tag != "meta":
            if "nofollow" not in (attributes.get("rel") or "").lower():
                links.append(resolved(attributes.get("href") or attributes.get("src") or ""))
        elif (attributes.get("name") or "").lower() in ("robots", AGENT):
            rules.append(attributes["content"] or "")
        elif (attributes.get("http-equiv") or "").lower() == "refresh" and (
            refresh := _REFRESH.match(attributes["content"] or "")
        ):
            links.append(target := resolved(refresh[2]))
            redirect = redirect if refresh[1].strip("0.") else target
    wanted = (link for link in dict.fromkeys(links) if link and not has_unwanted_name(link))
    return Signs(tuple(wanted), _directives(rules), redirect)


def header_directives(values: Iterable[bytes]) -> frozenset[str]:
    """Of X-Robots-Tag, whose value may begin with the crawler that it is meant for."""
    rules = []
    for value in (raw.decode("latin-1").lower() for raw in values):
        if not (addressed := _FOR_AN_AGENT.match(value)):
            rules.append(value)
        elif addressed[1] == AGENT:
            rules.append(addressed[2])
    return _directives(rules)


def _directives(rules: Iterable[str]) -> frozenset[str]:
    # In "max-image-preview: none", the last word is a value.
    words = frozenset(re.split(r"[\s,;]+", re.sub(r"\s*:\s*", ":", ",".join(rules).lower())))
    return words | {"noindex", "nofollow"} if "none" in words else words


def _decoded(body: bytes, charset: str) -> tuple[str, str]:
    """The markup, and the encoding of its links' queries."""
    try:
        encoding = encoding_of(body, ReadOptions(charset=charset), is_page=True)
    except ReadError:  # its reader reports the page, and a query's bytes pass through this one unchanged
        encoding = "latin-1"
    return body.decode(encoding, "replace"), "utf-8" if encoding.startswith("utf") else encoding
