"""The adapters take every declared option."""

import pytest

from chunkwright import langchain, llamaindex
from chunkwright.model.options import CHUNK
from chunkwright.model.search_options import SEARCH

GIVEN = {"tokenizer": "chars", "encoding": "cp1253", "meta": {"team": "a"}, "source": "notes", "jobs": 1}
LOADERS = {
    "langchain": lambda path, **options: langchain.ChunkwrightLoader(path, **options).load(),
    "llamaindex": lambda path, **options: llamaindex.ChunkwrightReader(**options).load_data(path),
}


@pytest.mark.parametrize("framework", LOADERS)
def test_a_loader_takes_every_option_of_chunk(framework, tmp_path):
    (note := tmp_path / "a.txt").write_bytes("αβγ".encode("cp1253"))
    [loaded] = LOADERS[framework](note, **{name: each.default for name, each in CHUNK.items()} | GIVEN)
    assert (getattr(loaded, "page_content", None) or loaded.text) == "αβγ"
    assert (loaded.metadata["source"], loaded.metadata["meta_team"]) == ("notes/a.txt", "a")


def test_a_retriever_takes_every_option_of_search(library):
    options = {name: each.default for name, each in SEARCH.items() if name != "cursor"} | {"k": 2}
    assert len(langchain.ChunkwrightRetriever(library=library, **options).invoke("valve")) == 2
    assert len(llamaindex.ChunkwrightRetriever(library, **options).retrieve("valve")) == 2


def test_a_retrievers_where_lasts_and_a_call_can_only_narrow_it(library):
    def where():
        return {"$file": {"any": iter(["guide.md"])}}

    chained = langchain.ChunkwrightRetriever(library=library, where=where())
    indexed = llamaindex.ChunkwrightRetriever(library, where=where())
    for options in ({}, {"where": {}}, {"where": {"$not": {"absent": 1}}}):
        assert {each.metadata["file"] for each in chained.invoke("valve 水泵", **options)} == {"guide.md"}
        assert {each.metadata["file"] for each in indexed.retrieve("valve 水泵")} == {"guide.md"}
    assert chained.invoke("valve", where={"open": False}) == []
