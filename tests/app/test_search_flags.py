import json
import os
from datetime import datetime

import pytest
from click.testing import CliRunner

import chunkwright
from chunkwright.app.cli import program


def run(*arguments):
    return CliRunner().invoke(program, arguments)


def found(*arguments):
    result = run("search", "--json", *arguments)
    assert result.exit_code == 0, result.output
    return [json.loads(line)["file"] for line in result.stdout.splitlines()]


@pytest.fixture(autouse=True)
def ingested(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "files").mkdir()
    for name, text, time in (
        ("old.txt", "退还履约保证金", "2020-03-04"),
        ("new.md", "投标保证金", "2024-03-04"),
    ):
        (file := tmp_path / "files" / name).write_text(text, encoding="utf-8")
        os.utime(file, (datetime.fromisoformat(f"{time}T12:00Z").timestamp(),) * 2)
    (tmp_path / "terms").write_text("# Contracts\n履约保证金\n", encoding="utf-8-sig")
    assert (
        run("ingest", "files", "--no-vectors", "--tokenizer", "chars", "--dictionary", "terms").exit_code == 0
    )


def test_the_flags_filter_sort_and_page():
    assert found("保证金", "--until", "2020-03-04") == found("保证金", "--type", ".TXT") == ["old.txt"]
    assert found("保证金", "--since", "2020-03-04T12:00-01:00", "--kind", "text") == ["new.md"]
    newest = ("保证金", "--sort", "newest", "-k", "1")
    cursor = run("search", *newest, "--cursor", "start").stderr.split()[-1]
    assert found(*newest) + found(*newest, "--cursor", cursor) == ["new.md", "old.txt"]
    for wrong in ("--since=May", "--kind=tables", "--recent=0", "--group=0", "--sort=newest --rerank"):
        assert run("search", "保证金", *wrong.split()).exit_code == 2


def test_pages_are_found_by_author_and_title(tmp_path, monkeypatch):
    page = "<title>Bonds, in brief - Works</title><h1>Bonds, in brief</h1><p>作者：王 芳<p>保证金的退还。"
    (tmp_path / "files" / "page.html").write_text(page, encoding="utf-8")
    assert run("ingest", "files", "--no-vectors").exit_code == 0
    assert found("保证金", "--author", "Nobody", "--author", "王芳") == ["page.html"]
    assert found("保证金", "--site", "https://example.edu/") == []
    for wrong in ("", "example.edu/news", "example.edu:81", "*.example.edu", "["):
        assert run("search", "保证金", "--site", wrong).exit_code == 2
    monkeypatch.setenv("CHUNKWRIGHT_TITLE", "bonds, in brief")
    assert found("保证金") == ["page.html"]


def test_a_store_remembers_its_dictionary_until_given_another():
    with chunkwright.Library() as library:
        library.ingest("files", vectors=False)
        [hit] = library.search("履约保证金")
        assert library.pack([hit, *library.widen(hit)], 100).text == f"[1] {hit.citation}\n退还履约保证金"
        library.ingest("files", vectors=False, dictionary=[])
        assert len(library.search("履约保证金")) == 2


@pytest.mark.parametrize("flag", ["--analyzer=ik", "--dictionary=absent"])
def test_wrong_usage_leaves_no_store(flag, tmp_path):
    assert run("ingest", "files", "--store", "new.db", flag).exit_code == 2
    assert not (tmp_path / "new.db").exists()


def test_an_empty_filter_passes_nothing_wherever_it_is_given(tmp_path, monkeypatch):
    assert len(found("保证金")) == 2
    for name in ("file", "type", "kind", "site", "author", "title"):
        assert run("search", "保证金", f"--{name}", "").stdout == ""
        (tmp_path / "config.toml").write_text(f"{name} = []")
        assert found("保证金", "--config", "config.toml") == []
        with monkeypatch.context() as patch:
            patch.setenv(f"CHUNKWRIGHT_{name.upper()}", "")
            assert found("保证金") == []
    for flags in (["--meta", ""], ["--meta", "team=a", "--meta", "team=b"], ["--since", ""]):
        assert run("search", "保证金", *flags).exit_code == 2


def test_an_empty_name_removes_nothing():
    for arguments in ([""], ["--source", ""]):
        result = run("remove", *arguments)
        assert (result.exit_code, "nothing was removed" in result.stderr) == (2, True)
    assert len(found("保证金")) == 2


def test_quotes_and_required_phrases():
    assert found('保证金 "投标"') == ["new.md", "old.txt"]
    assert len(found('"保证金投标"')) == 2
    assert 'No passage holds "保证金投标"' in run("search", '"保证金投标"', "--mode", "keyword").stderr
    assert found("保证金", "--require", "退还", "--require", "履约") == ["old.txt"]
