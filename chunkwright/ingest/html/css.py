"""A style sheet as rules, each with the views of a page in which it holds.

A view is a screen in a state. Sets of either are bits, and a page is read as on the first screen, at rest.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

import tinycss2

from chunkwright.ingest.style_sheets import imports

# In pixels. The last screen meets every condition that we cannot test, such as a dark theme.
_WIDTHS = (1280, 375, 600, 800, 1000, 1100, 1440, 1920, 1280)
SCREENS = tuple(1 << number for number in range(len(_WIDTHS)))
ALL_SCREENS = sum(SCREENS)
AT_REST, TOUCHED, SCRIPTED = 1, 2, 4  # the states: as loaded, under the pointer, and with a script's classes

Style = dict[str, str]
Selector = list[str]  # its parts, such as "ul", ".menu", " ", ">", " ", "li", ":not(.first)"

# A pattern, for a page may have thousands of `style` attributes, and a parser is slow on them.
_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|mso-hide|text-decoration|text-align|list-style|vertical-align|color"
    r"|background(?:-image)?|font(?:-size|-weight|-style)?|text-shadow|position|opacity|left|top|text-indent"
    r"|(?:padding|margin)-left|(?:max-)?height|clip(?:-path)?|overflow|transition|animation|transform)"
    r"(?:-line|-type|(?<=background)-color|-y|-name|-property)?\s*:\s*([^;!]+)(!\s*important)?"
)
# The properties that decide whether an element is seen.
SHOWING = {
    "display", "visibility", "opacity", "left", "top", "text-indent", "height", "max-height", "clip",
    "clip-path", "position", "overflow", "animation", "transition", "transform", "mso-hide",
}  # fmt: skip
_DRAWN = (":before", ":after", "::before", "::after", "::marker")
_FIRST = (":first-child", ":first-of-type")  # of slides, the others of which a script shows
_TOUCH = re.compile(r"(?<!\\):(?:hover|focus|active|checked|target|(?:popover-)?open)\b|\[open\]")
_SCRIPT = re.compile(
    r"\.(?:[\w-]*[-_])?(?:active|show|shown|open|opened|current|present|selected|visible|expanded|animated"
    r"|loaded|enabled|initialized|ready|js)(?![\w\\-])|\.(?:in|on|cur)(?![\w\\-])"
    r"|\[(?:aria-(?:expanded|selected|hidden)|data-state|[\w-]+cloak)"
)
_FOCUSABLE = ":is(a,button,input,select,textarea,summary,[tabindex])"
# What is left of a selector without its states may be too wide to go by: `.a *`, `* > *` or `* p`.
_ANYTHING = re.compile(r"(?:^|[^\s>+~]\s+)\*$|(?:^|\*\s*)[>+~]\s*\*$|^\*[^.#\[]*$")
_NO_SCREEN = re.compile(r"print|speech|aural|braille|handheld|projection|\btv\b|amzn")
_MOST_NESTED, _MOST_PARTS = 256, 256  # nested rules multiply their selectors, and lengthen them
_WIDTH = re.compile(r"\(\s*(?:(min|max)-(?:device-)?width\s*:|width\s*([<>])=?)\s*(\d*\.?\d+)(px|r?em)?\s*\)")


class CssRule(NamedTuple):
    selector: str
    names: frozenset[str]  # the tags, classes and ids that a page must have for it to match
    rank: tuple[int, ...]
    order: int
    screens: int
    states: int
    style: Style
    important: Style


class StyleSheet(NamedTuple):
    imports: list[tuple[str, str]]  # each link, with its media
    rules: dict[str, list[CssRule]]  # by one of their names, so that a page tries few of them


@lru_cache(maxsize=128)  # the pages of a site share theirs
def parse_sheet(css: str) -> StyleSheet:
    nodes = tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)
    rules: dict[str, list[CssRule]] = defaultdict(list)
    for order, (written, body, screens, is_layered) in enumerate(_blocks(nodes, [], ALL_SCREENS, False)):
        rank = (not is_layered, *_specificity(written))
        for parts, states, style in _variants(written, body):
            names = frozenset(_names(parts))
            important = {name: style[name] for name in style.keys() & declarations(body, important=True)}
            rarest = max(names, key=lambda name: (name[0] in ".#", len(name)), default="")
            if style:
                rules[rarest].append(
                    CssRule("".join(parts), names, rank, order, screens, states, style, important)
                )
    return StyleSheet([(link, tinycss2.serialize(media)) for link, media in imports(nodes)], dict(rules))


@lru_cache(maxsize=4096)  # so the result is shared, and must not be changed
def declarations(css: str, important: bool = False) -> Style:
    found = _DECLARATION.findall(css.lower())
    return {name: value.strip() for name, value, mark in found if mark or not important}


@lru_cache(maxsize=1024)
def screens_of(media: str) -> int:
    screens = 0
    for query in media.lower().split(","):
        met = 0 if _NO_SCREEN.search(query) else ALL_SCREENS
        for bound, sign, number, unit in _WIDTH.findall(query):
            edge, is_least = float(number) * (16 if "em" in unit else 1), bound == "min" or sign == ">"
            met &= sum(
                bit for bit, width in zip(SCREENS, _WIDTHS, strict=True) if (width >= edge) == is_least
            )
        if "(" in _WIDTH.sub("", query):
            met = met and SCREENS[-1]
        screens |= ALL_SCREENS & ~met if query.split()[:1] == ["not"] else met
    return screens


def _blocks(
    nodes: list[Any], selectors: list[Selector], screens: int, is_layered: bool
) -> Iterator[tuple[Selector, str, int, bool]]:
    """Each selector with its declarations, its screens, and whether it is in a layer."""
    body = tinycss2.serialize(node for node in nodes if node.type == "declaration")
    if screens and (declarations(body) or "counter" in body):
        yield from ((selector, body, screens, is_layered) for selector in selectors)
    for rule in (node for node in nodes if getattr(node, "content", None)):
        inner = tinycss2.parse_blocks_contents(rule.content)
        if rule.type == "qualified-rule":
            yield from _blocks(inner, _nested(selectors, _selectors(rule.prelude)), screens, is_layered)
        else:
            kind, condition = rule.lower_at_keyword, tinycss2.serialize(rule.prelude)
            met = {
                "media": screens_of(condition),
                "supports": 0 if re.match(r"[\s(]*not\b", condition) else ALL_SCREENS,
                "layer": ALL_SCREENS,
                "container": SCREENS[-1],
            }.get(kind, 0)
            yield from _blocks(inner, selectors, screens & met, is_layered or kind == "layer")


def _selectors(tokens: list[Any]) -> list[Selector]:
    selectors: list[Selector] = [[]]
    for token in tokens:
        parts = selectors[-1]
        if token == ",":
            selectors.append([])
        elif parts and parts[-1] in (".", ":", "::"):
            parts[-1] += token.serialize()
        elif parts or token.type != "whitespace":
            parts.append(token.serialize())
    return [parts[:-1] if parts[-1].isspace() else parts for parts in selectors if parts]


def _nested(outer: list[Selector], inner: list[Selector]) -> list[Selector]:
    inside = [parts if "&" in parts else ["&", " ", *parts] for parts in inner]
    joined = (
        [each for part in parts for each in (parent if part == "&" else [part])]
        for parent, parts in islice(product(outer, inside), _MOST_NESTED)
    )
    return [parts for parts in joined if len(parts) <= _MOST_PARTS] if outer else inner


def _specificity(parts: Selector) -> tuple[int, ...]:
    kinds = [part[0] for part in parts if not part.startswith(":where")]
    return kinds.count("#"), sum(kind in ".[:" for kind in kinds), sum(map(str.isalpha, kinds))


def _names(parts: Selector) -> Iterator[str]:
    for part in map(str.lower, parts):
        if (part[0] in ".#" or part[0].isalpha()) and not re.search(r"\\\w", part):  # an escape by number
            yield part.replace("\\", "")


def _variants(parts: Selector, body: str) -> Iterator[tuple[Selector, int, Style]]:
    """A rule for a state may come to hold wherever the rest of its selector does. It then only shows."""
    style, always = declarations(body), AT_REST | TOUCHED | SCRIPTED
    if parts[-1] in _DRAWN:  # it may lie behind its element's text, or be an item's number
        if "position" in style and style.keys() & {"background", "background-image"}:
            yield parts[:-1], always, {"background-image": "drawn"}
        elif "counter(" in body:
            yield parts[:-1], always, {"list-style": "decimal"}
        return
    shows = style.get("display") != "none" and style.get("visibility") != "hidden"
    is_first_slide = shows and "display" in style and parts[-1] in _FIRST
    scripted = {part for part in parts if _SCRIPT.search(part) or (is_first_slide and part == parts[-1])}
    touched = set(filter(_TOUCH.search, parts))
    states = SCRIPTED if scripted else SCRIPTED | TOUCHED if touched else 0
    yield parts, AT_REST if touched else always & ~states, style
    if states and not _ANYTHING.search("".join(rest := _without(parts, scripted | touched))):
        if shows:
            yield rest, states, {name: style[name] for name in style.keys() & SHOWING}
        if states & TOUCHED and "color" in style:  # as a spoiler's does
            yield rest, AT_REST, {"color": "varies"}


def _without(parts: Selector, states: set[str]) -> Selector:
    rest: Selector = []
    for part in parts:
        if part in (":focus", ":focus-visible"):
            rest.append(_FOCUSABLE)
        elif part not in states:
            rest.append(part)
        elif not rest or rest[-1].strip() in ("", ">", "+", "~"):
            rest.append("*")
    return rest
