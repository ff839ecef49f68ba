"""Our graphs beside sentence-transformers, and the choice between 8 bits and float32."""

import json
from itertools import cycle

import numpy as np
import pytest

from chunkwright import UsageError
from chunkwright.embedding import choice
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.graph import building, writer
from chunkwright.embedding.graph.cache import load_graph
from chunkwright.embedding.graph.inputs import attention_blocks
from chunkwright.embedding.reference import Reference
from chunkwright.embedding.reranker import load_reranker
from tests.embedding.models import save_model

TEXTS = ["The Fee is due.", "", "医疗费为48236.50元。", " ".join(f"clause {number}" for number in range(110))]
LOCAL = {"local_attention": 16, "global_attn_every_n_layers": 2}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CHUNKWRIGHT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(choice, "has_gpu", lambda: False)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def in_float32(monkeypatch):
    monkeypatch.setattr(building, "_objection", lambda *_: "it could not be compared closely")


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("bert", {"pooling": "mean", "prompts": {"query": "query: ", "passage": "passage: "}}),
        ("bert", {"pooling": "cls", "prompts": {"query": "find: "}}),
        ("xlm-roberta", {"pooling": "mean"}),
        ("modernbert", {"pooling": "mean", "norm_bias": True, "mlp_bias": True, **LOCAL}),
        ("modernbert", {"pooling": "cls", "hidden_activation": "silu", "local_attention": 16}),
        ("modernbert", {"pooling": "cls", **LOCAL}),
    ],
)
def test_an_embedder_gives_the_references_vectors(family, settings, folder, in_float32):
    reference = Reference(save_model(folder, family, **settings))
    ours = load_graph(str(folder), "embedder")
    assert ours.traits == reference.traits
    for role in ("query", "document"):
        np.testing.assert_allclose(ours.embed(TEXTS, role), reference.embed(TEXTS, role), atol=1e-4)


@pytest.mark.parametrize("family", ["bert", "roberta", "modernbert"])
def test_a_reranker_gives_the_references_logits(family, folder, in_float32):
    pairs = [("Who pays?", text) for text in (TEXTS[0], TEXTS[2], TEXTS[3] * 2)]  # the last is cut to fit
    expected = save_model(folder, family, labels=1).predict(pairs)
    np.testing.assert_allclose(load_graph(str(folder), "reranker").score(pairs), expected, atol=1e-4)


def test_a_classifier_is_no_reranker(folder):
    save_model(folder, labels=3)
    with pytest.raises(UsageError, match="is a classifier"):
        load_reranker(str(folder)).scores("Who pays?", TEXTS)


def test_a_model_that_asks_for_lower_case_gets_it(folder):
    save_model(folder)
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokenizer["normalizer"]["lowercase"] = False
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 64, "do_lower_case": true}')
    ours = load_graph(str(folder), "embedder")
    assert ours.traits.limit == 64
    np.testing.assert_array_equal(*ours.embed(["The Fee", "the fee"], "document"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"family": "electra"}, "architecture is electra"), ({"pooling": "max"}, "pools by max")],
)
def test_another_kind_of_model_needs_the_extra(settings, cause, folder, monkeypatch):
    model = save_model(folder, **settings)
    with monkeypatch.context() as patch:
        patch.setattr(choice, "find_spec", lambda _: None)
        with pytest.raises(UsageError, match=rf"{cause}, .* 'chunkwright\[sentence-transformers\]'"):
            load_embedder(str(folder))
    expected = model.encode(TEXTS, normalize_embeddings=True)
    np.testing.assert_allclose(load_embedder(str(folder)).embed_documents(TEXTS), expected, atol=1e-5)


@pytest.mark.parametrize("fault", [None, "wrong", "failing", "slower"])
def test_8_bits_are_kept_only_where_they_are_right_and_quicker(fault, folder, monkeypatch):
    expected = save_model(folder).encode(TEXTS)
    timings = cycle([2, 1] if fault == "slower" else [1, 2])
    monkeypatch.setattr(building, "_seconds", lambda *_: next(timings))
    if fault == "wrong":
        monkeypatch.setattr(writer, "LARGEST_STEP", 200)  # which overflows
    elif fault == "failing":
        monkeypatch.setattr(writer, "FUSED", writer.FUSED - {"MatMulIntegerToFloat"})
    ours = load_graph(str(folder), "embedder")
    assert (b"MatMulIntegerToFloat" in ours.graph) == (fault is None)
    np.testing.assert_allclose(ours.embed(TEXTS, "document"), expected, atol=1e-4 if fault else 0.15)


def test_no_pair_of_weights_overflows_a_processor_without_vnni():
    weights = np.random.default_rng(0).normal(size=(500, 64)).astype(np.float32)
    steps, scales = writer.quantized(weights)
    assert 255 * np.abs(steps.astype(int).reshape(-1, 2).sum(axis=1)).max() < 2**15
    assert np.abs(steps - weights / scales[:, None]).max() <= 0.5


@pytest.mark.parametrize("reach", [3, 64])
def test_blocks_let_each_token_see_just_those_within_reach(reach):
    for length in range(1, 420, 7):
        queries, keys, mask = attention_blocks(length, reach).values()
        assert list(queries.ravel()[:length]) == list(range(length))
        for position in range(length):
            block, row = divmod(position, queries.shape[1])
            near = range(max(0, position - reach), min(length, position + reach + 1))
            assert list(keys[block][mask[block, 0, row] == 0]) == list(near)
