"""Markdown, read through the HTML that it stands for, so that any HTML within it means the same."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from pathlib import Path

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.decoding import decoded
from chunkwright.ingest.html.blocks import ANCHOR_COMMENT, BLOCK_TAGS, BlockReader
from chunkwright.ingest.html.panels import open_panels
from chunkwright.ingest.html.styles import PageStyles
from chunkwright.ingest.limits import MAX_NESTING, TOO_DEEP
from chunkwright.ingest.structure import structured
from chunkwright.model.blocks import SetAside
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

_TAG = re.compile(r"</?([A-Za-z][\w-]*)[^<>]*>")
# Any other is an author's `List<String>` or `<your name>`, which a browser would swallow.
_TAGS = BLOCK_TAGS | {
    "a", "abbr", "b", "br", "cite", "code", "col", "colgroup", "del", "em", "font", "i", "img", "ins", "kbd",
    "mark", "picture", "s", "small", "source", "span", "strike", "strong", "sub", "sup", "tbody", "tfoot",
    "thead", "u",
}  # fmt: skip
_TAGS_IF_CLOSED = ("button", "label", "noscript")
_WHOLE_BLOCKS = re.compile(r"\s*<(?:script|style|iframe|video|svg|!doctype|html)\b", re.IGNORECASE)
_OPENS_WITH_FIELD = re.compile(r"---\s*[\r\n](?:#[^\r\n]*[\r\n]+)*[\w\"'-]+[ \t]*:")
_COMMENT = re.compile(r"<!--(.*?)(?:-->|\Z)", re.DOTALL)


def read_markdown(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    source = decoded(path.read_bytes(), options)
    parser = _parser(source)
    tokens = parser.parse(source)
    if any(token.level >= MAX_NESTING - 1 for token in tokens):  # the parser drops what lies deeper
        raise ReadError(TOO_DEEP)
    set_aside = [*_comments(tokens)]
    title = ""
    if tokens and tokens[0].type == "front_matter":
        matter = tokens.pop(0).content
        title = str(_fields(matter).get("title") or "").strip()
        set_aside.insert(0, SetAside("header", matter, anchor="line 1"))
    markup = parser.renderer.render(list(_anchored(tokens)), parser.options, {})
    page = LexborHTMLParser(f"<body>{markup}")
    styles = PageStyles(page)
    open_panels(page, styles)
    reader = BlockReader(page, styles)
    tops = [line.block.text for line in reader.lines if line.block.level == 1]
    return structured(
        "markdown", title or (tops[0] if len(tops) == 1 else ""), reader.lines, set_aside + reader.set_aside
    )


def _parser(source: str) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING, "inline_definitions": True})
    parser.add_render_rule("definition", lambda *_: "")
    parser.enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.add_render_rule("footnote_ref", _note_mark)
    parser.add_render_rule("footnote_reference_open", _note_mark)
    parser.add_render_rule("footnote_reference_close", lambda *_: "")
    # Prose between two rules at the top of a file is no front matter.
    return parser.use(front_matter_plugin) if _OPENS_WITH_FIELD.match(source) else parser


def _note_mark(_renderer: object, tokens: list[Token], place: int, *_: object) -> str:
    label = escape(tokens[place].meta["label"])
    if tokens[place].type == "footnote_ref":
        return f"<sup>{label}</sup>"
    first = next((token for token in tokens[place + 1 : place + 4] if token.children), None)
    if first and first.children:
        first.children.insert(0, Token("html_inline", "", 0, content=f"<sup>{label}</sup> "))
    return ""


def _fields(matter: str) -> dict[str, object]:
    with suppress(yaml.YAMLError):  # it is set aside whole either way
        fields = yaml.load(matter, yaml.BaseLoader)
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if isinstance(value, str)}
    return {}


def _comments(tokens: list[Token]) -> Iterator[SetAside]:
    for token in tokens:
        if token.map and token.type == "definition" and token.meta["url"] in ("#", ""):  # [//]: # (a remark)
            text = token.meta["title"] or token.meta["label"]
            yield SetAside("comment", text, anchor=f"line {token.map[0] + 1}")
        for part in token.children or [token]:
            if token.map and part.type in ("html_block", "html_inline"):
                for text in _COMMENT.findall(part.content):
                    yield SetAside("comment", text.strip(), anchor=f"line {token.map[0] + 1}")


def _anchored(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.map and token.type in ("inline", "fence", "code_block", "html_block", "table_open"):
            yield Token("html_inline", "", 0, content=f"<!--{ANCHOR_COMMENT}line {token.map[0] + 1}-->")
        for part in token.children or [token]:
            is_whole = part.type == "html_block" and _WHOLE_BLOCKS.match(part.content)
            if part.type in ("html_block", "html_inline") and not is_whole:
                part.content = _escaped(part.content)
        yield token


def _escaped(markup: str) -> str:
    known = _TAGS | {tag for tag in _TAGS_IF_CLOSED if f"</{tag}>" in markup}
    return _TAG.sub(lambda tag: tag[0] if tag[1].lower() in known else escape(tag[0]), markup)
