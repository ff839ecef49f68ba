"""How much text each element holds, and how much of that is links. Counted once for the whole page."""

import re
from collections import defaultdict
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from chunkwright.ingest.html.dom import attribute
from chunkwright.ingest.structure.lines import letters

_ATTACHMENT = re.compile(
    r"\.(?:pdf|docx?|xlsx?|pptx?|wps|et|ofd|rtf|csv|od[tsp]|zip|rar|7z)(?:$|[?#&\s(（])|download\.\w+\?",
    re.IGNORECASE,
)
# What stands beside the links of a list: their dates, and the names of its columns.
_FILLER = re.compile(
    r"\W*+(?:(?:发布)?(?:日期|时间)[:：]\s*)?"
    r"(?:(?:(?:19|20)\d\d[-/.年])?[01]?\d[-/月][0-3]?\d日?(?: \d\d:\d\d(?::\d\d)?)?"
    r"|(?:19|20)\d\d[-/.]\d\d(?:\.\d\d)?|[a-z]{3,9}\.? \d\d?, \d{4}|\d\d? [a-z]{3,9} \d{4}"
    r"|标题|(?:发布)?(?:日期|时间)|title|date|new|更多|more)\W*",
    re.IGNORECASE,
)
_FEWEST_MENU_LINKS = 3
_LINKED_SHARE_OF_MENU = 0.9
_LONGEST_MENU_LABEL = 12


@dataclass(slots=True)
class TextCount:
    linked: int = 0  # letters in links to other pages
    prose: int = 0  # other letters, less filler
    pieces: int = 0  # runs of text that hold the prose
    links: int = 0
    attachments: int = 0

    @property
    def letters(self) -> int:
        return self.linked + self.prose

    @property
    def is_links(self) -> bool:
        return self._has_links and self.linked > _LINKED_SHARE_OF_MENU * self.letters

    @property
    def may_be_labelled_links(self) -> bool:
        return self._has_links and self.pieces == 1 and self.prose <= min(_LONGEST_MENU_LABEL, self.linked)

    @property
    def _has_links(self) -> bool:
        return self.links >= _FEWEST_MENU_LINKS and not self.attachments


def count_text(nodes: list[LexborNode]) -> dict[int, TextCount]:
    """By `mem_id`, from all the elements and texts in document order."""
    counts: dict[int, TextCount] = defaultdict(TextCount)
    for node in reversed(nodes):
        if node.is_text_node:
            if (count := prose_letters(node)) and (parent := node.parent):
                outer = counts[parent.mem_id]
                outer.prose += count
                outer.pieces += 1
        elif (own := counts.get(node.mem_id)) and (parent := node.parent):
            if node.tag == "a" and "href" in node.attributes:
                if _ATTACHMENT.search(f"{attribute(node, 'href')} {node.text()}"):
                    own.attachments += 1
                else:
                    own.linked, own.prose, own.pieces, own.links = own.letters, 0, 0, 1
            outer = counts[parent.mem_id]
            outer.linked += own.linked
            outer.prose += own.prose
            outer.pieces += own.pieces
            outer.links += own.links
            outer.attachments += own.attachments
    return counts


def prose_letters(node: LexborNode) -> int:
    text = (node.text_content or "").strip()
    if not text or ((parent := node.parent) and parent.tag == "style") or _FILLER.fullmatch(text):
        return 0
    return len(letters(text))
