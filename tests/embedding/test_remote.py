import numpy as np
import pytest

from chunkwright import Library, UsageError
from chunkwright.embedding import endpoint
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import canonical_name
from chunkwright.sync.vectors import embed_texts
from tests.conftest import skipped_without_tools
from tests.files import write_docx
from tests.servers import llama
from tests.servers.embeddings import BROKEN_OFF, embedding_server, vector_of
from tests.servers.gguf_models import EMBEDDING_MODEL

KEY = "sesame-0123456789"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("CHUNKWRIGHT_EMBEDDING_KEY", KEY)
    monkeypatch.setattr(endpoint, "RETRIES", endpoint.RETRIES.new(backoff_factor=0))
    with embedding_server() as server:
        yield server


@pytest.fixture
def embedder(server):
    return load_embedder(canonical_name(server.model), server.model)


def test_vectors_come_back_in_order_though_the_server_is_busy_at_first(server, embedder):
    server.answers = [(429, {}), (503, {})]
    texts = [f"第{number}条" for number in range(40)]
    expected = [vector / np.linalg.norm(vector) for vector in map(vector_of, texts)]
    np.testing.assert_allclose(embedder.embed_documents(texts), expected, atol=1e-6)
    sent = [(path, key, body["model"], len(body["input"])) for path, key, body in server.requests]
    assert sent == [("/v1/embeddings", f"Bearer {KEY}", "tiny", count) for count in (32, 32, 32, 8)]


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        ([(401, f"wrong key {KEY[:8]}...")], "CHUNKWRIGHT_EMBEDDING_KEY"),
        ([(404, f"no such model for {KEY}")], "no such model"),
        ([(307, {})], "answered 307"),
        ([(500, {})] * 6, "answered 500"),
        ([(200, "a page")], "one vector for each"),
        ([(200, {"data": []})], "one vector for each"),
        ([(200, {"data": [{"embedding": [0, 0]}]})], "one vector for each"),
    ],
)
def test_a_bad_answer_is_a_clear_error_without_the_key(server, embedder, answers, said):
    server.answers = list(answers)
    with pytest.raises(UsageError, match=said) as raised:
        embedder.embed_query("fee")
    assert KEY[:6] not in str(raised.value)
    assert len(server.requests) == len(answers)


@pytest.mark.parametrize("url", ["http://me:{}@127.0.0.1/v1#m", "http://127.0.0.1/v1?key={}#m", "http://[{}"])
def test_a_url_with_a_secret_is_refused_and_not_repeated(url):
    with pytest.raises(UsageError) as raised:
        canonical_name(url.format(KEY))
    assert KEY not in str(raised.value)


def test_a_remembered_server_is_sent_nothing_until_it_is_named_again(server, tmp_path):
    store, path = tmp_path / "store.db", write_docx(tmp_path / "a.docx", "Apples are red.")
    with Library(store, model=server.model) as library:
        library.ingest(path, jobs=1)
        assert library.search("fruit", mode="vector")
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.glob("store.db*"))

    server.requests.clear()
    write_docx(path, "Apples are green.")
    with Library(store) as library:
        for attempt in (lambda: library.search("fruit"), lambda: library.ingest(path, jobs=1)):
            with pytest.raises(UsageError, match=r"--model 'http://127\.0\.0\.1"):
                attempt()
        assert library.search("green", mode="keyword")
    assert server.requests == []


def named(model):
    return load_embedder(canonical_name(model), model)


def sizes(server):
    return [len(body["input"]) for _, _, body in server.requests]


def test_a_limit_on_texts_is_learnt_from_one_refusal(server):
    texts, model = [f"第{number}条" for number in range(35)], server.like("dashscope")
    expected = [vector / np.linalg.norm(vector) for vector in map(vector_of, texts)]
    np.testing.assert_allclose(named(model).embed_documents(texts), expected, atol=1e-6)
    named(model).embed_documents(texts[:12])
    assert sizes(server) == [32, 10, 10, 10, 5, 10, 2]


@pytest.mark.parametrize(
    ("provider", "formats"), [("voyage", ["float", None, None]), ("modelscope", ["float"] * 2)]
)
def test_floats_are_asked_for_unless_the_server_has_refused_that(server, provider, formats):
    for query in ("fee", "term"):
        assert named(server.like(provider)).embed_query(query).shape == (16,)
    assert [body.get("encoding_format") for _, _, body in server.requests] == formats


@pytest.mark.parametrize("provider", ["llama.cpp", "dashscope"])
def test_a_text_that_is_too_long_is_not_retried_and_costs_no_other(server, provider):
    server.longest = 20
    vectors, refusals = embed_texts(named(server.like(provider)), {"short": "fee", "long": "fee " * 9})
    assert (list(vectors), list(refusals), sizes(server)) == (["short"], ["long"], [2, 1, 1])


def test_a_broken_connection_is_retried_and_a_closed_port_is_named(server, embedder):
    server.answers = [(200, BROKEN_OFF), (500, "the request took too long")]
    assert embedder.embed_query("fee").shape == (16,)
    assert len(server.requests) == 3
    with embedding_server() as gone:
        pass
    with pytest.raises(UsageError, match="Cannot reach"):
        named(gone.model).embed_query("fee")


def test_a_real_llama_server_gives_the_models_vectors_and_refuses_only_a_long_chunk(tmp_path, monkeypatch):
    texts = {
        "fruit": "Apples are red.",
        "long": "Each invoice is due in thirty days. " * 20,
        "rent": "房租 is due.",
    }
    paths = [write_docx(tmp_path / f"{name}.docx", text) for name, text in texts.items()]
    with skipped_without_tools(), llama.running_embedding_model() as model:
        with pytest.raises(UsageError, match="Check the key"):
            named(model).embed_query("fee")
        monkeypatch.setenv("CHUNKWRIGHT_EMBEDDING_KEY", llama.KEY)
        short = [texts["fruit"], texts["rent"]]
        served, local = (named(name).embed_documents(short) for name in (model, EMBEDDING_MODEL))
        assert (served * local).sum(axis=1).min() > 0.98
        with Library(tmp_path / "store.db", model=model) as library:
            report = library.ingest(*paths, jobs=1)
            assert [(each.path, "too large" in each.cause) for each in report.problems] == [
                (str(paths[1]), True)
            ]
            assert [each.vector_count for each in library.documents()] == [1, 0, 1]
            assert library.search("color of fruit", mode="vector")[0].chunk.file == "fruit.docx"
