"""What is embedded, and when. The loopback server tells exactly which texts reached the model."""

import shutil

import pytest
from click.testing import CliRunner

from chunkwright import Library, Observer
from chunkwright.app.cli import program
from chunkwright.sync import vectors
from tests.servers.embeddings import embedding_server

QUICK = {"tokenizer": "chars", "jobs": 1}
CLAUSES = [f"Clause number {number} binds both parties. " * 8 for number in range(5)]


@pytest.fixture
def server():
    with embedding_server() as server:
        yield server


def write(path, clauses):
    path.parent.mkdir(exist_ok=True)
    sections = (f"## Part {text.split()[2]}\n\n{text}" for text in clauses)
    path.write_text("\n\n".join(["---\ntitle: Terms\n---", *sections]))
    return path


def counts(library):
    totals = library.status().totals()
    return totals["vectors"], totals["pending"]


def test_no_text_is_embedded_twice(store_location, server, tmp_path):
    path = write(tmp_path / "docs" / "a.md", CLAUSES)
    shutil.copy(path, path.with_name("copy.md"))
    with Library(store_location, model=server.model) as library:
        library.ingest(path.parent, **QUICK)
        assert (len(server.embedded), counts(library)) == (5, (10, 0))

        write(path, ["Clause number 9 is new. " * 12, *CLAUSES[:4]])
        path.with_name("copy.md").rename(path.with_name("renamed.md"))
        library.ingest(path.parent, vectors=False, **QUICK)
        assert (len(server.embedded), counts(library)) == (5, (9, 1))

        library.ingest(path.parent, **QUICK)
        assert (len(server.embedded), counts(library)) == (6, (10, 0))
        for text in server.embedded[:]:
            assert library.search(text, mode="vector", k=1)[0].chunk.text in text


def test_keywords_work_first_and_vectors_resume_within_a_document(
    store_location, server, tmp_path, monkeypatch
):
    class Interrupting(Observer):
        def embedded(self, chunk_count):
            raise KeyboardInterrupt

    monkeypatch.setattr(vectors, "CHUNKS_PER_STEP", 2)
    folder = write(tmp_path / "docs" / "a.md", CLAUSES[:3]).parent
    write(folder / "b.md", [text.replace("binds", "frees") for text in CLAUSES[:3]])
    with Library(store_location, model=server.model) as library:
        with pytest.raises(KeyboardInterrupt):
            library.ingest(folder, observer=Interrupting(), **QUICK)
        assert counts(library) == (2, 4)
        assert len(library.search("parties", mode="keyword", k=10)) == 6
        shown = CliRunner().invoke(program, ["status", "--store", store_location]).output
        assert shown.count("vectors pending") == 2 and "1 of 3 chunks" in shown

        report = library.ingest(folder, **QUICK)
        assert [outcome.action for outcome in report.outcomes] == ["embedded"] * 2
        assert (len(server.embedded), counts(library)) == (6, (6, 0))


def test_a_chunk_that_the_model_refuses_costs_no_other_its_vector(server, tmp_path):
    server.longest = 350
    path = write(tmp_path / "a.md", [*CLAUSES[:2], "Clause number 7 runs long. " * 14, *CLAUSES[2:]])
    with Library(tmp_path / "store.db", model=server.model) as library:
        for _ in range(2):
            [problem] = library.ingest(path, **QUICK).problems
            assert problem.status == "partial" and "--max-tokens" in problem.cause
            assert counts(library) == (5, 1)
