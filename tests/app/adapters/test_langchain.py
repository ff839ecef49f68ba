import asyncio
import json
import threading
from dataclasses import asdict
from uuid import UUID

import psutil
import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_core.prompts import PromptTemplate, format_document
from langchain_core.runnables import ConfigurableField
from langchain_core.vectorstores import InMemoryVectorStore
from pydantic import ValidationError

import chunkwright
from chunkwright.langchain import ChunkwrightLoader, ChunkwrightRetriever, IncompleteError
from chunkwright.model.search_options import SearchOptions
from tests.files import write_text

pytestmark = pytest.mark.usefixtures("offline")
QUICK = {"tokenizer": "chars", "ocr": "off", "jobs": 1}


def test_each_chunk_is_a_document_with_a_stable_id_and_flat_metadata(folder):
    paths = [folder / "report.pdf", folder / "guide.md"]
    chunks, _ = chunkwright.chunk(*paths, **QUICK)
    loader = ChunkwrightLoader(paths, **QUICK)
    documents = loader.load()
    assert asyncio.run(loader.aload()) == documents
    assert len({UUID(document.id) for document in documents}) == len(chunks) > 3
    prompt = PromptTemplate.from_template("{citation}|{page}\n{page_content}")
    for document, chunk in zip(documents, chunks, strict=True):
        assert {type(value) for value in document.metadata.values()} <= {str, int, float, bool}
        assert json.loads(document.metadata["boxes"]) == chunk.to_json()["boxes"]
        assert json.loads(document.metadata["pages"]) == list(chunk.pages)
        page = chunk.pages[0] if chunk.pages else 0
        assert format_document(document, prompt) == f"{chunkwright.cite(chunk)}|{page}\n{chunk.text}"
    guide = next(document.metadata for document in documents if "Step 0" in document.page_content)
    assert (guide["file"], guide["meta_file"], guide["meta_doc_id"]) == ("guide.md", "mine", 7)
    assert guide["section"].endswith("Valves")


@pytest.mark.filterwarnings("ignore:Using SHA-1")
def test_indexing_a_changed_file_again_spares_the_others_of_its_folder(tmp_path):
    store, records = InMemoryVectorStore(DeterministicFakeEmbedding(size=8)), InMemoryRecordManager("test")
    write_text(tmp_path / "a.txt", "Apples.")
    for text, path in [("Beans.", tmp_path), ("Beets.", tmp_path / "b.txt")]:
        write_text(tmp_path / "b.txt", text)
        index(ChunkwrightLoader(path, **QUICK), records, store, cleanup="incremental", source_id_key="source")
    assert {document.page_content for document in store.similarity_search("a", k=9)} == {"Apples.", "Beets."}


def test_failed_and_partial_files_raise_after_the_rest_or_are_logged(folder, caplog):
    documents = []
    with pytest.raises(IncompleteError, match=r"half\.pdf: partial: page 2 unread") as raised:
        documents.extend(ChunkwrightLoader(folder, **QUICK).lazy_load())
    assert sorted(problem.status for problem in raised.value.problems) == ["failed", "partial"]
    assert {document.metadata["file"] for document in documents} == {"report.pdf", "guide.md", "half.pdf"}
    assert ChunkwrightLoader(folder, on_problem="warn", **QUICK).load() == documents
    assert "broken.pdf: failed" in caplog.text
    assert "half.pdf: partial" in caplog.text


def test_loading_is_lazy_and_ends_with_its_iterator(tmp_path):
    for n in range(40):
        last = write_text(tmp_path / f"{n:02}.txt", f"Note {n}.")
    finished = []
    observer = chunkwright.Observer()
    observer.finished = finished.append
    others = set(psutil.Process().children())
    documents = ChunkwrightLoader(last.parent, observer=observer, **QUICK).lazy_load()
    assert [next(documents).page_content for _ in range(2)] == ["Note 0.", "Note 1."]
    assert set(psutil.Process().children()) - others
    (thread,) = (each for each in threading.enumerate() if each.name == "chunkwright-loading")
    documents.close()
    thread.join(60)
    assert len(finished) == 1
    assert not set(psutil.Process().children()) - others


def test_the_retriever_gives_the_librarys_hits_under_its_options_or_a_calls(library):
    def ids(documents):
        return [document.metadata["chunk_id"] for document in documents]

    expected = [hit.chunk.id for hit in library.search("valve", mode="keyword", k=4, meta={"open": True})]
    assert len(expected) == 4
    retriever = ChunkwrightRetriever(library=library, mode="keyword", k=4, meta={"open": True})
    assert ids(documents := retriever.invoke("valve")) == expected
    assert documents[0].metadata["score"] >= documents[-1].metadata["score"] > 0
    assert ids(asyncio.run(retriever.ainvoke("valve", k=2))) == expected[:2]
    assert retriever.invoke("valve", files=["report.pdf"]) == retriever.invoke("spillway") == []
    configurable = retriever.configurable_fields(k=ConfigurableField("k"))
    assert ids(configurable.invoke("valve", {"configurable": {"k": 1}})) == expected[:1]


def test_the_retrievers_defaults_are_those_of_search(library):
    retriever = ChunkwrightRetriever(library=library)
    defaults = {name: value for name, value in asdict(SearchOptions()).items() if name != "cursor"}
    assert {name: getattr(retriever, name) for name in defaults} == defaults | {"meta": None}


def test_mistakes_are_refused(library, tmp_path):
    with pytest.raises(chunkwright.UsageError, match="no option 'max_token'"):
        ChunkwrightLoader(tmp_path, max_token=5)
    with pytest.raises(chunkwright.UsageError, match="on_problem"):
        ChunkwrightLoader(tmp_path, on_problem="ignore")
    with pytest.raises(chunkwright.UsageError, match="Nothing to read"):
        ChunkwrightLoader(tmp_path / "missing", on_problem="warn", **QUICK).load()
    with pytest.raises(ValidationError, match="filter"):
        ChunkwrightRetriever(library=library, filter={"team": "legal"})
    with pytest.raises(chunkwright.UsageError, match="no option 'filter'"):
        ChunkwrightRetriever(library=library).invoke("valve", filter={"team": "legal"})


def test_no_filter_of_a_retriever_fails_open(library):
    for name in ("files", "types", "kinds", "sites", "authors", "titles"):
        closed = ChunkwrightRetriever(library=library, **{name: set()})
        assert closed.invoke("valve") == closed.invoke("valve", **{name: None}) == []
        assert ChunkwrightRetriever(library=library).invoke("valve", **{name: []}) == []
    assert ChunkwrightRetriever(library=library, meta={"open": False}).invoke("valve", meta={}) == []
    retriever = ChunkwrightRetriever(library=library, files=iter(["guide.md"]), require="valve 4")
    assert len(retriever.invoke("valve")) == len(retriever.invoke("valve")) == 1
