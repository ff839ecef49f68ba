"""A page's own title, without the name of its site."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from chunkwright.ingest.html.dom import ancestors, spaced
from chunkwright.ingest.html.roles import landmark, named, names

_SEPARATOR = re.compile(r"\s+[-–—:·»/]+\s+|\s*[|｜]\s*|(?<=[^\0-\x7f])[-_]+|[-_]+(?=[^\0-\x7f])")
_ORGANISATION = re.compile(
    r".*(?:大[学學]|[学學][院校]|政府|公司|集团|[官门]户?网|网站|[新闻息]网)(?:\w{,8}[处部馆室局院]|)"
)
_HEADINGS = ("h1", "h2", "h3", "h4")
_MOST_SEPARATORS = 20
_MOST_CANDIDATES = 50


class Headline(NamedTuple):
    element: LexborNode
    text: str
    site_names: frozenset[str]  # the other parts of <title>


def find_headline(nodes: Sequence[LexborNode], titles: Sequence[str]) -> Headline | None:
    """The element that shows one of the titles, or their beginning or end up to a separator."""
    parts = {part for title in titles for part in _parts(title)}
    best: Headline | None = None
    best_rank = (False, False)
    for element, text in islice(_showing(nodes, parts), _MOST_CANDIDATES):
        around = [element, *ancestors(element)]
        heading = next((outer for outer in around if outer.tag in _HEADINGS), None)
        if not heading and any(outer.tag in ("a", "li", "option") for outer in around):
            continue
        in_article = any(outer.tag in ("article", "main") for outer in around)
        reasons = {landmark(outer) or named(outer) for outer in around[:-3]} - {None}
        if reasons - {"header"} or (reasons and not in_article and not (heading and _opens(text, titles))):
            continue
        is_marked = heading is not None or any("tit" in names(outer) for outer in around[:2])
        rank = (not reasons or in_article, is_marked)
        # The site's name stands above the page's title, whichever comes first in <title>.
        if best is None or rank > best_rank or (rank == best_rank and _outdoes(text, best.text)):
            others = frozenset(
                part for title in titles for part in _SEPARATOR.split(title) if part not in text
            )
            best, best_rank = Headline(heading or element, text, others), rank
    return best


def shown_title(text: str) -> str:
    return spaced(text).rstrip("¶#§ ")  # the mark of a link to the heading


def without_site(title: str, site: str, furniture: str) -> str:
    """A part is dropped only where it is known to name the site, since titles have dashes too."""

    def is_site(part: str) -> bool:
        return part == site or (len(part) > 1 and part in furniture) or bool(_ORGANISATION.fullmatch(part))

    cuts = list(_SEPARATOR.finditer(title))[:_MOST_SEPARATORS]
    end = len(title)
    for cut in reversed(cuts):
        if not cut.start() or not is_site(title[cut.end() : end]):
            break
        end = cut.start()
    if cuts and end == len(title) and is_site(title[: cuts[0].start()]):
        return title[cuts[0].end() :] or title
    return title[:end]


def _showing(nodes: Sequence[LexborNode], parts: set[str]) -> Iterator[tuple[LexborNode, str]]:
    initials = {part[0] for part in parts}  # rule out most texts cheaply
    for node in nodes if parts else ():
        if (is_text := node.is_text_node) or node.tag in _HEADINGS:
            text = (node.text_content or node.text()).lstrip()
            is_shown = text[:1] in initials and (text := shown_title(text)) in parts
            if is_shown and (element := node.parent if is_text else node):
                yield element, text


def _parts(title: str) -> Iterator[str]:
    cuts = list(_SEPARATOR.finditer(title))[:_MOST_SEPARATORS]
    parts = (title, *(title[: cut.start()] for cut in cuts), *(title[cut.end() :] for cut in cuts))
    return filter(None, parts)


def _opens(text: str, titles: Sequence[str]) -> bool:
    return any(title.startswith(text) for title in titles)


def _outdoes(text: str, earlier: str) -> bool:
    """A later heading does, unless it repeats the earlier one, or is less than half as long."""
    return text not in earlier and (2 * len(text) > len(earlier) or bool(_ORGANISATION.fullmatch(earlier)))
