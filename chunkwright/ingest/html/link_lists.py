"""Whether a list of links stands in what the author wrote, and so is no menu."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from chunkwright.ingest.html.dom import ancestors, spaced
from chunkwright.ingest.html.furniture_text import is_site_label, is_site_link, split_line
from chunkwright.ingest.html.roles import is_caption
from chunkwright.ingest.html.styles import OPENED
from chunkwright.ingest.structure.lines import letters

_SENTENCE = re.compile(r"[。！？]|[.!?:：]$|\.\s\w")
_FEWEST_LETTERS = 5
_CAPTION_WITHIN = 8  # elements from the start of its block
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_INLINE = ("span", "font", "b", "strong", "i", "em", "p")


class MainText:
    def __init__(self, nodes: Sequence[LexborNode], title: LexborNode | None):
        self._nodes, self._title = nodes, title
        self._starts: dict[int, int] = {}

    def includes(self, links: LexborNode) -> bool:
        """It must follow the title, and be led in by a sentence or by a heading among sentences."""
        if self._is_before_title(links) or any(is_site_link(spaced(link.text())) for link in links.css("a")):
            return False
        around = [links, *takewhile(lambda outer: outer.mem_id not in self._with_sentences, ancestors(links))]
        block = around[-1]
        if not (holder := block.parent):
            return False
        lead = _before(links) or _before(block)
        caption = next((part for part in islice(block.traverse(), _CAPTION_WITHIN) if is_caption(part)), None)
        if caption and caption.css_first("a[href]"):
            caption = None
        if any(
            is_site_label(spaced(part.text())) for part in (lead, caption) if part and not self._says(part)
        ):
            return False
        if any(OPENED in part.attributes or part.tag == "details" for part in around):
            return True
        if lead and (lead.tag in _HEADINGS or self._says(lead)) and _is_beside(lead, block):
            return links.css_matches("li, dd, dt, tr") or lead.tag in _HEADINGS or _introduces(lead)
        return caption is not None and (block.tag == "section" or self._continues(holder, block))

    def _says(self, node: LexborNode) -> bool:
        return (node.is_text_node or node.tag in _INLINE) and node.mem_id in self._with_sentences

    def _continues(self, holder: LexborNode, block: LexborNode) -> bool:
        if holder.mem_id not in self._starts:
            self._starts[holder.mem_id] = self._start(holder)
        return self._starts[holder.mem_id] < self._places.get(block.mem_id, 0)

    def _start(self, holder: LexborNode) -> int:
        """The place from which it is the article itself. The frame of an article and its sidebar has none."""
        titled = {node.mem_id for node in (self._title, *ancestors(self._title))} if self._title else set()
        has_title = False
        for child in holder.iter(include_text=True):
            if child.mem_id not in self._with_sentences:
                has_title = has_title or child.mem_id in titled
            elif has_title or self._says(child):
                return self._places.get(child.mem_id, 0)
        return len(self._nodes)

    def _is_before_title(self, node: LexborNode) -> bool:
        return self._title is not None and self._places.get(node.mem_id, 0) < self._places.get(
            self._title.mem_id, 0
        )

    @cached_property
    def _places(self) -> dict[int, int]:
        return {node.mem_id: place for place, node in enumerate(self._nodes)}

    @cached_property
    def _with_sentences(self) -> set[int]:
        found: set[int] = set()
        for node in self._nodes:
            if node.is_text_node and _is_sentence((node.text_content or "").strip()):
                around = list(takewhile(lambda outer: outer.mem_id not in found, ancestors(node)))
                if not any(outer.tag in ("a", "style", *_HEADINGS) for outer in around):
                    found.update(part.mem_id for part in (node, *around))
        return found


def _is_sentence(text: str) -> bool:
    if not _SENTENCE.search(text) or len(letters(text)) < _FEWEST_LETTERS:
        return False
    return not is_site_label(text) and not split_line(text, in_article=False)[2]


def _introduces(lead: LexborNode) -> bool:
    return lead.text().rstrip().endswith((":", "："))


def _is_beside(lead: LexborNode, block: LexborNode) -> bool:
    return bool(lead.parent and block.parent and lead.parent.mem_id == block.parent.mem_id)


def _before(node: LexborNode) -> LexborNode | None:
    sibling = node.prev
    while sibling is not None and (sibling.is_comment_node or not sibling.text().strip()):
        sibling = sibling.prev
    return sibling
