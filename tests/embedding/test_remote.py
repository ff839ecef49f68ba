import numpy as np
import pytest

from chunkwright import Library, UsageError
from chunkwright.embedding import remote
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import canonical_name
from tests.files import write_docx
from tests.servers.embeddings import embedding_server, vector_of

KEY = "sesame-0123456789"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("CHUNKWRIGHT_EMBEDDING_KEY", KEY)
    monkeypatch.setattr(remote, "RETRIES", remote.RETRIES.new(backoff_factor=0))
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
