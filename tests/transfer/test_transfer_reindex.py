import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Event

import pytest
import urllib3
from click.testing import CliRunner

from chunkwright import Library, Observer, StoreError, UsageError
from chunkwright.app.cli import program
from chunkwright.search import library as searching
from chunkwright.store.server.swap import ServerSpares
from chunkwright.store.sqlite.swap import FileSpares
from chunkwright.sync import vectors
from tests.files import QUICK, SMALL_MODEL, actions, stored_texts, write_docx
from tests.servers.embeddings import embedding_server
from tests.transfer.test_transfer import on_a_file_and_a_server

EMBEDDING = {"tokenizer": "chars", "jobs": 1}


@pytest.fixture
def old():
    with embedding_server() as server:
        yield server


@pytest.fixture
def new():
    """A model of the same dimensions as the old one, whose vectors are other ones."""
    with embedding_server() as server:
        embed = server.RequestHandlerClass._embed

        def opposite(handler, texts):
            status, body = embed(handler, texts)
            for row in body.get("data", ()):
                row["embedding"] = [-value for value in row["embedding"]]
            return status, body

        server.RequestHandlerClass = type("Opposite", (server.RequestHandlerClass,), {"_embed": opposite})
        yield server


@pytest.fixture
def live(store_location, docs, old):
    with Library(store_location, model=old.model) as library:
        library.ingest(docs, **EMBEDDING)
        yield library


def assert_embedded_by(server, location):
    """Each chunk is the nearest to its own text, which holds only with the model that embedded it."""
    with Library(location, model=server.model) as library:
        assert library.status().pending == []
        for _, text in stored_texts(library):
            assert library.search(text, mode="vector", k=1)[0].chunk.text == text


def test_a_new_store_is_built_beside_swapped_in_and_swapped_back(live, store_location, docs, old, new):
    assert live.search("Apples are red.", mode="vector")
    away = shutil.move(docs, docs.with_name("away"))
    built = live.reindex(model=new.model)
    assert (built.swapped, built.beside) == (False, (f"{store_location}-next",))
    assert_embedded_by(new, built.beside)
    assert_embedded_by(old, store_location)

    shutil.move(away, docs)
    write_docx(docs / "a.docx", "Apples are green.")
    (docs / "b.docx").unlink()
    live.ingest(docs, **EMBEDDING)
    new.embedded.clear()
    swapped = live.reindex(model=new.model, swap=True)
    assert new.embedded == ["Apples are green."]
    assert stored_texts(live) == [("a.docx", "Apples are green."), ("sub/c.docx", "Cherries are dark.")]
    assert live.search("Apples are green.", mode="vector")[0].chunk.file == "a.docx"
    assert_embedded_by(new, store_location)
    assert_embedded_by(old, swapped.beside)
    write_docx(docs / "d.docx", "Dates are brown.")
    assert actions(live.ingest(docs)) == {"a.docx": "unchanged", "c.docx": "unchanged", "d.docx": "added"}

    live.reindex(model=old.model, back=True)
    assert len(stored_texts(live)) == 3
    assert_embedded_by(old, store_location)
    assert live.reindex(model=f"{new.model}-2", swap=True).swapped
    assert_embedded_by(old, swapped.beside)
    live.discard("previous")
    assert live.search("Dates are brown.", mode="vector")[0].chunk.file == "d.docx"
    with pytest.raises(UsageError, match="no previous store"):
        live.reindex(back=True)
    if "://" in store_location:
        server, _, name = store_location.rpartition("/")
        indices = urllib3.request("GET", f"{server}/{name}*/_alias").json()
        assert sorted(indices) == [f"{name}-000003", f"{name}-documents-000003"]


def test_a_writer_from_before_the_swap_is_stopped_and_its_work_kept(
    live, store_location, docs, new, monkeypatch
):
    """The late file arrives after the last catching up, and its old vectors after the swap."""
    kind = ServerSpares if "://" in store_location else FileSpares
    swap = kind.swap
    store = live._store.open(create=True)

    @cache
    def write():
        write_docx(docs / "late.docx", "Limes are late.")
        (docs / "b.docx").unlink()
        live.ingest(docs, **QUICK)
        return True

    def write_then_swap(spares, spare, is_ready):
        if kind is ServerSpares:  # which cannot hold a writer off after its check
            return swap(spares, spare, lambda: is_ready() and write())
        return write() and swap(spares, spare, is_ready)

    monkeypatch.setattr(kind, "swap", write_then_swap)
    settings = store.settings()
    with Library(store_location) as other:
        other.reindex(model=new.model, swap=True)
    [late] = [record for record in store.records() if record.file == "late.docx"]
    stale_vector = (
        vectors.Vectoriser(store, settings, live._store.model, Observer()).embedder().embed_documents(["x"])
    )
    with pytest.raises(StoreError, match="reindex has swapped"):
        store.set_vectors(late.doc_id, late.revision, [0], ["key"], stale_vector)
    with pytest.raises(StoreError, match="reindex has swapped"):
        store.remove(late.doc_id)
    assert [file for file, _ in stored_texts(live)] == ["a.docx", "late.docx", "sub/c.docx"]
    assert_embedded_by(new, store_location)
    assert set(actions(live.ingest(docs, **QUICK)).values()) == {"unchanged"}


@on_a_file_and_a_server
@pytest.mark.slow
def test_searches_go_on_and_follow_a_swap_to_a_real_model(store_location, docs, old, monkeypatch):
    with Library(store_location, model=old.model) as serving, Library(store_location) as other:
        serving.ingest(docs, max_tokens=200, **EMBEDDING)
        other.reindex(model=SMALL_MODEL)
        done, embed_query = Event(), searching._embed_query

        def keep_searching():
            while not done.is_set():
                assert serving.search("bananas", mode="keyword")[0].chunk.file == "b.docx"

        def swap_once_embedded(*arguments):
            monkeypatch.undo()
            vector = embed_query(*arguments)
            other.reindex(swap=True)
            return vector

        assert serving.search("Apples are red.", mode="vector")
        monkeypatch.setattr(searching, "_embed_query", swap_once_embedded)
        with ThreadPoolExecutor() as pool:
            searches = pool.submit(keep_searching)
            try:
                assert serving.search("a monkey's yellow fruit", mode="vector")[0].chunk.file == "b.docx"
            finally:
                done.set()
            searches.result()
        assert set(actions(serving.ingest(docs)).values()) == {"unchanged"}


@pytest.mark.slow
def test_the_tokenizer_that_cut_the_chunks_stays(library, docs, new):
    with Library(library._store.locations, model=SMALL_MODEL) as first:
        first.ingest(docs, vectors=False, max_tokens=200, jobs=1)
    library.reindex(model=new.model, swap=True)
    assert library.status().settings.tokenizer == SMALL_MODEL
    assert set(actions(library.ingest(docs)).values()) == {"unchanged"}


@pytest.mark.parametrize("store_location", ["sqlite"], indirect=True)
def test_an_interrupted_reindex_resumes(live, store_location, new, monkeypatch):
    class Interrupting(Observer):
        def embedded(self, chunk_count):
            raise KeyboardInterrupt

    monkeypatch.setattr(vectors, "CHUNKS_PER_STEP", 1)
    with pytest.raises(KeyboardInterrupt):
        live.reindex(model=new.model, swap=True, observer=Interrupting())
    with pytest.raises(UsageError, match="--discard next"):
        live.reindex(model=f"{new.model}-2")
    live.reindex(model=new.model, swap=True)
    assert len(new.embedded) == 3
    assert_embedded_by(new, store_location)


@on_a_file_and_a_server
@pytest.mark.slow
def test_what_cannot_work_stops_the_swap(live, store_location, old, new):
    with pytest.raises(UsageError, match="reads only 256 tokens"):
        live.reindex(model=SMALL_MODEL, swap=True)
    with pytest.raises((UsageError, StoreError), match="IK plugin"):
        live.reindex(analyzer="ik", swap=True)
    with pytest.raises(UsageError, match="no new one waits"):
        live.reindex(swap=True)
    new.longest = len("Cherries are dark.")
    refused = live.reindex(model=new.model, swap=True)
    assert not refused.swapped and [each.path.rpartition("/")[2] for each in refused.problems] == ["b.docx"]
    assert_embedded_by(old, store_location)


@pytest.mark.parametrize(
    ("store_location", "spare"), [("sqlite", "next"), ("opensearch", "previous")], indirect=["store_location"]
)
def test_a_store_that_only_has_a_spares_name_is_left_alone(live, store_location, docs, new, spare):
    with Library(f"{store_location}-{spare}") as namesake:
        namesake.ingest(docs / "a.docx", **QUICK)
        for attempt in (lambda: live.reindex(model=new.model, swap=True), lambda: live.discard(spare)):
            with pytest.raises(StoreError, match="not made by reindexing"):
                attempt()
        assert stored_texts(namesake) == [("a.docx", "Apples are red.")]


def test_the_printed_commands_run_and_a_new_analyzer_embeds_nothing(
    start_relay, index_name, docs, old, tmp_path
):
    def stand_in_for_ik(request):
        if request.method == "PUT" and (words := request.body.get("properties", {}).get("words")):
            words.update(analyzer="cjk", search_analyzer="cjk")

    def run(*words):
        result = CliRunner().invoke(program, words, catch_exceptions=False)
        assert result.exit_code == 0 and "secret" not in result.output, result.output
        return [
            shlex.split(line)[1:] for line in result.stdout.splitlines() if line.startswith("chunkwright")
        ]

    relay = start_relay("opensearch")
    relay.intercept = stand_in_for_ik
    location = f"{relay.url}/{index_name}"
    with Library(location, model=old.model) as library:
        library.ingest(docs, **EMBEDDING)
    questions = tmp_path / "questions.jsonl"
    questions.write_text('{"id": "1", "query": "apples", "relevant": [{"file": "a.docx", "text": "red"}]}')
    compare, swap = run("reindex", "--analyzer", "ik", "--store", location.replace("//", "//user:secret@"))
    run(*(str(questions) if word == "QUESTIONS.jsonl" else word for word in compare))
    old.embedded.clear()
    relay.requests.clear()
    _, discard = run(*swap)
    moves = [each for each in relay.requests if each.path == "/_aliases" and "remove" in str(each.body)]
    assert (len(moves), old.embedded, Library(location).status().settings.analyzer) == (1, [], "ik")
    run(*discard)
    assert_embedded_by(old, location)
