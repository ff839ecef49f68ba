"""Small PDFs, drawn for one test each."""

from ctypes import c_float

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from chunkwright.ingest.pdf import read_pdf
from chunkwright.model.options import ReadOptions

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


def draw_outlined(canvas, text, x, y, size):
    """As shapes, which are those of PDFium's own Helvetica."""
    document = pdfium.PdfDocument.new()
    font = raw.FPDFText_LoadStandardFont(document, b"Helvetica")
    for character in text:
        glyph, path, points = raw.FPDFFont_GetGlyphPath(font, ord(character), size), canvas.beginPath(), []
        for number in range(raw.FPDFGlyphPath_CountGlyphSegments(glyph)):
            segment, across, up = raw.FPDFGlyphPath_GetGlyphPathSegment(glyph, number), c_float(), c_float()
            raw.FPDFPathSegment_GetPoint(segment, across, up)
            points += [x + size * across.value, y + size * up.value]
            kind = raw.FPDFPathSegment_GetType(segment)
            if kind != raw.FPDF_SEGMENT_BEZIERTO or len(points) == 6:
                steps = {raw.FPDF_SEGMENT_MOVETO: path.moveTo, raw.FPDF_SEGMENT_LINETO: path.lineTo}
                steps.get(kind, path.curveTo)(*points)
                points = []
        if character != " ":
            canvas.drawPath(path, stroke=0, fill=1)
        x += pdfmetrics.stringWidth(character, "Helvetica", size)
    raw.FPDFFont_Close(font)


def read(path, **options):
    return read_pdf(path, ReadOptions(**{"ocr": "off", **options}))
