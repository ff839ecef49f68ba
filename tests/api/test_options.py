"""Each option is declared once, and every interface has it."""

import inspect
import json

import pytest
from click.testing import CliRunner

import chunkwright
from chunkwright import Library, UsageError
from chunkwright.app.cli import program
from chunkwright.model import options
from chunkwright.model.declaration import Request
from tests.files import write_text

FUNCTIONS = {
    "convert": (chunkwright.convert, options.CONVERT),
    "chunk": (chunkwright.chunk, options.CHUNK),
    "ingest": (Library.ingest, options.INGEST),
    "crawl": (Library.crawl, options.CRAWL),
    "recut": (Library.recut, options.RECUT),
    "worker": (chunkwright.work, options.WORK),
}


@pytest.mark.parametrize("command", FUNCTIONS)
def test_a_command_and_its_function_take_the_same_options(command):
    function, declared = FUNCTIONS[command]
    flags = {each.name: each for each in program.commands[command].params}
    assert declared.keys() <= inspect.signature(function).parameters.keys() & flags.keys()
    for name, option in declared.items():
        assert (flags[name].envvar or "").startswith("CHUNKWRIGHT_") != option.typed_only


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path):
    note = write_text(tmp_path / "a.txt", "One more sentence. " * 40)
    command = ["chunk", str(note), "--jobs", "1", "--config"]
    command.append(str(write_text(tmp_path / "c.toml", 'tokenizer = "chars"\nmax-tokens = 300')))

    def longest(*flags, **variables):
        lines = CliRunner().invoke(program, [*command, *flags], env=variables).stdout.splitlines()
        return max(json.loads(line)["tokens"] for line in lines)

    assert longest("--max-tokens", "40", CHUNKWRIGHT_MAX_TOKENS="100") <= 40
    assert 40 < longest(CHUNKWRIGHT_MAX_TOKENS="100") <= 100 < longest() <= 300


@pytest.mark.parametrize(
    "wrong",
    [
        {"max_tokens": "400"},
        {"strategy": "any"},
        {"timeout": float("nan")},
        {"encoding": "hex"},
        {"jobs": 1.5},
    ],
)
def test_a_wrong_value_is_refused_by_its_flag_s_name(tmp_path, wrong):
    [name] = wrong
    with Library(tmp_path / "store.db") as library, pytest.raises(UsageError, match=name.replace("_", "-")):
        library.ingest(write_text(tmp_path / "a.txt", "A note."), **wrong)
    assert not (tmp_path / "store.db").exists()


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match="max_token"):
        chunkwright.chunk("a.pdf", max_token=100)


def test_a_request_travels_as_json_without_its_secrets():
    given = {"password": "sesame", "ocr_lang": "deu, eng", "include": "*.pdf", "meta": {"a": 1}, "jobs": None}
    sent = json.dumps(Request(options.INGEST, given).to_json())
    assert "sesame" not in sent + repr(Request(options.INGEST, given).of(options.ReadOptions))
    assert Request(options.INGEST, json.loads(sent)).given == {
        "ocr_lang": "deu+eng",
        "include": ("*.pdf",),
        "meta": {"a": 1},
    }
