import pytest

from chunkwright import Library
from chunkwright.pipeline import ingesting
from chunkwright.pipeline.workers import Workers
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


@pytest.fixture
def in_process():
    """Parses in this process, where a test's patches reach."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ingesting, "Workers", lambda *_, **__: Workers(1, None, None))
        yield
