"""A model as it is published: its settings, tokenizer and weights, read as sentence-transformers would."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.embedding.names import cached_file, fetched_file
from chunkwright.embedding.protocol import Kind, Rows, Traits, Unsupported, role_prompts

WEIGHTS_FILE = "model.safetensors"
STORED_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}  # NumPy has no bfloat16
POOLING_FLAGS = {"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean"}
USUAL_TASKS = (None, "feature-extraction", "sequence-classification")
# With any of these, sentence-transformers runs a model otherwise than its parts say.
OVERRIDES = re.compile(r"\w+_(kw)?args|(query|document)_length|truncate_dim")


class Linear(NamedTuple):
    weight: Rows  # a row for each output
    bias: Rows | None = None


class Checkpoint:
    """Only the settings are downloaded at first, so that a model that we cannot run is refused early."""

    def __init__(self, name: str, kind: Kind, *, download: bool) -> None:
        self.name, self.kind = name, kind
        self.can_change = Path(name).is_absolute()  # a download never does
        self._locate = fetched_file if download else cached_file
        self.config = self._settings("config.json", vital=True)
        self._modules = self._settings("modules.json", vital=kind == "embedder")
        if not self.config and not self._modules:
            raise FileNotFoundError("it has no config.json")
        steps = [module["type"].rpartition(".")[2] for module in self._modules]
        usual = (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        if steps and steps not in (usual if kind == "embedder" else [["Transformer"]]):
            raise Unsupported(f"its modules are {', '.join(steps)}")
        if not self.config or "auto_map" in self.config or (self._modules and self._modules[0]["path"]):
            raise Unsupported("it has a layout or code of its own")
        self._encoder = self._settings("sentence_bert_config.json") if self._modules else {}
        self._wrapper = self._settings("config_sentence_transformers.json") if self._modules else {}
        self._tokenizing = self._settings("tokenizer_config.json")
        settings = self._encoder | self._wrapper
        overridden = any(value for key, value in settings.items() if OVERRIDES.fullmatch(key))
        if overridden or settings.get("transformer_task") not in USUAL_TASKS:
            raise Unsupported("it overrides the settings of its parts")
        self.first_position = self.config.get("pad_token_id", 1) + 1 if "roberta" in self.family else 0
        self.lower_case = bool(self._encoder.get("do_lower_case"))
        self.traits = self._traits()
        self.pooling = self._pooling()

    @property
    def family(self) -> str:
        return str(self.config.get("model_type"))

    @cached_property
    def weights(self) -> "Weights":
        return Weights(self.file(WEIGHTS_FILE))

    def file(self, filename: str) -> Path:
        if file := self._locate(self.name, filename):
            return file
        raise Unsupported(f"it has no {filename}")

    def _traits(self) -> Traits:
        positions = self.config.get("max_position_embeddings", 512) - self.first_position
        limit = self._encoder.get("max_seq_length") or self._tokenizing.get("model_max_length") or positions
        prompts = role_prompts(self._wrapper.get("prompts") or {}, self._wrapper.get("default_prompt_name"))
        if self.kind == "reranker" and any(prompts.values()):
            raise Unsupported("it is a reranker with a prompt")
        return Traits(int(min(limit, positions)), prompts)

    def _pooling(self) -> str:
        if self.kind == "reranker":
            if not any(
                name.endswith("SequenceClassification") for name in self.config.get("architectures", ())
            ):
                raise Unsupported("it is not a sequence classifier")
            return str(self.config.get("classifier_pooling", "cls"))
        settings = (
            self._settings(f"{self._modules[1]['path']}/config.json", vital=True) if self._modules else {}
        )
        flagged = [POOLING_FLAGS.get(key, key) for key, on in settings.items() if "mode_" in key and on]
        modes = settings.get("pooling_mode") or flagged or "mean"
        mode = modes if isinstance(modes, str) else " and ".join(modes)
        if mode not in POOLING_FLAGS.values():
            raise Unsupported(f"it pools by {mode}")
        if not settings.get("include_prompt", True) and any(self.traits.prompts.values()):
            raise Unsupported("it leaves its prompt out of the pooling")
        return mode

    def _settings(self, filename: str, *, vital: bool = False) -> Any:
        """Empty where there is none. A model that is here works offline, unless the file is `vital`."""
        try:
            file = self._locate(self.name, filename)
        except OSError:
            if vital or not cached_file(self.name, WEIGHTS_FILE):
                raise
            return {}
        return json.loads(file.read_bytes()) if file else {}


class Weights:
    """The tensors of a safetensors file, by their names within the encoder."""

    def __init__(self, file: Path) -> None:
        data = np.memmap(file, np.uint8, "r")
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        self._data = data[start:]
        header = json.loads(data[8:start].tobytes())
        self._entries = {_usual_name(name): entry for name, entry in header.items()}

    def __getitem__(self, name: str) -> Rows:
        return as_float32(self.stored(name))

    def bias(self, layer: str) -> Rows | None:
        return self[f"{layer}.bias"] if f"{layer}.bias" in self._entries else None

    def linears(self, layer: str, parts: int) -> list[Linear]:
        """The projections that one layer holds, one after another."""
        bias = self.bias(layer)
        biases = [None] * parts if bias is None else np.split(bias, parts)
        return list(map(Linear, np.split(self[f"{layer}.weight"], parts), biases))

    def linear(self, layer: str) -> Linear:
        return self.linears(layer, 1)[0]

    def stored(self, name: str) -> NDArray[Any]:
        if (entry := self._entries.get(name)) is None or entry["dtype"] not in STORED_TYPES:
            raise Unsupported(f"it has no {name} in floating point")
        start, end = entry["data_offsets"]
        return np.frombuffer(self._data[start:end], STORED_TYPES[entry["dtype"]]).reshape(entry["shape"])


def _usual_name(name: str) -> str:
    name = re.sub(r"^(bert|roberta|model)\.", "", name)
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def as_float32(stored: NDArray[Any]) -> Rows:
    if stored.dtype == np.uint16:  # a bfloat16 is the upper half of a float32
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return np.asarray(stored, np.float32)
