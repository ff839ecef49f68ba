import signal
import subprocess
import sys

from click.testing import CliRunner

from chunkwright.app.cli import program
from tests.files import write_text

QUICK = ["--no-vectors", "--tokenizer", "chars"]


def test_a_plan_is_printed_and_a_configured_source_is_not_removed(tmp_path):
    def run(*arguments):
        variables = {"CHUNKWRIGHT_STORE": str(tmp_path / "s.db"), "CHUNKWRIGHT_SOURCE": "share"}
        (config := tmp_path / "c.toml").write_text('source = "share"')
        return CliRunner().invoke(program, [*map(str, arguments), "--config", str(config)], env=variables)

    old = write_text(tmp_path / "docs" / "a.txt", "Apples.")
    write_text(old.with_name("b.txt"), "Bananas.")
    assert run("ingest", old.parent, *QUICK).exit_code == 0
    new = old.rename(old.with_name("c.txt"))
    plan = run("ingest", old.parent, *QUICK, "--dry-run")
    assert plan.stdout.splitlines() == [f"remove {old}", f"add    {new} (with the chunks of {old})"]
    assert run("remove").exit_code == 2
    assert run("remove", old).stderr == "Files: 1 removed.\n"


def test_a_watch_reports_each_change_and_each_problem_once(tmp_path):
    broken = write_text(tmp_path / "docs" / "broken.pdf", "Not a PDF.")
    command = [sys.executable, "-m", "chunkwright", "ingest", broken.parent, *QUICK, "--watch"]
    options = ["--interval", "0.05", "--store", broken.with_name("store.db")]
    with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as watching:
        try:
            assert watching.stderr.readline().startswith(f"failed: {broken}: corrupt")
            assert "Watching" in watching.stderr.readline()
            write_text(tmp_path / "new.txt", "News.").rename(broken.with_name("new.txt"))
            assert "Files: 1 added, 1 failed" in watching.stderr.readline()
        finally:
            watching.send_signal(signal.SIGINT)
        assert watching.stderr.read().startswith("Interrupted")
    assert watching.returncode == 130
