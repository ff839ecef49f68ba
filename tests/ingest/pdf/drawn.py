"""Small PDFs, drawn for one test each."""

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from chunkwright.ingest.options import ReadOptions
from chunkwright.ingest.pdf import read_pdf

SONG = "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(SONG))


def draw(folder, *pages, **settings):
    """Each page is a function of the canvas."""
    path = folder / "drawn.pdf"
    canvas = Canvas(str(path), pagesize=(600, 800), **settings)
    for page in pages:
        canvas.setFont("Helvetica", 10)
        page(canvas)
        canvas.showPage()
    canvas.save()
    return path


def sentence(canvas):
    canvas.drawString(100, 500, "The gauge rose after rain.")


def read(path, **options):
    return read_pdf(path, ReadOptions(**{"ocr": "off", **options}))
