"""A model's folder whose weights change, with a real model cut down to one layer."""

import shutil

import pytest

from chunkwright import Library, UsageError
from tests.files import SMALL_MODEL, write_text

SETTINGS = {"max_tokens": 64, "jobs": 1}


def save_model(folder, layers):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(SMALL_MODEL, device="cpu", config_kwargs={"num_hidden_layers": layers})
    model.save(str(folder), create_model_card=False)


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("CHUNKWRIGHT_CACHE", str(tmp_path / "cache"))
    save_model(tmp_path / "model", layers=1)
    write_text(tmp_path / "files/fee.txt", "The fee is due on the first of the month.")
    with Library(tmp_path / "store.db", model=str(tmp_path / "model")) as library:
        assert library.ingest(tmp_path / "files", **SETTINGS).ok
        write_text(tmp_path / "files/sky.txt", "The sky is blue.")
        yield library


def test_the_same_weights_saved_again_are_accepted(library, tmp_path):
    save_model(tmp_path / "model", layers=1)
    assert library.ingest(tmp_path / "files").ok
    assert library.search("colour of the heavens", mode="vector")[0].chunk.file == "sky.txt"


def test_other_weights_are_refused_and_the_remedy_works(library, tmp_path):
    save_model(tmp_path / "model", layers=2)
    with pytest.raises(UsageError, match="reindex --model COPY --swap"):
        library.ingest(tmp_path / "files")
    with pytest.raises(UsageError, match="reindex --model COPY --swap"):
        library.search("fee")
    assert library.search("fee", mode="keyword")

    copy = shutil.copytree(tmp_path / "model", tmp_path / "copy")
    assert library.reindex(model=str(copy), swap=True).swapped
    assert library.ingest(tmp_path / "files").ok
    hits = library.search("colour of the heavens", mode="vector")
    assert [hit.chunk.file for hit in hits] == ["sky.txt", "fee.txt"]
