"""Writes a model's graph in 8 bits, and keeps that only if it is right and quicker on this machine."""

import logging
from collections.abc import Iterator, Sequence
from time import thread_time
from typing import Any

import numpy as np

from chunkwright.embedding.graph.architectures import Encoder
from chunkwright.embedding.graph.inputs import Inputs, Tokens
from chunkwright.embedding.graph.probes import CALIBRATION, CHECKS
from chunkwright.embedding.graph.running import open_session
from chunkwright.embedding.graph.writer import GraphWriter, QuantizingWriter
from chunkwright.embedding.protocol import Kind, Rows, unit_rows

# Stricter than the .995 and .998 that any text must keep, since the probes are few.
LEAST_COSINE, LEAST_MEAN_COSINE = 0.998, 0.999
LOGIT_TOLERANCE = 0.3  # the logits of one search spread over several units
TIMINGS = 3

logger = logging.getLogger(__name__)


def build(encoder: Encoder, inputs: Inputs) -> bytes:
    kind, plain = encoder.checkpoint.kind, GraphWriter()
    result = encoder.write(plain)
    exact = open_session(plain.serialized(result, *plain.projected), threads=1)
    calibration, checks = (
        list(map(inputs.arrays, _probes(texts, inputs, kind))) for texts in (CALIBRATION, CHECKS)
    )
    quantizing = QuantizingWriter(_samples(exact, plain.projected, calibration))
    graph = quantizing.serialized(encoder.write(quantizing))
    if objection := _objection(graph, exact, checks, kind):
        logger.info("%s runs in float32: in 8 bits, %s", encoder.checkpoint.name, objection)
        return plain.serialized(result)
    return graph


def _probes(texts: Sequence[str], inputs: Inputs, kind: Kind) -> list[Tokens]:
    if kind == "reranker":  # a passage that answers its query, and one that does not
        return inputs.pairs([(query[:30], text) for text in texts for query in (text, texts[0])])
    limit = inputs.traits.limit
    return [Tokens(ids[:limit]) for ids, _ in inputs.texts(texts)]


def _samples(session: Any, states: list[str], feeds: Sequence[Any]) -> Iterator[Rows]:
    runs = [session.run(states, feed) for feed in feeds]
    return (np.concatenate(values, axis=1)[0] for values in zip(*runs, strict=True))


def _objection(graph: bytes, exact: Any, feeds: Sequence[Any], kind: Kind) -> str | None:
    try:
        session = open_session(graph, threads=1)
        found = _results(session, feeds)
    except Exception as error:  # ONNX Runtime's errors have no common base
        return f"it fails: {error}"
    if not _agree(found, _results(exact, feeds), kind):
        return "its results differ"
    longest = max(feeds, key=lambda feed: feed["words"].size)
    timings = [[_seconds(each, longest) for each in (session, exact)] for _ in range(TIMINGS)]
    ours, usual = np.min(timings, axis=0)
    return "it is slower" if ours > usual else None


def _results(session: Any, feeds: Sequence[Any]) -> Rows:
    return np.concatenate([session.run(None, feed)[0] for feed in feeds])


def _agree(found: Rows, expected: Rows, kind: Kind) -> bool:
    if kind == "reranker":
        return bool(np.abs(found - expected).max() <= LOGIT_TOLERANCE)
    cosines = np.sum(unit_rows(found) * unit_rows(expected), axis=1)
    return bool(cosines.min() >= LEAST_COSINE and cosines.mean() >= LEAST_MEAN_COSINE)


def _seconds(session: Any, feed: Any) -> float:
    """This thread's own time, which other work on the machine does not lengthen."""
    start = thread_time()
    session.run(None, feed)
    return thread_time() - start
