"""Accordions, tabs and whatever else a click opens. The page is changed to show each under its label."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile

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
_QUOTED_NAME = re.compile(r"""['"]#?([\w-]+)['"]""")
_WORD = re.compile(r"[\w:-]+")
_LONGEST_LABEL = 300
_LONGEST_TAB = 60

Pair = tuple[LexborNode, LexborNode]  # what is clicked, and what it opens


def open_panels(page: LexborHTMLParser, styles: PageStyles) -> None:
    referred = list(_by_reference(page))
    tabs = {panel.mem_id: (tab, panel) for tab, panel in (*_by_order(page, styles), *_tabs(referred, styles))}
    moved = {tab.mem_id: tab for tab, _ in tabs.values()}
    others = [pair for pair in (*referred, *_by_place(page, styles)) if pair[0].mem_id not in moved]
    for found in page.css("[hidden=until-found i]"):  # a browser's search opens it
        found.attrs[OPENED] = ""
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
    for bar in page.css("[role=tablist], [class*=tab i], [id*=tab i], .hd"):
        if attribute(bar, "role") != "tablist" and not _TAB_NAME.search(names(bar)):
            continue
        labels = _children(bar)
        labels = _children(labels[0]) if len(labels) == 1 else labels
        following = list(islice(_following(bar), len(labels)))
        for panels in (_children(following[0]), following) if following and len(labels) > 1 else ():
            if len(panels) == len(labels) and any(_is_tab_panel(panel, styles) for panel in panels):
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
        label = (
            opener if letters(opener.text()) or next(_following(opener), None) else opener.parent or opener
        )
        if not (panel := next((node for part in _label_parts(label) for node in _following(part)), None)):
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


def _is_answer(node: LexborNode) -> bool:
    """Or a whole item, which the same names are given to."""
    return re.search(r"answer|body|content|item|\bcollapse\b", names(node)) is not None and not _asks(node)


def _asks(node: LexborNode) -> bool:
    return node.tag in ("button", "label", "dt", "h2", "h3", "h4", "h5") or node.text().rstrip().endswith(
        ("?", "？")
    )


def _is_disclosure(opener: LexborNode, panel: LexborNode, styles: PageStyles) -> bool:
    """Whether it opens content, and not one of the site's menus."""
    may_close = (
        opener.tag == "summary" or "aria-expanded" in opener.attributes or _PANEL_NAME.search(names(panel))
    )
    if not (may_close or styles.closes(panel)) or not _is_label(opener, panel, _LONGEST_LABEL):
        return False
    if attribute(opener, "aria-haspopup") in ("true", "menu", "listbox") or panel.tag in ("form", "select"):
        return False
    if (
        _MENU_NAME.search(f"{names(opener)} {names(panel)} {attribute(opener, 'aria-label').lower()}")
        or landmark(panel)
        or named(panel)
    ):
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


def _children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def _following(node: LexborNode) -> Iterator[LexborNode]:
    sibling = node.next
    while sibling is not None:
        if sibling.is_element_node and sibling.tag not in ("input", "br", "style"):
            yield sibling
        sibling = sibling.next
