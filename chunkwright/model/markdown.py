"""Documents and tables as Markdown, in which the document's own text is never taken for markup."""

import re
from collections.abc import Iterable, Iterator

from chunkwright.model.blocks import Block, Cell, Table

# Before a row's label, once for each label that it stands under. Renderers would strip spaces of any kind.
INDENT = "‣ "
_BULLETS = "•●○◦▪▫■◆◇‣⁃∙·➢➤►▶\uf0b7\uf0a7\uf0d8"
_BULLET = re.compile(rf"(?:[{_BULLETS}]\s*|[-–—*+]\s+)(?=\S)")
_MARKDOWN_NUMBER = re.compile(r"\d{1,9}[.)] +(?=\S)", re.ASCII)

# Most text holds none of these, and is passed on after this one scan.
_MAY_BE_MARKUP = re.compile(r"[\\`*_~<&\]]")
_MARKUP = re.compile(
    r"\\(?=[!-/:-@\[-`{-~]|$)"
    r"|<(?!/?(?:su[bp]|del)>)(?=[A-Za-z/!?]|[^\s<>@]{1,64}@)"
    r"|&(?=#?\w+;)"
    r"|\](?=\()"
    r"|`",
    re.MULTILINE,
)
# Emphasis needs two runs of its sign, so a lone note mark or blank to fill in stays as it is.
_EMPHASIS = {
    "*": (re.compile(r"\*[^*]+\*"), re.compile(r"(?<! )\*|\*(?! )")),
    "_": (re.compile(r"_[^_]+_"), re.compile(r"(?<![^\W_])_|_(?![^\W_])")),
    "~": (re.compile(r"~~[^~].*~~", re.DOTALL), re.compile("~")),
}
_OPENS_BLOCK = re.compile(
    r"\d{1,9}(?=[.)](?:\s|$))"
    r"|(?=#{1,6}(?:\s|$)|>|[-+*](?:\s|$)|~~~|\[.*\]:|\[[^\]]*$|[-=*_:|][-=*_:|\s]*$)",
    re.ASCII,
)
_CLOSES_HEADING = re.compile(r"(?<!\S)(?=#+$)")
_HTML_TAG_OPENER = re.compile(r"<(?!/?(?:su[bp]|del)>)")


def blocks_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block_markdown, blocks))) + "\n"


def table_markdown(table: Table) -> str:
    """A pipe table, or HTML where cells span, which pipes cannot express."""
    if not table.cells:
        return ""
    return _html_table(table) if _has_spans(table) else _pipe_table(table)


def captioned_table(caption: str, table: Table) -> str:
    """A table chunk's text."""
    return "\n\n".join(filter(None, (caption, table_markdown(table))))


def _has_spans(table: Table) -> bool:
    return any(cell.row_span > 1 or cell.column_span > 1 for cell in table.cells)


def _block_markdown(block: Block) -> str:
    if block.kind == "heading":
        text = _CLOSES_HEADING.sub(r"\\", _inline(" ".join(block.text.split())))
        return text and f"{'#' * min(max(block.level, 1), 6)} {text}"
    if block.kind == "list_item":
        return _list_item(block.text.strip())
    if block.table is not None:
        captions, cells = list(map(_paragraph, block.text.split("\n"))), [table_markdown(block.table)]
        return "\n\n".join(filter(None, cells + captions if block.caption_below else captions + cells))
    if block.image is not None:
        description = re.sub(r"[\\`*_~<&\[\]]", r"\\\g<0>", " ".join(block.text.split()))
        return f"![{description}]({block.image})"
    if block.is_code:
        return _fenced(block.text)
    return _paragraph(block.text)


def _fenced(code: str) -> str:
    fence = max(["``", *re.findall("`+", code)], key=len) + "`"
    return f"{fence}\n{code}\n{fence}"


def _list_item(text: str) -> str:
    if bullet := _BULLET.match(text):
        return "- " + _paragraph(text[bullet.end() :])
    if number := _MARKDOWN_NUMBER.match(text):
        return f"{number[0].rstrip()} {_paragraph(text[number.end() :])}"
    return _paragraph(text)


def _paragraph(text: str) -> str:
    return "\n".join(map(_defuse_line_start, _lines(_inline(text))))


def _lines(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, text.splitlines()))


def _defuse_line_start(line: str) -> str:
    opener = _OPENS_BLOCK.match(line)
    return f"{opener[0]}\\{line[opener.end() :]}" if opener else line


def _inline(text: str) -> str:
    if not _MAY_BE_MARKUP.search(text):
        return text
    text = _MARKUP.sub(r"\\\g<0>", "\n".join(_lines(text)))
    for sign, (paired, active) in _EMPHASIS.items():
        if sign in text and paired.search(text):
            text = active.sub(r"\\\g<0>", text)
    return text


def _pipe_table(table: Table) -> str:
    width = table.column_count
    rows = [[""] * width for _ in range(table.row_count)]
    for cell in table.cells:
        text = "<br>".join(_lines(_inline(cell.text))).replace("|", "\\|")
        rows[cell.row][cell.column] = INDENT * cell.indent + text
    if table.header_rows == 0:
        rows.insert(0, [""] * width)  # the syntax demands a header, and data must not pose as one
    rows.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _html_table(table: Table) -> str:
    starts = {(cell.row, cell.column): cell for cell in table.cells}
    covered = {
        (row, column)
        for cell in table.cells
        for row in range(cell.row, cell.row + cell.row_span)
        for column in range(cell.column, cell.column + cell.column_span)
    }
    columns = range(table.column_count)
    lines = ["<table>"]
    for row in range(table.row_count):
        tag = "th" if row < table.header_rows else "td"
        cells = (
            _html_cell(starts.get((row, column)) or Cell(row, column, ""), tag)
            for column in columns
            if (row, column) in starts or (row, column) not in covered
        )
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join((*lines, "</table>"))


def _html_cell(cell: Cell, tag: str) -> str:
    spans = f' rowspan="{cell.row_span}"' if cell.row_span > 1 else ""
    spans += f' colspan="{cell.column_span}"' if cell.column_span > 1 else ""
    text = cell.text.replace("&", "&amp;")
    if "<" in text:
        text = _HTML_TAG_OPENER.sub("&lt;", text)
    return f"<{tag}{spans}>{INDENT * cell.indent}{'<br>'.join(_lines(text))}</{tag}>"
