"""The readings that compete for a region, each scored as a weighted sum of its features.

The weights of an aligned table against prose began as a logistic fit. The others are set so that one telling
feature outweighs the usual table, but not one with everything for it.
"""

from typing import Literal, NamedTuple

from chunkwright.layout.tables.cells import TableCandidate
from chunkwright.layout.tables.charts import DrawnMarks, measure_drawing
from chunkwright.layout.tables.features import Evidence, Features, measure
from chunkwright.layout.tables.search import TableSearch

Kind = Literal["ruled table", "aligned table", "prose", "list", "pairs", "contents", "formula", "chart"]
TERSE = 6  # its weight against prose


class RegionReading(NamedTuple):
    kind: Kind
    lead: float  # of the best reading as a table over the best as something else, or the other way
    candidate: TableCandidate

    @property
    def is_table(self) -> bool:
        return self.kind.endswith("table")


def best_reading(candidate: TableCandidate, drawn: Evidence, search: TableSearch) -> RegionReading:
    features = measure(candidate, drawn, search)
    tables, rivals = _table_scores(features), _text_scores(features)
    table = max(tables, key=tables.__getitem__)
    if features.terse or tables[table] > max(rivals.values()):  # drawings cost more to measure
        rivals["chart"] = _chart_score(measure_drawing(candidate, search))
    rival = max(rivals, key=rivals.__getitem__)
    lead = tables[table] - rivals[rival]
    if rival == "prose" and -TERSE * features.terse < lead <= 0:
        # Any surer reading of its lines comes first. A long run of pairs is a list, such as of abbreviations.
        is_list = not (features.broad or features.headed) and (features.deep == 1 or features.colons)
        return RegionReading("pairs" if is_list else table, 0, candidate)
    return RegionReading(table if lead > 0 else rival, abs(lead), candidate)


def _table_scores(f: Features) -> dict[Kind, float]:
    return {
        "ruled table": f.boxed * (17.5 + 3 * f.deep + 2 * f.numeric + 2 * f.filled + 2 * f.captioned),
        "aligned table": (
            5 * max(f.numeric, f.quantities)
            + 5 * f.whole
            + 3.5 * (f.banded + f.walled)
            + 3 * (f.headed + f.spaced + f.long)
            + 2.5 * (f.deep + f.broad + f.aligned + f.drawn_by_rows)
            + 2 * (f.filled + f.captioned)
            + f.labelled
        ),
    }


def _text_scores(f: Features) -> dict[Kind, float]:
    return {
        "prose": (
            12
            + 10 * (f.running + f.overrun)
            + 4 * (f.fields + f.flowing)
            + 3 * (f.one_row + f.mixed_type + f.prose)
            + 2.5 * f.tight
            + 1.5 * f.wide
        ),
        "list": 16 * f.markers,
        "formula": 18 * f.maths,
        "contents": 20 * f.page_numbers,
    }


def _chart_score(d: DrawnMarks) -> float:
    return 10 + 14 * d.blank + 12 * (d.bars + d.shapes) + 10 * d.axis
