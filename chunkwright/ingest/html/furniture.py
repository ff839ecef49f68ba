"""The parts of a page that belong to its site: navigation, banners, footers and sidebars."""

from collections.abc import Iterable
from itertools import takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chunkwright.ingest.html.dom import ancestors, spaced
from chunkwright.ingest.html.furniture_text import is_breadcrumbs, is_footer
from chunkwright.ingest.html.link_lists import MainText
from chunkwright.ingest.html.roles import ARTICLE_BODIES, is_caption, landmark, named
from chunkwright.ingest.html.text_counts import TextCount, count_text, prose_letters
from chunkwright.ingest.html.titles import Headline
from chunkwright.model.blocks import AsideReason

_CONTAINERS = ("div", "ul", "ol", "dl", "p", "section", "table", "td", "center")
_OWNERS = ("section", "blockquote", "figure")  # of a header or footer that is not the site's
_MOST_LETTERS_OF_A_PHRASE = 300
_MOST_CELLS_OF_A_LAYOUT = 60


class Furniture:
    def __init__(self, page: LexborHTMLParser, nodes: list[LexborNode], headline: Headline | None):
        self._counts = counts = count_text(nodes)
        self._whole = counts[page.body.mem_id] if page.body else TextCount()
        mains = [main for main in page.css("main:not([hidden]), [role=main]") if counts[main.mem_id].letters]
        headings = page.css("h1")
        self._text = MainText(nodes, headline.element if headline else next(iter(headings), None))
        if mains and len(headings) == 1:
            mains += headings
        self._mains = {main.mem_id for main in mains}
        self._around_main = _around(mains) - self._mains
        self._own = self._mains | {article.mem_id for article in page.css("article")}
        self._own_letters = max((counts[key].letters for key in self._own), default=0)
        self._site_names = headline.site_names if headline else frozenset()
        above = list(ancestors(headline.element)) if headline else []
        self._around_heading = (
            {node.mem_id for node in (headline.element, *above)} if headline else _around(headings[-1:])
        )
        marked = {node.mem_id: node for node in page.css(ARTICLE_BODIES)}
        self.bodies = [node for node in marked.values() if not _around([node]) & marked.keys()]
        self._bodies = {body.mem_id for body in self.bodies}
        self._around_body = _around(self.bodies) if len(self.bodies) == 1 else set()
        # What holds both the title and the text is the article, and this lies around that.
        both = [outer for outer in above if outer.mem_id in self._around_body]
        self._around_article = {outer.mem_id for outer in both[1:]}

    def opens_article(self, node: LexborNode) -> bool:
        return node.mem_id in self._own or node.mem_id in self._bodies

    def arranges(self, table: LexborNode) -> bool:
        """Whether the table holds the article, however regular its grid."""
        if table.mem_id in self._around_body:
            return True
        if len(cells := table.css("td")) > _MOST_CELLS_OF_A_LAYOUT or table.css_first("th"):
            return False
        holds_title = table.mem_id in self._around_heading
        return any(
            self._by_content(cell) and (holds_title or not self._counts[cell.mem_id].is_links)
            for cell in cells
        )

    def reason(self, node: LexborNode, in_article: bool) -> AsideReason | None:
        key = node.mem_id
        if key in self._mains or key in self._around_main or key in self._around_body or key in self._bodies:
            return None
        stated = landmark(node)
        if stated == "navigation":
            return stated
        parent = node.parent.mem_id if node.parent else 0
        if parent in self._around_main and not in_article:
            return stated or self._guess(node) or "margin"
        if key in self._around_heading:
            return None
        # An article's own header, footer and asides hold its title, its signature and its notes.
        if in_article:
            return self._within_article(node) if node.tag in _CONTAINERS else None
        if stated:
            return None if node.parent and node.parent.tag in _OWNERS else stated
        if node.tag == "h1" and spaced(node.text()) in self._site_names:
            return "header"
        if node.tag not in _CONTAINERS:
            return None
        is_outside = parent in self._around_article and not self._counts[key].attachments
        return self._guess(node) or ("margin" if is_outside and not self._is_most(node) else None)

    def _within_article(self, node: LexborNode) -> AsideReason | None:
        """Links are the author's, unless the article has little else."""
        if named(node) == "navigation" and not self._is_most(node):
            return "navigation"
        count = self._counts[node.mem_id]
        is_listing = count.is_links and not self._bodies and 2 * count.linked > self._own_letters
        return "navigation" if is_listing and self._by_content(node) else None

    def _guess(self, node: LexborNode) -> AsideReason | None:
        """Whatever it is called, what holds most of the text is what the page is for."""
        by_name, by_content = named(node), self._by_content(node)
        return by_name if by_name and (by_content or not self._is_most(node)) else by_content

    def _is_most(self, node: LexborNode) -> bool:
        count, whole = self._counts[node.mem_id], self._whole
        if self._around_body and count.letters <= _MOST_LETTERS_OF_A_PHRASE:
            return False  # a short notice may weigh less than its footer
        return 2 * count.letters >= whole.letters and 2 * count.prose >= whole.prose

    def _by_content(self, node: LexborNode) -> AsideReason | None:
        count = self._counts[node.mem_id]
        if (count.is_links or count.may_be_labelled_links) and self._has_only_labels(node, count):
            return None if self._text.includes(node) else "navigation"
        if not 0 < count.letters <= _MOST_LETTERS_OF_A_PHRASE or count.attachments:
            return None
        text = spaced(node.text())
        if is_breadcrumbs(text) and len(node.css("p, div, td, br")) <= 1:
            return "navigation"
        return "footer" if count.letters < self._whole.letters and is_footer(text) else None

    def _has_only_labels(self, node: LexborNode, count: TextCount) -> bool:
        """Beside its links. A notice of a few words may share an element with a long menu."""
        if not count.prose:
            return True
        if node.css_first("th"):
            return False
        holders = (
            text.parent
            for text in node.traverse(include_text=True)
            if text.is_text_node and text.parent and prose_letters(text)
        )
        for holder in holders:
            around = list(takewhile(lambda outer: outer.mem_id != node.mem_id, (holder, *ancestors(holder))))
            is_item = count.is_links and any(outer.tag in ("li", "span") for outer in around)
            if not (is_item or any(outer.tag == "a" or is_caption(outer) for outer in around)):
                return False
        return True


def _around(nodes: Iterable[LexborNode]) -> set[int]:
    return {outer.mem_id for node in nodes for outer in ancestors(node)}
