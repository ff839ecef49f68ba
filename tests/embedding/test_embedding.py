import os
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chunkwright import UsageError
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import DEFAULT_MODEL, canonical_name
from chunkwright.embedding.protocol import TextTooLong
from chunkwright.embedding.reranker import DEFAULT_RERANKER, _load, load_reranker
from chunkwright.embedding.runtime import exported
from chunkwright.embedding.runtime.batches import TOKENS_PER_BATCH, unpadded_batches
from chunkwright.embedding.runtime.choice import has_gpu
from chunkwright.embedding.runtime.exported import Exported, onnx_runtime
from chunkwright.embedding.runtime.reference import load_model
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
    np.testing.assert_allclose(embedder.embed_documents(TEXTS), expected[:-1], atol=1e-4)
    np.testing.assert_allclose(embedder.embed_query("what is due?"), expected[-1], atol=1e-4)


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
def test_the_default_models_exports_agree_with_sentence_transformers():
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer

    embedder, reranker = load_embedder(DEFAULT_MODEL), load_reranker()
    assert isinstance(embedder.runtime, Exported) and isinstance(reranker.runtime, Exported)
    texts = [*TEXTS, "".join(f"第{number}条 出卖人应当交付标的物。" for number in range(70))]
    model = SentenceTransformer(DEFAULT_MODEL, model_kwargs={"dtype": torch.float32})
    cosines = np.sum(embedder.embed_documents(texts) * model.encode(texts, batch_size=1), axis=1)
    assert cosines.min() >= 0.999

    query = "How much were the medical expenses?"
    pairs = [(query, text) for text in texts]  # the last is more than the reranker reads
    logits = CrossEncoder(DEFAULT_RERANKER).predict(pairs, batch_size=1, activation_fn=torch.nn.Identity())
    scores = reranker.scores(query, texts)
    np.testing.assert_allclose(scores, logits, atol=0.01)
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


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([2, 3, 200, 9000])))
def test_batches_hold_each_text_once_and_need_no_padding(lengths):
    batches = unpadded_batches(lengths)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        (length,) = {lengths[index] for index in batch}
        assert len(batch) == 1 or length * len(batch) <= TOKENS_PER_BATCH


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
    monkeypatch.setattr(exported, "version", lambda _: "1.29.0")
    onnx_runtime()
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
