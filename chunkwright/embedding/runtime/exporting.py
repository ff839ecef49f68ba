"""Writes a model for ONNX Runtime, and checks the result against sentence-transformers."""

import errno
import json
import shutil
import warnings
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from chunkwright.embedding.names import first_line
from chunkwright.embedding.protocol import Kind, NotExportable, Runtime
from chunkwright.embedding.runtime import exported
from chunkwright.embedding.runtime.reference import Reference, load_model
from chunkwright.embedding.tokens import TOKENIZER_FILE

LEAST_COSINE = 0.999
LOGIT_TOLERANCE = 0.01
# Two are of one length, to make a batch. The last is longer than the windows of local attention.
PROBES = (
    "fee",
    "tax",
    "  Who pays the Late Fee?\n",
    "第五百八十五条　当事人可以约定违约金（４８，２３６.50元）。",
    "| Année | Straße |\n| --- | --- |\n| 2024 | 1,200 € |",
    " ".join(f"Clause {number}: 甲方 pays {number * 37}." for number in range(24)),
)


class Forward(torch.nn.Module):
    """From token ids to a vector or a logit. Nothing is padded, so every token is attended to."""

    def __init__(self, model: Any, kind: Kind, names: list[str]) -> None:
        super().__init__()
        self.model, self.kind, self.names = model, kind, names

    def forward(self, *inputs: torch.Tensor) -> Any:
        features = dict(zip(self.names, inputs, strict=True), attention_mask=torch.ones_like(inputs[0]))
        if self.kind == "embedder":
            return self.model(features)["sentence_embedding"]
        return self.model.model(**features).logits


def load_for_export(name: str, kind: Kind) -> Reference:
    return Reference(load_model(name, kind, "cpu", dtype=torch.float32, attn_implementation="eager"))


def export(reference: Reference, kind: Kind, folder: Path) -> None:
    folder.mkdir()
    # The libraries' own errors do not tell a full disk from a model that they cannot handle.
    needed = 2.5 * sum(weights.nbytes for weights in reference.model.parameters())
    if shutil.disk_usage(folder).free < needed:
        raise OSError(errno.ENOSPC, f"It needs {needed / 1e6:,.0f} MB of free space", str(folder.parent))
    try:
        (folder / exported.TRAITS_FILE).write_text(json.dumps(reference.traits._asdict()), encoding="utf-8")
        reference.model.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))
        with TemporaryDirectory(dir=folder) as scratch:
            traced = Path(scratch, exported.GRAPH_FILE)
            _trace(reference.model, kind, traced)
            _separate_weights(traced, folder / exported.GRAPH_FILE)
        agreeing = _agree(exported.Exported(folder, kind, lambda: reference), reference, kind)
    except (OSError, MemoryError):
        raise
    except Exception as error:  # torch, onnx and ONNX Runtime each raise their own kinds
        raise NotExportable(f"the export failed: {first_line(error)}") from error
    if not agreeing:
        raise NotExportable("its export gives other results")


def _trace(model: Any, kind: Kind, file: Path) -> None:
    sample = model.tokenizer([PROBES[2]] * 2, return_tensors="pt")
    names = [name for name in exported.ENCODING_FIELDS if name in sample]
    # The probes judge what tracing warns of.
    with warnings.catch_warnings(action="ignore"), torch.no_grad(), _sparing_unread_tokens(model):
        torch.onnx.export(
            Forward(model, kind, names).eval(),
            tuple(sample[name] for name in names),
            str(file),
            input_names=names,
            dynamic_axes={name: {0: "batch", 1: "length"} for name in names},
            opset_version=17,
            dynamo=False,
        )


def _sparing_unread_tokens(model: Any) -> AbstractContextManager[object]:
    """Where only the first token's state is the vector, ModernBERT's last feed-forward needs no other."""
    norms = [module for name, module in model.named_modules() if name.endswith(".mlp_norm")]
    if not norms or [getattr(module, "pooling_mode", None) for module in model.children()][1:2] != ["cls"]:
        return nullcontext()
    hook: AbstractContextManager[object] = norms[-1].register_forward_pre_hook(lambda _, args: args[0][:, :1])
    return hook


def _separate_weights(source: Path, target: Path) -> None:
    """A file of their own is mapped and not read, so a query touches only its rows of the vocabulary."""
    import onnx

    onnx.save(onnx.load(source), target, save_as_external_data=True, location="weights")
    shutil.copymode(target, target.with_name("weights"))  # an image is often built and run by two users


def _agree(ours: Runtime, theirs: Runtime, kind: Kind) -> bool:
    if kind == "reranker":
        pairs = [(PROBES[2], probe) for probe in PROBES]
        found, expected = ours.score(pairs), theirs.score(pairs)
        return found.shape == expected.shape and np.allclose(found, expected, atol=LOGIT_TOLERANCE)
    for role, prompt in theirs.traits.prompts.items():
        probes = PROBES if role == "document" else PROBES[:-1]
        texts = [_fitting(probe, prompt, theirs) for probe in probes]
        found, expected = ours.embed(texts, role), theirs.embed(texts, role)
        norms = np.linalg.norm(found, axis=1) * np.linalg.norm(expected, axis=1)
        if not np.all(np.sum(found * expected, axis=1) / norms >= LEAST_COSINE):
            return False
    return True


def _fitting(text: str, prompt: str, runtime: Runtime) -> str:
    while text and runtime.lengths([prompt + text])[0] > runtime.traits.limit:
        text = text[: len(text) * 3 // 4]
    return text
