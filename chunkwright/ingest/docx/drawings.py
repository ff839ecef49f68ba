"""What a drawing holds: text boxes, pictures, charts, and the words of diagrams."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from chunkwright.ingest.office.charts import chart_blocks
from chunkwright.ingest.office.package import RELATION, ArchivePart, Element, W, local_name, shown
from chunkwright.ingest.office.pictures import picture_block
from chunkwright.ingest.structure.lines import StyledLine
from chunkwright.model.blocks import Block
from chunkwright.model.captions import is_table_caption
from chunkwright.model.errors import ReadError

CHART = "chart"  # the style of a table that was drawn as one


class TextBox(NamedTuple):
    content: Element


def drawing_contents(element: Element, part: ArchivePart, description: str = "") -> Iterator[TextBox | Block]:
    description = element.get("alt") or description
    for child in shown(element):
        name = local_name(child)
        if child.tag == W + "txbxContent":
            yield TextBox(child)
        elif name == "docPr":
            description = child.get("descr", "")
        elif name == "blip" or (name == "imagedata" and child.get(RELATION + "id")):
            yield picture_block(child, description, part)
            description = ""  # it describes the drawing, which may hold several pictures
        elif name == "textpath" and (word_art := child.get("string")):
            yield Block("figure", word_art)
        elif name == "chart":
            if (root := part.root_by_id(child.get(RELATION + "id", ""))) is not None:
                try:
                    yield from chart_blocks(root)
                except ValueError as error:
                    raise ReadError("corrupt: a chart's values are damaged") from error
        elif name == "relIds":
            root = part.root_by_id(child.get(RELATION + "dm", ""))
            if root is not None and (text := "\n".join(_labels(root))):
                yield Block("figure", text)
        else:
            yield from drawing_contents(child, part, description)


def with_chart_captions(lines: Sequence[StyledLine]) -> list[StyledLine]:
    """A caption under a chart is that chart's, and would otherwise be given to the next table."""
    joined: list[StyledLine] = []
    for line in lines:
        kinds = [own.style if own.style == CHART else own.block.kind for own in (*joined[-2:], line)]
        is_under = kinds[-2:] == [CHART, "caption"] and kinds[0] != "caption"
        if is_under and not is_table_caption(line.block.text):
            chart = joined.pop().block
            text = f"{chart.text}\n{line.block.text}".strip()
            line = StyledLine(replace(chart, text=text, caption_below=not chart.text))
        joined.append(line)
    return joined


def _labels(root: Element) -> Iterator[str]:
    lines = ("".join(run.text or "" for run in own.iter("{*}t")) for own in root.iter("{*}p"))
    return filter(str.strip, lines)
