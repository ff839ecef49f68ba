"""The little of CSS that changes what a page says: what is hidden, struck, prominent or numbered how."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from chunkwright.ingest.html.css import (
    AT_REST,
    SCREENS,
    SCRIPTED,
    SHOWING,
    TOUCHED,
    CssRule,
    Style,
    StyleSheet,
    declarations,
    parse_sheet,
    screens_of,
)
from chunkwright.ingest.html.dom import ancestors, attribute, integer, spaced
from chunkwright.ingest.numerals import numeral
from chunkwright.ingest.style_sheets import MAX_SHEETS, embedded_sheet, sheet_text

OPENED = "data-chunkwright-opened"  # marks a panel that a click shows, and its label
PARTLY = "partly"  # the visibility of a hidden element within which another is visible
# From the name of the sheet that has a link, or "" for the page, and the link, to a sheet's name and content.
SheetAt = Callable[[str, str], tuple[str, bytes] | None]

ZERO = re.compile(r"0?\.?0+[a-z%]*")
_OFF_SCREEN = re.compile(r"-\d{4,}px|-\d{3,}r?em")
_CLIPPED_AWAY = re.compile(r"rect\((?:[01](?:px)?[\s,]*){4}\)|inset\((?:50|100)%\)")
_MOVING = frozenset(("position", "text-indent", "opacity", "overflow"))  # without which it is in view
_ANIMATIONS = {"transition", "animation", "transform"}
_FADES_IN = re.compile(r"\bwow\b|animat|reveal|fade(?:-?in|-?up)|elementor-invisible|\baos\b", re.IGNORECASE)
_NEEDS_OPENER = re.compile(r"tab-?pane|\b(?:collapse|modal|toast)(?![\w-])")
_SHEETS = "style, link[rel~=stylesheet i]:not([rel~=alternate i], [disabled]), link[as=style][onload]"
_SHORTEST_PAGE, _LONGEST_WAITING_LINE = 200, 20  # characters
_HIDING_ATTRIBUTES = frozenset(("style", "class", "hidden"))
# For a page whose sheet cannot be had.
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
_MARKERS = {*_NUMBER_FORMATS, "none", "disc", "circle", "square"}


class PageStyles:
    """From the page's sheets, and from `style` attributes."""

    def __init__(self, page: LexborHTMLParser, is_scripted: bool = False, sheet_at: SheetAt | None = None):
        self._is_scripted, self._sheet_at = is_scripted, sheet_at or (lambda *_: None)
        self._text = cache(lambda: spaced(page.body.text()) if page.body else "")
        self.are_all_known = not page.css_first("script[src*=tailwind]")
        self._sheets: list[tuple[StyleSheet, int]] = []
        self._links = 0
        for node in page.css(_SHEETS):
            # A sheet that must not delay the page is given its true media once it is loaded.
            screens = screens_of("" if "onload" in node.attributes else attribute(node, "media"))
            if node.tag == "link":
                self._link("", attribute(node, "href"), screens, ())
            else:
                self._add(parse_sheet(node.text()), screens, ("",))
        self._styles: dict[int, Style] = {}  # on the first screen, at rest
        self._page, self._styled = page, dict[int, LexborNode]()
        self._deciding: dict[int, list[CssRule]] = defaultdict(list)  # whether each is seen, in any view
        if self._sheets:
            self._apply(page)

    def of(self, node: LexborNode) -> Style:
        return self._styles.get(node.mem_id) or declarations(node.attributes.get("style") or "")

    def closed(self) -> list[LexborNode]:
        """What a sheet or a `style` attribute closes, and a script may open."""
        nodes = (*self._styled.values(), *self._page.css("[style*=none i]"))
        return [node for node in nodes if self.of(node).get("display") == "none"]

    def closes(self, node: LexborNode) -> bool:
        """Whether it is out of sight when the page has loaded on a desktop."""
        attributes = node.attributes
        is_plain = _HIDING_ATTRIBUTES.isdisjoint(attributes) and node.mem_id not in self._styles
        if (is_plain and node.tag != "dialog") or OPENED in attributes:
            return False
        # The whole page is hidden only until a script has run.
        return node.tag not in ("html", "body") and self._hides(node, self.of(node))

    def hides(self, node: LexborNode) -> bool:
        """Whether it stays so on every screen, whatever the reader does."""
        if not self.closes(node):
            return False
        if not (rules := self._deciding.get(node.mem_id)):
            return True
        text = spaced(node.text())
        is_whole_page = len(text) >= _SHORTEST_PAGE and len(self._text()) - len(text) <= _LONGEST_WAITING_LINE
        if self._is_scripted and is_whole_page and node.mem_id in self._styles:  # a script unveils it
            return False
        needs_opener = _NEEDS_OPENER.search(f"{attribute(node, 'class')} {attribute(node, 'role')}")
        states = (AT_REST, TOUCHED) if needs_opener or not self._is_scripted else (AT_REST, TOUCHED, SCRIPTED)

        def hides_on(screen: int) -> bool:
            held = [rule for rule in rules if rule.screens & screen]
            return all(self._hides(node, _cascade(node, [r for r in held if r.states & s])) for s in states)

        # What only a phone shows may be a copy of what a desktop does.
        return all(map(hides_on, SCREENS)) or (
            hides_on(SCREENS[0]) and bool(text) and self._text().count(text) > 1
        )

    def _link(self, referrer: str, link: str, screens: int, chain: tuple[str, ...]) -> None:
        self._links += 1
        found = self._links <= MAX_SHEETS and (embedded_sheet(link) or self._sheet_at(referrer, link))
        if not found:
            self.are_all_known &= not screens & SCREENS[0] or "//fonts." in link
        elif found[0] not in chain:
            self._add(parse_sheet(sheet_text(found[1])), screens, (*chain, found[0]))

    def _add(self, sheet: StyleSheet, screens: int, chain: tuple[str, ...]) -> None:
        for link, media in sheet.imports:
            self._link(chain[-1], link, screens & screens_of(media), chain)
        self._sheets += [(sheet, screens)] if screens and sheet.rules else []

    def _candidates(self, page: LexborHTMLParser) -> list[CssRule]:
        """The rules that may match, the weakest first."""
        nodes = [(node.tag, node.attributes) for node in page.css("*")]
        classes = " ".join({attributes.get("class") or "" for _, attributes in nodes}).lower().split()
        names = {"", *(tag for tag, _ in nodes), *(f".{name}" for name in classes)}
        names.update(f"#{attributes['id']}".lower() for _, attributes in nodes if "id" in attributes)
        rules = [
            (rule.rank, number, rule.order, rule.selector, rule, screens)
            for number, (sheet, screens) in enumerate(self._sheets)
            for name in sheet.rules.keys() & names
            for rule in sheet.rules[name]
            if rule.names <= names
        ]
        rules.sort(key=lambda each: each[:4])
        return [rule._replace(screens=rule.screens & screens) for *_, rule, screens in rules]

    def _apply(self, page: LexborHTMLParser) -> None:
        nodes, rules, matches = self._styled, defaultdict(list), cache(partial(_matches, page))
        for rule in self._candidates(page):
            for key in () if SHOWING.isdisjoint(rule.style) else matches(rule.selector):
                self._deciding[key].append(rule)
            if rule.screens & SCREENS[0] and rule.states & AT_REST:
                nodes |= (matched := matches(rule.selector))
                for key in matched:
                    rules[key].append(rule)
        self._styles = {key: _cascade(node, rules[key]) for key, node in nodes.items()}
        for key, node in nodes.items():
            # What is laid over its parent may be the picture that the parent's text stands on.
            if self._styles[key].get("position") == "absolute" and node.parent and not self.closes(node):
                self._styles[node.parent.mem_id] = self.of(node.parent) | {"background-image": "drawn"}
            for outer in ancestors(node) if self._styles[key].get("visibility") == "visible" else ():
                if outer.is_element_node and self.of(outer).get("visibility") == "hidden":
                    self._styles[outer.mem_id] = self.of(outer) | {"visibility": PARTLY}

    def _hides(self, node: LexborNode, style: Style) -> bool:
        attributes = node.attributes
        classes = attributes.get("class") or ""
        may_be_brought_in = self._is_scripted and attributes.keys() != {"style"}
        is_veiled = style.get("visibility") in ("hidden", "collapse")
        if is_veiled and not (may_be_brought_in and _FADES_IN.search(" ".join((classes, *attributes)))):
            return True
        if style.get("mso-hide") == "all" or _is_out_of_view(style, may_be_brought_in):
            return True
        if "display" in style:
            return style["display"] == "none"
        if _HIDING_CLASSES.intersection(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes):
            return True
        return "hidden" in attributes or (node.tag == "dialog" and "open" not in attributes)


def _matches(page: LexborHTMLParser, selector: str) -> dict[int, LexborNode]:
    with suppress(SelectolaxError):  # a browser too skips a selector that it does not know
        return {node.mem_id: node for node in page.css(selector)}
    return {}


def _cascade(node: LexborNode, rules: list[CssRule]) -> Style:
    style, important = Style(), Style()
    for rule in rules:
        style |= rule.style
        important |= rule.important
    own = node.attributes.get("style") or ""
    return style | declarations(own) | important | declarations(own, important=True)


def _is_out_of_view(style: Style, may_be_brought_in: bool) -> bool:
    if _MOVING.isdisjoint(style):
        return False
    position = style.get("position", "static")
    offsets = ("text-indent", *(("left", "top") if position != "static" else ()))
    if any(_OFF_SCREEN.fullmatch(style.get(name, "")) for name in offsets):
        return True
    if position == "absolute" and any(_CLIPPED_AWAY.match(style.get(n, "")) for n in ("clip", "clip-path")):
        return True
    if may_be_brought_in or _ANIMATIONS & style.keys():  # it fades in or unfolds
        return False
    sizes = ("height", "max-height") if style.get("overflow") == "hidden" else ()
    return any(ZERO.fullmatch(style.get(name, "")) for name in ("opacity", *sizes))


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
    return next((word for word in stated if word in _MARKERS), None)
