"""How well each passage answers a query, by a cross-encoder."""

from collections.abc import Sequence
from functools import cache

from chunkwright.embedding.names import first_line
from chunkwright.model.errors import UsageError

DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"


class Reranker:
    def __init__(self, name: str) -> None:
        from sentence_transformers import CrossEncoder

        self.name = name
        self._model = CrossEncoder(name)

    def scores(self, query: str, passages: Sequence[str]) -> list[float]:
        """One logit for each passage: higher is better. What the model has no room for is not read."""
        from torch.nn import Identity

        pairs = [(query, passage) for passage in passages]
        found = self._model.predict(pairs, batch_size=1, activation_fn=Identity(), show_progress_bar=False)
        return [float(score) for score in found]


@cache
def load_reranker(name: str = DEFAULT_RERANKER) -> Reranker:
    try:
        return Reranker(name)
    except Exception as error:  # the hub, transformers and torch each raise their own kinds
        raise UsageError(f"Cannot load the reranker {name}: {first_line(error)}") from error
