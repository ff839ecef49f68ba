import signal
import subprocess
import sys

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError

from chunkwright.embedding.graph import building
from chunkwright.embedding.graph.cache import load_graph
from chunkwright.embedding.protocol import unit_rows
from chunkwright.embedding.reranker import DEFAULT_RERANKER
from tests.embedding.models import save_model
from tests.files import write_text

TEXTS = ["The fee is due.", "It is due on the first of the month.", "The sky is blue."]
LOAD = """
import os, sys
from chunkwright.embedding.graph import building, cache
build = building.build
building.build = lambda *arguments: print("built") or build(*arguments)
if sys.argv[2:]:
    os.fsync = lambda _: os.kill(os.getpid(), 9)
cache.load_graph(sys.argv[1], "embedder")
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CHUNKWRIGHT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def builds(monkeypatch):
    """Grows by one for each graph that is built."""
    begun, build = [], building.build
    monkeypatch.setattr(building, "build", lambda *arguments: begun.append(1) or build(*arguments))
    return begun


def assert_runs_as(model, folder):
    found = unit_rows(load_graph(str(folder), "embedder").embed(TEXTS, "document"))
    assert np.sum(found * model.encode(TEXTS, normalize_embeddings=True), axis=1).min() > 0.995


def test_a_graph_is_built_once_and_again_only_if_it_is_damaged_or_its_model_changes(folder, builds, cache):
    model = save_model(folder)
    for _ in range(2):
        assert_runs_as(model, folder)
    assert len(builds) == 1

    (graph,) = cache.glob("graphs/*/*")
    graph.write_bytes(graph.read_bytes()[:5000])
    assert_runs_as(model, folder)
    assert len(builds) == 2

    assert_runs_as(save_model(folder, pooling="cls"), folder)
    assert len(builds) == 3
    assert len(list(cache.glob("graphs/*/*"))) == 1


def test_a_loaded_model_outlives_its_files(folder):
    save_model(folder)
    runtime = load_graph(str(folder), "embedder")
    before = runtime.embed(TEXTS, "document")
    with (folder / "model.safetensors").open("r+b") as weights:
        weights.write(bytes((folder / "model.safetensors").stat().st_size))
    np.testing.assert_array_equal(runtime.embed(TEXTS, "document"), before)


def test_after_a_kill_one_of_several_processes_builds_the_graph(folder, cache):
    model, command = save_model(folder), [sys.executable, "-c", LOAD, folder]
    assert subprocess.run([*command, "and die"]).returncode == -signal.SIGKILL
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(process.communicate()[0] for process in processes) == ["", "built\n"]
    assert [process.returncode for process in processes] == [0, 0]
    assert [path.suffix for path in cache.glob("graphs/*/*")] == [".onnx"]
    assert_runs_as(model, folder)


def test_a_cache_that_cannot_be_written_costs_only_time(folder, cache, caplog):
    cache.write_text("a file is in the way")
    assert_runs_as(save_model(folder), folder)
    assert "cannot be kept" in caplog.text


def test_the_exports_of_earlier_releases_are_removed_and_nothing_else(folder, cache):
    for name in ("5235946203846aeaa778/weights", "5235946203846aeaa778.lock", "mine.jsonl"):
        write_text(cache / "exports" / name, "x")
    assert_runs_as(save_model(folder), folder)
    assert [path.name for path in (cache / "exports").iterdir()] == ["mine.jsonl"]


def test_a_downloaded_model_is_built_offline_and_then_asks_the_hub_nothing(monkeypatch, cache):
    for filename in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        huggingface_hub.hf_hub_download(DEFAULT_RERANKER, filename)
    asked = []

    def unreachable(_, filename, **__):
        asked.append(filename)
        raise LocalEntryNotFoundError("offline")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    monkeypatch.setattr(building, "CALIBRATION", building.CALIBRATION[:2])
    load_graph(DEFAULT_RERANKER, "reranker")
    asked.clear()
    assert load_graph(DEFAULT_RERANKER, "reranker").traits.limit == 512
    assert not asked
