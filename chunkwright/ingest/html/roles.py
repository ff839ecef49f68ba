"""What an element's tag, role, `id` and `class` say that it is for."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from chunkwright.ingest.html.styles import OPENED
from chunkwright.model.blocks import AsideReason

# Where publishing systems put what the author wrote: Visual SiteBuilder, WebPlus, TRS, government sites,
# WordPress, Confluence, SharePoint, and any that follows schema.org.
ARTICLE_BODIES = (
    "[id^=vsb_content], .v_news_content, .wp_articlecontent, .TRS_Editor, .trs_editor_view, #zoom, "
    "#UCAP-CONTENT, .entry-content, .wiki-content, .ms-rtestate-field, [itemprop=articleBody]"
)

_LANDMARKS: dict[str, AsideReason] = {
    **dict.fromkeys(("nav", "navigation", "menu", "menubar", "search", "button"), "navigation"),
    **dict.fromkeys(("header", "banner"), "header"),
    **dict.fromkeys(("footer", "contentinfo"), "footer"),
    **dict.fromkeys(("aside", "complementary"), "margin"),
}
_SITE = r"(?:(?:site|page|main|top|global|left|right|side|sub|wp|col|post|ms|ia)[-_]?)?"
_WRAPPER = r"(?:[-_]?(?:bar|box|wrap|wrapper|container|inner|list|section|area|bg|con|row|links))?[-_]?\d*"
_WORDS: dict[AsideReason, str] = {
    "navigation": "navi?|navigation|menu|bread(?:crumbs?)?|crumbs?|pagination|pager|paging|(?:bd)?share"
    "|skip-link|pre(?:v|vious)?[-_]?next|daohang|caidan|mianbaoxie|dqwz|fenye|fenxiang|s4-ribbon|suitebar",
    "header": "header|masthead|topbar|logo|toubu|dingbu|s4-title",
    "footer": "footer|foot|copyright|colophon|dibu|yejiao|banquan|beian",
    "margin": r"sidebar|advert|ads|cookie(?:[-_]\w+)?|cebianlan|yqlj|youqinglianjie|friend[-_]?links?",
}
_NAMES = {reason: re.compile(rf"{_SITE}(?:{words}){_WRAPPER}") for reason, words in _WORDS.items()}
_CAPTIONS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt", "b", "strong")
_CAPTION_NAME = re.compile(r"tit|head|\bhd\b|\bbt\b|biaoti")


def is_caption(node: LexborNode) -> bool:
    return node.tag in _CAPTIONS or _CAPTION_NAME.search(names(node)) is not None


def landmark(node: LexborNode) -> AsideReason | None:
    attributes = node.attributes
    return None if OPENED in attributes else _LANDMARKS.get(attributes.get("role") or node.tag or "")


def named(node: LexborNode) -> AsideReason | None:
    return None if OPENED in node.attributes else _reason(names(node))


def names(node: LexborNode) -> str:
    attributes = node.attributes
    return f"{attributes.get('id') or ''} {attributes.get('class') or ''}".lower()


@lru_cache(maxsize=4096)  # the pages of a site repeat the same few
def _reason(given: str) -> AsideReason | None:
    return next((why for why, usual in _NAMES.items() if any(map(usual.fullmatch, given.split()))), None)
