import re
import shutil
from pathlib import Path

import click
import pytest

import chunkwright
from chunkwright.app.cli import program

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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", read(page), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page.name == "README.md" or f"(docs/{page.name})" in read("README.md")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "fixtures", "fixtures")
    exec("\n".join(re.findall(r"```python\n(.*?)```", read(page), re.DOTALL)), {})
    assert "judgment.pdf" in capsys.readouterr().out
