import os
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from chunkwright import UsageError
from chunkwright.embedding.choice import has_gpu
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.graph import running
from chunkwright.embedding.graph.running import GraphRuntime, onnx_runtime
from chunkwright.embedding.names import DEFAULT_MODEL, canonical_name
from chunkwright.embedding.protocol import TextTooLong
from chunkwright.embedding.reference import load_model
from chunkwright.embedding.reranker import DEFAULT_RERANKER, _load, load_reranker
from chunkwright.embedding.tokens import locate_tokenizer, token_counter
from tests.files import SMALL_MODEL

TEXTS = ["The fee is due.", "医疗费为48236.50元。", "The sky is blue.", "A much longer passage. " * 8]


@pytest.fixture(scope="module")
def prompted(tmp_path_factory):
    """A model in a folder, with prompts: its path, and the model as sentence-transformers runs it."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(SMALL_MODEL, prompts={"query": "query: ", "passage": "the passage: "})
    folder = str(tmp_path_factory.mktemp("model"))
    model.save(folder, create_model_card=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CHUNKWRIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))
        load_embedder(folder)
    return folder, model


def test_vectors_are_those_of_sentence_transformers_with_the_models_prompts(prompted):
    folder, model = prompted
    embedder = load_embedder(folder)
    expected = model.encode([f"the passage: {text}" for text in TEXTS] + ["query: what is due?"])
    found = np.vstack([embedder.embed_documents(TEXTS), embedder.embed_query("what is due?")])
    assert np.sum(found * expected, axis=1).min() >= 0.995


def test_nothing_is_cut_short(prompted):
    embedder = load_embedder(prompted[0])
    embedder.check_budget(253)
    with pytest.raises(UsageError, match="only 253 tokens"):  # the prompt takes three of 256
        embedder.check_budget(254)
    with pytest.raises(TextTooLong):
        embedder.embed_documents(["word " * 252])
    with pytest.raises(TextTooLong):
        embedder.embed_query("word " * 300)


def test_the_default_model_gives_unit_vectors_that_match_across_languages():
    embedder = load_embedder(DEFAULT_MODEL)
    vectors = embedder.embed_documents(TEXTS)
    assert (vectors.shape, vectors.dtype) == ((4, 384), np.float32)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-2)
    assert np.argmax(vectors @ embedder.embed_query("How much were the medical expenses?")) == 1


@pytest.mark.skipif(has_gpu(), reason="a GPU runs sentence-transformers itself")
def test_the_default_models_graphs_agree_with_sentence_transformers():
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer

    embedder, reranker = load_embedder(DEFAULT_MODEL), load_reranker()
    assert isinstance(embedder.runtime, GraphRuntime) and isinstance(reranker.runtime, GraphRuntime)
    table = "| Item | 金额 |\n| --- | --- |\n" + "".join(f"| Pump {n} | {n * 917:,} |\n" for n in range(9))
    texts = [*TEXTS, "税", table, "".join(f"第{number}条 出卖人应当交付标的物。" for number in range(70))]
    model = SentenceTransformer(DEFAULT_MODEL, model_kwargs={"dtype": torch.float32})
    cosines = np.sum(embedder.embed_documents(texts) * model.encode(texts, batch_size=1), axis=1)
    assert cosines.min() >= 0.995 and cosines.mean() >= 0.998

    query = "How much were the medical expenses?"
    pairs = [(query, text) for text in texts]  # the last is more than the reranker reads
    logits = CrossEncoder(DEFAULT_RERANKER).predict(pairs, batch_size=1, activation_fn=torch.nn.Identity())
    scores = reranker.scores(query, texts)
    np.testing.assert_allclose(scores, logits, atol=0.3)
    assert np.argmax(scores) == 1
    assert reranker.scores(query, []) == []


def test_counts_are_the_models_own_without_padding_or_truncation(prompted):
    count = token_counter(locate_tokenizer(SMALL_MODEL))
    texts = [*TEXTS, "word " * 600]
    assert [count(text) for text in texts] == list(map(len, prompted[1].tokenizer(texts)["input_ids"]))
    assert token_counter(locate_tokenizer("chars"))("医疗费 x") == 5


def test_a_folder_that_holds_no_model_is_a_clear_error(tmp_path):
    with pytest.raises(UsageError, match="Cannot load the model"):
        load_embedder(str(tmp_path))
    with pytest.raises(UsageError, match="--tokenizer chars"):
        locate_tokenizer(str(tmp_path))


def test_a_model_has_one_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    assert canonical_name("mine") == str(tmp_path / "mine")
    assert canonical_name("all-MiniLM-L6-v2") == SMALL_MODEL


def test_a_vector_does_not_depend_on_its_batch():
    embedder, texts = load_embedder(DEFAULT_MODEL), TEXTS * 4
    alone = np.vstack([embedder.embed_documents([text]) for text in TEXTS] * 4)
    assert np.sum(embedder.embed_documents(texts) * alone, axis=1).min() > 0.9999


def test_threads_that_begin_together_share_one_reranker():
    _load.cache_clear()
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(load_reranker, [DEFAULT_RERANKER] * 3))) == 1


def test_loading_leaves_the_callers_settings_alone(monkeypatch):
    import torch
    from huggingface_hub.utils import are_progress_bars_disabled
    from transformers.utils import logging

    def state():
        bars = logging.is_progress_bar_enabled(), are_progress_bars_disabled()
        return dict(os.environ), bars, logging.get_verbosity(), torch.get_num_threads(), [*warnings.filters]

    load_model(SMALL_MODEL, "embedder", "cpu")  # what the libraries do as they are imported is not ours
    onnx_runtime()
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    logging.enable_progress_bar()
    before = state()
    load_model(SMALL_MODEL, "embedder", "cpu")
    onnx_runtime()
    assert state() == before


def test_a_release_of_onnx_runtime_that_would_upload_is_silenced(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(running, "version", lambda _: "1.29.0")
    onnx_runtime()
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
