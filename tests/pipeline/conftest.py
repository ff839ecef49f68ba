import pytest

from chunkwright import Library
from tests.pipeline.files import write_docx


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "store.db") as library:
        yield library


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "docs"
    write_docx(folder / "a.docx", "Apples are red.")
    write_docx(folder / "b.docx", "Bananas are yellow.")
    write_docx(folder / "sub" / "c.docx", "Cherries are dark.")
    return folder
