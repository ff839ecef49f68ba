"""What a drawing holds: text boxes, pictures, and the words of charts and diagrams."""

from collections.abc import Iterator
from typing import NamedTuple

from chunkwright.ingest.office.charts import is_filtered_out
from chunkwright.ingest.office.package import RELATION, ArchivePart, Element, W, local_name, shown


class TextBox(NamedTuple):
    content: Element


class Picture(NamedTuple):
    description: str
    part: str | None


class Labels(NamedTuple):
    text: str


def drawing_contents(
    element: Element, part: ArchivePart, description: str = ""
) -> Iterator[TextBox | Picture | Labels]:
    description = element.get("alt") or description
    for child in shown(element):
        name = local_name(child)
        if child.tag == W + "txbxContent":
            yield TextBox(child)
        elif name == "docPr":
            description = child.get("descr", "")
        elif name == "blip" or (name == "imagedata" and child.get(RELATION + "id")):
            relation = child.get(RELATION + "embed") or child.get(RELATION + "id", "")
            yield Picture(" ".join(description.split()), part.name_by_id(relation))
            description = ""  # it describes the drawing, which may hold several pictures
        elif name == "textpath" and (word_art := child.get("string")):
            yield Labels(word_art)
        elif name in ("chart", "relIds"):
            root = part.root_by_id(child.get(RELATION + "id") or child.get(RELATION + "dm", ""))
            if root is not None and (text := "\n".join(_labels(root))):
                yield Labels(text)
        else:
            yield from drawing_contents(child, part, description)


def _labels(root: Element) -> Iterator[str]:
    for element in root.iter("{*}p", "{*}ser"):
        if is_filtered_out(element):
            continue
        if local_name(element) == "p":
            line = "".join(run.text or "" for run in element.iter("{*}t"))
        else:
            line = " ".join(point.text or "" for point in element.iter("{*}v"))
        if line.strip():
            yield line
