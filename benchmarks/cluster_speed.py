"""An ingest and queries on a cluster, beside the bare client with the same passages and vectors."""

import sys
import time
import zlib
from functools import partial
from itertools import islice

import numpy as np
from opensearchpy.helpers import bulk

import chunkwright
from benchmarks.generated_store import CHUNKS_A_FILE, WORDS_A_CHUNK, languages, questions
from benchmarks.measuring import print_table
from chunkwright.store.batches import batched
from chunkwright.store.server.vector_fields import ScriptedVector

DIMENSIONS = 384
BARE = "bare"
BARE_SAMPLE = 5  # it loads one passage in this many, to keep the run short
FOLDERS = 10  # each is one ingest, and the filter passes one
HITS = 10
WARM_UP = 3
OPTIONS = {"tokenizer": "chars", "max_tokens": 1000, "ocr": "off"}  # a passage is one chunk
FIELD = ScriptedVector()  # this server has no k-NN plugin


class StandInEmbedder:
    def embed_query(self, text):
        vector = np.random.default_rng(zlib.crc32(text.encode())).standard_normal(DIMENSIONS, np.float32)
        return vector / np.linalg.norm(vector)

    def embed_documents(self, texts):
        return np.stack([self.embed_query(text) for text in texts])


class Bare:
    """The server's own `cjk` analyzer, the same exact scoring, and ten hits for each ranking."""

    def __init__(self, cluster):
        self._client, self._ours, self._embed = cluster.client, cluster.index, StandInEmbedder().embed_query
        fields = {"text": {"type": "text", "analyzer": "cjk"}, "vector": FIELD.mapping(DIMENSIONS)}
        settings = {"number_of_shards": len(cluster.nodes), "number_of_replicas": 1, "refresh_interval": -1}
        self._client.indices.create(
            index=BARE, body={"settings": settings, "mappings": {"properties": fields}}
        )

    def load(self, texts):
        sources = ({"text": text, "vector": FIELD.encode(self._embed(text))} for text in texts)
        bulk(self._client, sources, index=BARE)
        self._client.indices.refresh(index=BARE)

    def search(self, query, mode, where):
        """In our index, which has all of the passages, and their `text` for other tools."""
        passing = {"term": {"source": where["$source"]}} if where else {"match_all": {}}
        searches = []
        if mode != "vector":
            searches.append({"query": {"bool": {"must": {"match": {"text": query}}, "filter": passing}}})
        if mode != "keyword":
            searches.append(FIELD.search(self._embed(query), HITS, passing))
        common = {"size": HITS, "_source": ["text"], "track_total_hits": False}
        lines = [line for search in searches for line in ({}, search | common)]
        return all(r["hits"]["hits"] for r in self._client.msearch(body=lines, index=self._ours)["responses"])


def print_speed(cluster, scratch, chunk_count, query_count, load_seconds):
    bare, counts, seconds = Bare(cluster), np.zeros(2, int), np.zeros(2)
    deadline = time.monotonic() + load_seconds
    with chunkwright.Library(cluster.urls, embedder=StandInEmbedder()) as library:
        # The two take turns, so that neither has the warm servers to itself.
        for folder, texts in _write_folders(scratch, chunk_count):
            sample = texts[::BARE_SAMPLE]
            seconds += _timed(library.ingest, folder, **OPTIONS), _timed(bare.load, sample)
            counts += len(texts), len(sample)
            print(f"{counts[0]:,} chunks in {seconds[0]:.0f} s", file=sys.stderr)
            if time.monotonic() > deadline:
                break
        for index, count in zip((cluster.index, BARE), counts, strict=True):
            if (held := cluster.copies(index)) != [count, count]:
                sys.exit(f"The primaries and replicas of {index} hold {held} chunks, and not {count}.")
        ours, theirs = counts / seconds
        title = f"{counts[0]:,} chunks, with stand-in vectors of {DIMENSIONS} dimensions"
        header = [title, "Chunkwright, from files", f"Bare client, 1 in {BARE_SAMPLE}", "Ratio of times"]
        print_table(header, [["Chunks a second", f"{ours:,.0f}", f"{theirs:,.0f}", f"{theirs / ours:.1f}"]])
        header = ["Query", "Median ms", "Slowest ms", "Bare client's median", "Ratio"]
        searches = [partial(library.search, k=HITS), bare.search]
        print_table(header, _query_rows(searches, query_count, scratch / "0"))


def _query_rows(searches, count, folder):
    """The two take turns, and no query is asked twice, so that no cache answers."""
    queries = iter(questions(6 * (WARM_UP + count)))
    for where in (None, {"$source": str(folder)}):
        for mode in ("keyword", "vector", "hybrid"):
            times = [
                [1000 * _timed(_require_hits, search, query, mode=mode, where=where) for search in searches]
                for query in islice(queries, WARM_UP + count)
            ][WARM_UP:]
            (ours, theirs), slowest = np.median(times, axis=0), max(own for own, _ in times)
            figures = [f"{each:.0f}" for each in (ours, slowest, theirs)]
            yield [mode + ", in one folder" * bool(where), *figures, f"{ours / theirs:.1f}"]


def _require_hits(search, query, **options):
    if not search(query, **options):
        sys.exit(f"Nothing was found for {query} with {options}.")


def _timed(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def _write_folders(scratch, chunk_count):
    """Yields each folder with its passages. Chinese and English files alternate."""
    random, both = np.random.default_rng(2), languages()
    files = range(-(-chunk_count // CHUNKS_A_FILE))
    for place, numbers in enumerate(batched(files, max(2, len(files) // FOLDERS))):
        folder, passages = scratch / str(place), []
        folder.mkdir()
        for number in numbers:
            language = both[number % 2]
            texts = [language.text(random, WORDS_A_CHUNK) for _ in range(CHUNKS_A_FILE)]
            sections = (f"## {language.text(random, 3)} {n}\n\n{text}\n\n" for n, text in enumerate(texts))
            (folder / f"{number}.md").write_text("".join(sections), encoding="utf-8")
            passages += texts
        yield folder, passages
