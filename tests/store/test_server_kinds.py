"""Where real servers differ from the plain one: Serverless, roles, load, reserved names, plugins."""

from contextlib import closing
from dataclasses import replace

import pytest

from chunkwright.cluster.tasks import store_name
from chunkwright.model.errors import StoreError
from chunkwright.store.server import connection
from chunkwright.store.swap import open_spares
from tests.servers.doubles import creates_index, refusal
from tests.servers.relay import Reply
from tests.servers.roles import documented_role, enforcing
from tests.store.samples import SETTINGS, by_keyword, by_vector, put

PRODUCTS = ["opensearch", "elasticsearch"]


def ingest_and_reindex(url, opened, swaps=1):
    """Every kind of request that a writer makes. It leaves one document."""
    store_name([url], None)
    store = opened(url)
    with store.loading(100):
        put(store, "a.pdf", ["old"], [[0, 1, 0]])
        record, _ = put(store, "a.pdf", ["gone"], [[0, 1, 0]], revision="r2")
        store.remove(record.doc_id)
    with closing(open_spares([url], None)) as spares:
        for _ in range(swaps):
            with spares.locked():
                spares.create_next()
                with closing(spares.open("next")) as spare:
                    put(spare, "b.pdf", ["word"], [[1, 0, 0]])
                assert spares.swap("next", lambda: True)
        with spares.locked():
            spares.discard("previous")


def search_and_list(url, opened):
    store = opened(url, create=False)
    assert by_keyword(store, "word") == by_vector(store, [1, 0, 0]) == ["word"]
    [record] = store.records()
    assert (
        len(store.summaries()) == len(store.chunks(record.doc_id)) == len(store.vectors(record.doc_id)) == 1
    )


def test_serverless_does_all_that_a_store_does(start_relay, index_name, opened, ask):
    url = f"{start_relay('serverless').url}/{index_name}"
    opened(url)
    ask("PUT", f"{index_name}/_settings", {"refresh_interval": "5s"})
    with opened(url).loading(100):
        assert "60013ms" in str(ask("GET", f"{index_name}/_settings"))
    assert "'5s'" in str(ask("GET", f"{index_name}/_settings"))
    ingest_and_reindex(url, opened)
    search_and_list(url, opened)


def test_a_load_goes_on_where_the_refresh_interval_is_fixed(start_relay, index_name, opened):
    relay = start_relay("opensearch")
    store = opened(f"{relay.url}/{index_name}")
    fixed = refusal(400, "illegal_argument_exception", "out of range")
    relay.intercept = lambda request: fixed if request.path.endswith("/_settings") else None
    with store.loading(100):
        put(store, "a.pdf", ["word"])
    assert by_keyword(store, "word") == ["word"]


@pytest.mark.parametrize("kind", PRODUCTS)
def test_the_documented_roles_are_enough_and_have_nothing_to_spare(kind, start_relay, index_name, opened):
    relay = start_relay(kind)
    for role, work in (("Ingest", ingest_and_reindex), ("Search", search_and_list)):
        granted = documented_role(kind, role)
        relay.intercept = enforcing(kind, index_name, *granted)
        work(f"{relay.url}/{index_name}", opened)
        for number, lacking in enumerate(granted[0] + granted[1]):
            name = f"{index_name}-{number}" if role == "Ingest" else index_name
            fewer = ([each for each in some if each != lacking] for some in granted)
            relay.intercept = enforcing(kind, name, *fewer)
            with pytest.raises(StoreError, match="HTTP 403"):
                work(f"{relay.url}/{name}", opened)
    relay.intercept = enforcing(kind, index_name, *granted)
    with pytest.raises(StoreError, match="HTTP 403"):
        put(opened(f"{relay.url}/{index_name}"), "c.pdf", ["word"])


def test_a_proxy_that_forbids_everything_is_not_taken_for_a_server(start_relay, index_name, opened):
    relay = start_relay("opensearch")
    relay.intercept = lambda _: Reply(403, "Forbidden")
    with pytest.raises(StoreError, match="HTTP 403"):
        opened(f"{relay.url}/{index_name}")
    assert len(relay.requests) == 1


@pytest.mark.parametrize("monitor_first", [True, False])
def test_accounts_agree_on_the_queues_whatever_they_may_see(
    monitor_first, start_relay, opensearch_url, index_name
):
    relay = start_relay("opensearch")
    relay.intercept = enforcing("opensearch", index_name, *documented_role("opensearch", "Ingest"))
    urls = [opensearch_url, relay.url] if monitor_first else [relay.url, opensearch_url]
    assert len({store_name([f"{url}/{index_name}"], None) for url in urls * 2}) == 1


def test_a_copy_on_another_cluster_has_other_queues(start_relay, opensearch_url, index_name):
    urls = (opensearch_url, start_relay("elasticsearch").url)
    assert len({store_name([f"{url}/{index_name}"], None) for url in urls}) == 2


BUSY = refusal(429, "es_rejected_execution_exception", "queue is full")
BUSY_SHARD = {"failed": 1, "failures": [{"shard": 0, "reason": BUSY.body["error"]}]}


@pytest.mark.parametrize("kind", PRODUCTS)
def test_every_request_is_sent_again_when_the_server_is_busy(
    kind, start_relay, index_name, opened, monkeypatch
):
    monkeypatch.setitem(connection.BULK_OPTIONS, "initial_backoff", 0)
    pauses = []
    monkeypatch.setattr(connection, "sleep", pauses.append)
    within = {
        "_msearch": [
            {"responses": [BUSY.body]},
            {"responses": [{"timed_out": False, "_shards": BUSY_SHARD}]},
        ],
        "_mget": [{"docs": [{"_id": "a", "error": BUSY.body["error"]}]}],
        "_count": [{"count": 0, "_shards": BUSY_SHARD}],
        "_refresh": [{"_shards": BUSY_SHARD}],
    }
    waiting = []

    def refuse_each_at_first(request):
        if not waiting:
            parts = [Reply(200, body) for body in within.get(request.path.rpartition("/")[2], [])]
            waiting.extend([None, *parts, *[BUSY] * (4 - len(parts))])
        return waiting.pop()

    relay = start_relay(kind)
    relay.intercept = refuse_each_at_first
    store = opened(f"{relay.url}/{index_name}")
    store.configure(SETTINGS)
    put(store, "a.pdf", ["old word"])
    record, _ = put(store, "a.pdf", ["word"], revision="r2")
    store.set_vectors(record.doc_id, "r2", [0], ["key"], [[1, 0, 0]])
    search_and_list(f"{relay.url}/{index_name}", opened)
    assert next(store.records()).vector_count == 1
    assert pauses[0] < pauses[1] < pauses[2]

    relay.intercept = lambda _: BUSY
    with pytest.raises(StoreError, match="HTTP 429"):
        by_keyword(store, "word")
    refusals = [BUSY] * 20  # a load waits longer than a search does
    relay.intercept = lambda _: refusals.pop() if refusals else None
    with store.loading(1):
        assert not refusals


@pytest.fixture
def data_stream_templates(ask):
    """Elasticsearch's built-in ones."""
    patterns = ["logs-*-*", "metrics-*-*", "synthetics-*-*", "profiling-*"]
    assert ask("PUT", "_index_template/built-in", {"index_patterns": patterns, "data_stream": {}})[
        "acknowledged"
    ]
    yield
    ask("DELETE", "_index_template/built-in")
    ask("DELETE", "logs*,metrics*,synthetics*,profiling*")


def test_a_store_may_be_named_like_a_data_stream(data_stream_templates, opensearch_url, opened, ask):
    for name in ("logs", "metrics", "profiling"):
        assert opened(f"{opensearch_url}/{name}").settings() is None
    ingest_and_reindex(f"{opensearch_url}/synthetics-web", opened, swaps=2)
    search_and_list(f"{opensearch_url}/synthetics-web", opened)
    left = {index.removeprefix("synthetics-web") for index in ask("GET", "synthetics*")}
    assert left == {"_000003", "_documents_000003", "_queues"}


def test_a_name_that_only_a_data_stream_can_have_says_so(data_stream_templates, opensearch_url, opened):
    with pytest.raises(StoreError, match=r"for data streams\. Choose another name"):
        opened(f"{opensearch_url}/synthetics-a-b")


def stand_in_for_ik(request):
    """As with IK, a number and its unit are one word in a query, and not in a text."""
    if request.path.endswith("/_mapping") and (
        words := (request.body or {}).get("properties", {}).get("words")
    ):
        words.update(analyzer="cjk", search_analyzer="whitespace")


def test_what_ik_cuts_otherwise_in_a_query_is_still_found(start_relay, index_name, opened):
    relay = start_relay("opensearch")
    relay.intercept = stand_in_for_ik
    store = opened(f"{relay.url}/{index_name}")
    store.configure(replace(SETTINGS, analyzer="ik"))
    put(store, "a.pdf", ["应当在三十日内退还", "试用期为九十天", "日后再议"])
    assert by_keyword(store, "三十日") == ["应当在三十日内退还"]
    assert by_keyword(store, "九十天") == ["试用期为九十天"]


def test_opensearch_is_used_from_the_version_whose_filters_work(start_relay, index_name, opened):
    double = start_relay("knn-plugin")
    double.version = "2.16.0"
    with pytest.raises(StoreError, match=r"OpenSearch 2\.16\.0\. Chunkwright needs 2\.17"):
        opened(f"{double.url}/{index_name}")
    double.version = "2.17.0"
    store = opened(f"{double.url}/{index_name}")
    put(store, "a.pdf", ["word"], [[1, 0, 0]])
    assert by_vector(store, [1, 0, 0]) == ["word"]
    assert "script_score" not in str(double.requests)


@pytest.mark.parametrize("is_old_store", [False, True])
def test_a_vector_never_comes_back_as_one(is_old_store, start_relay, index_name, opened):
    def as_an_earlier_release(request):
        if is_old_store and creates_index(request):
            request.body["settings"].pop("knn.derived_source.enabled", None)

    double = start_relay("knn-plugin")
    double.intercept = as_an_earlier_release
    store = opened(f"{double.url}/{index_name}")
    record, _ = put(store, "a.pdf", ["one", "two"], [[1, 0, 0], [0, 1, 0]])
    assert [vector.tolist() for _, vector in store.vectors(record.doc_id).values()] == [[1, 0, 0], [0, 1, 0]]
    assert store.known_vectors(["key1"])["key1"].tolist() == [0, 1, 0]
    assert ("script_fields" in str(double.requests)) == is_old_store
