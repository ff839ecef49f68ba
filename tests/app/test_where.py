"""Fields and `where`, through the commands and the routes."""

import json

import httpx
import pytest
from click.testing import CliRunner

from chunkwright.app.cli import program
from tests.app.web.serving import served
from tests.files import write_text

RECENT = '{"year": {"gte": 2024}, "groups": "hr"}'


def run(*arguments, code=0):
    result = CliRunner().invoke(program, arguments)
    assert result.exit_code == code, result.output
    return result.stdout.splitlines()


def files(*arguments):
    return sorted(json.loads(line)["file"] for line in run(*arguments, "--json"))


@pytest.fixture(autouse=True)
def ingested(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, year in (("old", 2019), ("new", 2024)):
        write_text(tmp_path / "files" / f"{name}.txt", f"The {name} deposit.")
        write_text(tmp_path / "files" / f"{name}.txt.meta.json", json.dumps({"year": year}))
    run("ingest", "files", "--no-vectors", "--tokenizer", "chars", "--jobs", "1", "--meta", 'groups:=["hr"]')


def test_the_commands_list_update_search_and_remove(tmp_path, monkeypatch):
    assert (
        files("search", "deposit", "--where", RECENT) == files("documents", "--where", RECENT) == ["new.txt"]
    )
    [line] = run("documents", "--where", '{"$file": "old.txt"}')
    assert run("update-meta", line.split()[0], "year:=2025", "groups:=null") == ['{"year": 2025}']
    write_text(tmp_path / "config.toml", "include = []\nwhere = { year = { gt = 2024 } }")
    assert files("search", "deposit", "--config", "config.toml") == ["old.txt"]
    write_text(tmp_path / "files" / "third.txt", "A third deposit.")
    run("ingest", "files", "--no-vectors", "--config", "config.toml")
    run("remove", "--config", "config.toml", code=2)
    for wrong in ("", "{}", "null", '{"year": {"after": 1}}'):
        run("remove", "--where", wrong, code=2)
    assert files("documents") == ["new.txt", "old.txt"]
    run("remove", "--where", RECENT)
    assert files("documents") == ["old.txt"]
    monkeypatch.setenv("CHUNKWRIGHT_WHERE", "")
    run("search", "deposit", code=2)


@pytest.mark.slow
def test_the_routes_list_update_search_and_remove(tmp_path):
    with served(tmp_path / "chunkwright.db") as url, httpx.Client(base_url=f"{url}/api", timeout=60) as api:
        [hit] = api.get("/search", params={"q": "deposit", "where": RECENT}).json()["hits"]
        [listed] = api.get("/documents", params={"where": RECENT}).json()["documents"]
        assert (hit["file"], hit["meta"]) == (listed["file"], {"year": 2024, "groups": ["hr"]})
        changed = api.patch(f"/documents/{listed['doc_id']}", json={"meta": {"groups": None, "n": 10**30}})
        assert changed.json()["meta"] == {"n": 10**30}
        assert api.patch("/documents/nobody", json={"meta": {}}).status_code == 404
        for wrong in ("", "null", '{"year": null}'):
            assert api.get("/search", params={"q": "deposit", "where": wrong}).status_code == 422
            assert api.get("/documents", params={"where": wrong}).status_code == 422
        for unfiltered in ({}, {"where": "{}"}):
            assert api.delete("/documents", params=unfiltered).status_code == 422
        assert api.delete("/documents", params={"where": '{"groups": "hr"}'}).json() == {"removed": 1}
        assert [each["file"] for each in api.get("/documents").json()["documents"]] == ["new.txt"]
