"""A web page's main content, title, author and date. No script is run, and nothing is fetched."""

import re
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.decoding import decoded
from chunkwright.ingest.html.blocks import BlockReader
from chunkwright.ingest.html.dom import spaced
from chunkwright.ingest.html.furniture import Furniture
from chunkwright.ingest.html.meta_tags import read_meta_tags
from chunkwright.ingest.html.metadata import author_and_date, page_title
from chunkwright.ingest.html.panels import open_panels
from chunkwright.ingest.html.parts import as_html
from chunkwright.ingest.html.styles import PageStyles, SheetAt
from chunkwright.ingest.html.titles import find_headline
from chunkwright.ingest.structure import structured
from chunkwright.ingest.structure.lines import letters
from chunkwright.model.account import count_characters
from chunkwright.model.blocks import SetAside
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

_SCRIPTS = re.compile(r"java ?script|脚本|指令碼", re.IGNORECASE)
_LONGEST_PLEA = 200  # to turn them on
_PLEA = re.compile(
    r"(?:enable|turn on|without|(?:this|our) \w+ (?:requires|needs)|[启啟]用|[开開][启啟])\s*java ?script"
    r"|java ?script (?:is|must be) (?:required|disabled|enabled|not)",
    re.IGNORECASE,
)
_WAITING = re.compile(
    r"(?:loading|please ?wait|just ?a ?moment|正在|[加装]载|載入|中|[请請]稍[候后後等]|页面)*", re.I
)
_MOUNTS = "main, app-root, #root, #app, #__next, #__nuxt, #___gatsby, #swagger-ui"  # where scripts put a page
_NO_TEXT = "img, frame, iframe[src], embed, video, meta[http-equiv=refresh i]"  # all that some pages have
_SHELL = "empty: scripts make the page's content, and none is run; save it from a browser, or print it to PDF"
_LONGEST_LABEL = 15  # of a list; a longer heading may be the whole of a notice


def read_html(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    markup = decoded(path.read_bytes(), options, is_page=True)
    files = {(referrer, link): file for referrer, link, file in options.sheets}

    def sheet_at(referrer: str, link: str) -> tuple[str, bytes] | None:
        return (file, Path(file).read_bytes()) if (file := files.get((referrer, link))) else None

    return html_document(as_html(markup) if path.suffix.lower() == ".xhtml" else markup, sheet_at)


def html_document(markup: str, sheet_at: SheetAt | None = None) -> Document:
    return page_document(LexborHTMLParser(markup, scripting=True), sheet_at)


def page_document(page: LexborHTMLParser, sheet_at: SheetAt | None) -> Document:
    meta = read_meta_tags(page)
    scripts = [node.text() for node in page.css("script")]
    _without_scripts(page)
    styles = PageStyles(page, bool(scripts), sheet_at)
    open_panels(page, styles, scripts)
    element = page.css_first("title:not(svg title)")
    window_title = spaced(element.text()) if element else ""
    nodes = list(page.body.traverse(include_text=True)) if page.body else []
    headline = find_headline(nodes, (meta.title, window_title))
    furniture = Furniture(page, nodes, headline)
    reader = BlockReader(page, styles, furniture)
    title = page_title(reader, meta, window_title, headline)
    if _is_shell(page, reader, window_title, bool(scripts)):
        raise ReadError(_SHELL)  # and no EmptyError, which a crawl would pass over in silence
    if not furniture.bodies and _is_only_links(reader, window_title):
        labels = (SetAside("navigation", line.block.text) for line in reader.lines if line.block.text)
        set_aside = (*reader.set_aside, *labels)
        read = count_characters(*(aside.text for aside in set_aside))
        return Document("html", title, (), set_aside, characters_read=read)
    author, date = author_and_date(page, reader, furniture, meta, title)
    return replace(structured("html", title, reader.lines, reader.set_aside), author=author, date=date)


def _without_scripts(page: LexborHTMLParser) -> None:
    """As a browser that runs none shows the page: with what stands in for them, and with inline frames."""
    for node in page.css("body noscript, iframe[srcdoc]"):
        inner = LexborHTMLParser(f"<body>{node.attributes.get('srcdoc') or node.text()}")
        inner.strip_tags(["script", "style", "link", "iframe"])  # its sheet hides what scripts would fill
        if inner.body and (text := spaced(inner.body.text())):
            asks_for_scripts = len(text) <= _LONGEST_PLEA and _SCRIPTS.search(text)
            part = page.create_node("nav" if asks_for_scripts else "div")
            part.inner_html = inner.body.inner_html or ""
            node.insert_before(part)
    for node in page.css("script, noscript"):  # their code must not weigh as the page's text
        node.decompose()


def _is_shell(page: LexborHTMLParser, reader: BlockReader, window_title: str, is_scripted: bool) -> bool:
    """Whether it says no more than its name, that it is loading, or that it needs scripts."""
    blocks = [line.block for line in reader.lines if not line.block.image]
    pleas = [block for block in blocks if len(block.text) <= _LONGEST_PLEA and _PLEA.search(block.text)]
    said = [each for each in blocks if each.table or not _WAITING.fullmatch(letters(each.text))]
    if any(each.table or not (each in pleas or letters(each.text) in letters(window_title)) for each in said):
        return False
    mounts = [node for node in page.css(_MOUNTS) if not node.css_first("img, iframe, svg")]
    if pleas or (is_scripted and any(_WAITING.fullmatch(letters(node.text())) for node in mounts)):
        return True
    if page.css_first(_NO_TEXT) or len(page.css("a[href]")) > 1:
        return False
    return (is_scripted and not said) or any(_SCRIPTS.search(aside.text) for aside in reader.set_aside)


def _is_only_links(reader: BlockReader, window_title: str) -> bool:
    """Whether nothing is left of the page but the names of its lists, and its logo."""
    menus = [aside.text for aside in reader.set_aside if aside.reason == "navigation"]
    known = letters(" ".join((window_title, *menus)))
    blocks = [line.block for line in reader.lines]
    # A picture under a title may be a scanned notice.
    if not menus or any(block.image for block in dropwhile(lambda block: block.image, blocks)):
        return False
    return all(
        not block.table
        and ((block.level and len(block.text) <= _LONGEST_LABEL) or letters(block.text) in known)
        for block in blocks
    )
