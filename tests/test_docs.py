import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from itertools import pairwise
from pathlib import Path
from unittest import mock
from urllib.parse import unquote, urlsplit

import click
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import chunkwright
from chunkwright.app.cli import program
from scripts.reference import reference
from tests.examples import examples, shown_output
from tests.servers.chat import chat_server

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def test_the_reference_is_up_to_date():
    assert read("docs/reference.md") == reference(), "Run: python -m scripts.reference"


def test_each_command_flag_and_public_name_is_documented():
    parameters = [each for command in program.commands.values() for each in command.params]
    flags = {each.opts[0] for each in parameters if isinstance(each, click.Option)}
    documented = set(re.findall(r"[\w-]+", read("docs/reference.md")))
    assert {*program.commands, *flags, *chunkwright.__all__} - documented == set()


def test_the_manual_names_only_flags_that_exist():
    parameters = [each for command in program.commands.values() for each in command.params]
    flags = {flag for each in parameters for flag in (*each.opts, *each.secondary_opts)}
    assert {flag for page in PAGES for flag in re.findall(r"`(--[a-z-]+)", read(page))} - flags == set()


def test_troubleshooting_quotes_real_messages():
    source = "".join(map(read, (ROOT / "chunkwright").rglob("*.py")))
    quoted = re.findall(
        r"^(?:- )?`([^`]+)`(?: or `([^`]+)`)?(?::| means)", read("docs/troubleshooting.md"), re.M
    )
    assert quoted
    assert [message for pair in quoted for message in pair if message not in source] == []


def anchors(page):
    """As GitHub makes them."""
    found, tokens = [], MarkdownIt().parse(read(page))
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            title = "".join(child.content for child in inline.children)
            found.append(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if (n := found[:at].count(name)) else name for at, name in enumerate(found)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    inline = [child for token in MarkdownIt("js-default").parse(read(page)) for child in token.children or ()]
    links = [
        urlsplit(link) for child in inline if (link := child.attrs.get("href") or child.attrs.get("src"))
    ]

    def is_broken(link):
        target = page.parent / unquote(link.path) if link.path else page
        return not target.exists() or (link.fragment and unquote(link.fragment) not in anchors(target))

    assert [link.geturl() for link in links if not link.scheme and is_broken(link)] == []
    assert page.name == "README.md" or f"(docs/{page.name})" in read("README.md")


def test_an_example_runs_unless_it_says_what_it_needs():
    blocks = [
        "chunkwright status\nchunkwright serve &",
        "chunkwright ingest a # needs a broker\nA=1 chunkwright sample",
        "chunkwright search a # needs care\nexport CHUNKWRIGHT_STORE=https://example.com\nchunkwright status",
        "# Needs the network.\nchunkwright status",
    ]
    found = examples("\n".join(f"```sh\n{block}\n```" for block in blocks))
    assert [example.runs for example in found] == [True, False, False, True, True, False, False]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_that_cannot_run_still_parse(page):
    variables = {}
    for example in examples(read(page)):
        if not example.runs and example.language == "python":
            compile(example.code, page.name, "exec")
        elif not example.runs:
            name, *arguments = example.arguments
            variables |= example.variables
            with mock.patch.dict(os.environ, variables):
                program.commands[name].make_context(name, arguments, click.Context(program))


def run_examples(page):
    """In order, and with Python's names kept from block to block. They must print what the page shows."""
    names, printed = {"__name__": "__main__"}, io.StringIO()
    for example in filter(lambda example: example.runs, examples(read(page))):
        if example.language == "python":
            with redirect_stdout(printed):
                exec(compile(example.code, f"an example in {page.name}", "exec"), names)
        elif example.needs_shell:
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            script = "\n".join([*example.exports, example.code])
            subprocess.run(
                ["bash", "-eo", "pipefail", "-c", script], env=os.environ | {"PATH": path}, check=True
            )
        else:
            result = CliRunner().invoke(program, example.arguments, catch_exceptions=False)
            assert result.exit_code == 0, f"{example.code}\n{result.output}"
            assert "Nothing was found" not in result.stderr, example.code
            printed.write(result.output)
    lines = {" ".join(line.split()) for line in printed.getvalue().splitlines()}
    assert [line for line in shown_output(read(page)) if line not in lines] == [], printed.getvalue()
    return printed.getvalue()


@pytest.fixture(scope="module")
def after_readme(tmp_path_factory):
    """A folder in which the README was followed from nothing, and the store that this made."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "fixtures", folder / "fixtures")
    with chdir(folder):
        run_examples(PAGES[0])
    return folder, (folder / "chunkwright.db").read_bytes()


@pytest.fixture
def in_readme_folder(after_readme):
    # The same folder each time, since a store knows its files by their paths.
    folder, store = after_readme
    shutil.rmtree(folder)
    shutil.copytree(ROOT / "fixtures", folder / "fixtures")
    (folder / "chunkwright.db").write_bytes(store)
    with chdir(folder):
        yield


@pytest.mark.xdist_group("manual")
def test_the_tutorial_ends_in_a_cited_answer(in_readme_folder):
    with chat_server() as url:
        chat = {"CHAT_URL": url, "CHAT_MODEL": "stand-in", "CHAT_KEY": "none", "no_proxy": "127.0.0.1"}
        with mock.patch.dict(os.environ, chat):
            printed = run_examples(TUTORIAL)
    assert printed.splitlines()[-1].startswith(
        "Source 1: report.pdf, 3 Finances > 3.1 Capital projects, p. 2"
    )


@pytest.mark.xdist_group("manual")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES[1:] if page != TUTORIAL and any(each.runs for each in examples(read(page)))],
    ids=lambda page: page.name,
)
def test_examples_run(page, in_readme_folder):
    run_examples(page)
