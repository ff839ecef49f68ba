"""`doctor --store`: it passes on a sound server, and each check fails on one that misbehaves."""

import json
import re
import signal
import threading
import time
from base64 import b64encode
from dataclasses import replace

import pytest
import urllib3
from click.testing import CliRunner

from chunkwright import Check, doctor
from chunkwright.app.cli import program
from chunkwright.checkup import installation
from tests.servers.doubles import creates_index, refusal
from tests.servers.relay import Reply
from tests.servers.roles import documented_role, enforcing
from tests.store.samples import by_keyword, put

STEPS = ["write", "replace", "keyword", "vector", "filters", "analyzer", "delete", "privileges"]


@pytest.fixture(autouse=True)
def sound_installation(monkeypatch):
    for name in ("sqlite", "ocr", "libreoffice", "model"):
        monkeypatch.setattr(installation, f"check_{name}", lambda *_, name=name, **__: Check(name, "ok", ""))


@pytest.fixture
def indices(opensearch_url, index_name):
    return lambda: urllib3.request("GET", f"{opensearch_url}/{index_name}*").json()


def failures(checkup):
    assert all(check.remedy for check in checkup.checks if check.status == "failed")
    return {
        check.name: f"{check.detail} {check.remedy}" for check in checkup.checks if check.status == "failed"
    }


@pytest.mark.parametrize("kind", ["opensearch", "serverless"])
def test_the_ingest_role_passes_and_the_store_is_only_read(kind, start_relay, index_name, opened, indices):
    relay = start_relay(kind)
    store = opened(url := f"{relay.url}/{index_name}")
    put(store, "a.pdf", ["word"], [range(1, 33)])
    before = indices()
    product = "opensearch" if kind == "opensearch" else "elasticsearch"
    relay.intercept = enforcing(product, index_name, *documented_role(product, "Ingest"))
    relay.requests.clear()
    result = CliRunner().invoke(program, ["doctor", "--store", url, "--json"])
    printed = json.loads(result.stdout)
    assert [(check["name"], check["status"]) for check in printed["checks"]][:11] == [
        (name, "ok") for name in ("server", "store", *STEPS, "cleanup")
    ]
    assert (result.exit_code, printed["ok"], "in 32 dimensions" in result.stdout) == (0, True, True)
    assert {request.method for request in relay.requests if "doctor" not in f"{request}"} == {"GET"}
    assert (indices(), by_keyword(store, "word")) == (before, ["word"])


def rewriting(pattern, replacement, *endpoints):
    """The server acts on something else than it was sent."""

    def misbehave(relay, request):
        if request.path.endswith(endpoints):
            body = json.loads(re.sub(pattern, replacement, json.dumps(request.body, ensure_ascii=False)))
            return relay.forward(replace(request, body=body))
        return None

    return misbehave


def ignoring_deletions(relay, request):
    return Reply(200, {}) if request.path.endswith("/_delete_by_query") else None


def vector_searches(change):
    def misbehave(relay, request):
        if request.path.endswith("/_msearch") and "script_score" in str(request.body[-1]):
            reply = relay.forward(request)
            for hits in (response["hits"] for response in reply.body["responses"][-1:]):
                hits["hits"] = change(hits["hits"])
            return reply
        return None

    return misbehave


def fixed_settings(relay, request):
    if request.method == "PUT" and request.path.endswith("/_settings"):
        return refusal(403, "security_exception", "no permissions")
    return None


def together(*faults):
    return lambda relay, request: next(filter(None, (fault(relay, request) for fault in faults)), None)


@pytest.mark.parametrize(
    ("misbehave", "expected"),
    [
        (rewriting("Deposits are", "DEPOSITS ARE", "/_bulk"), {"write": "came back changed"}),
        (
            together(ignoring_deletions, fixed_settings, vector_searches(lambda hits: hits[:8])),
            {"replace": "still stored", "vector": "Only 8", "delete": "still stored", "privileges": "manage"},
        ),
        (
            rewriting(r'"query": "(leas end|还)"', '"query": "month"', "/_msearch"),
            {"keyword": "not first", "analyzer": "did not find their text: 还."},
        ),
        (
            rewriting(r'{"range": {"labels": {[^{}]*}}}', '{"match_all": {}}', "/_msearch"),
            {"filters": "a range let other chunks through"},
        ),
        (
            vector_searches(lambda hits: [hit | {"_score": 0.9} for hit in hits if hit["_score"] > 0.5]),
            {"vector": "off the cosine", "filters": "lost chunks"},
        ),
    ],
)
def test_each_check_finds_its_fault(misbehave, expected, start_relay, index_name, indices):
    relay = start_relay("opensearch")
    relay.intercept = lambda request: misbehave(relay, request)
    found = failures(doctor(f"{relay.url}/{index_name}"))
    assert found.keys() == expected.keys()
    assert all(expected[name] in found[name] for name in found), found
    assert not indices()


def test_the_search_role_and_a_missing_plugin_are_named(start_relay, index_name, indices):
    relay = start_relay("opensearch")
    url = f"{relay.url}/{index_name}"
    assert "no IK plugin" in failures(doctor(url, analyzer="ik"))["write"]
    relay.intercept = enforcing("opensearch", index_name, *documented_role("opensearch", "Search"))
    result = CliRunner().invoke(program, ["doctor", "--store", url])
    assert re.findall(r"FAILED +(\w+).*read, write and manage", result.stdout) == ["write", "privileges"]
    assert (result.exit_code, indices()) == (1, {})


def test_an_index_of_another_kind_fails_and_is_left(opensearch_url, index_name, indices):
    urllib3.request("PUT", url := f"{opensearch_url}/{index_name}")
    assert list(failures(doctor(url))) == ["store"]
    assert list(indices()) == [index_name]


def test_a_refused_password_is_not_shown(start_relay, index_name):
    relay = start_relay("opensearch")
    url = f"{relay.url}/{index_name}".replace("//", "//me:s3cret@")
    for status in (401, 403):
        relay.intercept = lambda request, status=status: refusal(status, "no", str(request.headers))
        result = CliRunner().invoke(program, ["doctor", "--store", url])
        assert (result.exit_code, re.findall(r"FAILED +(\w+)", result.output)) == (1, ["server"])
        assert "s3cret" not in result.output and b64encode(b"me:s3cret").decode() not in result.output


def test_ctrl_c_leaves_no_index_even_one_that_is_being_made(start_relay, index_name, indices):
    def interrupt(request):
        if not creates_index(request) or "documents" in request.path:
            return None
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.5)
        reply = relay.forward(request)
        made.set()
        return reply

    relay, made = start_relay("opensearch"), threading.Event()
    relay.intercept = interrupt
    result = CliRunner().invoke(program, ["doctor", "--store", f"{relay.url}/{index_name}"])
    assert (made.wait(30), result.exit_code, indices()) == (True, 130, {})


def test_indices_that_cannot_be_deleted_are_named(start_relay, index_name, indices):
    def refuse(request):
        if request.method == "DELETE" or (creates_index(request) and "documents" not in request.path):
            return refusal(500, "failure", "made to fail")
        return None

    relay = start_relay("opensearch")
    relay.intercept = refuse
    named = re.search(r"Delete any indices (\S+)\*", failures(doctor(f"{relay.url}/{index_name}"))["cleanup"])
    assert list(indices()) == [f"{named[1]}-documents-000001"]


def test_the_scratch_store_avoids_names_of_data_streams(start_relay, index_name, indices):
    def reserve(request):
        if creates_index(request) and request.path.startswith(f"/{index_name}-"):
            return refusal(400, "illegal_argument_exception", "template [x] that creates data streams only")
        return None

    relay = start_relay("opensearch")
    relay.intercept = reserve
    assert (doctor(f"{relay.url}/{index_name}").ok, indices()) == (True, {})
