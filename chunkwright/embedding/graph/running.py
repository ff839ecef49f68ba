"""A graph in ONNX Runtime. Each text runs alone, so its result depends on no other."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from typing import Any

import numpy as np

from chunkwright.embedding.graph.inputs import Inputs, Tokens
from chunkwright.embedding.protocol import Pair, Role, Rows, Unsupported

MOST_SIDE_BY_SIDE = 32
FIRST_WITH_UPLOADER = (1, 29)


class GraphRuntime:
    def __init__(self, graph: bytes, inputs: Inputs) -> None:
        self.graph, self._inputs, self.traits = graph, inputs, inputs.traits
        self._cores = (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        )
        self._on_all_cores = open_session(graph, self._cores)

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return [len(tokens.ids) for tokens in self._inputs.texts(texts)]

    def embed(self, texts: Sequence[str], role: Role) -> Rows:
        return self._run(self._inputs.texts([self.traits.prompts[role] + text for text in texts]))

    def score(self, pairs: Sequence[Pair]) -> Rows:
        logits = self._run(self._inputs.pairs(pairs))
        return logits[:, 0] if logits.shape[1] == 1 else logits

    def _run(self, texts: Sequence[Tokens]) -> Rows:
        if len(texts) < 2 * self._cores or not 1 < self._cores <= MOST_SIDE_BY_SIDE:
            return np.concatenate([self._infer(self._on_all_cores, tokens) for tokens in texts])
        # A text for each core is faster than all cores on each text, where they wait for one another.
        # The longest go first, so that the threads end together.
        order = np.argsort([-len(tokens.ids) for tokens in texts])
        with ThreadPoolExecutor(self._cores) as pool:
            rows = pool.map(partial(self._infer, self._on_one_core), [texts[index] for index in order])
            return np.concatenate(list(rows))[np.argsort(order)]

    def _infer(self, session: Any, tokens: Tokens) -> Rows:
        row: Rows = session.run(None, self._inputs.arrays(tokens))[0]
        return row

    @cached_property
    def _on_one_core(self) -> Any:
        return open_session(self.graph, threads=1)


def open_session(graph: bytes, threads: int) -> Any:
    runtime = onnx_runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # errors are raised, and need not be printed as well
    options.enable_mem_pattern = False  # it keeps a plan for each length of text
    # The graph is fused already, so looking for more would only delay the start.
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.force_spinning_stop", "1")  # the search needs the cores
    return runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def onnx_runtime() -> Any:
    if not find_spec("onnxruntime"):
        raise Unsupported("ONNX Runtime is not installed")
    if _may_upload():  # only then is the caller's environment changed
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _may_upload() -> bool:
    """The releases that we depend on have no uploader, but a later one may be installed anyway."""
    try:
        return tuple(map(int, version("onnxruntime").split(".")[:2])) >= FIRST_WITH_UPLOADER
    except PackageNotFoundError:  # a build under another name
        return True
