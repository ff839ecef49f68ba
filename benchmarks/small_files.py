"""Seeded documents of a few paragraphs, in many formats."""

import docx
import openpyxl
import pptx
from PIL import Image, ImageDraw, ImageFont

from benchmarks.generated import WORDS, write_report


def write_small(path, dice, paragraph_count=None):
    """The extension chooses the format."""
    path.parent.mkdir(parents=True, exist_ok=True)
    title = " ".join(dice.sample(WORDS[10:], 3)).title()
    length = paragraph_count or dice.randint(2, 6)
    paragraphs = [" ".join(dice.choices(WORDS, k=40)).capitalize() + "." for _ in range(length)]
    rows = [dice.sample(WORDS[10:], 3), *([dice.choice(WORDS), dice.random(), n] for n in range(8))]
    if path.suffix == ".pdf":
        write_report(path, len(paragraphs), dice.random())
    else:
        _WRITERS[path.suffix](path, title, paragraphs, rows)
    return path


def _text(path, title, paragraphs, rows):
    path.write_text("\n\n".join([f"# {title}", *paragraphs]) + "\n")


def _csv(path, title, paragraphs, rows):
    path.write_text("".join(f'"{name}",{level},{count}\n' for name, level, count in rows))


def _html(path, title, paragraphs, rows):
    prose = "".join(f"<p>{text}</p>" for text in paragraphs)
    table = "".join(f"<tr><td>{a}</td><td colspan='2'>{b}</td><td>{c}</td></tr>" for a, b, c in rows)
    head = f"<!doctype html><html><head><meta charset='utf-8'><title>{title}</title></head>"
    path.write_text(f"{head}<body><h1>{title}</h1>{prose}<table>{table}</table></body></html>")


def _docx(path, title, paragraphs, rows):
    document = docx.Document()
    document.add_heading(title)
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(path)


def _xlsx(path, title, paragraphs, rows):
    book = openpyxl.Workbook()
    for row in ([title], *rows):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active["B3"].number_format = "0.0%"
    book.save(path)


def _pptx(path, title, paragraphs, rows):
    deck = pptx.Presentation()
    for text in paragraphs:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, text
    slide.shapes.add_table(2, 2, 0, 0, 10**6, 10**6).table.cell(0, 0).text = rows[0][0]
    deck.save(path)


def _picture(path, title, paragraphs, rows):
    """One line, so that OCR takes little time."""
    picture = Image.new("L", (700, 120), 255)
    ImageDraw.Draw(picture).text((40, 40), title, 0, ImageFont.load_default(32))
    picture.save(path, compression="tiff_lzw")


_WRITERS = {
    ".txt": _text,
    ".md": _text,
    ".csv": _csv,
    ".html": _html,
    ".docx": _docx,
    ".xlsx": _xlsx,
    ".pptx": _pptx,
    **dict.fromkeys((".png", ".jpg", ".tif"), _picture),
}
