import pytest

from chunkwright.model.errors import ReadError
from tests.ingest.docx.making import asides, cell, p, read, table
from tests.ingest.sheets.reading import chunks_of, tables

DRAWN = '<w:r><w:drawing><a:chart r:id="chart"/></w:drawing></w:r>'
CAPTION = '<w:style w:styleId="C"><w:name w:val="caption"/></w:style>'
SHOWN = [["", "Late"], ["May", "7.5%"], ["July", "4.4%"]]


def points(tag, kind, values, code=""):
    own = "".join(f'<a:pt idx="{at}"><a:v>{text}</a:v></a:pt>' for at, text in enumerate(values) if text)
    return f"<a:{tag}><a:{kind}Cache><a:formatCode>{code}</a:formatCode>{own}</a:{kind}Cache></a:{tag}>"


CHART = "<a:ser>{}{}{}</a:ser>".format(
    points("tx", "str", ["Late"]),
    points("cat", "str", ["May", "June", "July"]),
    points("val", "num", ["0.075", "", "4.4000000000000004E-2"], "0.0%"),
)


def test_each_chart_is_a_table_of_its_values_as_shown_with_its_own_caption(tmp_path):
    body = "".join(p(DRAWN) + p(f"Figure {n}", '<w:pStyle w:val="C"/>') for n in (1, 2))
    document = read(tmp_path, body, chart=CHART, styles=CAPTION)
    chunks_of(document)
    assert tables(document) == [("Figure 1", SHOWN), ("Figure 2", SHOWN)]


def test_a_chart_in_a_cell_stays_a_table(tmp_path):
    body = table(cell("Trend") + cell("Note"), cell(p(DRAWN)) + cell("Falling"))
    assert tables(read(tmp_path, body, chart=CHART))[-1] == ("", SHOWN)


def test_a_deleted_chart_is_set_aside(tmp_path):
    document = read(tmp_path, p("Plain.") + p(f"<w:del>{DRAWN}</w:del>"), chart=CHART)
    assert (tables(document), asides(document)) == ([], [("deleted", "Late\nMay | 7.5%\nJuly | 4.4%")])


def test_a_damaged_chart_is_named_as_the_cause(tmp_path):
    with pytest.raises(ReadError, match=r"^corrupt: a chart"):
        read(tmp_path, p(DRAWN), chart=CHART.replace('idx="2"', 'idx="0.5"'))
