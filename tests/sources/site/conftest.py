import pytest

from chunkwright import Library
from tests.servers.site import Server

QUICK = {"rate": 0, "vectors": False, "tokenizer": "chars", "ocr": "off", "jobs": 1}


@pytest.fixture
def site():
    with Server() as server:
        yield server


@pytest.fixture
def outside():
    with Server() as server:
        yield server
    assert not server.log


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "store.db") as opened:
        yield opened


@pytest.fixture
def crawl(site, library):
    """Crawls the site, whose log then holds only this crawl's requests."""

    def run(*urls, **options):
        site.log.clear()
        return library.crawl(*(urls or [site.url]), **QUICK | options)

    return run


@pytest.fixture
def stored(site, library):
    """The records, by their targets on the site."""
    return lambda: {
        each.file.removeprefix(site.url): library.document(each.doc_id) for each in library.documents()
    }
