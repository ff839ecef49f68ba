"""Each format's ways to indent a row's label give the same depths."""

import docx
import openpyxl
import pytest
from docx.shared import Pt
from openpyxl.styles import Alignment

import chunkwright

LABELS = [("Item", 0), ("Revenue", 0), ("Domestic", 1), ("Retail", 2), ("Abroad", 1), ("Costs", 0)]


def labels(path):
    (table,) = chunkwright.read(path).tables
    return [(cell.text, cell.indent) for cell in table.cells if cell.column == 0]


@pytest.mark.parametrize("way", ["left_indent", "first_line_indent", "style", "spaces"])
def test_word(tmp_path, way):
    document = docx.Document()
    table = document.add_table(0, 2, "Table Grid")
    for depth in range(3):
        document.styles.add_style(f"Depth {depth}", 1).paragraph_format.left_indent = Pt(9 * depth)
    for text, depth in LABELS:
        label, value = table.add_row().cells
        label.text, value.text = "\u3000" * depth * (way == "spaces") + text, "12"
        if way == "style":
            label.paragraphs[0].style = f"Depth {depth}"
        elif way != "spaces":
            setattr(label.paragraphs[0].paragraph_format, way, Pt(9 * depth))
    document.save(path := tmp_path / "a.docx")
    assert labels(path) == LABELS


@pytest.mark.parametrize("is_typed", [False, True])
def test_a_sheet(tmp_path, is_typed):
    book = openpyxl.Workbook()
    for row, (text, depth) in enumerate(LABELS, 1):
        book.active.append(["  " * depth * is_typed + text, 12 if row > 1 else "Sum"])
        book.active.cell(row, 1).alignment = Alignment(horizontal="left", indent=depth * (not is_typed))
    book.save(path := tmp_path / "a.xlsx")
    assert labels(path) == LABELS


@pytest.mark.parametrize(
    "cell",
    [
        '<td style="padding: 2px 1pt 2px {depth}2pt">{text}</td>',
        '<td><div style="margin-left: {depth}9px; text-indent: -9px"><b>{text}</b></div></td>',
        '<td class="d{depth}">\n    {text}</td>',
        "<td>{spaces}{text}</td>",
    ],
)
def test_a_web_page(tmp_path, cell):
    rows = (cell.format(text=text, depth=depth, spaces="&nbsp;" * 2 * depth) for text, depth in LABELS)
    (path := tmp_path / "a.html").write_text(
        "<style>.d1 {padding-left: 1em} .d2 {padding-left: 2em}</style><table>"
        + "".join(f"<tr>{row}<td>$</td><td>12</td></tr>" for row in rows)
    )
    assert labels(path) == LABELS
