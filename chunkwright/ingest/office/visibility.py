"""Runs of a shape's text that cannot be seen against their highlight or what is behind them."""

from collections.abc import Iterator, Sequence
from itertools import product

from chunkwright.ingest.colors import Rgb, is_invisible
from chunkwright.ingest.office.package import Element, is_on
from chunkwright.ingest.office.text import BLANKED
from chunkwright.ingest.office.theme import Palette, is_clear, stated_fill
from chunkwright.model.blocks import SetAside

# PowerPoint's usual table style, and its two of no colour. Their body text is the theme's.
_PLAIN_TABLE_STYLES = ("", "{2D5ABB26-0587-4C30-8999-92F81FD0307C}", "{5940675A-B579-460E-94D1-54222C63F5DA}")
_USUAL_TABLE_STYLE = "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}"


def take_invisible(
    shape: Element,
    palette: Palette,
    background: Rgb | None,
    inherited: Sequence[Element] = (),
    table_styles: Sequence[Element] = (),
) -> list[SetAside]:
    """They are taken out of the shape. `inherited` are the list styles behind it, the nearest first."""
    texts: list[str] = []
    for body in shape.iterfind("{*}txBody"):
        font = shape.find("{*}style/{*}fontRef")
        if font is not None and len(font):
            texts += _take(body, palette, palette.within(font), background, ())
        else:
            texts += _take(body, palette, palette.named("tx1"), background, inherited)
    for table in shape.iterfind("{*}graphic/{*}graphicData/{*}tbl"):
        for body, ink, behind in _cells(table, palette, background, table_styles):
            texts += _take(body, palette, ink, behind, ())
    return [SetAside("hidden", text) for text in texts]


def _cells(
    table: Element, palette: Palette, background: Rgb | None, styles: Sequence[Element]
) -> Iterator[tuple[Element, Rgb | None, Rgb | None]]:
    settings = next(table.iterfind("{*}tblPr"), table)
    style, rows = settings.findtext("{*}tableStyleId") or "", table.findall("{*}tr")
    is_plain = style in _PLAIN_TABLE_STYLES and stated_fill([settings]) is None
    stated = [own for own in styles if own.get("styleId") == style and stated_fill([settings]) is None]
    for row, line in enumerate(rows):
        cells = line.findall("{*}tc")
        for column, cell in enumerate(cells):
            edges = {"firstRow": row, "lastRow": len(rows) - 1 - row}
            edges |= {"firstCol": column, "lastCol": len(cells) - 1 - column}
            regions = [name for name, away in edges.items() if not away and is_on(settings.get(name))]
            has_theme_ink = is_plain or (style == _USUAL_TABLE_STYLE and not regions)
            for name, at, axis in (("Row", row, "H"), ("Col", column, "V")):
                if is_on(settings.get("band" + name)):
                    regions.append(f"band{(at - is_on(settings.get('first' + name))) % 2 + 1}{axis}")
            fills = [stated_fill(cell.iterfind("{*}tcPr")), *_style_fills(stated, [*regions, "wholeTbl"])]
            fills = [next((own for own in fills if own is not None), None), *_style_fills(stated, ["tblBg"])]
            if (fill := next((own for own in fills if own is not None and not is_clear(own)), None)) is None:
                behind = background if is_plain or stated else None
            else:
                behind = palette.of_fill(fill)
            for body in cell.iterfind("{*}txBody"):
                yield body, palette.named("tx1") if has_theme_ink else None, behind


def _style_fills(styles: Sequence[Element], regions: Sequence[str]) -> Iterator[Element]:
    for style, name in product(styles, regions):
        for own in style.iterfind("{*}" + name):
            yield from own.iterfind(".//{*}fill/*")
            yield from own.iter("{*}fillRef")


def _take(
    body: Element,
    palette: Palette,
    usual_ink: Rgb | None,
    background: Rgb | None,
    inherited: Sequence[Element],
) -> Iterator[str]:
    styles = [*body.iterfind("{*}lstStyle"), *inherited]
    for paragraph in body.iterfind("{*}p"):
        level = next((int(own.get("lvl", 0)) for own in paragraph.iterfind("{*}pPr")), 0)
        defaults = [
            font for style in styles for font in style.iterfind(f"{{*}}lvl{level + 1}pPr/{{*}}defRPr")
        ]
        defaults[:0] = paragraph.iterfind("{*}pPr/{*}defRPr")
        taken = ""
        for run, text in ((own, text) for own in paragraph for text in own.iterfind("{*}t")):
            fonts = [*run.iterfind("{*}rPr"), *defaults]
            ink = usual_ink if (fill := stated_fill(fonts)) is None else palette.of_fill(fill)
            if run.find("{*}rPr/{*}hlinkClick") is not None:
                ink = palette.named("hlink")
            marks = (palette.within(mark) for font in fonts for mark in font.iterfind("{*}highlight"))
            words = text.text or ""
            if (
                words.strip()
                and is_invisible(ink, next(marks, background))
                and not any(map(_has_edges, fonts))
            ):
                taken, text.text = taken + words, " " * (words != words.strip())
        if taken:
            paragraph.set(BLANKED, "")
            yield taken.strip()


def _has_edges(font: Element) -> bool:
    outline = stated_fill(font.iterfind("{*}ln"))
    return (outline is not None and not is_clear(outline)) or font.find("{*}effectLst/*") is not None
