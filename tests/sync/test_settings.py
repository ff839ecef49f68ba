import docx
import pytest

from chunkwright import Library, StoreError, UsageError
from tests.files import QUICK, SMALL_MODEL, actions, write_docx


def meta_by_file(library):
    return {chunk.file: chunk.meta for chunk in library.sample(10)}


def test_settings_are_remembered_until_a_flag_changes_them(library, tmp_path):
    path = write_docx(tmp_path / "long.docx", "One more sentence. " * 20)
    library.ingest(path, max_tokens=64, overlap=8, **QUICK)
    assert actions(library.ingest(path, vectors=False)) == {"long.docx": "unchanged"}
    assert max(chunk.tokens for chunk in library.sample(100)) <= 64

    assert actions(library.ingest(path, vectors=False, max_tokens=500, jobs=1)) == {"long.docx": "updated"}
    status = library.status()
    assert (status.settings.tokenizer, status.settings.max_tokens, status.settings.overlap) == (
        "chars",
        500,
        8,
    )
    assert status.totals()["chunks"] == 1


def test_comments_are_searchable_only_on_request_and_the_store_remembers(library, tmp_path):
    document = docx.Document()
    for heading in ("Scope", "Fees", "Term"):
        document.add_heading(heading)
        paragraph = document.add_paragraph("As agreed.")
        if heading == "Fees":
            document.add_comment(paragraph.runs, "Far too steep.\nAsk again.")
    document.save(tmp_path / "a.docx")
    for asked, searchable in ((None, False), (True, True), (None, True), (False, False)):
        library.ingest(tmp_path / "a.docx", comments=asked, **QUICK)
        found = [hit.chunk for hit in library.search("steep", mode="keyword")]
        expected = ("comment", "Far too steep.\nAsk again.", ("Fees",), "paragraph 4")
        assert [(c.kind, c.text, c.section, c.anchor) for c in found] == [expected] * searchable
        (record,) = library.status().documents
        assert record.account.unaccounted == 0
        assert bool(record.set_aside) == bool(record.account.set_aside) != searchable


@pytest.mark.parametrize(
    "wrong",
    [{"max_tokens": 3}, {"overlap": 399}, {"jobs": 0}, {"ocr": "x"}, {"meta": {"a": {}}}, {"source": " "}],
)
def test_wrong_settings_change_nothing(library, docs, wrong):
    library.ingest(docs, **QUICK)
    before = library.status()
    with pytest.raises(UsageError):
        library.ingest(docs, **QUICK | wrong)
    assert library.status() == before


@pytest.mark.slow
def test_a_later_run_fills_in_vectors_and_other_models_are_then_refused(tmp_path, docs):
    with Library(tmp_path / "s.db", model=SMALL_MODEL) as library:
        library.ingest(docs, max_tokens=200, **QUICK)
        with pytest.raises(UsageError, match="no vectors"):
            library.search("fruit", mode="vector")
    with Library(tmp_path / "s.db") as library:
        assert set(actions(library.ingest(docs)).values()) == {"embedded"}
        assert set(actions(library.ingest(docs, vectors=False)).values()) == {"unchanged"}
        assert library.search("a long curved tropical fruit", mode="vector")[0].chunk.file == "b.docx"
    with Library(tmp_path / "s.db", model="someone/another") as library:
        for attempt in (lambda: library.ingest(docs), lambda: library.search("fruit")):
            with pytest.raises(StoreError, match=f"{SMALL_MODEL}.*384"):
                attempt()


@pytest.mark.slow
def test_a_budget_that_the_model_would_cut_is_refused_and_not_remembered(tmp_path, docs):
    with Library(tmp_path / "s.db", model=SMALL_MODEL) as library:
        with pytest.raises(UsageError, match="--max-tokens 256"):
            library.ingest(docs)
        assert library.status().settings is None


def test_given_fields_are_remembered_and_a_sidecar_overrides_them(library, docs):
    sidecar = docs / "a.docx.meta.json"
    sidecar.write_text('{"team": "legal", "year": 2024}')
    assert library.ingest(docs, meta={"team": "sales", "site": "x"}, **QUICK).skipped == 0
    assert set(actions(library.ingest(docs, **QUICK)).values()) == {"unchanged"}
    assert meta_by_file(library)["a.docx"] == {"team": "legal", "year": 2024, "site": "x"}
    assert [hit.chunk.file for hit in library.search("are", meta={"year": 2024})] == ["a.docx"]

    sidecar.unlink()
    library.ingest(docs, **QUICK)
    assert meta_by_file(library)["a.docx"] == {"team": "sales", "site": "x"}
    library.ingest(docs, meta={}, **QUICK)
    assert meta_by_file(library)["a.docx"] == {}


@pytest.mark.parametrize("content", ["{", "[1]", '{"a": {"b": 1}}', '{"a": NaN}', '{"a": "\\ud800"}'])
def test_a_bad_sidecar_fails_its_file_alone(library, docs, content):
    (docs / "a.docx.meta.json").write_text(content)
    [problem] = library.ingest(docs, **QUICK).problems
    assert "a.docx.meta.json" in problem.cause
    assert set(meta_by_file(library)) == {"b.docx", "sub/c.docx"}
