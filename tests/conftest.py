"""Stores of every kind, and the servers behind them, which start on first use."""

import os
import re
import signal
from contextlib import ExitStack, contextmanager
from uuid import uuid4

import pytest
import urllib3

from chunkwright import Library
from chunkwright.store import ServerAuth, open_store
from chunkwright.store.location import parse_server
from tests.files import write_docx
from tests.servers.doubles import ElasticDouble, KnnPluginDouble, ServerlessDouble
from tests.servers.elastic_schema import VERSIONS, load_schema
from tests.servers.opensearch import running_opensearch
from tests.servers.relay import Relay
from tests.servers.tools import MissingTool

OWN_SERVERS = [
    name for name in ("CHUNKWRIGHT_TEST_ES_URL", "CHUNKWRIGHT_TEST_OPENSEARCH_URL") if os.environ.get(name)
]
# Besides those in a group, these need a browser, a model or another program, or start workers by the dozen.
SLOW = re.compile(
    r"tests/(app/(web|adapters|test_eval|test_sweep)|benchmarks|checkup|cluster|embedding|ingest/(legacy|pdf/test_scans)|ocr"
    r"|sources/site|sync/test_(changes|histories|recognition)|test_(imports|installed|main_job)"
    r"|workers/test_long_files)"
)


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the commands that tests send it to.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process runs all the tests that need a server, so that each server starts once."""
    for item in items:
        kinds = item.name.partition("[")[2]
        if "opensearch_url" in item.fixturenames or "opensearch" in kinds or "elasticsearch" in kinds:
            item.add_marker(pytest.mark.xdist_group("servers"))
        if item.get_closest_marker("xdist_group") or SLOW.match(item.nodeid):
            item.add_marker(pytest.mark.slow)


@contextmanager
def skipped_without_tools():
    try:
        yield
    except MissingTool as missing:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(missing))


@pytest.fixture(scope="session")
def opensearch_url():
    """A real server's URL, without an index name."""
    with skipped_without_tools(), running_opensearch() as url:
        yield url


@pytest.fixture(scope="session")
def elastic_schemas():
    with skipped_without_tools():
        return [load_schema(version) for version in VERSIONS]


@pytest.fixture
def start_relay(opensearch_url, request):
    """Starts a watched server of a given kind in front of the real one."""
    relays = []

    def start(kind, tls=None):
        if double := {"elasticsearch": ElasticDouble, "serverless": ServerlessDouble}.get(kind):
            relays.append(double(opensearch_url, request.getfixturevalue("elastic_schemas"), tls))
        else:
            relays.append({"opensearch": Relay, "knn-plugin": KnnPluginDouble}[kind](opensearch_url, tls))
        return relays[-1]

    yield start
    for relay in relays:
        relay.stop()
    assert not {fault for relay in relays for fault in getattr(relay, "faults", [])}


@pytest.fixture
def index_name():
    return f"chunkwright-test-{uuid4().hex}"


@pytest.fixture
def opened():
    """`open_store`, closing what it opens."""
    with ExitStack() as stack:

        def open_and_keep(*locations, create=True, auth=None):
            store = open_store(locations, create=create, auth=auth)
            stack.callback(store.close)
            return store

        yield open_and_keep


@pytest.fixture(params=["sqlite", "opensearch", "elasticsearch-double", *OWN_SERVERS])
def store_location(request, tmp_path, index_name):
    """Where a store of each kind can be created."""
    if request.param == "sqlite":
        yield str(tmp_path / "store.db")
    elif request.param == "opensearch":
        yield f"{request.getfixturevalue('opensearch_url')}/{index_name}"
    elif request.param == "elasticsearch-double":
        yield f"{request.getfixturevalue('start_relay')('elasticsearch').url}/{index_name}"
    else:
        location = f"{os.environ[request.param].rstrip('/')}/{index_name}"
        yield location
        _delete_indices(location)


@pytest.fixture
def store(store_location, opened):
    return opened(store_location)


def _delete_indices(url):
    location = parse_server([url], ServerAuth())
    indices = f"{location.index}-000001,{location.index}-documents-000001"
    urllib3.request(
        "DELETE", f"{location.nodes[0]}/{indices}?ignore_unavailable=true", headers=location.headers
    )


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "store.db") as library:
        yield library


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "docs"
    write_docx(folder / "a.docx", "Apples are red.")
    write_docx(folder / "b.docx", "Bananas are yellow.")
    write_docx(folder / "sub" / "c.docx", "Cherries are dark.")
    return folder
