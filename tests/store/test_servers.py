"""What only a store on a server has to survive, with each of the two clients."""

import logging
import ssl
import sys
import traceback
from base64 import b64encode
from dataclasses import replace

import pytest
import trustme

from chunkwright.model.errors import StoreError
from chunkwright.store import ServerAuth
from chunkwright.store.codec import FORMAT_VERSION
from chunkwright.store.server.connection import BULK_OPTIONS
from tests.servers.relay import Reply
from tests.store.samples import SETTINGS, by_keyword, by_vector, put

SECRET = "s3cret-value"


@pytest.fixture(params=["opensearch", "elasticsearch"])
def kind(request):
    return request.param


@pytest.fixture
def relay(kind, start_relay):
    return start_relay(kind)


@pytest.fixture
def store(relay, index_name, opened):
    return opened(f"{relay.url}/{index_name}")


def error(status, reason="made to fail"):
    return {"status": status, "error": {"type": "test_exception", "reason": reason}}


def writes_chunks(request):
    return request.path.endswith("/_bulk") and "-documents" not in request.path


def bulks(relay):
    return list(filter(writes_chunks, relay.requests))


def refuse_last_item(relay, status, times):
    def intercept(request):
        if not writes_chunks(request) or len(bulks(relay)) > limit:
            return None
        others = (
            relay.forward(replace(request, body=request.body[:-2])).body["items"] if request.body[2:] else []
        )
        return Reply(200, {"errors": True, "items": [*others, {"index": error(status)}]})

    limit = len(bulks(relay)) + times
    relay.intercept = intercept


def test_bulk_writes_are_bounded_by_count_and_bytes(store, relay, monkeypatch):
    monkeypatch.setitem(BULK_OPTIONS, "chunk_size", 10)
    monkeypatch.setitem(BULK_OPTIONS, "max_chunk_bytes", 20_000)
    record, chunks = put(store, "a.pdf", ["short"] * 25 + ["长" * 400] * 10)
    assert max(len(bulk.body) // 2 for bulk in bulks(relay)) == 10
    assert 10_000 < max(bulk.size for bulk in bulks(relay)) <= 20_000
    assert store.chunks(record.doc_id) == chunks


def test_an_item_refused_as_too_many_is_sent_again(store, relay, monkeypatch):
    monkeypatch.setitem(BULK_OPTIONS, "initial_backoff", 0.01)
    refuse_last_item(relay, 429, times=2)
    record, chunks = put(store, "a.pdf", ["one", "two", "three"])
    assert [len(bulk.body) // 2 for bulk in bulks(relay)] == [3, 1, 1]
    assert store.chunks(record.doc_id) == chunks


@pytest.mark.parametrize("status", [400, 429])
def test_an_item_that_stays_refused_keeps_the_old_revision(
    store, relay, status, ask, index_name, monkeypatch
):
    monkeypatch.setitem(BULK_OPTIONS, "initial_backoff", 0.001)
    record, _ = put(store, "a.pdf", ["old word"])
    refuse_last_item(relay, status, times=100)
    with pytest.raises(StoreError, match=f"HTTP {status}.*made to fail"):
        put(store, "a.pdf", ["new word", "second word"], revision="r2")
    assert (by_keyword(store, "word"), list(store.records())) == (["old word"], [record])
    assert ask("GET", f"{index_name}/_count")["count"] == 1


def test_a_write_cut_off_at_any_request_leaves_one_whole_revision(store, relay, ask, index_name):
    old, new = ["old word and more"], ["word"] * 3
    record, _ = put(store, "a.pdf", old, [[0, 1, 0]])
    outcomes = []
    for allowed in range(100):
        limit = len(relay.requests) + allowed
        relay.intercept = lambda _, limit=limit: (
            Reply(500, error(500)) if len(relay.requests) > limit else None
        )
        try:
            put(store, "a.pdf", new, [[1, 0, 0]] * 3, revision="r2")
            break
        except StoreError:
            relay.intercept = lambda _: None
        ask("POST", f"{index_name}/_refresh")
        texts = [chunk.text for chunk in store.chunks(record.doc_id)]
        assert texts == {"r1": old, "r2": new}[next(store.records()).revision]
        assert by_keyword(store, "word") == [chunk.text for chunk in store.sample(9)] == texts
        # Abandoned chunks match better, and must not use up the one place.
        assert by_keyword(store, "word", k=1) == by_vector(store, [1, 0, 0], k=1) == texts[:1]
        outcomes.append(texts)
    assert (outcomes[0], outcomes[-1]) == (old, new)
    assert ask("GET", f"{index_name}/_count")["count"] == 3


def test_a_slow_writer_does_not_undo_a_later_one(store, relay, opened, index_name, ask):
    def overtake(request):
        if writes_chunks(request):
            relay.intercept = lambda _: None
            put(opened(f"{relay.url}/{index_name}"), "a.pdf", ["later word"], revision="r2")

    relay.intercept = overtake
    put(store, "a.pdf", ["earlier word"])
    assert (by_keyword(store, "word"), next(store.records()).revision) == (["later word"], "r2")
    assert ask("GET", f"{index_name}/_count")["count"] == 1


def test_vectors_that_are_overtaken_leave_no_old_chunks(store, relay, opened, index_name, ask):
    def overtake(request):
        if writes_chunks(request):
            relay.intercept = lambda _: None
            put(opened(f"{relay.url}/{index_name}"), "a.pdf", ["later"], revision="r2")

    store.configure(SETTINGS)
    record, _ = put(store, "a.pdf", ["earlier"])
    relay.intercept = overtake
    store.set_vectors(record.doc_id, record.revision, [0], ["key"], [[1, 0, 0]])
    assert (next(store.records()).vector_count, ask("GET", f"{index_name}/_count")["count"]) == (0, 1)


def test_ik_needs_its_plugin_and_an_empty_store(store, relay):
    def stand_in_for_ik(request):
        if words := request.path.endswith("/_mapping") and (request.body or {}).get("properties", {}).get(
            "words"
        ):
            assert (words["analyzer"], words["search_analyzer"]) == ("ik_max_word", "ik_smart")
            words.update(analyzer="cjk", search_analyzer="cjk")

    with_ik = replace(SETTINGS, analyzer="ik")
    with pytest.raises(StoreError, match="has no IK plugin"):
        store.configure(with_ik)
    relay.intercept = stand_in_for_ik
    store.configure(with_ik)
    put(store, "a.pdf", ["解除合約", "约定合作", "running costs"])
    # The stand-in has no single characters, which the built-in terms would match in the second text.
    assert (by_keyword(store, "合约"), by_keyword(store, "cost")) == (["解除合約"], ["running costs"])
    with pytest.raises(StoreError, match="analyzer is fixed"):
        store.configure(SETTINGS)


def test_a_failed_or_partial_search_is_an_error(store, relay):
    partial = {"timed_out": False, "_shards": {"failed": 1}, "hits": {"hits": []}}
    for response, message in ((error(400), "made to fail"), (partial, "only part")):
        reply = Reply(200, {"responses": [response]})
        relay.intercept = lambda request, reply=reply: reply if request.path.endswith("/_msearch") else None
        with pytest.raises(StoreError, match=message):
            by_keyword(store, "word")


def test_nodes_fail_over(kind, start_relay, index_name, opened):
    nodes = [start_relay(kind) for _ in range(3)]
    nodes[0].stop()
    store = opened(*(f"{node.url}/{index_name}" for node in nodes))
    put(store, "a.pdf", ["word"])
    assert nodes[1].requests
    nodes[1].stop()
    put(store, "b.pdf", ["word"])
    assert by_keyword(store, "word") == ["word", "word"]
    nodes[2].stop()
    with pytest.raises(StoreError, match="cannot be reached"):
        by_keyword(store, "word")


def test_tls_is_verified(kind, start_relay, index_name, opened, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trusting = ServerAuth(ca_file=tmp_path / "ca.pem")

    def serve(name):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        return f"{start_relay(kind, context).url}/{index_name}"

    url = serve("127.0.0.1")
    for refused, auth in ((url, None), (serve("other.invalid"), trusting)):
        with pytest.raises(StoreError, match=r"(verify failed|doesn't match).*CA file"):
            opened(refused, auth=auth)
    store = opened(url, auth=trusting)
    put(store, "a.pdf", ["word"])
    assert by_keyword(store, "word") == ["word"]


@pytest.mark.parametrize("way", ["key", "password", "url"])
def test_credentials_are_sent_and_never_shown(way, relay, index_name, opened, caplog):
    caplog.set_level(logging.DEBUG)
    basic = b64encode(f"me:{SECRET}".encode()).decode()
    header = f"ApiKey {SECRET}" if way == "key" else f"Basic {basic}"
    auth = {"key": ServerAuth(api_key=SECRET), "password": ServerAuth(username="me", password=SECRET)}.get(
        way
    )
    url = f"{relay.url}/{index_name}"
    relay.intercept = lambda request: (
        None if request.headers.get("authorization") == header else Reply(401, error(401))
    )
    with pytest.raises(StoreError, match="needs a valid API key"):
        opened(url)

    store = opened(url.replace("//", f"//me:{SECRET}@") if way == "url" else url, auth=auth)
    put(store, "a.pdf", ["word"])
    assert by_keyword(store, "word") == ["word"]
    shown = caplog.text + repr(vars(store)) + repr(auth)
    relay.intercept = lambda _: Reply(403, error(403, f"{header} may not read"))
    for cause in ("may not read", "cannot be reached"):
        with pytest.raises(StoreError, match=cause) as failure:
            by_keyword(store, "word")
        shown += "".join(traceback.format_exception(failure.value))
        relay.stop()
    assert index_name in shown
    assert SECRET not in shown and basic not in shown


def test_a_newer_format_is_refused(store, relay, index_name, opened, ask):
    ask("PUT", f"{index_name}/_mapping", {"_meta": {"chunkwright": {"format": FORMAT_VERSION + 1}}})
    with pytest.raises(StoreError, match="Upgrade Chunkwright"):
        opened(f"{relay.url}/{index_name}")


@pytest.mark.parametrize("suffix", ["", "-documents"])
def test_another_index_of_the_same_name_is_left_alone(suffix, opensearch_url, index_name, opened, ask):
    ask("PUT", index_name + suffix)
    before = ask("GET", f"{index_name}*")
    with pytest.raises(StoreError, match="Choose another"):
        opened(f"{opensearch_url}/{index_name}")
    assert ask("GET", f"{index_name}*") == before


def test_a_deleted_index_is_not_made_again_by_accident(store, relay, index_name, opened, ask):
    put(store, "a.pdf", ["word"])
    ask("DELETE", f"{index_name}-000001")
    with pytest.raises(StoreError):
        put(store, "b.pdf", ["word"])
    with pytest.raises(StoreError, match="has lost its chunks"):
        opened(f"{relay.url}/{index_name}")
    assert list(ask("GET", f"{index_name}*")) == [f"{index_name}-documents-000001"]


def test_only_supported_servers_are_used(start_relay, index_name, opened):
    double = start_relay("elasticsearch")
    url = f"{double.url}/{index_name}"
    for double.version in ("7.17.9", "8.9.2", "8.11.4"):
        with pytest.raises(StoreError, match=f"Elasticsearch {double.version}. Chunkwright needs 8.12"):
            opened(url)
    for double.version in ("8.12.0", "9.1.0-SNAPSHOT"):
        assert opened(url).settings() is None
    double.intercept = lambda _: Reply(200, {"hello": "world"})
    with pytest.raises(StoreError, match="neither Elasticsearch nor OpenSearch"):
        opened(url)


def test_a_missing_client_names_its_extra(opensearch_url, index_name, opened, monkeypatch):
    monkeypatch.delitem(sys.modules, "chunkwright.store.server.opensearch", raising=False)
    monkeypatch.setitem(sys.modules, "opensearchpy", None)
    with pytest.raises(StoreError, match="`opensearch` extra"):
        opened(f"{opensearch_url}/{index_name}")


@pytest.mark.parametrize(
    ("server", "field_type"), [("elasticsearch", "dense_vector"), ("knn-plugin", "knn_vector")]
)
def test_a_native_vector_field_is_used_where_there_is_one(
    server, field_type, start_relay, index_name, opened
):
    relay = start_relay(server)
    store = opened(f"{relay.url}/{index_name}")
    put(store, "a.pdf", ["near", "far"], [[1, 0, 0], [0, 1, 0]])
    put(store, "b.pdf", ["nearest"], [[1, 0.1, 0]])
    assert by_vector(store, [1, 0.1, 0], files=("a.pdf",)) == ["near", "far"]
    [change] = [r.body for r in relay.requests if r.method == "PUT" and r.path.endswith("/_mapping")]
    assert change["properties"]["vector"]["type"] == field_type
    assert "script_score" not in str([request.body for request in relay.requests])


@pytest.mark.parametrize("searched_before", [False, True])
def test_a_search_that_stalls_on_one_shard_finds_a_replaced_file(
    searched_before, relay, opensearch_url, index_name, opened, ask
):
    """One shard answers before the file is replaced, and the other after."""
    ask(
        "PUT",
        f"_template/{index_name}",
        {"index_patterns": f"{index_name}*", "settings": {"number_of_shards": 2}},
    )
    reader, writer = opened(f"{relay.url}/{index_name}"), opened(f"{opensearch_url}/{index_name}")
    ask("DELETE", f"_template/{index_name}")
    put(writer, "a.pdf", ["word 0"])

    def on_shard(request, shard):
        header, search = request.body
        return relay.forward(replace(request, body=[header | {"preference": f"_shards:{shard}"}, search]))

    def stall(request):
        if request.path != f"/{index_name}/_msearch":
            return None
        relay.intercept = lambda _: None
        early = [on_shard(request, shard).body["responses"][0]["hits"]["hits"] for shard in (0, 1)]
        put(writer, "a.pdf", [f"word {number}"], revision=f"r{number}")
        reply = on_shard(request, 0 if early[0] else 1)
        reply.body["responses"][0]["_shards"] |= {"total": 2, "successful": 2}
        missed.append(not reply.body["responses"][0]["hits"]["hits"])
        return reply

    missed = []
    if searched_before:
        assert by_keyword(reader, "word") == ["word 0"]
    for number in range(1, 20):
        relay.intercept = stall
        assert by_keyword(reader if searched_before else opened(f"{relay.url}/{index_name}"), "word") == [
            f"word {number}"
        ]
        if any(missed):
            break
    assert any(missed)


def test_a_shard_that_is_on_no_node_is_an_error_and_not_fewer_hits(relay, index_name, opened, ask):
    store, index = opened(f"{relay.url}/{index_name}"), f"{index_name}-000001"
    # The chunk index again, with two shards, of which the node may take only one.
    mappings = ask("GET", f"{index}/_mapping")[index]["mappings"]
    settings = {"number_of_shards": 2, "routing.allocation.total_shards_per_node": 1}
    ask("DELETE", index)
    body = {"mappings": mappings, "settings": settings, "aliases": {index_name: {}}}
    ask("PUT", f"{index}?wait_for_active_shards=0", body)
    try:
        ask("GET", f"_cluster/health/{index}?wait_for_active_shards=1")
        for read in (
            lambda: by_keyword(store, "word"),
            lambda: store.configure(replace(SETTINGS, analyzer="ik")),
        ):
            with pytest.raises(StoreError, match="only part"):
                read()
    finally:
        ask("DELETE", index)
