"""Small real documents, and what a store made of them."""

import io
import warnings
import zipfile

import docx
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

# No model, no download and no pool: for tests of what is stored, not of how.
QUICK = {"vectors": False, "tokenizer": "chars", "jobs": 1}
SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"  # reads 256 tokens


def write_docx(path, *paragraphs):
    path.parent.mkdir(parents=True, exist_ok=True)
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    with path.open("wb") as file:
        document.save(file)
    return path


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_pdf(path, text, *, scanned_page=False, password=None):
    canvas = Canvas(str(path), encrypt=password)
    canvas.drawString(72, 500, text)
    if scanned_page:
        canvas.showPage()
        canvas.drawImage(ImageReader(Image.radial_gradient("L")), 0, 0, 595, 842)
    canvas.save()
    return path


def lettered(*lines, size=32, width=760):
    """Black on white. The default size is that of body text at 200 dpi."""
    picture = Image.new("L", (width, size * (3 + 2 * len(lines))), 255)
    pen = ImageDraw.Draw(picture)
    pen.multiline_text(
        (2 * size, 2 * size), "\n".join(lines), 0, ImageFont.load_default(size), spacing=size // 2
    )
    return picture


def stored_texts(library):
    return sorted((chunk.file, chunk.text) for chunk in library.sample(1000))


def actions(report):
    return {outcome.path.rpartition("/")[2]: outcome.action for outcome in report.outcomes}


def zipped(members):
    """The bytes of an archive, from a dictionary or from pairs."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            with warnings.catch_warnings(action="ignore"):  # of namesakes
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
