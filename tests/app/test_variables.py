"""Variables and the config file's keys mean what the flags of their names do."""

import shlex

import click
import pytest

from chunkwright.app.cli import program


@pytest.mark.parametrize(
    ("command", "flags", "variable", "toml", "expected"),
    [
        ("ingest", "--no-vectors", "NO_VECTORS=1", "no-vectors = true", {"vectors": False}),
        ("ingest", "", "NO_VECTORS=false", "no_vectors = false", {"vectors": None}),
        ("ingest", "--comments", "COMMENTS=true", "comments = true", {"comments": True}),
        ("ingest", "--no-comments", "COMMENTS=false", "comments = false", {"comments": False}),
        ("ingest", "--dry-run", "DRY_RUN=yes", "dry-run = true", {"dry_run": True}),
        ("ingest", "--meta ''", "META=,", "meta = ''", {"meta": {}}),
        (
            "ingest",
            "--meta a=b --meta n:=1",
            "META=a=b,n:=1",
            "meta = {a='b', n=1}",
            {"meta": {"a": "b", "n": 1}},
        ),
        ("ingest", "--overlap 0", "OVERLAP=0", "overlap = 0", {"overlap": 0}),
        ("crawl", "--domain a --domain b", "DOMAIN=a,b", "domain = ['a', 'b']", {"domains": ("a", "b")}),
        ("crawl", "--rate 0", "RATE=0", "rate = 0", {"rate": 0}),
        ("search", "-k 3", "K=3", "k = 3", {"k": 3}),
        ("search", "--no-rerank", "RERANK=false", "rerank = false", {"rerank": False}),
        ("search", "--type a --type b", "TYPE=a,b", "type = ['a', 'b']", {"types": ("a", "b")}),
        ("search", "--require 'a, b'", "REQUIRE=a, b", "require = 'a, b'", {"require": ("a, b",)}),
    ],
)
def test_a_flag_a_variable_and_a_key_agree(tmp_path, monkeypatch, command, flags, variable, toml, expected):
    def parsed(*arguments):
        context = program.commands[command].make_context(command, ["x", *arguments], click.Context(program))
        return {name: context.params[name] for name in expected}

    (config := tmp_path / "c.toml").write_text(toml)
    assert parsed(*shlex.split(flags)) == parsed("--config", str(config)) == expected
    monkeypatch.setenv(*f"CHUNKWRIGHT_{variable}".split("=", 1))
    assert parsed() == expected
