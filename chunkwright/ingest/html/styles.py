"""The little of CSS that changes what a page says: what is hidden, struck, prominent or numbered how."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from chunkwright.ingest.html.dom import attribute, integer
from chunkwright.ingest.numerals import numeral

OPENED = "data-chunkwright-opened"  # marks a panel that a click shows, and its label

_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|mso-hide|text-decoration|text-align|list-style|vertical-align|color"
    r"|background(?:-image)?|font(?:-size|-weight|-style)?|text-shadow|position|opacity|left|top|text-indent|(?:max-)?height"
    r"|overflow|transition|animation|transform)(?:-line|-type|(?<=background)-color|-y|-name|-property)?"
    r"\s*:\s*([^;!]+)(!\s*important)?"
)
ZERO = re.compile(r"0?\.?0+[a-z%]*")
_OFF_SCREEN = re.compile(r"-\d{4,}px|-\d{3,}r?em")
_ANIMATIONS = {"transition", "animation", "transform"}
_SELECTOR = re.compile(r"(?:[^,(\[]|\([^)]*\)|\[[^\]]*\])+")
_SELECTOR_PARTS = tuple(map(re.compile, (r"#", r"[.\[]|(?<!:):(?!:)", r"(?:^|[\s>+~])[A-Za-z]")))
_UNREAD_RULES = re.compile(
    r"@(?:import|layer|supports)|color-scheme|min-width\s*:[^{};]*\{|@media\s+(?:screen|all)\s*\{"
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|@(?:import|charset)[^;]*;", re.DOTALL)
_HIDING_ATTRIBUTES = frozenset(("style", "class", "hidden"))
# Their rules are in a linked sheet, which is never fetched.
_HIDING_CLASSES = {"hidden", "hide", "d-none", "sr-only", "visually-hidden", "screen-reader-text"}
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-)?(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
_HAN = ("cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal")
_NUMBER_FORMATS = {
    **dict.fromkeys(("1", "decimal"), "decimal"),
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerLetter"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperLetter"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
    **dict.fromkeys(_HAN, "chineseCounting"),
    "decimal-leading-zero": "decimalZero",
}


class PageStyles:
    """From the page's own sheets, and from `style` attributes."""

    def __init__(self, page: LexborHTMLParser, is_scripted: bool = False):
        self._is_scripted = is_scripted
        sheets = [sheet.text() for sheet in page.css("style:not([media=print])")]
        self.are_all_known = not (
            page.css_first("link[rel~=stylesheet i], script[src*=tailwind]")
            or any(map(_UNREAD_RULES.search, sheets))
        )
        self._rules: dict[int, dict[str, str]] = defaultdict(dict)
        self._important: dict[int, dict[str, str]] = defaultdict(dict)
        rules = [
            (selector.strip(), body)
            for sheet in sheets
            for selectors, body in _unconditional_rules(sheet)
            if _declarations(body)
            for selector in _SELECTOR.findall(selectors)
        ]
        for selector, body in sorted(rules, key=lambda rule: _specificity(rule[0])):
            with suppress(SelectolaxError):  # a browser too skips a selector that it does not know
                for node in page.css(selector):
                    self._rules[node.mem_id].update(_declarations(body))
                    self._important[node.mem_id].update(_declarations(body, important=True))

    def of(self, node: LexborNode) -> dict[str, str]:
        own = _declarations(node.attributes.get("style") or "")
        return self._rules[key] | own | self._important[key] if (key := node.mem_id) in self._rules else own

    def hides(self, node: LexborNode) -> bool:
        attributes = node.attributes
        if _HIDING_ATTRIBUTES.isdisjoint(attributes) and node.mem_id not in self._rules:
            return node.tag == "dialog" and "open" not in attributes and OPENED not in attributes
        # The whole page is hidden only until a script has run.
        if node.tag in ("html", "body") or OPENED in attributes:
            return False
        style, classes = self.of(node), attributes.get("class") or ""
        if style.get("visibility") in ("hidden", "collapse") or style.get("mso-hide") == "all":
            return True
        may_be_brought_in = self._is_scripted and attributes.keys() != {"style"}
        if style and _is_out_of_view(style, may_be_brought_in):
            return True
        if "display" in style:
            return style["display"] == "none"
        if _HIDING_CLASSES.intersection(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes):
            return True
        return "hidden" in attributes or (node.tag == "dialog" and "open" not in attributes)


def _is_out_of_view(style: dict[str, str], may_be_brought_in: bool) -> bool:
    offsets = ("text-indent", *(("left", "top") if style.get("position", "static") != "static" else ()))
    if any(_OFF_SCREEN.fullmatch(style.get(name, "")) for name in offsets):
        return True
    if may_be_brought_in or _ANIMATIONS & style.keys():  # it fades in or unfolds
        return False
    sizes = ("height", "max-height") if style.get("overflow") == "hidden" else ()
    return any(ZERO.fullmatch(style.get(name, "")) for name in ("opacity", *sizes))


@lru_cache(maxsize=4096)  # so the result is shared, and must not be changed
def _declarations(css: str, important: bool = False) -> dict[str, str]:
    found = _DECLARATION.findall(css.lower())
    return {name: value.strip() for name, value, mark in found if mark or not important}


def _specificity(selector: str) -> tuple[int, ...]:
    return tuple(len(part.findall(selector)) for part in _SELECTOR_PARTS)


def _unconditional_rules(css: str) -> list[tuple[str, str]]:
    """Those outside `@media` and its like, which mostly speak of phones and printers."""
    rules, depth, selector = [], 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", _COMMENT.sub("", css)):
        if brace == "{":
            depth, selector = depth + 1, "" if depth else text.strip()
        else:
            if depth == 1 and selector and not selector.startswith("@"):
                rules.append((selector, text))
            depth = max(depth - 1, 0)
    return rules


def item_labels(element: LexborNode, styles: PageStyles) -> Iterator[tuple[int, str]]:
    """Each shown item's `mem_id`, and its label with the gap after it."""
    items = [child for child in element.iter() if child.tag == "li" and not styles.hides(child)]
    step = -1 if "reversed" in element.attributes else 1
    number = integer(element, "start", len(items) if step < 0 else 1)
    usual = _marker(element, styles) or ("decimal" if element.tag == "ol" else "disc")
    for item in items:
        number = integer(item, "value", number)
        marker = _marker(item, styles) or usual
        if marker in _NUMBER_FORMATS:
            yield item.mem_id, numeral(number, _NUMBER_FORMATS[marker]) + ("、" if marker in _HAN else ". ")
        else:
            yield item.mem_id, "" if marker == "none" else "• "
        number += step


def _marker(node: LexborNode, styles: PageStyles) -> str | None:
    stated = (*styles.of(node).get("list-style", "").split(), attribute(node, "type"))
    return next(
        (word for word in stated if word in (*_NUMBER_FORMATS, "none", "disc", "circle", "square")), None
    )
