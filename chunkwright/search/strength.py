"""Whether anything matched a query well, by measures that mean the same in any store and with any model.

One is the share of the query's terms that a leading chunk holds. The other is the best cosine, on a scale
that the model itself gives: 0 for an unrelated passage, and 1 for a typical answer.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from chunkwright.embedding.protocol import LoadedEmbedder
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.store.keywords import read_keywords
from chunkwright.store.protocol import Vectors
from chunkwright.store.terms import indexed_fields, is_cjk

# `benchmarks.weak_matches` fits these two, so that at most one answerable question in twenty falls short.
ENOUGH_TERMS = 0.25
ENOUGH_TOGETHER = 0.85
TERMS_WEIGHT = 0.5  # beside a cosine, since an answer in another language holds none
# The nearest of a few chunks is seldom near by chance, so less is asked of it.
MANY_CHUNKS, SHARE_ASKED_OF_ONE = 100, 0.7
CONVINCING_TERMS = 0.6  # the model need not be asked

# Each question is answered by its own passage, and has nothing to do with the others.
_ENGLISH = {
    "How long should bread dough be left to rise?": (
        "Cover the bowl and keep it warm for about ninety minutes, until the dough has doubled."
    ),
    "Can I get my money back if the ferry is cancelled?": (
        "Where a sailing does not take place, passengers may choose a later crossing or a full refund."
    ),
    "What was the orchard's harvest last year?": (
        "The growers picked 412 tonnes of apples and pears in the past season, down 6% after a late frost."
    ),
    "Why does the telescope show a blurred picture?": (
        "A mirror that is warmer than the night air stirs it, and stars cannot be brought into focus."
    ),
}
_CHINESE = {
    "小猫多大可以打疫苗？": "幼猫满八周后接种第一针，此后每隔三至四周加强一次。",
    "图书馆的书晚还了怎么办？": "读者逾期未归还所借图书的，每册每日缴纳滞纳金一角。",
    "这座桥是什么时候修的？": "石拱桥始建于清代，全长四十二米，一九八六年曾经加固。",
    "洗衣机为什么不排水？": "过滤网被杂物堵塞或软管弯折时，桶内的积水无法流出。",
}


class CosineScale(NamedTuple):
    unrelated: Vectors  # the mean of the sample passages
    span: float  # how much nearer a question is to its answer than to those


class QueryModel(NamedTuple):
    name: str  # a store's, which for a caller's own object holds a sketch of its vectors
    load: Callable[[], LoadedEmbedder]


class Nearest(NamedTuple):
    """A search's best cosines, with what is needed to judge them."""

    cosines: list[float]
    query_vector: Vectors
    model: QueryModel


_scales: dict[tuple[str, int, bool], CosineScale | None] = {}


def match_strength(query: str, leaders: Iterable[Chunk], nearest: Nearest | None) -> float:
    """Under 1, nothing matched well."""
    held = max((_share_held(query, chunk) for chunk in leaders), default=0.0)
    if nearest and held < CONVINCING_TERMS and (scale := _cosine_scale(query, nearest)):
        unrelated = float(scale.unrelated @ nearest.query_vector)
        together = TERMS_WEIGHT * held + (max(nearest.cosines) - unrelated) / scale.span
        chance = min(1.0, math.log(len(nearest.cosines), MANY_CHUNKS))
        return together / (ENOUGH_TOGETHER * (SHARE_ASKED_OF_ONE + (1 - SHARE_ASKED_OF_ONE) * chance))
    return held / ENOUGH_TERMS


def _share_held(query: str, chunk: Chunk) -> float:
    """Single characters of longer CJK words count, but for less."""
    keywords, held = read_keywords(query), set(" ".join(indexed_fields(chunk)).split())
    shares = [
        len(held.intersection(terms)) / len(terms) for terms in (keywords.terms, keywords.telling) if terms
    ]
    return sum(shares) / 2


def _cosine_scale(query: str, nearest: Nearest) -> CosineScale | None:
    is_chinese = any(map(is_cjk, query))
    key = nearest.model.name, len(nearest.query_vector), is_chinese
    if key not in _scales:
        try:
            _scales[key] = _measured(nearest.model.load(), _CHINESE if is_chinese else _ENGLISH)
        except UsageError:  # a model of a small vocabulary has no vector for the samples
            return None
    return _scales[key]


def _measured(embedder: LoadedEmbedder, samples: dict[str, str]) -> CosineScale | None:
    """None for a model that cannot tell the answers apart, as one made for another language."""
    passages = embedder.embed_documents(list(samples.values()))
    cosines = np.array([passages @ embedder.embed_query(question) for question in samples])
    is_answer = np.eye(len(samples), dtype=bool)
    answers, others = cosines[is_answer], cosines[~is_answer].reshape(len(samples), -1)
    if np.sum(answers <= others.max(axis=1)) > 1:
        return None
    return CosineScale(passages.mean(axis=0), float(answers.mean() - others.mean()))
