"""Paragraphs and tables in document order, each followed by its text boxes, pictures and notes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, groupby

from chunkwright.ingest.docx.drawings import CHART, TextBox, drawing_contents
from chunkwright.ingest.docx.inline import Inline, InlineReader
from chunkwright.ingest.docx.layers import Layers
from chunkwright.ingest.docx.listings import is_code_style, plain_text
from chunkwright.ingest.docx.numbering import Lists, NoteMarks
from chunkwright.ingest.docx.styles import Properties, WordStyles
from chunkwright.ingest.docx.tables import RowLines, as_prose, read_table
from chunkwright.ingest.docx.visibility import Visibility
from chunkwright.ingest.docx.xml import children, first_child
from chunkwright.ingest.office.embedded import EmbeddedFiles
from chunkwright.ingest.office.package import ArchivePart, Element, W, is_on
from chunkwright.ingest.structure.lines import StyledLine, lead_length
from chunkwright.model.blocks import AsideReason, Block, BlockKind, SetAside
from chunkwright.model.han import HAN_CHARACTER
from chunkwright.outline import Look


class BodyReader:
    def __init__(self, main: ArchivePart, body: Element):
        self.set_aside: list[SetAside] = []
        self.embedded = EmbeddedFiles()
        self.doubted: list[str] = []  # where text that shows may have been taken as covered
        self._styles = WordStyles(main.related_root("styles"))
        self.layers = layers = Layers(main, body, self._styles)
        layers.mark_covered()
        self._lists = Lists(main.related_root("numbering"), self._styles)
        self._inline = InlineReader(self._styles, Visibility(main, self._styles, layers), NoteMarks(body))
        self._blank_lines = 0
        self._counts = {noun: count(1) for noun in ("paragraph", "table", "image", "box")}
        self._notes = {
            (f"{note.tag}Reference", note.get(W + "id")): (note, part)
            for part in main.related("footnotes") + main.related("endnotes")
            if part.root is not None
            for note in part.root
        }
        self._comments = {
            comment.get(W + "id"): (comment, part)
            for part in main.related("comments")
            if part.root is not None
            for comment in part.root
        }

    def blocks(
        self, parent: Element, part: ArchivePart, anchor: str | None = None, gone: AsideReason | None = None
    ) -> Iterator[StyledLine]:
        """With `gone`, all the text is set aside for that reason. What is nested shares one `anchor`."""
        inline = Inline()
        elements = list(children(parent, "p", "tbl", "altChunk"))
        for element, following in zip(elements, [*elements[1:], None], strict=False):
            if element.tag == W + "tbl":
                yield from self._table(element, part, anchor or self._next("table"), gone)
            elif element.tag == W + "altChunk":
                if not gone:
                    self.embedded.add(element, part)
            else:
                place = anchor or self._next("paragraph")
                properties = first_child(element, "pPr")
                formatting = self._styles.paragraph(properties)
                self._inline.read(element, formatting, inline, gone)
                self._inline.end_paragraph(properties)
                if following is None or following.tag != W + "p" or not _runs_on(properties, formatting):
                    yield from self._paragraph(inline, formatting, part, place, gone)
                    inline = Inline()

    def read_loose_comments(self) -> None:
        """Those to which no paragraph refers."""
        for comment_id in list(self._comments):
            self._comment(comment_id, "comment", None)

    def _paragraph(
        self, inline: Inline, formatting: Properties, part: ArchivePart, anchor: str, gone: AsideReason | None
    ) -> Iterator[StyledLine]:
        self.set_aside += (
            SetAside(reason, text.replace("\t", " ").strip(), anchor=anchor)
            for reason, text in inline.removed.items()
            if text.strip()
        )
        if inline.in_doubt:
            self.doubted.append(anchor)
        text, label = inline.text, ""
        if "numId" in formatting and not gone and (text or inline.covered or not inline.removed):
            depth = formatting.get("ilvl") or self._lists.depth_of_style(
                formatting["numId"], formatting.get("numberedStyle")
            )
            label = self._lists.next_label(formatting["numId"], _digit(depth) or 0)
        if text:
            style, outline_level = formatting.get("name", ""), _digit(formatting.get("outlineLvl"))
            level = 0 if outline_level is None else outline_level + 1
            kind: BlockKind = "list_item" if label else "caption" if "caption" in style else "paragraph"
            block = Block("heading" if level else kind, f"{label} {text}".lstrip(), level, anchor=anchor)
            if block.kind == "paragraph" and _is_code(inline, style):
                lines = map(str.rstrip, inline.spaced_text.replace("\xa0", " ").rstrip().split("\n"))
                block = replace(block, text="\n" * self._blank_lines + "\n".join(lines), is_code=True)
            look = Look(inline.size, inline.bold, inline.italic, centred=formatting.get("jc") == "center")
            yield StyledLine(
                block, style, look, 0 if inline.bold else lead_length(block.text, inline.opening)
            )
        self._blank_lines = 0 if text or inline.removed else self._blank_lines + 1
        for drawing, drawing_gone in inline.drawings:
            yield from self._drawing(drawing, part, anchor, drawing_gone)
        for reference, mark, note_gone in inline.notes:
            yield from self._note(reference, mark, anchor, note_gone)
        for comment_id, comment_gone in inline.comments:
            self._comment(comment_id, anchor, comment_gone)

    def _comment(self, comment_id: str | None, anchor: str, gone: AsideReason | None) -> None:
        """One piece, however many paragraphs it has. It goes with its text, if that is deleted."""
        if found := self._comments.pop(comment_id, None):
            reason: AsideReason = "deleted" if gone == "deleted" else "comment"
            first = len(self.set_aside)
            list(self.blocks(*found, anchor, reason))
            own = self.set_aside[first:]
            self.set_aside[first:] = [aside for aside in own if aside.reason != reason]
            if text := "\n".join(aside.text for aside in own if aside.reason == reason):
                self.set_aside.append(SetAside(reason, text, anchor=anchor))

    def _drawing(
        self, drawing: Element, part: ArchivePart, anchor: str, gone: AsideReason | None
    ) -> Iterator[StyledLine]:
        if gone != "deleted" and any(is_on(own.get("hidden")) for own in drawing.iterfind("*/{*}docPr")):
            gone = "hidden"
        if not gone and drawing.tag != W + "drawing":
            self.embedded.add(drawing, part)
        for content in drawing_contents(drawing, part):
            if isinstance(content, TextBox):
                panel = next(self._counts["box"])
                yield from (
                    line._replace(panel=panel) for line in self.blocks(content.content, part, anchor, gone)
                )
            elif gone:
                text = _flat(content)
                self.set_aside += [SetAside(gone, text, anchor=anchor)] if text else []
            elif content.kind == "image":
                yield StyledLine(
                    replace(content, anchor=anchor, image=f"image/{next(self._counts['image'])}")
                )
            else:
                yield StyledLine(replace(content, anchor=anchor), CHART if content.table else "")

    def _note(
        self, reference: Element, mark: str, anchor: str, gone: AsideReason | None
    ) -> Iterator[StyledLine]:
        # Taken out once read, so that a note which refers to itself ends.
        if found := self._notes.pop((reference.tag, reference.get(W + "id")), None):
            lead = mark and f"<sup>{mark}</sup> "
            for block, *_ in self.blocks(*found, anchor, gone):
                if block.kind not in ("table", "image"):
                    block, lead = Block("footnote", lead + plain_text(block), anchor=anchor), ""
                yield StyledLine(block)

    def _table(
        self, element: Element, part: ArchivePart, anchor: str, gone: AsideReason | None
    ) -> Iterator[StyledLine]:
        rows: dict[Element | None, RowLines] = {}

        def cell_text(cell: Element, deleted: bool) -> str:
            lines = list(self.blocks(cell, part, anchor, gone or ("deleted" if deleted else None)))
            if not deleted:
                rows.setdefault(next(cell.iterancestors(W + "tr"), None), []).append(lines)
            return "\n".join(_flat(line.block) for line in lines if not _stands_outside(line))

        table = read_table(element, cell_text, self._styles)
        if any(cell.text for cell in table.cells):
            if prose := as_prose(element, list(rows.values()), self._styles):
                yield from prose
                return
            yield StyledLine(Block("table", anchor=anchor, table=table))
        lines = (line for row in rows.values() for cell in row for line in cell)
        yield from (line for line in lines if _stands_outside(line))

    def _next(self, noun: str) -> str:
        return f"{noun} {next(self._counts[noun])}"


def _runs_on(properties: Element | None, formatting: Properties) -> bool:
    """Into the next paragraph: its end mark is deleted, or it is only a large first letter."""
    mark = None if properties is None else first_child(properties, "rPr")
    deleted = mark is not None and next(mark.iterchildren(W + "del", W + "moveFrom"), None) is not None
    return deleted or formatting.get("dropCap", "none") != "none"


def _is_code(inline: Inline, style: str) -> bool:
    """Chinese prose may name a typewriter's font for the few Latin letters in it."""
    is_typed = inline.monospaced and not HAN_CHARACTER.match(inline.text)
    return (is_typed or is_code_style(style)) and not any(raised for *_, raised in inline.pieces)


def _digit(text: str | None) -> int | None:
    """Levels run from 0 to 8. Outline level 9 means body text."""
    return int(text) if text in tuple("012345678") and text else None


def _stands_outside(line: StyledLine) -> bool:
    return line.block.kind in ("image", "footnote") or line.style == CHART


def _flat(block: Block) -> str:
    """A table inside a cell becomes a line for each row."""
    if block.table is None:
        return plain_text(block)
    rows = groupby(block.table.cells, key=lambda cell: cell.row)
    return "\n".join((block.text, *(" | ".join(cell.text for cell in cells) for _, cells in rows))).lstrip(
        "\n"
    )
