from contextlib import closing

import pytest

from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.plumber.reader import PlumberReader


@pytest.fixture(params=["pdfium", "plumber"])
def page_of(request, monkeypatch):
    """Reads a file's first page, with each reader in turn."""
    reader = PdfFile if request.param == "pdfium" else PlumberReader
    if reader is PdfFile:
        monkeypatch.setattr(PlumberReader, "read", lambda *_: pytest.fail("the first reader failed"))

    def read(path):
        with closing(reader(path, None)) as file:
            return file.read(1)

    return read
