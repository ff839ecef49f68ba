"""A chart as a table of the values stored with it. Its workbook, linked or embedded, is never opened."""

from collections.abc import Callable, Container, Iterator
from itertools import filterfalse

from chunkwright.ingest.office.number_formats import shown_number
from chunkwright.ingest.office.package import Element, is_on
from chunkwright.ingest.office.text import body_text
from chunkwright.model.blocks import Block, Cell, Table

# From a reference to cells, such as `Data!$B$2:$B$9`, and how many points were saved for it,
# to the places of those that are hidden.
HiddenPoints = Callable[[str, int], Container[int]]


def _is_filtered_out(element: Element) -> bool:
    """A series that was unticked stays in the file, as an extension."""
    return any("}filtered" in outer.tag for outer in element.iterancestors())


def chart_blocks(chart: Element, hidden_points: HiddenPoints | None = None) -> Iterator[Block]:
    if not any(is_on(found.get("val", "1")) for found in chart.iter("{*}plotVisOnly")):
        hidden_points = None
    date1904 = any(is_on(found.get("val", "1")) for found in chart.iterfind("{*}date1904"))
    titles = (body_text(title.find(".//{*}rich")) or _name(title) for title in chart.iter("{*}title"))
    caption = "\n".join(filter(None, titles))
    # Keyed by label too, since the series of a scatter chart each have their own.
    rows: dict[tuple[int, str], dict[int, str]] = {}
    names = {}
    for column, series in enumerate(filterfalse(_is_filtered_out, chart.iter("{*}ser")), 1):
        labels = _points(series, ("{*}cat", "{*}xVal"), date1904)
        values = _points(series, ("{*}val", "{*}yVal"), date1904)
        for source in series.iterchildren("{*}val", "{*}yVal"):
            if hidden_points and (count := source.find(".//{*}ptCount")) is not None:
                hidden = hidden_points(source.findtext(".//{*}f") or "", int(count.get("val", 0)))
                values = {index: value for index, value in values.items() if index not in hidden}
        if values:
            names[column] = _name(series)
        for index, value in values.items():
            rows.setdefault((index, labels.get(index, "")), {})[column] = value
    if not rows:
        # Newer kinds, such as waterfalls, keep their points apart from their series.
        levels = (" ".join(point.text or "" for point in level) for level in chart.iter("{*}lvl"))
        if text := "\n".join(filter(None, (caption, *levels))):
            yield Block("figure", text)
        return
    header = [names] if any(names.values()) else []
    body = [{0: label} | values for (_, label), values in sorted(rows.items(), key=lambda row: row[0][0])]
    cells = (
        Cell(row, column, text)
        for row, line in enumerate(header + body)
        for column, text in line.items()
        if text
    )
    yield Block("table", caption, table=Table(tuple(cells), len(header)))


def _name(holder: Element) -> str:
    return " ".join(value.text or "" for value in holder.iterfind("{*}tx//{*}v"))


def _points(series: Element, tags: tuple[str, str], date1904: bool) -> dict[int, str]:
    points: dict[int, str] = {}
    for source in series.iterchildren(*tags):
        is_numeric = next(source.iter("{*}numCache", "{*}numLit"), None) is not None
        code = source.findtext(".//{*}formatCode") or "General"
        for point in source.iter("{*}pt"):
            text, index = point.findtext("{*}v") or "", int(point.get("idx", 0))
            if is_numeric and text[-1:].isdecimal():
                text = shown_number(float(text), point.get("formatCode", code), date1904)
            # Categories in several levels come innermost first.
            points[index] = f"{text} {points.get(index, '')}".strip()
    return points
