from pathlib import Path

import pypdfium2 as pdfium
import pytest

import chunkwright
from chunkwright.ingest import read_document
from chunkwright.ingest.pdf import pages
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from tests.files import write_pdf

FIXTURES = Path(__file__).parents[2] / "fixtures"
OTHERS = [FIXTURES / name for name in ("contract.docx", "regulation.docx", "report.pdf")]


@pytest.fixture(scope="module")
def long_file(tmp_path_factory):
    joined = pdfium.PdfDocument.new()
    for name in ["report.pdf", "judgment.pdf"] * 12:
        joined.import_pages(pdfium.PdfDocument(FIXTURES / name))
    path = tmp_path_factory.mktemp("long") / "long.pdf"
    joined.save(path)
    return path


@pytest.mark.parametrize("others", [[], OTHERS], ids=["alone", "among others"])
def test_output_is_the_same_for_any_number_of_workers(long_file, others, tmp_path):
    def output(jobs):
        paths, out = [long_file, *others], tmp_path / str(jobs)
        assert chunkwright.convert(*paths, out=out, jobs=jobs).ok
        chunks, report = chunkwright.chunk(*paths, tokenizer="chars", jobs=jobs)
        with chunkwright.Library(tmp_path / f"{jobs}.db") as library:
            ingested = library.ingest(*paths, tokenizer="chars", vectors=False, jobs=jobs)
            stored = library.status(), library.sample(10_000, seed=1)
        return {path.name: path.read_bytes() for path in out.iterdir()}, chunks, report, ingested, stored

    assert output(1) == output(3)


@pytest.mark.parametrize("jobs", [1, 2])
def test_progress_advances_by_page_and_the_largest_file_goes_first(long_file, tmp_path, jobs):
    class Following(chunkwright.Observer):
        def reading(self, path, pages_done, page_count):
            told.append((pages_done, page_count))

        def finished(self, outcome):
            finished.append(outcome.path)

    told, finished = [], []
    paths = [str(FIXTURES / "contract.docx"), str(long_file)]
    report = chunkwright.convert(*paths, out=tmp_path, jobs=jobs, observer=Following())
    count = len(pdfium.PdfDocument(long_file))
    assert told == sorted(set(told)) and told[-1] == (count, count) and len(told) >= count / 4
    assert finished == paths[::-1]
    assert [outcome.path for outcome in report.outcomes] == paths


def test_opening_the_file_again_changes_nothing(long_file, monkeypatch):
    in_one_opening = read_document(long_file, ReadOptions())
    monkeypatch.setattr(pages, "BYTES_AN_OPENING", 1)
    assert read_document(long_file, ReadOptions()) == in_one_opening


def test_pages_of_two_versions_of_a_file_are_never_mixed(tmp_path):
    source = pages.PdfPages(write_pdf(tmp_path / "a.pdf", "Almonds."), ReadOptions())
    source(1)
    source.close()
    write_pdf(tmp_path / "a.pdf", "Almonds are brown, and grow on trees.")
    with pytest.raises(ReadError, match="changed"):
        source(1)
