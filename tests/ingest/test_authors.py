import docx
import openpyxl
import pptx
import pytest
from reportlab.pdfgen.canvas import Canvas

import chunkwright


@pytest.mark.parametrize(("stated", "author"), [(" 王芳 ", "王芳"), ("Administrator", "")])
def test_files_give_the_author_in_their_properties(stated, author, tmp_path):
    word, slides, sheets = docx.Document(), pptx.Presentation(), openpyxl.Workbook()
    word.add_paragraph("Hours")
    slides.slides.add_slide(slides.slide_layouts[0]).shapes.title.text = "Hours"
    sheets.active["A1"] = "Hours"
    word.core_properties.author = slides.core_properties.author = sheets.properties.creator = stated
    for file, name in ((word, "a.docx"), (slides, "a.pptx"), (sheets, "a.xlsx")):
        file.save(tmp_path / name)
    pdf = Canvas(str(tmp_path / "a.pdf"))
    pdf.setAuthor(stated)
    pdf.drawString(72, 500, "The hall opens at nine.")
    pdf.save()
    chunks, _ = chunkwright.chunk(tmp_path, tokenizer="chars", jobs=1)
    assert {chunk.file_type: chunk.author for chunk in chunks} == dict.fromkeys(
        ("docx", "pptx", "xlsx", "pdf"), author
    )
