"""What stores keep of a parsed document, and what they leave of it and of deleted text."""

import pytest

from chunkwright import Library
from chunkwright.model.errors import StoreError
from chunkwright.store import Written
from tests.files import write_text
from tests.servers.embeddings import embedding_server
from tests.servers.relay import Reply
from tests.store.samples import by_keyword, document, put


def written(revision, texts=("word",), **fields):
    return Written(*document("a.pdf", texts, revision), {}, document=revision.encode(), **fields)


@pytest.fixture
def held(ask, index_name):
    """The generations of the parts and of the chunks that are on the server."""

    def generations(index):
        hits = ask("GET", f"{index}/_search?size=99")["hits"]["hits"]
        return sorted(hit["_source"]["generation"] for hit in hits if "claimed" not in hit["_source"])

    return lambda: (generations(f"{index_name}-documents"), generations(index_name))


@pytest.mark.parametrize("texts", [("word",), ()])
@pytest.mark.parametrize("cut_at", ["switch", "deletion"])
def test_what_a_killed_writer_left_is_swept(start_relay, index_name, opened, held, cut_at, texts):
    def cut_off(request):
        is_switch = (
            request.path.endswith("_bulk")
            and request.body[1].get("status")
            and (request.body[1]["generation"] == 2)
        )
        is_cut = is_switch if cut_at == "switch" else request.path.endswith("_delete_by_query")
        return Reply(500, {}) if is_cut else None

    relay = start_relay("opensearch")
    store = opened(f"{relay.url}/{index_name}")
    store.write([first := written("r1", texts)])
    relay.intercept = cut_off
    with pytest.raises(StoreError):
        store.write([written("r2", texts)])
    relay.intercept = lambda _: None
    generation = 1 if cut_at == "switch" else 2
    assert held()[0] == [1, 2]
    with store.loading(0):
        assert held() == ([generation], [generation] * len(texts))
    assert store.document(first.record.doc_id, f"r{generation}") == f"r{generation}".encode()
    store.remove(first.record.doc_id)
    assert held() == ([], [])


@pytest.mark.parametrize("first_to_claim", ["ingest", "recut"])
def test_a_recut_never_undoes_an_ingest_that_overlaps_it(
    opensearch_url, index_name, opened, held, first_to_claim
):
    store = opened(f"{opensearch_url}/{index_name}")
    store.write([written("r1")])
    ingest, recut = written("edited", ["edited"]), written("recut", ["recut"], replaces="r1")
    slow, quick = (ingest, [recut]) if first_to_claim == "ingest" else (recut, [ingest])

    def overtaken():
        return not (quick and store.write([quick.pop()]))

    outdated = store.write([slow._replace(is_current=overtaken)])
    assert (bool(outdated), by_keyword(store, "word edited recut")) == (slow is recut, ["edited"])
    assert store.document(ingest.record.doc_id, "edited") == b"edited"
    assert list(map(len, held())) == [1, 1]


def test_it_outlasts_a_reindex_going_back_and_an_export(store_location, tmp_path, monkeypatch):
    monkeypatch.setattr("chunkwright.store.codec.PART_BYTES", 100)
    with embedding_server() as server, Library(store_location, model=server.model) as library:
        library.ingest(write_text(tmp_path / "a.md", "# Tides\n\nHigh at six."), tokenizer="chars", jobs=1)
        [stored] = library.documents()
        parsed = library.read(stored.doc_id)
        library.reindex(model=f"{server.model}-other", swap=True)
        assert library.read(stored.doc_id) == parsed
        library.reindex(back=True)
        library.export_to(tmp_path / "export.gz")
    with Library(tmp_path / "copy.db") as copy:
        copy.import_from(tmp_path / "export.gz")
        assert copy.read(stored.doc_id) == parsed


@pytest.mark.parametrize("change", ["rewrite", "removal"])
def test_replaced_text_leaves_a_files_bytes_while_it_is_open(tmp_path, opened, change):
    store = opened(str(tmp_path / "store.db"))
    record, _ = put(store, "a.pdf", ["The Code Is Tangerine. " * 2000])

    def is_there():
        return any(b"Code Is Tangerine" in file.read_bytes() for file in tmp_path.iterdir())

    assert is_there()
    if change == "removal":
        store.remove(record.doc_id)
    else:
        with store.loading(1):
            store.write([written("r2")])
    assert not is_there()
