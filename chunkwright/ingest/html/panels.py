"""Accordions, tabs and whatever else a click opens. The page is changed to show each under its label."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chunkwright.ingest.html.dom import ancestors, attribute, spaced
from chunkwright.ingest.html.roles import landmark, named, names
from chunkwright.ingest.html.styles import OPENED, PageStyles
from chunkwright.ingest.structure.lines import letters

_REFERENCES = ("aria-controls", "popovertarget", "commandfor", "data-target", "data-bs-target", "data-tab")
_HANDLERS = ("onclick", "onmouseover", "@click", "x-on:click")
_REFERRING = ", ".join(
    ("a[href^='#'], label[for], [onclick], [onmouseover]", *(f"[{a}]" for a in _REFERENCES))
)
_OPENERS = (
    "summary, button, label, [role=button], [onclick], [aria-expanded], "
    "[class*=accordion i] > *, [class*=faq i] > *, [class*=accordion i], [class*=collaps i], "
    "[class*=toggle i], [class*=question i], [class*=faq i]"
)
_OPENER_NAME = re.compile(r"accordion|collaps|toggle|question|faq|expand|spoiler")
_PANEL_NAME = re.compile(r"accordion|collaps|answer|faq|panel|spoiler")
_OPENS_NEXT = re.compile(r"toggle|next|show|open|expand", re.IGNORECASE)
_TAB_NAME = re.compile(r"(?<![a-z])tab(?!le|u)|tabs\b|\bhd\b")
_MENU_NAME = re.compile(r"dropdown|navbar|menu|burger|cookie|log-?in|search")
_ASKING = ("button", "label", "dt", "h2", "h3", "h4", "h5")
_BARS = "[role=tablist], [class*=tab i], [id*=tab i], .hd, :has(>:is(.on,.cur,.current,.act,.active,.hover))"
_SLIDE = re.compile(r"slide|carousel|swiper|rotat|banner|lunbo")
_MORE = re.compile(
    r"(?i)(?:read|show|see|view)(?:more|all|details|answer)|more|continuereading"
    r"|(?:点击)?(?:(?:展开|查看|阅读|显示)(?:全文|全部|更多|详情|答案)|展开)"
)
_SHOWN = re.compile(  # by a script: the element's id or class
    r"""["'][#.]?([\w-]++)["']\s*\)\.(?:show|toggle|slideDown|slideToggle|fadeIn|style\.display\s*=\s*["']block)\b"""
)
_QUOTED_NAME = re.compile(r"""['"]#?([\w-]+)['"]""")
_WORD = re.compile(r"[\w:-]+")
_LONGEST_LABEL = 300
_LONGEST_TAB = 60

Pair = tuple[LexborNode, LexborNode]  # what is clicked, and what it opens


def open_panels(page: LexborHTMLParser, styles: PageStyles, scripts: Sequence[str] = ()) -> None:
    referred = list(_by_reference(page))
    tabs = {panel.mem_id: (tab, panel) for tab, panel in (*_by_order(page, styles), *_tabs(referred, styles))}
    moved = {tab.mem_id: tab for tab, _ in tabs.values()}
    others = [pair for pair in (*referred, *_by_place(page, styles)) if pair[0].mem_id not in moved]
    closed, called = styles.closed() if scripts else [], set(_SHOWN.findall("\n".join(scripts)))
    others += ((label, panel) for panel in closed for label in _unnamed_labels(panel, styles))
    scripted = [node for node in closed if _is_slide(node, styles) or called & {node.id, *_kind(node)[1:]}]
    for node in (*scripted, *page.css("[hidden=until-found i]")):  # a browser's search opens the latter
        if not (landmark(node) or named(node)):
            node.attrs[OPENED] = ""
    waiting = [*tabs.values(), *(pair for pair in others if _is_disclosure(*pair, styles))]
    shown: list[Pair] = []
    # A label within a closed panel opens nothing until that panel is open.
    while ready := [pair for pair in waiting if not _is_out_of_sight(pair[0], styles)]:
        for _, panel in ready:
            panel.attrs[OPENED] = ""
        shown += ready
        done = set(map(id, ready))
        waiting = [pair for pair in waiting if id(pair) not in done]
    for opener, panel in shown:
        if opener.mem_id in moved:
            label = page.create_node("p")
            label.insert_child(spaced(opener.text()))
            panel.insert_before(label)
        else:
            for part in _label_parts(opener):
                part.attrs[OPENED] = ""
    for tab in {opener.mem_id: opener for opener, _ in shown if opener.mem_id in moved}.values():
        for text in [part for part in tab.traverse(include_text=True) if part.is_text_node]:
            text.remove()


def _by_reference(page: LexborHTMLParser) -> Iterator[Pair]:
    if not (openers := page.css(_REFERRING)):
        return
    by_id = {node.id: node for node in reversed(page.css("[id]"))}
    for opener in openers:
        given = [attribute(opener, name) for name in (*_REFERENCES, "for")]
        given += _QUOTED_NAME.findall(" ".join(attribute(opener, name) for name in _HANDLERS))
        if (address := attribute(opener, "href")).startswith("#"):
            given.append(address)
        for name in dict.fromkeys(_WORD.findall(" ".join(given))):
            if (panel := by_id.get(name)) and panel.tag not in ("input", "select", "textarea"):
                yield opener, panel
    for panel in page.css("[role=tabpanel][aria-labelledby], [role=region][aria-labelledby]"):
        label = by_id.get(attribute(panel, "aria-labelledby"))
        if label and label.css_matches("[role=tab], button, [aria-expanded]"):
            yield label, panel


def _tabs(referred: list[Pair], styles: PageStyles) -> Iterator[Pair]:
    """Labels that stand together, apart from their panels."""
    bars: dict[tuple[int, int], dict[int, Pair]] = defaultdict(dict)
    for opener, panel in referred:
        item = opener.parent if opener.parent and opener.parent.tag == "li" else opener
        if item.parent and panel.parent and item.parent.mem_id != panel.parent.mem_id:
            bars[item.parent.mem_id, panel.parent.mem_id][panel.mem_id] = opener, panel
        elif attribute(opener, "role") == "tab" and panel.parent:
            bars[0, panel.parent.mem_id][panel.mem_id] = opener, panel
    for bar in bars.values():
        pairs = [pair for pair in bar.values() if _is_label(*pair, _LONGEST_TAB)]
        if len(pairs) > 1 and any(_is_tab_panel(panel, styles) for _, panel in pairs):
            yield from pairs


def _by_order(page: LexborHTMLParser, styles: PageStyles) -> Iterator[Pair]:
    """Tabs that name no panel: a script takes the first for the first, and so on."""
    for bar in page.css(_BARS):
        is_named = attribute(bar, "role") == "tablist" or _TAB_NAME.search(names(bar))
        labels = _children(bar)
        labels = _children(labels[0]) if len(labels) == 1 else labels
        if len(labels) < 2 or not (is_named or _stays(bar)):
            continue
        after = (node for node in chain(_following(bar), _following(bar.parent)) if node.tag != "a")
        following = list(islice(after, len(labels)))
        for panels in (_children(following[0]), following) if following else ():
            closed = sum(_is_tab_panel(panel, styles) for panel in panels[: len(labels)])
            if len(panels) == len(labels) and closed >= (1 if is_named else len(labels) - 1):
                pairs = list(zip(labels, panels, strict=True))
                are_alike = len({panel.tag for panel in panels}) == len({label.tag for label in labels}) == 1
                if are_alike and all(_is_label(*pair, _LONGEST_TAB) for pair in pairs):
                    yield from pairs
                    break


def _by_place(page: LexborHTMLParser, styles: PageStyles) -> Iterator[Pair]:
    """A label that names no panel opens the one after it."""
    for opener in page.css(_OPENERS):
        if any(name in opener.attributes for name in _REFERENCES) or _is_answer(opener):
            continue
        # A bare + or arrow stands beside its question.
        label = opener if letters(opener.text()) or _beside(opener) else opener.parent or opener
        if not (panel := next(filter(None, map(_beside, _label_parts(label))), None)):
            continue
        says_so = (
            opener.tag == "summary"
            or "aria-expanded" in opener.attributes
            or _OPENS_NEXT.search(" ".join(attribute(opener, name) for name in _HANDLERS))
            or _OPENER_NAME.search(names(opener))
            or _PANEL_NAME.search(names(panel))
            or (opener.parent and _OPENER_NAME.search(names(opener.parent)) and _asks(opener))
        )
        if opener.tag == panel.tag and set(names(opener).split()) & set(names(panel).split()):
            continue  # the next of a series, which the author has withdrawn
        if says_so and not (opener.tag == "summary" and styles.hides(panel)):
            yield opener, panel


def _unnamed_labels(panel: LexborNode, styles: PageStyles) -> Iterator[LexborNode]:
    """What only a script makes its opener: "Read more" beside it, or a dead link or question before it."""
    before, after = _beside(panel, "prev"), _beside(panel) or _beside(panel.parent)
    for label in (before, before and before.last_child, after):
        if label and label.is_element_node and _stays(label):
            words, link = letters(label.text()), label.css_first("a[href]")
            is_link = link and letters(link.text()) == words
            if _MORE.fullmatch(words) or (label is before and (is_link or _alternates(label, panel, styles))):
                yield label


def _stays(label: LexborNode) -> bool:
    """Whether a click on it leads to no other page."""
    return not label.css_first("a[href]:not([href=''], [href='#'], [href^='javascript:' i])")


def _alternates(label: LexborNode, panel: LexborNode, styles: PageStyles) -> bool:
    """Whether the next or the last two elements, or a neighbouring item's only two, are another such pair."""
    pairs = [[*islice(_following(panel), 2)], [*islice(_following(label, "prev"), 2)][::-1]]
    pairs += (_children(item, 3) for way in ("next", "prev") if (item := _beside(panel.parent, way)))
    kinds = [_kind(label), _kind(panel)]
    is_plausible = (panel.tag in ("div", "dd") or label.text().rstrip().endswith(("?", "？"))) and kinds[
        0
    ] != kinds[1]
    return is_plausible and any([*map(_kind, pair)] == kinds and styles.closes(pair[1]) for pair in pairs)


def _is_slide(node: LexborNode, styles: PageStyles) -> bool:
    """One that is closed among open ones was withdrawn."""
    near = (*islice(_following(node), 2), *islice(_following(node, "prev"), 2))
    are_open = [not styles.closes(each) for each in near if _kind(each) == _kind(node)]
    is_named = any(_SLIDE.search(names(each)) for each in (node, *islice(ancestors(node), 2)))
    return is_named and bool(are_open) and sum(are_open) <= 1


def _kind(node: LexborNode) -> list[str | None]:
    return [node.tag, *attribute(node, "class").split()]


def _beside(node: LexborNode | None, way: str = "next") -> LexborNode | None:
    return next(_following(node, way), None)


def _is_answer(node: LexborNode) -> bool:
    """Or a whole item, which the same names are given to."""
    return re.search(r"answer|body|content|item|\bcollapse\b", names(node)) is not None and not _asks(node)


def _asks(node: LexborNode) -> bool:
    return node.tag in _ASKING or node.text().rstrip().endswith(("?", "？"))


def _is_disclosure(opener: LexborNode, panel: LexborNode, styles: PageStyles) -> bool:
    """Whether it opens content, and not one of the site's menus."""
    may_close = (
        opener.tag == "summary" or "aria-expanded" in opener.attributes or _PANEL_NAME.search(names(panel))
    )
    if not (may_close or styles.closes(panel)) or not _is_label(opener, panel, _LONGEST_LABEL):
        return False
    if attribute(opener, "aria-haspopup") in ("true", "menu", "listbox") or panel.tag in ("form", "select"):
        return False
    given = f"{names(opener)} {names(panel)} {attribute(opener, 'aria-label').lower()}"
    if _MENU_NAME.search(given) or landmark(panel) or named(panel):
        return False
    shared = {part.mem_id for part in (*_label_parts(opener), *ancestors(panel))}
    if any(landmark(outer) or named(outer) for outer in ancestors(opener) if outer.mem_id not in shared):
        return False
    return spaced(opener.text()).strip("☰ ").lower() not in ("menu", "菜单", "導覽", "导航")


def _is_tab_panel(panel: LexborNode, styles: PageStyles) -> bool:
    return attribute(panel, "role") == "tabpanel" or "tab-pane" in names(panel) or styles.closes(panel)


def _is_label(opener: LexborNode, panel: LexborNode, longest: int) -> bool:
    if any(outer.mem_id == panel.mem_id for outer in (opener, *ancestors(opener))):
        return False
    return len(spaced(opener.text())) <= longest and all(o.mem_id != opener.mem_id for o in ancestors(panel))


def _is_out_of_sight(node: LexborNode, styles: PageStyles) -> bool:
    return any(styles.hides(outer) for outer in (node, *ancestors(node)) if outer.is_element_node)


def _label_parts(opener: LexborNode) -> Iterator[LexborNode]:
    """The opener, and the elements around it that hold no other words."""
    yield opener
    words = letters(opener.text())
    yield from takewhile(lambda outer: _holds_only(outer, words), islice(ancestors(opener), 3))


def _holds_only(node: LexborNode, words: str) -> bool:
    found = ""
    for text in node.traverse(include_text=True):
        if text.is_text_node and len(found := found + letters(text.text_content or "")) > len(words):
            return False
    return True


def _children(node: LexborNode, most: int | None = None) -> list[LexborNode]:
    return list(islice((child for child in node.iter() if child.is_element_node), most))


def _following(node: LexborNode | None, way: str = "next") -> Iterator[LexborNode]:
    while (node := getattr(node, way, None)) is not None:
        if node.is_element_node and node.tag not in ("input", "br", "style"):
            yield node
