import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chunkwright.embedding.names import DEFAULT_MODEL
from chunkwright.embedding.ranked_tokens import ranked_ids
from chunkwright.embedding.tokens import load_tokenizer, locate_tokenizer, token_ids

PARTS = [
    *"aAeé中文1 \n\t|-./'s",
    "the",
    " fee",
    "医疗费",
    "'LL",
    "<|return|>",
    "[MASK]",
    "\x0c",
    "\x00",
    "😀",
]


@pytest.fixture(scope="module")
def file():
    return locate_tokenizer(DEFAULT_MODEL)


@pytest.fixture(scope="module")
def tokenizer(file):
    return load_tokenizer(file)


def test_the_default_models_merges_follow_from_its_vocabulary(file):
    assert ranked_ids(file, fallback=None)("The fee is due.")
    described = json.loads(file.read_bytes())
    model, vocabulary = described["model"], described["model"]["vocab"]
    splits = [
        [token[:cut], token[cut:]]
        for token in vocabulary
        for cut in range(1, len(token))
        if token[:cut] in vocabulary and token[cut:] in vocabulary
    ]
    made = [vocabulary[left + right] for left, right in model["merges"]]
    assert made == sorted(made) and sorted(splits) == sorted(model["merges"])
    assert model["ignore_merges"] and not described["normalizer"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=20).map("".join))
def test_ids_are_the_tokenizers_own(file, tokenizer, text):
    assert token_ids(file)(text) == tokenizer.encode(text).ids


def test_a_changed_file_is_not_taken_for_the_proven_one(file, tmp_path):
    (changed := tmp_path / file.name).write_bytes(file.read_bytes().replace(b"{1,3}", b"{1,2}"))
    assert ranked_ids(changed, fallback=None) is None
