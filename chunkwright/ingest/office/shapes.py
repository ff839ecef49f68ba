"""What one shape holds: text, a picture, a table, a chart or a SmartArt diagram."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from chunkwright.ingest.numerals import bullet_at
from chunkwright.ingest.office.charts import HiddenPoints, chart_blocks
from chunkwright.ingest.office.package import RELATION, ArchivePart, Element, is_on
from chunkwright.ingest.office.pictures import object_preview, picture_block
from chunkwright.ingest.office.text import body_text, paragraphs
from chunkwright.model.blocks import Block, Cell, SetAside, Table


def is_hidden(shape: Element) -> bool:
    return is_on(_properties(shape).get("hidden"))


def shape_blocks(
    shape: Element,
    part: ArchivePart,
    list_styles: Iterable[Element] = (),
    hidden_points: HiddenPoints | None = None,
) -> Iterator[Block | SetAside]:
    if (table := shape.find(".//{*}tbl")) is not None:
        yield from _table(table)
    elif (chart := shape.find(".//{*}graphicData/{*}chart")) is not None:
        if (root := part.root_by_id(chart.get(RELATION + "id", ""))) is not None:
            yield from chart_blocks(root, hidden_points)
    elif (diagram := shape.find(".//{*}relIds")) is not None:
        if (root := part.root_by_id(diagram.get(RELATION + "dm", ""))) is not None:
            yield from _diagram(root)
    elif (picture := shape.find(".//{*}blipFill/{*}blip")) is not None:
        yield picture_block(picture, _properties(shape).get("descr", ""), part)
    elif (found := shape.find(".//{*}oleObj")) is not None and (preview := object_preview(found, part)):
        yield preview
    yield from paragraphs(shape.find("{*}txBody"), list_styles)


def _properties(shape: Element) -> Element:
    return next(shape.iterfind("*/{*}cNvPr"), shape)


def _table(table: Element) -> Iterator[Block | SetAside]:
    rows = table.findall("{*}tr")
    cells, covered = [], []
    for row, line in enumerate(rows):
        slots = line.findall("{*}tc")
        for column, slot in enumerate(slots):
            text = body_text(slot.find("{*}txBody"))
            if is_on(slot.get("hMerge")) or is_on(slot.get("vMerge")):
                covered.append(text)
            else:
                down = max(1, min(int(slot.get("rowSpan", 1)), len(rows) - row))
                across = max(1, min(int(slot.get("gridSpan", 1)), len(slots) - column))
                cells.append(Cell(row, column, text, down, across))
    if any(cell.text for cell in cells):
        header_rows = max((cell.row_span for cell in cells if cell.row == 0), default=1)
        yield Block("table", table=Table(tuple(cells), header_rows))
    yield from (SetAside("hidden", text) for text in covered if text)


def _diagram(data: Element) -> Iterator[Block]:
    """Each node before its children. The file lists them in the order they were made."""
    texts = {point.get("modelId"): body_text(point.find("{*}t")) for point in data.iter("{*}pt")}
    children = defaultdict(list)
    for link in sorted(data.iter("{*}cxn"), key=lambda link: int(link.get("srcOrd", 0))):
        if link.get("type", "parOf") == "parOf":
            children[link.get("srcId")].append(link.get("destId"))
    roots = [point.get("modelId") for point in data.iter("{*}pt") if point.get("type") == "doc"]
    waiting = [(node, 0) for node in reversed([*roots, *texts])]
    while waiting:
        node, depth = waiting.pop()
        if text := texts.pop(node, ""):
            yield Block("list_item", f"{bullet_at(depth)} {text}")
        waiting += [(child, depth + bool(text)) for child in reversed(children.pop(node, []))]
