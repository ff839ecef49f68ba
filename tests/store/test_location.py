import traceback

import pytest

from chunkwright.model.errors import UsageError
from chunkwright.store import ServerAuth, open_store
from chunkwright.store.location import parse_server

SECRET = "s3cret"


def test_urls_give_nodes_an_index_and_credentials():
    location = parse_server(["https://me:p%40ss@127.0.0.1/es/docs/", "https://[::1]:9200/docs"], ServerAuth())
    assert location.nodes == ("https://127.0.0.1:443/es", "https://[::1]:9200")
    assert location.index == "docs"
    assert location.headers == {"authorization": "Basic bWU6cEBzcw=="}
    assert "bWU6" not in repr(location)
    assert SECRET not in repr(ServerAuth(SECRET, SECRET, SECRET))


@pytest.mark.parametrize(
    ("urls", "auth"),
    [
        (["http://127.0.0.1:9200"], {}),
        (["http://127.0.0.1/docs*"], {}),
        (["http://127.0.0.1/a,b"], {}),
        (["http://127.0.0.1/_all"], {}),
        (["ftp://127.0.0.1/docs"], {}),
        (["http://127.0.0.1/a", "http://127.0.0.1/b"], {}),
        (["http://127.0.0.1/a", "https://127.0.0.1/a"], {}),
        ([f"http://me:{SECRET}/x@127.0.0.1/docs"], {}),
        ([f"http://me:12/{SECRET}@127.0.0.1/docs"], {}),
        ([f"http://me:{SECRET}#x@127.0.0.1/docs"], {}),
        ([f"http://127.0.0.1/docs?key={SECRET}"], {}),
        (["http://127.0.0.1/docs"], {"api_key": f"{SECRET}\nx"}),
        (["http://127.0.0.1/docs"], {"api_key": SECRET, "username": "me", "password": SECRET}),
        (["http://127.0.0.1/docs"], {"password": SECRET}),
        (["http://127.0.0.1/docs"], {"ca_file": __file__}),
        (["https://127.0.0.1/docs"], {"ca_file": "absent.pem"}),
    ],
)
def test_an_unsound_location_is_refused_without_quoting_secrets(urls, auth):
    with pytest.raises(UsageError) as refusal:
        parse_server(urls, ServerAuth(**auth))
    assert SECRET not in "".join(traceback.format_exception(refusal.value))


@pytest.mark.parametrize("locations", [[], [""], ["a.db", "b.db"], ["a.db", "http://127.0.0.1/docs"]])
def test_a_store_is_one_file_or_only_urls(locations):
    with pytest.raises(UsageError, match="one file, or the URLs"):
        open_store(locations, create=False)
