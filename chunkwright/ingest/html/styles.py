"""The little of CSS that changes what a page says: what is hidden, struck or numbered how."""

import re
from collections import defaultdict
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|mso-hide|text-decoration|text-align|list-style|vertical-align)"
    r"(?:-line|-type)?\s*:\s*([^;!]+)"
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|@(?:import|charset)[^;]*;", re.DOTALL)
# Their rules are in a linked sheet, which is never fetched.
_HIDING_CLASSES = {"hidden", "hide", "d-none", "sr-only", "visually-hidden", "screen-reader-text"}
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-)?(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")


class Styles:
    """From the page's own sheets, where a later rule wins, and from `style` attributes."""

    def __init__(self, page: LexborHTMLParser):
        self._rules: dict[int, dict[str, str]] = defaultdict(dict)
        for sheet in page.css("style:not([media=print])"):
            for selector, body in _unconditional_rules(sheet.text()):
                if declared := _declarations(body):
                    with suppress(SelectolaxError):  # a browser too skips a selector that it does not know
                        for node in page.css(selector):
                            self._rules[node.mem_id].update(declared)

    def of(self, node: LexborNode) -> dict[str, str]:
        return self._rules.get(node.mem_id, {}) | _declarations(attribute(node, "style"))

    def hides(self, node: LexborNode) -> bool:
        if node.tag in ("html", "body"):  # hidden only until a script has run
            return False
        style, classes = self.of(node), attribute(node, "class")
        if style.get("visibility") in ("hidden", "collapse") or style.get("mso-hide") == "all":
            return True
        if "display" in style:
            return style["display"] == "none"
        if _HIDING_CLASSES.intersection(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes):
            return True
        return "hidden" in node.attributes or (node.tag == "dialog" and "open" not in node.attributes)


def attribute(node: LexborNode, name: str) -> str:
    return (node.attributes.get(name) or "").strip()


def integer(node: LexborNode, name: str, default: int) -> int:
    match = re.match(r"-?\d{1,9}", attribute(node, name))
    return int(match[0]) if match else default


def _declarations(css: str) -> dict[str, str]:
    return {name: value.strip() for name, value in _DECLARATION.findall(css.lower())}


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
