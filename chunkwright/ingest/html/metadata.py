"""The title, author and date, from whichever of a page's statements is the most to be trusted."""

from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from chunkwright.ingest.html.blocks import BlockReader
from chunkwright.ingest.html.bylines import (
    is_byline,
    is_list_of_notices,
    leading_date,
    read_byline,
    real_name,
)
from chunkwright.ingest.html.date_order import date_settler
from chunkwright.ingest.html.dom import ancestors, attribute, spaced
from chunkwright.ingest.html.furniture import Furniture
from chunkwright.ingest.html.meta_tags import MetaTags
from chunkwright.ingest.html.titles import Headline, shown_title, without_site
from chunkwright.ingest.structure.lines import letters
from chunkwright.model.blocks import INLINE_MARK, Block

_OPENING_LINES = 12
_MOST_TIMES = 20
_PUBLISHED = "[itemprop=datePublished], time[pubdate], time.published"
_AUTHOR = "[itemprop=author], a[rel=author], .author.vcard"


def page_title(reader: BlockReader, meta: MetaTags, window_title: str, headline: Headline | None) -> str:
    shown = headline.text if headline else ""
    lines = [line for line in reader.lines if not line.block.image][:_OPENING_LINES]
    blocks = [reader.untrimmed(line.block) for line in lines]
    at = next((at for at, block in enumerate(blocks) if is_byline(block)), 0)
    # Many sites give every page the same <title>. A page's own then stands above its byline.
    if at and not meta.title and shown in ("", window_title) and not is_list_of_notices(blocks):
        above, look = lines[at - 1].block, lines[at - 1].look
        is_subtitle = at > 1 and lines[at - 2].block.level and shown_title(lines[at - 2].block.text) == shown
        if (above.level or look.bold or look.centred) and not is_subtitle:
            return INLINE_MARK.sub("", above.text)
    if shown:
        return shown
    title = meta.title or window_title
    tops = [line.block.text for line in reader.lines if line.block.level == 1]
    furniture = [aside.text for aside in reader.set_aside if aside.reason in ("header", "footer")]
    banners = [top for top in tops if title.endswith(f" {top}")]  # or it would have been the headline
    title = without_site(title, meta.site, " ".join(furniture + banners))
    if title in ("", meta.site) and len(tops) == 1:
        return tops[0]
    return max((top for top in tops if top in title), key=len, default=title)


def author_and_date(
    page: LexborHTMLParser, reader: BlockReader, furniture: Furniture, meta: MetaTags, title: str
) -> tuple[str, str]:
    times = {
        spaced(time.text()): attribute(time, "datetime") for time in page.css("time[datetime]")[:_MOST_TIMES]
    }
    blocks = [
        _with_times(reader.untrimmed(line.block), times) for line in reader.lines if not line.block.image
    ]
    wanted = letters(title)
    title_at = next((at for at, block in enumerate(blocks) if letters(block.text) == wanted), -1)

    def is_written(line: str) -> bool:
        return any(letters(line) in letters(body.text()) for body in furniture.bodies)

    def marked(selector: str) -> str:
        """Several values are those of comments, or of other pages."""
        kept = (
            node for node in page.css(selector) if reader.gone.isdisjoint(n.mem_id for n in ancestors(node))
        )
        values = {
            attribute(node, "datetime") or attribute(node, "content") or spaced(node.text()) for node in kept
        }
        return values.pop() if len(values) == 1 else ""

    def shown() -> str:
        cells = (cell.text for block in blocks if block.table for cell in block.table.cells)
        asides = (aside.text for aside in reader.set_aside if aside.reason != "hidden")
        return " ".join((*meta.dates, *(block.text for block in blocks), *cells, *asides))

    settled = date_settler(page, shown)
    byline = read_byline(blocks, title_at, is_written, settled)
    # A template's meta tag often names whoever built the site, so a name that is shown comes first.
    authors = (byline.author, byline.poster, meta.author, marked(_AUTHOR), byline.source, meta.source)
    stated = (leading_date(settled(date))[0] for date in (*meta.dates, marked(_PUBLISHED)))
    date = next(filter(None, stated), byline.date)
    return next(filter(None, map(real_name, authors)), ""), date


def _with_times(block: Block, times: dict[str, str]) -> Block:
    """A <time> may show "yesterday", or 03/05/2024, and state the date for programs."""
    shown = max((shown for shown in times if shown and shown in block.text), key=len, default=None)
    return replace(block, text=block.text.replace(shown, times[shown], 1)) if shown else block
