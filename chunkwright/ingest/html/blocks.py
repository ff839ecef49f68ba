"""A page's elements as blocks in document order."""

import re
from dataclasses import replace
from functools import partial
from itertools import groupby, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chunkwright.ingest.html.colors import BLACK_ON_WHITE, TextColors, text_colors
from chunkwright.ingest.html.dom import PICTURE_PART, QUOTED, Counts, attribute, integer, new_counts
from chunkwright.ingest.html.fonts import CssFont, element_font
from chunkwright.ingest.html.furniture import Furniture
from chunkwright.ingest.html.furniture_text import split_line
from chunkwright.ingest.html.styles import PageStyles, item_labels
from chunkwright.ingest.html.tables import is_layout, read_table
from chunkwright.ingest.limits import MAX_NESTING, TOO_DEEP
from chunkwright.ingest.notation import RISES, lowered
from chunkwright.ingest.structure.lines import CODE, HANGING_LABEL, LINK, StyledLine, lead_length
from chunkwright.model.blocks import AsideReason, Block, BlockKind, SetAside
from chunkwright.model.errors import ReadError
from chunkwright.model.han import CJK_CHARACTER
from chunkwright.outline import Look

_BREAK_IN_CHINESE = re.compile(rf"(?<={CJK_CHARACTER.pattern})[ \t]*\n[ \t\n]*(?={CJK_CHARACTER.pattern})")
_SPACES = re.compile(r"[ \t\n\r\f\xa0]{2,}|[\t\n\r\f\xa0]")  # a lone space needs no change
_ZERO_WIDTH = re.compile("[\u00ad\u200b\ufeff]")
ANCHOR_COMMENT = "chunkwright-anchor:"  # names the place of what follows, in HTML made from another format

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCK_TAGS = {
    *_HEADINGS, "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li",
    "main", "nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
}  # fmt: skip
_NOT_TEXT = {
    "script",
    "style",
    "template",
    "iframe",
    "noframes",
    "title",
    "xml",
    "rp",
    "annotation",
    "annotation-xml",
}
_HIDDEN_TAGS = ("datalist", "rt", "video", "audio", "canvas")


class InheritedStyle(NamedTuple):
    """What an element passes down to its text."""

    kind: BlockKind = "paragraph"
    level: int = 0
    struck: bool = False
    rise: int = 0  # 1 in an exponent, and -1 in a subscript
    font: CssFont = CssFont()
    centred: bool = False
    preformatted: bool = False
    depth: int = 0
    in_article: bool = False
    colors: TextColors = TextColors()
    linked: bool = False
    panel: int = 0  # the `mem_id` of the <aside> around it
    row: int = 0  # and of the <tr>
    quotes: int = 0  # the replies that quote it


class InlineText(NamedTuple):
    text: str
    inherited: InheritedStyle


def line_text(runs: list[InlineText]) -> str:
    """Spaced as a browser spaces them."""
    text = ""
    for (struck, rise), same in groupby(runs, key=lambda run: (run.inherited.struck, run.inherited.rise)):
        piece = _ZERO_WIDTH.sub("", "".join([run.text for run in same]))
        if words := piece.strip():
            marked = f"<sup>{words}</sup>" if rise > 0 else lowered(words) if rise else words
            piece = piece.replace(words, f"<del>{marked}</del>" if struck else marked, 1)
        text += piece
    if runs[0].inherited.preformatted:
        return text.strip("\n").rstrip()
    if "\n" in text and not text.isascii():
        text = _BREAK_IN_CHINESE.sub("", text)
    return _SPACES.sub(" ", text).strip()


def _styled(block: Block, runs: list[InlineText], formats: list[InheritedStyle]) -> StyledLine:
    """`formats` are those of the runs that show something. The longest gives the size."""
    first = formats[0]
    size, bold, italic = first.font
    if len(formats) > 1:
        size = max(runs, key=lambda run: len(run.text.strip())).inherited.font.size
        bold = bold and all(each.font.bold or each.rise for each in formats)
        italic = italic and all(each.font.italic or each.rise for each in formats)
    lead = 0
    if first.font.bold and not bold:
        opening = takewhile(lambda run: run.inherited.font.bold or not run.text.strip(), runs)
        lead = lead_length(block.text, line_text(list(opening)))
    style = CODE if first.preformatted else LINK if all(each.linked for each in formats) else ""
    return StyledLine(block, style, Look(size, bold, italic, centred=first.centred), lead, first.panel)


class BlockReader:
    def __init__(
        self,
        page: LexborHTMLParser,
        styles: PageStyles,
        furniture: Furniture | None = None,
        counts: Counts | None = None,
    ):
        self.lines: list[StyledLine] = []
        self.set_aside: list[SetAside] = []
        self.gone: set[int] = set()  # the `mem_id` of each element that is set aside
        self._untrimmed: dict[str, str] = {}
        self._styles, self._furniture = styles, furniture
        self._counts = counts or new_counts()
        self._labels: dict[int, str] = {}
        self._label = ""
        self._label_row = 0  # the row of a layout table, if the last line is a label that opens it
        self._last_row = 0
        self._runs: list[InlineText] = []
        self._images: list[Block] = []
        self._stated_anchor: str | None = None
        self._table_anchor: str | None = None
        if page.root is not None and page.body is not None:
            start = InheritedStyle(colors=BLACK_ON_WHITE if styles.are_all_known else TextColors())
            self._read(page.body, self._inherited(page.root, start))

    def untrimmed(self, block: Block) -> Block:
        """With any counter and buttons that its line had."""
        return replace(block, text=self._untrimmed[block.text]) if block.text in self._untrimmed else block

    def _read(self, top: LexborNode, inherited: InheritedStyle) -> None:
        """Without recursion, since old pages leave a thousand <font> elements open."""
        pending: list[tuple[LexborNode, InheritedStyle, bool]] = [(top, inherited, False)]
        while pending:
            node, inherited, closing = pending.pop()
            if closing:
                self._end_line()
                self._label = "" if node.tag == "li" else self._label
            elif node.is_text_node:
                text = node.text_content or ""
                if inherited.colors.is_unseen:
                    self._put_aside("hidden", text)
                    text = " "
                self._runs.append(InlineText(text, inherited))
            elif node.is_comment_node:
                self._read_comment(node.comment_content or "")
            elif (tag := node.tag) not in _NOT_TEXT and (node is top or self._is_kept(node, inherited)):
                inherited = self._inherited(node, inherited)
                if tag in BLOCK_TAGS:
                    self._end_line()
                    pending.append((node, inherited, True))
                if self._open(node, inherited):
                    pending += [(child, inherited, False) for child in node.iter(include_text=True)][::-1]

    def _open(self, node: LexborNode, inherited: InheritedStyle) -> bool:
        """Whether its children are still to be read."""
        match node.tag:
            case "br" if inherited.preformatted or inherited.level:
                self._runs.append(InlineText("\n", inherited))
            case "br":
                self._end_line()
            case "img" if integer(node, "width", 2) > 1:  # a single pixel is a spacer or a tracker
                text = " ".join(attribute(node, "alt").split())
                image, part = f"image/{next(self._counts['image'])}", attribute(node, PICTURE_PART) or None
                self._images.append(Block("image", text, image=image, image_part=part))
            case "input" if attribute(node, "type") == "checkbox":
                self._runs.append(InlineText("☑ " if "checked" in node.attributes else "☐ ", inherited))
            case "math":
                self._read_formula(node, inherited)
                return False
            case "ol" | "ul":
                self._labels.update(item_labels(node, self._styles))
            case "li":
                self._label += self._labels.pop(node.mem_id, "• ")
            case "table" if not self._table_anchor and not self._is_layout(node):
                self._read_table(node, inherited)
                return False
        return True

    def _read_formula(self, math: LexborNode, inherited: InheritedStyle) -> None:
        from chunkwright.ingest.html.mathml import mathml_text

        def shown(node: LexborNode, outer: InheritedStyle) -> InheritedStyle | None:
            if node.is_text_node and outer.colors.is_unseen:
                self._put_aside("hidden", node.text_content or "")
            elif node.is_text_node:
                return outer
            elif node.is_element_node and node.tag not in _NOT_TEXT and self._is_kept(node, outer):
                return self._inherited(node, outer._replace(depth=outer.depth + 1))
            return None

        self._runs.append(InlineText(mathml_text(math, inherited, shown), inherited))

    def _is_layout(self, table: LexborNode) -> bool:
        return is_layout(table) or bool(self._furniture and self._furniture.arranges(table))

    def _inherited(self, node: LexborNode, outer: InheritedStyle) -> InheritedStyle:
        tag, style = node.tag or "", self._styles.of(node)
        if (depth := outer.depth + (tag in BLOCK_TAGS)) > MAX_NESTING:
            raise ReadError(TOO_DEEP)
        align = style.get("text-align") or attribute(node, "align").lower()
        return InheritedStyle(
            "heading" if tag in _HEADINGS else "caption" if tag == "figcaption" else outer.kind,
            _HEADINGS.get(tag, outer.level),
            outer.struck
            or tag in ("s", "del", "strike")
            or "line-through" in style.get("text-decoration", ""),
            RISES.get(tag) or RISES.get(style.get("vertical-align", ""), outer.rise),
            outer.font if self._table_anchor else element_font(node, tag, style, outer.font),
            align == "center" if align and tag != "table" else outer.centred or tag == "center",
            outer.preformatted or tag == "pre",
            depth,
            outer.in_article or bool(self._furniture and self._furniture.opens_article(node)),
            text_colors(node, style, outer.colors, self._styles.are_all_known),
            outer.linked or (tag == "a" and "href" in node.attributes),
            outer.panel or (node.mem_id if tag == "aside" else 0),
            node.mem_id if tag == "tr" else outer.row,
            outer.quotes + (tag == "blockquote" and QUOTED in node.attributes),
        )

    def _is_kept(self, node: LexborNode, outer: InheritedStyle) -> bool:
        reason: AsideReason | None = None
        if node.tag in _HIDDEN_TAGS or self._styles.hides(node):
            reason = "hidden"
        elif not self._table_anchor and node.tag == "select":
            reason = "navigation"
        elif not self._table_anchor and self._furniture:
            reason = self._furniture.reason(node, outer.in_article)
        if reason:
            self.gone.add(node.mem_id)
            self._put_element_aside(reason, node, outer.colors)
        return reason is None

    def _put_element_aside(self, reason: AsideReason, top: LexborNode, colors: TextColors) -> None:
        """Furniture stays readable, so what is hidden within it is set aside apart."""
        texts: dict[AsideReason, list[str]] = {reason: [], "hidden": []}
        pending = [(top, reason, colors)]
        while pending:
            node, why, colors = pending.pop()
            if node.is_text_node:
                texts["hidden" if colors.is_unseen else why].append(node.text_content or "")
            elif node.is_element_node and node.tag not in _NOT_TEXT:
                if why != "hidden":
                    why = "hidden" if self._styles.hides(node) else why
                    colors = text_colors(node, self._styles.of(node), colors, self._styles.are_all_known)
                pending += [(child, why, colors) for child in node.iter(include_text=True)][::-1]
        for why, parts in texts.items():
            self._put_aside(why, " ".join(parts))

    def _read_comment(self, text: str) -> None:
        if text.startswith(ANCHOR_COMMENT):
            self._stated_anchor = text.removeprefix(ANCHOR_COMMENT)

    def _put_aside(self, reason: AsideReason, text: str) -> None:
        if text := " ".join(text.split()):
            anchor = self._table_anchor or (self.lines[-1].block.anchor if self.lines else None)
            self.set_aside.append(SetAside(reason, text, anchor=anchor))

    def _anchor(self, noun: str) -> str:
        return self._table_anchor or self._stated_anchor or f"{noun} {next(self._counts[noun])}"

    def _end_line(self) -> None:
        if not self._runs and not self._images:
            return
        runs, self._runs = self._runs, []
        formats = [run.inherited for run in runs if run.text.strip()]
        text = self._trimmed(line_text(runs), formats[0]) if formats else ""
        if not text and not self._images:
            return
        anchor = self._anchor("paragraph")
        if text:
            inherited = formats[0]
            kind = "list_item" if self._label and not inherited.level else inherited.kind
            if inherited.row and not self._table_anchor:
                text = self._after_hanging_label(text, inherited.row)
            marks = "" if self._table_anchor else "> " * inherited.quotes
            block = Block(kind, marks + self._label + text, inherited.level, anchor=anchor)
            self.lines.append(StyledLine(block) if self._table_anchor else _styled(block, runs, formats))
            self._label = ""
        self.lines += (StyledLine(replace(image, anchor=anchor)) for image in self._images)
        self._images = []

    def _after_hanging_label(self, text: str, row: int) -> str:
        """A table that lays out a heading or an item has its number in a cell of its own."""
        if row == self._label_row and self.lines[-1].block.kind in ("paragraph", "heading"):
            text = f"{self.lines.pop().block.text} {text}"
        self._label_row = row if row != self._last_row and HANGING_LABEL.fullmatch(text) else 0
        self._last_row = row
        return text

    def _trimmed(self, text: str, inherited: InheritedStyle) -> str:
        if not self._furniture or self._table_anchor or inherited.preformatted or inherited.level:
            return text
        kept, reason, rest = split_line(text, inherited.in_article)
        if rest:
            self._put_aside(reason, rest)
            if kept:
                self._untrimmed[self._label + kept] = text
        return kept

    def _read_table(self, node: LexborNode, inherited: InheritedStyle) -> None:
        """A table within a cell is lines of that cell, and pictures follow the table."""
        anchor = self._table_anchor = self._anchor("table")
        start = len(self.lines)

        def text_of(cell: LexborNode) -> str:
            first, row = len(self.lines), cell.parent or cell
            self._read(cell, self._inherited(row, self._inherited(row.parent or row, inherited)))
            return "\n".join(line.block.text for line in self.lines[first:] if not line.block.image)

        is_kept = partial(self._is_kept, outer=inherited)
        captions = [text_of(child) for child in node.iter() if child.tag == "caption" and is_kept(child)]
        table = read_table(node, is_kept, text_of, self._styles)
        caption = "\n".join(captions)
        self.lines[start:] = [line for line in self.lines[start:] if line.block.image]
        if any(cell.text for cell in table.cells):
            self.lines.insert(start, StyledLine(Block("table", caption, anchor=anchor, table=table)))
        elif caption:
            self.lines.insert(start, StyledLine(Block("paragraph", caption, anchor=anchor)))
        self._table_anchor = None
