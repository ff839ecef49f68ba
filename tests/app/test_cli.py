import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from chunkwright.app.cli import program
from tests.files import write_docx, write_pdf

INGEST = "ingest docs --no-vectors --tokenizer chars --jobs 1"
CHUNK = "chunk docs/a.docx --tokenizer chars --jobs 1"
MARKUP = "[bold]Pears[/red] :smile: \x9b31m"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_docx(Path("docs/a.docx"), "Apples are red.")
    write_docx(Path("docs/b.docx"), "Bananas are yellow.")


def run(line, code=0, **variables):
    env = {f"CHUNKWRIGHT_{name}": value for name, value in variables.items()}
    result = CliRunner().invoke(program, line, env=env, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_results_go_to_standard_output_and_messages_to_standard_error():
    Path("docs/notes.xyz").touch()
    ingested = run(INGEST)
    assert ingested.stdout == ""
    assert "2 added, 1 skipped" in ingested.stderr
    found = run("search apples")
    assert found.stdout.startswith("1. a.docx, paragraph 1\n") and "Apples are red." in found.stdout
    assert found.stderr == ""
    nothing = run("search zebra --json")
    assert (nothing.stdout, nothing.stderr) == ("", "Nothing was found.\n")


def test_a_hit_is_a_chunk_record_with_more_fields():
    run(INGEST)
    [chunk], [hit] = records(run(CHUNK)), records(run("search are --json --file a.docx"))
    assert set(hit) - set(chunk) == {"score", "highlights", "why", "stale", "copies", "rows", "weak"}
    assert chunk.items() <= hit.items()
    assert len(records(run("search are --json -k 1"))) == 1


@pytest.mark.parametrize("line", [INGEST, "convert docs --out out", "chunk docs --tokenizer chars"])
def test_failed_and_partial_files_are_named_and_exit_1(line, monkeypatch):
    Path("docs/empty.pdf").touch()
    write_pdf(Path("docs/scan.pdf"), "A cover note.", scanned_page=True)
    monkeypatch.setenv("CHUNKWRIGHT_OCR", "off")
    stderr = run(f"{line} gone.pdf", code=1).stderr
    assert f"failed: {Path('docs/empty.pdf').resolve()}: empty" in stderr
    assert f"partial: {Path('docs/scan.pdf').resolve()}: page 2 unread" in stderr
    assert "gone.pdf: no such file" in stderr


def test_status_says_what_is_held_and_what_failed():
    Path("docs/empty.pdf").touch()
    run(INGEST, code=1)
    assert "empty.pdf: empty" in run("status").stdout
    [status] = records(run("status --json"))
    assert {"documents": 3, "failed": 1, "chunks": 2, "vectors": 0}.items() <= status["totals"].items()
    assert [document["status"] for document in status["documents"]] == ["ok", "ok", "failed"]
    assert status["settings"]["tokenizer"] == "chars"


def test_sample_shows_five_chunks_and_a_seed_repeats_them():
    write_docx(Path("docs/long.docx"), *(f"This is sentence number {number}." for number in range(30)))
    run(f"{INGEST} --max-tokens 40")
    shown = run("sample --seed 1").stdout
    assert shown.count(" tokens · ") == 5
    assert shown == run("sample --seed 1").stdout != run("sample --seed 2").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("search apples", "no store"),
        ("status", "no store"),
        ("sample", "no store"),
        ("search ' '", "empty"),
        ("ingest nowhere", "no such file"),
        (f"{INGEST} --store docs/a.docx", "not a Chunkwright store"),
        (f"{INGEST} --meta team", "KEY=VALUE"),
        (f"{INGEST} --meta year:=soon", "needs a number"),
        (f"{INGEST} --config none.toml", "cannot read"),
        ("convert docs --out docs/a.docx", "Cannot make the folder"),
    ],
)
def test_wrong_usage_exits_2_and_creates_no_store(line, message):
    assert message in run(line, code=2).stderr
    assert not Path("chunkwright.db").exists()


def test_a_flag_beats_a_variable_which_beats_the_config_file():
    Path("c.toml").write_text('source = "file"\nout = "for-convert"\nmax_tokens = 99\n[meta]\nyear = 2024\n')

    def source(line, **variables):
        return records(run(f"{CHUNK} {line}", **variables))[0]["source"]

    assert source("--config c.toml") == source("", CONFIG="c.toml") == "file"
    assert source("--config c.toml", SOURCE="variable") == "variable"
    assert source("--config c.toml --source flag", SOURCE="variable") == "flag"
    assert records(run(f"{CHUNK} --config c.toml"))[0]["meta"] == {"year": 2024}


@pytest.mark.parametrize("content", ["stoer = 'x'", "jobs = 1.5", "ocr = 'x'", "source = [1]", "= 1"])
def test_a_mistake_in_the_config_file_is_refused(content):
    Path("c.toml").write_text(content)
    assert "Invalid value" in run("chunk docs --config c.toml", code=2).stderr


def test_no_config_file_is_picked_up_from_a_folder():
    for name in ("chunkwright.toml", ".chunkwright.toml", "docs/chunkwright.toml"):
        Path(name).write_text('store = "elsewhere.db"')
    run(INGEST)
    assert [path.name for path in Path().glob("*.db")] == ["chunkwright.db"]


def test_fields_stay_text_unless_asked_and_variables_may_hold_spaces():
    run(INGEST, STORE="my store, v2.db", META="case=007,court=High Court,year:=2024")
    search = "search apples --json --store 'my store, v2.db'"
    [hit] = records(run(f"{search} --meta year:=2024 --meta case=007"))
    assert hit["meta"] == {"case": "007", "court": "High Court", "year": 2024}
    assert records(run(f"{search} --meta case=7")) == []
    run(f"{INGEST} --meta ''", STORE="my store, v2.db")
    assert records(run(search))[0]["meta"] == {}


def test_passwords_are_neither_printed_nor_stored():
    write_pdf(Path("docs/locked.pdf"), "Kept under lock.", password="sesame")
    outputs = [run(INGEST, code=1, PASSWORD="sesame-not"), run(INGEST, PASSWORD="sesame")]
    outputs.append(run("status --store http://me:sesame@127.0.0.1:0/docs", code=2))
    assert not any("sesame" in result.output for result in outputs)
    assert b"sesame" not in Path("chunkwright.db").read_bytes()


def test_document_text_and_names_are_never_markup_or_escapes():
    write_docx(Path("docs/[red]\x1b[2J.docx"), MARKUP)
    Path("docs/\x1b]0;x\x07[blink].pdf").touch()
    lines = ("search pears", "sample", "status", "search pears --json")
    outputs = [run(INGEST, code=1).stderr, *(run(line).stdout for line in lines)]
    assert not set("".join(outputs)) & set("\x1b\x9b\x07")
    assert "[red]\\x1b[2J.docx" in outputs[1] and "[bold]Pears[/red] :smile:" in outputs[1]
    assert json.loads(outputs[-1])["file"] == "[red]\x1b[2J.docx"


def test_a_terminal_gets_a_progress_bar():
    Path("docs/[bold].pdf").touch()
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "chunkwright", "convert", "docs", "--out", "out"]
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux reports that the other end has closed
            while part := os.read(ours, 4096):
                shown += part
    os.close(ours)
    assert process.returncode == 1
    assert b"Converting" in shown and b"3/3" in shown and b"[bold].pdf: empty" in shown
