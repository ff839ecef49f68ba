"""A style sheet as rules, each with the views of a page in which it holds.

A view is a screen in a state. Sets of either are bits, and a page is read as on the first screen, at rest.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from chunkwright.ingest.style_sheets import COMMENT, imports

# In pixels. The last screen meets every condition that we cannot test, such as a dark theme.
_WIDTHS = (1280, 375, 600, 800, 1000, 1100, 1440, 1920, 1280)
SCREENS = tuple(1 << number for number in range(len(_WIDTHS)))
ALL_SCREENS = sum(SCREENS)
AT_REST, TOUCHED, SCRIPTED = 1, 2, 4  # the states: as loaded, under the pointer, and with a script's classes

Style = dict[str, str]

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
_PIECE = re.compile(
    r"""((?:[^{}"'\\]++|\\.|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|["'\\])*+)([{}]|\Z)""", re.S
)
_BRACKETS = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_SELECTOR = re.compile(rf"(?:\\.|[^,(\[]|{_BRACKETS}|\[[^\]]*+\])+")
_ARGUMENTS = re.compile(rf"{_BRACKETS}|(?<!\\)\[[^\]]*+\]")
_NAME = re.compile(r"(?:(?<!\\)[.#]|(?<![^\s>+~])(?=[a-z]))(?:[\w-]|\\\W)++(?!\\)")
_UNCOUNTED = re.compile(rf"\\.|:where{_BRACKETS}|:(?:not|is|has)\b")
_SELECTOR_PARTS = tuple(map(re.compile, (r"#", r"[.\[:]", r"(?:^|[\s>+~(])[A-Za-z]")))
_DRAWN = re.compile(r"(?<!\\)::?(?:before|after|marker)$")
_TOUCH = r"(?<!\\):(?:hover|focus(?:-within|-visible)?|active|checked|target|(?:popover-)?open)\b|\[open\]"
_SCRIPT = (
    r"\.(?:[\w-]*[-_])?(?:active|show|shown|open|opened|current|present|selected|visible|expanded|animated|loaded|js)"
    r"(?![\w\\-])|\.(?:in|on|cur)(?![\w\\-])|\[(?:aria-(?:expanded|selected|hidden)|data-state|[\w-]+cloak)[^\]]*\]"
)
_STATES = {
    states: re.compile(rf":not\([^()]*(?:{words})[^()]*\)|{words}")
    for states, words in ((TOUCHED | SCRIPTED, _TOUCH), (SCRIPTED, _SCRIPT))
}
_FOCUS = re.compile(r"(?<![\\(]):focus(?!-within)")  # which few elements can have
_BARE = re.compile(r"(?<![^\s>+~(,])\0+(?![^\s>+~),])")
_ANYTHING = re.compile(r"(?:^|[^\s>+~]\s+)\*$|(?:^|\*\s*)[>+~]\s*\*$|^\*[^.#\[]*$")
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
    rules: dict[str, list[CssRule]] = defaultdict(list)
    for order, (selectors, body, screens, is_layered) in enumerate(_blocks(COMMENT.sub(r"\1", css))):
        if not screens or not (declarations(body) or "counter" in body):
            continue
        for written in map(str.strip, _SELECTOR.findall(selectors)):
            counted = _UNCOUNTED.sub("", written)
            rank = (not is_layered, *(len(part.findall(counted)) for part in _SELECTOR_PARTS))
            for selector, states, style in _variants(written, body):
                names = [
                    name.replace("\\", "") for name in _NAME.findall(_ARGUMENTS.sub("()", selector.lower()))
                ]
                important = {
                    name: style[name] for name in declarations(body, important=True) if name in style
                }
                rule = CssRule(selector, frozenset(names), rank, order, screens, states, style, important)
                rules[max(names, key=lambda name: (name[0] in ".#", len(name)), default="")] += (
                    [rule] if style else []
                )
    return StyleSheet(imports(css), dict(rules))


@lru_cache(maxsize=4096)  # so the result is shared, and must not be changed
def declarations(css: str, important: bool = False) -> Style:
    found = _DECLARATION.findall(css.lower())
    return {name: value.strip() for name, value, mark in found if mark or not important}


@lru_cache(maxsize=1024)
def screens_of(media: str) -> int:
    screens = 0
    for query in media.lower().split(","):
        met = (
            0
            if re.search(r"print|speech|aural|braille|handheld|projection|\btv\b|amzn", query)
            else ALL_SCREENS
        )
        for bound, sign, number, unit in _WIDTH.findall(query):
            edge, is_least = float(number) * (16 if "em" in unit else 1), bound == "min" or sign == ">"
            met &= sum(
                bit for bit, width in zip(SCREENS, _WIDTHS, strict=True) if (width >= edge) == is_least
            )
        if "(" in _WIDTH.sub("", query):
            met = met and SCREENS[-1]
        screens |= ALL_SCREENS & ~met if query.split()[:1] == ["not"] else met
    return screens


def _blocks(css: str) -> Iterator[tuple[str, str, int, bool]]:
    """Selectors and declarations, with their screens, and whether they are in a layer."""
    around = [("", ALL_SCREENS, False)]
    for text, brace in _PIECE.findall(css):
        body, _, head = text.rpartition(";") if brace == "{" else (text, "", "")
        selectors, screens, is_layered = around[-1]
        if selectors and body:
            yield selectors, body, screens, is_layered
        if brace != "{":
            around = around[:-1] or around
        elif not (head := head.strip()).startswith("@"):
            nested = (each if "&" in each else f"& {each}" for each in _SELECTOR.findall(head))
            whole = (
                ",".join(nested).replace("&", "\0", 8).replace("\0", f":is({selectors})")
                if selectors
                else head
            )
            around.append(
                (whole, screens if len(around) < 8 else 0, is_layered)
                if len(whole) < 1 << 16
                else ("", 0, False)
            )
        elif head.lower().startswith("@media"):
            around.append((selectors, screens & screens_of(head[6:]), is_layered))
        elif re.match(r"@layer|@supports(?!\s*\(?not)", head):
            around.append((selectors, screens, is_layered or head.startswith("@layer")))
        else:
            around.append(
                (selectors, screens & SCREENS[-1] if head.startswith("@container") else 0, is_layered)
            )


def _variants(selector: str, body: str) -> Iterator[tuple[str, int, Style]]:
    """A rule for a state may come to hold wherever the rest of its selector does. It then only shows."""
    style, resting, changed = declarations(body), AT_REST | TOUCHED | SCRIPTED, SCRIPTED | TOUCHED
    if drawn := _DRAWN.search(selector):  # it may lie behind its element's text, or be an item's number
        backdrop = "position" in style and style.keys() & {"background", "background-image"}
        style = (
            {"background-image": "drawn"}
            if backdrop
            else {"list-style": "decimal"}
            if "counter(" in body
            else {}
        )
        yield selector[: drawn.start()], resting, style
        return
    relaxed = _FOCUS.sub(r":is(a,button,input,select,textarea,summary,[tabindex])\g<0>", selector)
    for states, pattern in _STATES.items():
        relaxed, found = pattern.subn("\0", relaxed)
        resting, changed = (resting & ~states, changed & states) if found else (resting, changed)
    yield selector, resting, style
    relaxed = _BARE.sub("*", relaxed).replace("\0", "")
    if relaxed != selector and not _ANYTHING.search(relaxed):
        if style.get("display") != "none" and style.get("visibility") != "hidden":
            yield relaxed, changed, {name: style[name] for name in style.keys() & SHOWING}
        if changed & TOUCHED and "color" in style:  # as a spoiler's does
            yield relaxed, AT_REST, {"color": "varies"}
