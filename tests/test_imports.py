"""Start-up time is kept by what each command leaves unimported."""

import subprocess
import sys
from pathlib import Path

import pytest

import chunkwright
from chunkwright.embedding.choice import has_gpu
from tests.files import write_docx

REPORT = Path(__file__).parents[1] / "fixtures" / "report.pdf"
MODEL = {"torch", "transformers", "sentence_transformers"}
TOKENIZERS = {"tokenizers", "tiktoken"}
STORES = {"sqlite3", "elasticsearch", "opensearchpy"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time:")}


def test_the_package_imports_its_parts_on_first_use():
    assert not imported_by("-c", "import chunkwright") & {"numpy", "click", "chunkwright.api"}
    assert all(getattr(chunkwright, name) for name in chunkwright.__all__)


def test_convert_imports_only_what_it_reads_with(tmp_path):
    modules = imported_by("-m", "chunkwright", "convert", REPORT, "--out", tmp_path, "--jobs", 1)
    assert any(module.startswith("pypdfium2") for module in modules)
    unwanted = {*TOKENIZERS, "huggingface_hub", "rich", "docx", "pdfplumber", "chunkwright.workers.pool"}
    assert not modules & (MODEL | STORES | unwanted)


def test_tokens_are_counted_without_torch():
    modules = imported_by("-m", "chunkwright", "chunk", REPORT, "--jobs", 1)
    assert "tiktoken" in modules
    assert not modules & (MODEL | STORES | {"tokenizers"})


def test_an_unchanged_ingest_and_a_keyword_search_load_no_model(tmp_path):
    store = tmp_path / "store.db"
    with chunkwright.Library(store) as library:
        library.ingest(REPORT, jobs=1)
    for arguments in (["ingest", REPORT], ["search", "leakage", "--mode", "keyword"]):
        assert not imported_by("-m", "chunkwright", *arguments, "--store", store) & (MODEL | TOKENIZERS)


@pytest.mark.skipif(has_gpu(), reason="a GPU runs sentence-transformers itself")
def test_a_search_with_the_default_models_imports_no_torch(tmp_path):
    store = tmp_path / "store.db"
    with chunkwright.Library(store) as library:
        library.ingest(write_docx(tmp_path / "a.docx", "The pipe leaks."), jobs=1)
        library.search("leakage", rerank=True)
    modules = imported_by("-m", "chunkwright", "search", "leakage", "--rerank", "--store", store)
    assert "onnxruntime" in modules
    assert not modules & MODEL


def test_the_parent_of_workers_leaves_the_readers_to_them(tmp_path):
    for arguments in (["convert", REPORT, "--out", tmp_path], ["chunk", REPORT]):
        modules = imported_by("-m", "chunkwright", *arguments, "--jobs", 2)
        assert not modules & {"numpy", "pypdfium2", *TOKENIZERS, "chunkwright.layout"}


def test_an_ingest_parses_in_a_worker_even_with_one_job(tmp_path):
    flags = ["--store", tmp_path / "store.db", "--no-vectors", "--tokenizer", "chars", "--jobs", 1]
    assert not imported_by("-m", "chunkwright", "ingest", REPORT, *flags) & {
        "pypdfium2",
        "chunkwright.layout",
    }
