"""An exported model in ONNX Runtime, without torch or transformers."""

import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Encoding, Tokenizer

from chunkwright.embedding.protocol import Kind, NotExportable, Pair, Role, Rows, Runtime, Traits
from chunkwright.embedding.runtime.batches import in_given_order, unpadded_batches
from chunkwright.embedding.tokens import TOKENIZER_FILE

GRAPH_FILE = "model.onnx"
TRAITS_FILE = "traits.json"
ENCODING_FIELDS = {"input_ids": "ids", "token_type_ids": "type_ids"}
# An export holds the whole attention matrix, which grows with the square of the length.
LONGEST_TEXT = 2048
MOST_SIDE_BY_SIDE = 32
FIRST_WITH_UPLOADER = (1, 29)


class Exported:
    """`reference` loads the model in sentence-transformers, for texts that are too long for an export."""

    def __init__(self, folder: Path, kind: Kind, reference: Callable[[], Runtime]) -> None:
        self._folder = folder
        self._reference = reference
        self.traits = Traits(**json.loads((folder / TRAITS_FILE).read_text(encoding="utf-8")))
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        if kind == "reranker":
            self._tokenizer.enable_truncation(self.traits.limit)
        self._cores = (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        )
        self._on_all_cores = self._session(self._cores)

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return list(map(len, self._tokenizer.encode_batch_fast(list(texts))))

    def embed(self, texts: Sequence[str], role: Role) -> Rows:
        encodings = self._tokenizer.encode_batch_fast([self.traits.prompts[role] + text for text in texts])
        return self._run(encodings) if _fit(encodings) else self._reference().embed(texts, role)

    def score(self, pairs: Sequence[Pair]) -> Rows:
        encodings = self._tokenizer.encode_batch_fast(list(pairs))
        return self._run(encodings)[:, 0] if _fit(encodings) else self._reference().score(pairs)

    def _run(self, encodings: Sequence[Encoding]) -> Rows:
        batches = unpadded_batches(list(map(len, encodings)))
        groups = [[encodings[index] for index in batch] for batch in batches]
        if len(batches) < 2 * self._cores or not 1 < self._cores <= MOST_SIDE_BY_SIDE:
            return in_given_order(batches, (_infer(self._on_all_cores, group) for group in groups))
        # A batch for each core is faster than all cores on each batch, where they wait for one another.
        session = self._on_one_core
        with ThreadPoolExecutor(self._cores) as pool:
            return in_given_order(batches, pool.map(lambda group: _infer(session, group), groups))

    @cached_property
    def _on_one_core(self) -> Any:
        return self._session(1)

    def _session(self, threads: int) -> Any:
        runtime = onnx_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # errors are raised, and need not be printed as well
        options.enable_mem_pattern = False  # it keeps a plan for each length of text
        options.add_session_config_entry("session.force_spinning_stop", "1")  # the search needs the cores
        graph = str(self._folder / GRAPH_FILE)
        return runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def onnx_runtime() -> Any:
    if _may_upload():  # only then is the caller's environment changed
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError as error:
        raise NotExportable("ONNX Runtime is not installed") from error
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _may_upload() -> bool:
    """The releases that we depend on have no uploader, but a later one may be installed anyway."""
    try:
        return tuple(map(int, version("onnxruntime").split(".")[:2])) >= FIRST_WITH_UPLOADER
    except PackageNotFoundError:  # a build under another name, or none
        return find_spec("onnxruntime") is not None


def _fit(encodings: Sequence[Encoding]) -> bool:
    return max(map(len, encodings)) <= LONGEST_TEXT


def _infer(session: Any, encodings: Sequence[Encoding]) -> Rows:
    inputs = {
        wanted.name: np.array([getattr(each, ENCODING_FIELDS[wanted.name]) for each in encodings], np.int64)
        for wanted in session.get_inputs()
    }
    rows: Rows = session.run(None, inputs)[0]
    return rows
