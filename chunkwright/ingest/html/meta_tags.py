"""What a page tells programs about itself, in meta tags and JSON-LD."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.html.dom import attribute, spaced

_AUTHORS = ("author", "article:author", "dc.creator", "dcterms.creator", "citation_author")
_DATES = (
    "pubdate", "article:published_time", "publishdate", "firstpublishedtime", "dcterms.issued",
    "dc.date.issued", "dcterms.created", "dc.date", "dcterms.date", "citation_publication_date", "date",
)  # fmt: skip
_PAGE_TYPE = re.compile(r"Article|Posting|Report|WebPage")


class MetaTags(NamedTuple):
    title: str
    site: str
    author: str
    source: str  # the office that the text came from
    dates: list[str]  # as written, the most trusted first


def read_meta_tags(page: LexborHTMLParser) -> MetaTags:
    tags: dict[str, str] = {}
    for meta in page.css("meta[content]"):
        if content := spaced(attribute(meta, "content")):
            tags.setdefault((attribute(meta, "name") or attribute(meta, "property")).lower(), content)
    things = [
        thing for script in page.css('script[type="application/ld+json"]') for thing in _things(script.text())
    ]
    described = [thing for thing in things if _PAGE_TYPE.search(str(thing.get("@type")))]
    # An article says more than the web page that holds it. Several articles are a list of other pages.
    articles = [thing for thing in described if "WebPage" not in str(thing["@type"])] or described
    own = articles[0] if len(articles) == 1 else {}
    authors = [_names(own.get("author"), things), *(tags.get(name, "") for name in _AUTHORS)]
    dates = [_text(own.get("datePublished")), *(tags.get(name, "") for name in _DATES)]
    return MetaTags(
        tags.get("articletitle") or _text(own.get("headline")) or tags.get("og:title", ""),
        tags.get("sitename") or tags.get("og:site_name", ""),
        next((author for author in authors if author and "://" not in author), ""),
        tags.get("contentsource", ""),
        list(filter(None, dates)),
    )


def _things(script: str) -> Iterator[dict[str, Any]]:
    try:
        found = json.loads(script, strict=False)
    except (ValueError, RecursionError):  # a browser shows the page all the same
        return
    for thing in _objects(found):
        yield thing
        yield from _objects(thing.get("@graph"))


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _names(author: object, things: list[dict[str, Any]]) -> str:
    if isinstance(author, list):
        return ", ".join(filter(None, (_names(each, things) for each in author)))
    if isinstance(author, dict):
        same = [thing for thing in things if "@id" in author and thing.get("@id") == author["@id"]]
        return next(filter(None, (_text(each.get("name")) for each in (author, *same))), "")
    return _text(author)


def _text(value: object) -> str:
    return spaced(unescape(value)).encode(errors="replace").decode() if isinstance(value, str) else ""
