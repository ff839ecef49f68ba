"""Files that are attached to a PDF."""

import pypdfium2 as pdfium
import pytest
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName, PDFStream, PDFString
from reportlab.pdfgen.canvas import Canvas

import chunkwright
from chunkwright.ingest.pdf import file
from tests.files import write_pdf

HIDDEN = 2


def holder(path, attached=(), pinned=(), password=None):
    """A page for each of `pinned`, which is a name, a content and the annotation's flags."""
    canvas = Canvas(str(path), encrypt=password)

    def described(name, content):
        stream = canvas._doc.Reference(PDFStream(content=content, filters=[]))
        return PDFDictionary({"F": PDFString("x"), "UF": PDFString(name), "EF": PDFDictionary({"F": stream})})

    names = [part for key, each in enumerate(attached) for part in (PDFString(str(key)), described(*each))]
    canvas._doc.Catalog.Names = PDFDictionary({"EmbeddedFiles": PDFDictionary({"Names": PDFArray(names)})})
    canvas.drawString(72, 500, "The cover.")
    for name, content, flags in pinned:
        canvas.showPage()
        place = {"Subtype": PDFName("FileAttachment"), "Rect": PDFArray([9, 9, 29, 29]), "F": flags}
        canvas._addAnnotation(PDFDictionary(place | {"FS": described(name, content)}))
    canvas.showPage()
    canvas.save()
    return path


def texts(document):
    return {each.origin.file: each.blocks[0].text for each in document.inner_documents()}


@pytest.mark.parametrize("password", [None, "plum"])
def test_attached_and_pinned_files_are_read_once_and_hidden_ones_never(tmp_path, password):
    lease = write_pdf(tmp_path / "lease.pdf", "The lease.").read_bytes()
    attached = [("C:\\私人\\租约.pdf", lease), ("a.txt", b"Apples."), ("Press.joboptions", b"<< >>")]
    pinned = [("a.txt", b"Apples.", 0), ("a.txt", b"Apricots.", 0), ("secret.txt", b"Herons.", HIDDEN)]
    document = chunkwright.read(holder(tmp_path / "p.pdf", attached, pinned, password), password=password)
    assert not document.unread and texts(document) == {
        "p.pdf/租约.pdf": "The lease.",
        "p.pdf/a.txt": "Apples.",
        "p.pdf/a (2).txt": "Apricots.",
    }


def test_a_range_of_pages_takes_their_pinned_files_whole(tmp_path):
    path = holder(tmp_path / "p.pdf", pinned=[("a.txt", b"Apples.", 0), ("b.txt", b"Bananas.", 0)])
    assert texts(chunkwright.read(path, pages="3", jobs=2)) == {"p.pdf/b.txt": "Bananas."}


def test_the_attachments_of_a_pdf_that_only_the_second_reader_opens_are_reported(tmp_path, monkeypatch):
    def refuse(*_):
        raise pdfium.PdfiumError("damaged")

    path = holder(tmp_path / "p.pdf", [("a.txt", b"Apples.")])
    monkeypatch.setattr(file, "PdfiumReader", refuse)
    monkeypatch.setattr("chunkwright.ingest.pdf.pdfium.attachments.open_document", refuse)
    [unread] = chunkwright.read(path).unread
    assert unread.cause.startswith("attachments: corrupt")
