import sys

import pypdfium2 as pdfium
import pytest

import chunkwright
from chunkwright.ingest.pdf import camelot_tables
from tests.files import QUICK
from tests.ingest.pdf.drawn import SONG, draw, read

ROWS = [["River", "Flow", "Depth"], ["Avon", "12.5", "3"], ["示例河", "-7.1", "4"], ["Tay", "30.2", "9"]]
LEFTS, TOPS = [100, 200, 300, 400], [600, 580, 560, 540, 520]


def unruled(canvas, rows=ROWS):
    for top, row in zip(TOPS, rows, strict=False):
        for left, text in zip(LEFTS, row, strict=False):
            canvas.setFont("Helvetica" if text.isascii() else SONG, 10)
            canvas.drawString(left + 5, top - 14, text)


def ruled(canvas):
    unruled(canvas)
    canvas.grid(LEFTS, TOPS)


def only_table(path, **options):
    (table,) = (block.table for block in read(path, **options).blocks if block.table)
    return table


def camelots_table(path, **options):
    table, ours = only_table(path, tables="camelot", **options), only_table(path, **options)
    assert table != ours  # the cells' boxes tell the two readings apart
    return table


@pytest.mark.parametrize("page", [ruled, unruled])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_camelot_reads_our_region_on_a_turned_and_cropped_page(tmp_path, page, rotation):
    pdf = pdfium.PdfDocument(draw(tmp_path, lambda _: None, page))
    pdf[1].set_rotation(rotation)
    pdf[1].set_cropbox(60, 300, 500, 700)
    pdf.save(tmp_path / "a.pdf")
    cells = camelots_table(tmp_path / "a.pdf").cells
    assert [[cell.text for cell in cells if cell.row == row] for row in range(4)] == ROWS
    assert {cell.page for cell in cells} == {2}
    for theirs, ours in zip(cells, only_table(tmp_path / "a.pdf").cells, strict=True):
        assert theirs.box.x0 < ours.box.x1 and ours.box.x0 < theirs.box.x1
        assert theirs.box.top < ours.box.bottom and ours.box.top < theirs.box.bottom


def test_merged_cells_keep_their_span_in_an_encrypted_file(tmp_path):
    def page(canvas):
        unruled(canvas, [["River", "Measures"], *ROWS[1:]])
        canvas.grid([100, 200, 400], TOPS)
        canvas.line(300, 580, 300, 520)

    table = camelots_table(draw(tmp_path, page, encrypt="secret"), password="secret")
    assert [(cell.text, cell.column_span) for cell in table.cells[:2]] == [("River", 1), ("Measures", 2)]


def test_our_table_stays_where_camelot_drops_text(tmp_path, monkeypatch):
    path = draw(tmp_path, unruled)
    monkeypatch.setattr(camelot_tables, "MARGIN", -12)  # camelot is shown less than the whole table
    assert only_table(path, tables="camelot") == only_table(path)


def test_a_store_remembers_the_engine_and_reads_again_when_it_changes(tmp_path):
    path = draw(tmp_path, ruled)
    with chunkwright.Library(tmp_path / "store.db") as library:
        runs = [library.ingest(path, tables=engine, **QUICK) for engine in ("camelot", None, "builtin")]
    assert [run.outcomes[0].action for run in runs] == ["added", "unchanged", "updated"]
    assert runs[0].outcomes[0].account.unaccounted == 0


def test_a_missing_extra_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "camelot", None)
    with pytest.raises(chunkwright.UsageError, match=r"pip install 'chunkwright\[camelot\]'"):
        chunkwright.convert(draw(tmp_path, ruled), out=tmp_path, tables="camelot")
