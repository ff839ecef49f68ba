import asyncio
import json

import pytest
from fsspec.implementations.memory import MemoryFileSystem
from llama_index.core import MockEmbedding, SimpleDirectoryReader, VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.schema import MetadataMode
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import metadata_dict_to_node, node_to_metadata_dict

import chunkwright
from chunkwright.llamaindex import ChunkwrightReader, ChunkwrightRetriever, IncompleteError

pytestmark = pytest.mark.usefixtures("offline")
QUICK = {"tokenizer": "chars", "ocr": "off", "jobs": 1}


def test_only_headings_are_embedded_and_only_the_citation_is_shown(folder):
    chunks, _ = chunkwright.chunk(folder / "report.pdf", **QUICK)
    documents = ChunkwrightReader(**QUICK).load_data(folder / "report.pdf", {"notes": "word " * 500})
    for document, chunk in zip(documents, chunks, strict=True):
        assert (
            document.get_content(MetadataMode.LLM) == f"citation: {chunkwright.cite(chunk)}\n\n{chunk.text}"
        )
        section = [f"section: {' > '.join(chunk.section)}"] if chunk.section else []
        assert document.get_metadata_str(MetadataMode.EMBED).splitlines() == [
            f"title: {chunk.title}",
            *section,
        ]
        # What the stores that refuse nested values do with a node, and then with a hit.
        stored = metadata_dict_to_node(node_to_metadata_dict(document, flat_metadata=True))
        assert json.loads(stored.metadata["boxes"]) == chunk.to_json()["boxes"]
    nodes = SentenceSplitter(chunk_size=250, chunk_overlap=0)(documents)
    assert [node.text for node in nodes] == [chunk.text for chunk in chunks]


def test_as_a_file_extractor_it_fills_an_index_that_filters_on_anyones_fields(folder):
    reader = ChunkwrightReader(**QUICK)
    documents = SimpleDirectoryReader(
        input_files=[folder / "guide.md", folder / "report.pdf"],
        file_extractor={".md": reader, ".pdf": reader},
        file_metadata=lambda _: {"title": "Theirs", "shelf": 3},
    ).load_data()
    index = VectorStoreIndex(documents, embed_model=MockEmbedding(embed_dim=4))
    wanted = {"meta_doc_id": 7, "meta_title": "Theirs", "shelf": 3, "title": "Guide"}
    filters = MetadataFilters(filters=[MetadataFilter(key=key, value=value) for key, value in wanted.items()])
    hits = index.as_retriever(filters=filters, similarity_top_k=50).retrieve("valve")
    assert (
        {hit.node_id for hit in hits} == {each.id_ for each in reader.load_data(folder / "guide.md")} != set()
    )


def test_a_partial_file_is_never_passed_over_in_silence(folder, capsys):
    reader = ChunkwrightReader(**QUICK)
    with pytest.raises(IncompleteError, match="page 2 unread"):
        asyncio.run(reader.aload_data(folder / "half.pdf"))
    SimpleDirectoryReader(input_files=[folder / "half.pdf"], file_extractor={".pdf": reader}).load_data()
    assert "half.pdf: partial: page 2 unread" in capsys.readouterr().out


def test_a_query_engine_shows_the_model_cited_hits(library):
    expected = library.search("valve 3", mode="keyword", k=2, types="md")
    retriever = ChunkwrightRetriever(library, mode="keyword", k=2, types="md")
    hits = asyncio.run(retriever.aretrieve("valve 3"))
    assert [(hit.text, hit.score) for hit in hits] == [(hit.chunk.text, hit.score) for hit in expected]
    # This model repeats its prompt.
    prompt = str(RetrieverQueryEngine.from_args(retriever, llm=MockLLM()).query("valve 3"))
    assert f"citation: {expected[0].citation}\n\n{expected[0].chunk.text}" in prompt
    assert "boxes" not in prompt


def test_mistakes_are_refused(library):
    with pytest.raises(chunkwright.UsageError, match=r"no option 'similarity_top_k'\. There are: mode, k"):
        ChunkwrightRetriever(library, similarity_top_k=3)
    with pytest.raises(chunkwright.UsageError, match="needs a Library"):
        ChunkwrightRetriever("chunkwright.db")
    with pytest.raises(chunkwright.UsageError, match="local files only"):
        ChunkwrightReader().load_data("a.pdf", fs=MemoryFileSystem())


def test_no_filter_of_a_retriever_fails_open(library):
    for name in ("files", "types", "kinds", "sites", "authors", "titles"):
        assert ChunkwrightRetriever(library, **{name: []}).retrieve("valve") == []
    retriever = ChunkwrightRetriever(library, files=iter(["guide.md"]), require="valve 4")
    assert len(retriever.retrieve("valve")) == len(retriever.retrieve("valve")) == 1
