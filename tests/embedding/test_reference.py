import pytest

from chunkwright.embedding import reference
from tests.embedding.models import save_model


@pytest.mark.parametrize("kind", ["embedder", "reranker"])
def test_a_model_that_comes_in_bfloat16_runs_in_float32_on_a_gpu_too(kind, tmp_path, monkeypatch):
    import torch

    model = save_model(tmp_path, labels=1 if kind == "reranker" else None)
    model.to(torch.bfloat16).save(str(tmp_path), create_model_card=False)
    load, devices = reference.load_model, []
    assert next(load(str(tmp_path), kind, "cpu").parameters()).dtype == torch.bfloat16

    def load_on_the_cpu(name, kind, device, **arguments):
        monkeypatch.undo()
        devices.append(device)
        return load(name, kind, "cpu", **arguments)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(reference, "load_model", load_on_the_cpu)
    loaded = reference.load_reference(str(tmp_path), kind).model
    assert (devices, {weights.dtype for weights in loaded.parameters()}) == (["cuda"], {torch.float32})
