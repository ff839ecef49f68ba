"""The cache of exports, with a real model cut down to one layer so that it exports quickly."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from chunkwright.embedding.runtime import choice, exported, exporting
from chunkwright.embedding.runtime.exported import Exported
from chunkwright.embedding.runtime.reference import Reference
from tests.files import SMALL_MODEL

TEXTS = ["The fee is due.", "It is due on the first of the month.", "The sky is blue."]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CHUNKWRIGHT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(choice, "has_gpu", lambda: False)
    return tmp_path / "cache"


@pytest.fixture
def model(tmp_path):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(SMALL_MODEL, device="cpu", config_kwargs={"num_hidden_layers": 1})
    model.save(str(tmp_path / "model"), create_model_card=False)
    return model


@pytest.fixture
def load(model, tmp_path):
    return lambda: choice.load_runtime(str(tmp_path / "model"), "embedder")


@pytest.fixture
def exports(monkeypatch):
    """Grows by one for each export that is begun."""
    begun, export = [], exporting.export
    monkeypatch.setattr(exporting, "export", lambda *arguments: (begun.append(1), export(*arguments)))
    return begun


def assert_agrees(runtime, kind, model, prompt=None):
    assert isinstance(runtime, kind)
    np.testing.assert_allclose(
        runtime.embed(TEXTS, "document"), model.encode(TEXTS, prompt=prompt), atol=1e-4
    )


def test_a_model_is_exported_once_and_again_only_if_it_changes_or_is_damaged(
    model, load, exports, cache, tmp_path, monkeypatch
):
    loaded = exporting.load_for_export(str(tmp_path / "model"), "embedder")
    with monkeypatch.context() as patch, ThreadPoolExecutor(2) as pool:
        patch.setattr(
            exporting, "load_for_export", lambda *_: loaded
        )  # transformers' loading is not thread-safe
        for runtime in list(pool.map(lambda _: load(), range(2))):
            assert_agrees(runtime, Exported, model)
    assert len(exports) == 1

    (weights,) = cache.glob("exports/*/weights")
    weights.unlink()
    assert_agrees(load(), Exported, model)
    assert len(exports) == 2

    model[1].pooling_mode = "cls"
    model.save(str(tmp_path / "model"), create_model_card=False)
    assert_agrees(load(), Exported, model)
    assert len(exports) == 3


def test_a_model_whose_export_disagrees_runs_as_it_is_and_is_not_tried_again(model, load, exports, tmp_path):
    model.prompts = {"document": "a passage that was found somewhere: "}
    model.set_pooling_include_prompt(False)  # an export pools over every token
    model.save(str(tmp_path / "model"), create_model_card=False)
    for _ in range(2):
        assert_agrees(load(), Reference, model, model.prompts["document"])
    assert len(exports) == 1


def test_a_text_too_long_for_an_export_goes_to_sentence_transformers(model, load, monkeypatch):
    runtime = load()
    monkeypatch.setattr(exported, "LONGEST_TEXT", 8)
    monkeypatch.setattr(exported, "_infer", None)
    assert_agrees(runtime, Exported, model)


def test_a_cache_that_cannot_be_written_costs_only_speed(model, load, cache, caplog):
    cache.write_text("a file is in the way")
    assert_agrees(load(), Reference, model)
    assert "cannot be kept" in caplog.text


def test_a_full_disk_is_not_held_against_the_model(load, cache, monkeypatch):
    with monkeypatch.context() as patch:
        full = shutil.disk_usage(cache.parent)._replace(free=0)
        patch.setattr(shutil, "disk_usage", lambda _: full)
        assert isinstance(load(), Reference)
    assert {path.suffix for path in cache.glob("exports/*")} <= {".lock"}
