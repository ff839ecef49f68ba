"""How well each passage answers a query, by a cross-encoder."""

from collections.abc import Sequence
from functools import cache

from chunkwright.embedding.names import first_line, local_name
from chunkwright.embedding.protocol import LOADING, Runtime
from chunkwright.model.errors import UsageError

DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"


class LocalReranker:
    def __init__(self, name: str, runtime: Runtime) -> None:
        self.name = name
        self.runtime = runtime

    def scores(self, query: str, passages: Sequence[str]) -> list[float]:
        """One logit for each passage: higher is better. What the model has no room for is not read."""
        if not passages:
            return []
        logits = self.runtime.score([(query, passage) for passage in passages])
        if logits.ndim != 1:
            raise UsageError(f"{self.name} is a classifier: a reranker gives one score for each passage.")
        return list(map(float, logits))


def load_reranker(name: str = DEFAULT_RERANKER) -> LocalReranker:
    with LOADING:
        return _load(name)


@cache
def _load(name: str) -> LocalReranker:
    from chunkwright.embedding.choice import load_runtime

    try:
        return LocalReranker(name, load_runtime(local_name(name, "cross-encoder"), "reranker"))
    except Exception as error:  # the hub and the runtimes each raise their own kinds
        raise UsageError(f"Cannot load the reranker {name}: {first_line(error)}") from error
