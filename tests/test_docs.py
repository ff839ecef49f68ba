import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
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
from tests.examples import examples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def flags_in_tables(markdown):
    first_cells = re.findall(r"^\| (`-.*?) \|", markdown, re.MULTILINE)
    return set(re.findall(r"`(--?[a-z-]+)", " ".join(first_cells)))


@pytest.mark.parametrize("name", program.commands)
def test_each_command_is_documented_with_exactly_its_flags(name):
    sections = dict(re.findall(r"^## (.+?)\n(.*?)(?=^## |\Z)", read("docs/commands.md"), re.M | re.S))
    shared = re.findall(r"\[([a-z]+) flags\]", sections[name])
    documented = "".join([sections[name], *(sections[f"{group.title()} flags"] for group in shared)])
    options = [param for param in program.commands[name].params if isinstance(param, click.Option)]
    assert flags_in_tables(documented) | {"--config"} == {flag for option in options for flag in option.opts}


def test_each_public_name_is_documented():
    assert [name for name in chunkwright.__all__ if f"`{name}" not in read("docs/python.md")] == []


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
    """In order, and with Python's names kept from block to block."""
    names = {"__name__": "__main__"}
    for example in filter(lambda example: example.runs, examples(read(page))):
        if example.language == "python":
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


@pytest.fixture(scope="module")
def after_readme(tmp_path_factory):
    """A folder in which the README was followed from nothing, and the store that this made."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "fixtures", folder / "fixtures")
    with chdir(folder):
        run_examples(PAGES[0])
    return folder, (folder / "chunkwright.db").read_bytes()


@pytest.mark.xdist_group("manual")
def test_the_readme_shows_what_its_search_prints(after_readme, tmp_path):
    (store := tmp_path / "copy.db").write_bytes(after_readme[1])
    search = next(example for example in examples(read(PAGES[0])) if "chunkwright search" in example.code)
    first_line = (
        CliRunner().invoke(program, [*search.arguments, "--store", str(store)]).stdout.splitlines()[0]
    )
    assert f"```text\n{first_line.rstrip()}\n" in read(PAGES[0])


@pytest.mark.xdist_group("manual")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES[1:] if any(example.runs for example in examples(read(page)))],
    ids=lambda page: page.name,
)
def test_examples_run(page, after_readme):
    # The same folder each time, since a store knows its files by their paths.
    folder, store = after_readme
    shutil.rmtree(folder)
    shutil.copytree(ROOT / "fixtures", folder / "fixtures")
    (folder / "chunkwright.db").write_bytes(store)
    with chdir(folder):
        run_examples(page)
