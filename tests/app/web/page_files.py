"""The documents that the tests of the page look at."""

import json
import shutil
from pathlib import Path

import docx
from reportlab.pdfgen.canvas import Canvas

from tests.files import write_pdf, write_text

FIXTURES = Path(__file__).parents[3] / "fixtures"
ATTACK = """<img src=x onerror=alert(1)><script>alert("2")</script><mark id=planted>&amp;</mark>"""
ATTACK_NAME = "<img src=x onerror=alert(3)>&lt;.docx"
RED_WORDS = {0: "egret", 90: "otter", 270: "stoat"}  # by the rotation of their page


def write_documents(folder):
    write_text(folder / "broken.pdf", "Not a PDF.")
    for name in ("report.pdf", "regulation.docx"):
        shutil.copy(FIXTURES / name, folder)
    write_text(folder / "regulation.docx.meta.json", json.dumps({"year": 2024, "team": "law"}))
    write_pdf(folder / "edited.pdf", "The walrus will not stay.")
    write_pdf(folder / "moved.pdf", "The narwhal will not stay.")
    write_pdf(folder / "scanned.pdf", "Only this page was typed.", scanned_page=True)
    _write_inked(folder / "inked.pdf")
    _write_long(folder / "long.pdf")
    _write_attack(folder / ATTACK_NAME)


def _write_inked(path):
    """The passages to find are the only red ink, so a picture alone says where they are."""
    canvas = Canvas(str(path), pagesize=(700, 700), cropBox=(40, 20, 560, 660))
    for place, (rotation, word) in enumerate(RED_WORDS.items()):
        canvas.setPageRotation(rotation)
        canvas.translate(300, 340)
        canvas.rotate(rotation)
        canvas.drawString(-200, 100 + 30 * place, f"Article {2 * place + 1} No {word[::-1]} is in black ink.")
        canvas.setFillColorRGB(1, 0, 0)
        canvas.drawString(-120, -130 + 40 * place, f"Article {2 * place + 2} A young {word} was seen.")
        canvas.showPage()
    canvas.save()


def _write_long(path):
    canvas = Canvas(str(path))
    for page in range(1, 235):
        for place in range(9):
            animal = (
                "capybara" if (page, place) == (200, 7) else ("sheep", "goat", "mule")[(page + place) % 3]
            )
            text = f"Article {page * 9 + place - 8} The keeper feeds the {animal} at dawn."
            canvas.drawString(72, 680 - 60 * place, text)
        canvas.showPage()
    canvas.save()


def _write_attack(path):
    document = docx.Document()
    document.add_heading(f"Title {ATTACK}", 0)
    document.add_heading(f"Heading {ATTACK}", 1)
    document.add_paragraph(f"Mongoose {ATTACK} on 5 m").add_run("2").font.superscript = True
    for cell in document.add_table(2, 2)._cells:
        cell.text = f"Meerkat {ATTACK}"
    document.sections[0].footer.paragraphs[0].text = f"Footer {ATTACK}"
    document.save(path)
