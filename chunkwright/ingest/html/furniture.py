"""The parts of a page that belong to its site: navigation, banners, footers and sidebars."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chunkwright.ingest.html.styles import attribute
from chunkwright.model.document import AsideReason

_NAVIGATION = ("nav", "navigation", "menu", "menubar", "search")
_LANDMARKS: dict[str, AsideReason] = {
    **dict.fromkeys(("header", "banner"), "header"),
    **dict.fromkeys(("footer", "contentinfo"), "footer"),
    **dict.fromkeys(("aside", "complementary"), "margin"),
}
_SITE = r"(?:(?:site|page|main|top|global|left|right|side|sub)[-_]?)?"
_WRAPPER = r"(?:[-_]?(?:bar|box|wrap|wrapper|container|inner|list))?\d*"
_NAMES: dict[AsideReason, re.Pattern[str]] = {
    "navigation": re.compile(
        rf"{_SITE}(?:nav|navigation|menu|breadcrumbs?|crumbs?|pagination|share){_WRAPPER}"
    ),
    "header": re.compile(rf"{_SITE}(?:header|masthead|topbar){_WRAPPER}"),
    "footer": re.compile(rf"{_SITE}(?:footer|foot|copyright){_WRAPPER}"),
    "margin": re.compile(rf"{_SITE}(?:sidebar|advert|ads|cookie(?:[-_]\w+)?){_WRAPPER}"),
}
_CONTAINERS = ("div", "ul", "ol", "dl", "p", "section", "table", "td", "center")
_BREADCRUMBS = re.compile(r"(?:您?(?:当前|现在|所在)的?位置|您的位置|You are here)\s*[:：].{,100}$")
_COPYRIGHT = re.compile(r"(?:版权所有|版權所有|(?:Copyright\s*)?©).{,160}$", re.IGNORECASE)
_ATTACHMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|wps|zip|rar)(?:$|[?#])", re.IGNORECASE)
_OWNERS = ("section", "blockquote", "figure")  # of a header or footer that is not the site's
_FEWEST_MENU_LINKS = 3
_LINKED_SHARE_OF_MENU = 0.9


class Furniture:
    def __init__(self, page: LexborHTMLParser):
        self._letters = _letters(page.body) if page.body else 0
        mains = [main for main in page.css("main:not([hidden]), [role=main]") if _letters(main)]
        headings = page.css("h1")
        if mains and len(headings) == 1:
            mains += headings
        self._mains = {main.mem_id for main in mains}
        self._around_main = {outer.mem_id for main in mains for outer in _ancestors(main)} - self._mains
        self._around_heading = {outer.mem_id for h1 in headings[-1:] for outer in _ancestors(h1)}

    def reason(self, node: LexborNode) -> AsideReason | None:
        if node.mem_id in self._mains or node.mem_id in self._around_main:
            return None
        kind = attribute(node, "role") or node.tag or ""
        if kind in _NAVIGATION or node.tag == "button":
            return "navigation"
        outside_main = self._is_outside_main(node)
        if not outside_main and kind not in _LANDMARKS and node.tag not in _CONTAINERS:
            return None
        # An article's own header, footer and asides hold its title, its signature and its notes.
        if any(outer.mem_id in self._mains or outer.tag == "article" for outer in _ancestors(node)):
            return "navigation" if self._guess(node, by_name_only=True) == "navigation" else None
        if outside_main:
            return _LANDMARKS.get(kind) or self._guess(node) or "margin"
        if node.mem_id in self._around_heading:
            return None
        if kind in _LANDMARKS:
            return None if node.parent and node.parent.tag in _OWNERS else _LANDMARKS[kind]
        return self._guess(node)

    def _is_outside_main(self, node: LexborNode) -> bool:
        return node.parent is not None and node.parent.mem_id in self._around_main

    def _guess(self, node: LexborNode, by_name_only: bool = False) -> AsideReason | None:
        """Whatever it looks like, what holds most of the text is what the page is for."""
        names = f"{attribute(node, 'id')} {attribute(node, 'class')}".lower().split()
        reason = next((why for why, usual in _NAMES.items() if any(map(usual.fullmatch, names))), None)
        if not reason and not by_name_only:
            reason = _by_content(node)
        return reason if reason and 2 * _letters(node) < self._letters else None


def _by_content(node: LexborNode) -> AsideReason | None:
    text = " ".join(node.text().split())
    if _BREADCRUMBS.match(text) and len(node.css("p, div, td")) <= 1:
        return "navigation"
    if _COPYRIGHT.match(text) and len(node.css("p, div, td")) <= 1:
        return "footer"
    links = [link for link in node.css("a[href]") if not _ATTACHMENT.search(attribute(link, "href"))]
    if len(links) >= _FEWEST_MENU_LINKS and sum(map(_letters, links)) > _LINKED_SHARE_OF_MENU * _letters(
        node
    ):
        return "navigation"
    return None


def _letters(node: LexborNode) -> int:
    return sum(map(str.isalnum, node.text()))


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    outer = node.parent
    while outer is not None:
        yield outer
        outer = outer.parent
