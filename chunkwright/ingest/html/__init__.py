"""A web page's main content. No script is run, and nothing is fetched."""

import re
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.decoding import decoded
from chunkwright.ingest.html.flow import Flow
from chunkwright.ingest.html.furniture import Furniture
from chunkwright.ingest.options import ReadOptions
from chunkwright.ingest.structure import structured
from chunkwright.model.document import Document
from chunkwright.model.sharing import Share, alone

_DECLARED = re.compile(rb"<(?:meta[^<>]{,200}charset|\?xml[^<>]{,50}encoding)\s*=\s*[\"']?([\w-]+)", re.I)
_DECLARED_WITHIN = 8192


def read_html(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    content = path.read_bytes()
    declared = _DECLARED.search(content[:_DECLARED_WITHIN])
    return html_document(decoded(content, declared[1].decode() if declared else ""))


def html_document(markup: str) -> Document:
    page = LexborHTMLParser(markup, scripting=True)
    for script in page.css("script, noscript"):  # their code must not weigh as the page's text
        script.decompose()
    flow = Flow(page, Furniture(page).reason)
    element = page.css_first("title:not(svg title)")
    title = " ".join(element.text().split()) if element else ""
    # A <title> tends to add the site's name to the heading that the page shows.
    tops = [line.block.text for line in flow.lines if line.block.level == 1]
    shown = [top for top in tops if top in title] if title else tops * (len(tops) == 1)
    return structured("html", max(shown, key=len, default=title), flow.lines, flow.set_aside)
