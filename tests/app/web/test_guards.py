import httpx
import pytest
from click.testing import CliRunner

from chunkwright import Library
from chunkwright.app.cli import program
from tests.app.web.serving import served
from tests.files import QUICK, write_text

TOKEN = "a-long-and-secret-text"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    top = tmp_path_factory.mktemp("guards")
    with Library(top / "store.db") as library:
        library.ingest(write_text(top / "a.txt", "Apples."), **QUICK)
    return top / "store.db"


def test_other_hosts_and_other_sites_pages_are_refused(store):
    with served(store, "--allow-host", "search.example.com") as url:
        port = url.rpartition(":")[2]
        for headers, status in [
            ({"Origin": url}, 200),
            ({"Host": f"localhost:{port}"}, 200),
            ({"Host": f"[::1]:{port}"}, 200),
            ({"Origin": "https://search.example.com"}, 200),
            ({"Host": f"rebound.example.net:{port}"}, 400),
            ({"Host": "127.0.0.1.example.net"}, 400),
            ({"Origin": "https://example.net"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
            ({"Sec-Fetch-Site": "cross-site"}, 403),
        ]:
            assert httpx.get(f"{url}/api/documents", headers=headers).status_code == status, headers
        upload = {"files": {"file": ("b.txt", b"Bananas.")}, "headers": {"Origin": "https://example.net"}}
        assert httpx.post(f"{url}/api/documents", **upload).status_code == 403
        assert "default-src 'self'" in httpx.get(url).headers["Content-Security-Policy"]
        assert httpx.get(f"{url}/static/%2e%2e/guards.py").status_code == 404


def test_with_a_token_every_route_but_health_needs_it(store):
    with served(store, "--token", TOKEN) as url, httpx.Client(base_url=url) as client:
        routes = client.get("/openapi.json").json()["paths"]
        wrong = {"Authorization": "Bearer guess"}
        answers = {
            (path, client.request(method, path, headers=wrong).status_code)
            for path in routes
            for method in routes[path]
        }
        assert {path for path, status in answers if status != 401} == {"/api/health"}
        assert client.get("/api/status", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert client.post("/api/session", json={"token": "guess"}).status_code == 401
        cookie = client.post("/api/session", json={"token": TOKEN}).headers["Set-Cookie"]
        assert "HttpOnly" in cookie and TOKEN not in cookie
        assert client.get("/api/status").status_code == 200


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--host", "0.0.0.0"], "CHUNKWRIGHT_TOKEN"),
        (["--token", "short"], "at least 16"),
        (["--store", "nowhere.db"], "no store"),
    ],
)
def test_it_does_not_start_unguarded_or_without_a_store(flags, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(program, ["serve", "--port", "0", *flags])
    assert result.exit_code == 2 and cause in result.stderr
