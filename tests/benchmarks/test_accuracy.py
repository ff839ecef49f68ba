import json

import pytest
from reportlab.pdfgen.canvas import Canvas

from benchmarks.accuracy import FIGURES, report

HEADINGS = ["1. Upper Weir", "2. Lower Weir", "3. North Lock"]
PARAGRAPHS = [
    f"The crew of the {name} checked every gate and wrote down the level." for name in ("hill", "vale", "bay")
]
ROWS = [["Gate", "Repairs", "Paint"], *([f"Gate {n}", f"1{n}0.5", f"2{n}0.5"] for n in range(1, 5))]
HEADER, UNIT = "Flood Defence Review", "(in millions)"


def draw(path):
    canvas = Canvas(str(path))
    for page, (heading, paragraph) in enumerate(zip(HEADINGS, PARAGRAPHS, strict=True), 1):
        for y, size, text in ((810, 9, HEADER), (660, 16, heading), (630, 11, paragraph)):
            canvas.setFont("Helvetica", size)
            canvas.drawString(60, y, text)
        if page == len(HEADINGS):
            canvas.drawString(60, 585, UNIT)
            canvas.grid([60, 200, 340, 480], [575 - 20 * n for n in range(len(ROWS) + 1)])
            for row, column, *_, text in cells(ROWS):
                canvas.drawString(65 + 140 * column, 561 - 20 * row, text)
        canvas.showPage()
    canvas.save()


def cells(rows):
    return [[r, c, 1, 1, text] for r, row in enumerate(rows) for c, text in enumerate(row)]


def labels(headings, paragraphs, rows, furniture, unit):
    pages = zip(headings, paragraphs, strict=True)
    blocks = [b for h, p in pages for b in (("furniture", furniture), ("heading", h), ("paragraph", p))]
    blocks += [("paragraph", unit), ("table", " ".join(map(" ".join, rows)))]
    return {
        "blocks": [{"kind": kind, "text": text} for kind, text in blocks],
        "tables": [cells(rows)],
        "paragraphs": paragraphs,
        "headings": headings,
        "probes": [{"text": p[:30], "path": [h]} for h, p in zip(headings, paragraphs, strict=True)],
    }


@pytest.fixture
def printed(tmp_path, capsys):
    """The same pages twice: under true labels in the odd half, and under wrong ones in the even."""
    wrong = labels(
        [*HEADINGS[:2], "Sluices"],
        [*PARAGRAPHS[:2], "The crew of the bay checked every dam, and then went home by the river."],
        [["Dam", "Steel", "Labour"], *ROWS[1:]],
        "North Lock",
        "(in thousands)",
    )
    truth = {"1": labels(HEADINGS, PARAGRAPHS, ROWS, HEADER, UNIT), "2": wrong}
    for stem in truth:
        draw(tmp_path / f"{stem}.pdf")
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    report(tmp_path, worst=1)
    return capsys.readouterr().out


def figures(printed, half):
    [row] = [line for line in printed.splitlines() if line.startswith(f"| {half} |")]
    return dict(zip(FIGURES, map(float, row.split("|")[3:-1]), strict=True))


def test_true_labels_score_one_and_wrong_ones_lower_every_figure(printed):
    assert figures(printed, "odd") == dict.fromkeys(FIGURES, 1)
    wrong = figures(printed, "even")
    assert 0.5 < wrong.pop("order") < 0.9
    assert wrong == {
        "tables": round(17 / 22, 3),
        **dict.fromkeys(("headings", "paragraphs", "sections"), 0.667),
        **dict.fromkeys(("furniture", "headers", "units"), 0),
    }
    assert "Worst headings: 2 0.67" in printed
