"""What a store and its searches must hold, as a local run of the same files tells."""

from collections import Counter, defaultdict
from contextlib import closing

from chunkwright.store import open_store
from chunkwright.store.batches import read_whole

TWICE = "Searches that gave a passage twice"
MIXED = "Searches that gave two revisions of a file"
STALE = "Searches that gave an outdated revision"
MISSED = "Searches that missed a passage"
UNLIKE = "Files unlike a local run's"
UNEVEN = "Sets of shards with too many or too few chunks"
FAULTS = (TWICE, MIXED, STALE, MISSED, UNLIKE, UNEVEN)


class Oracle:
    def __init__(self):
        self.finished = {}  # each file's latest revision that an ingest has reported
        self._revisions = defaultdict(dict)  # by file, and in their order, the texts of each
        self._files = {}

    def learn(self, local_store):
        self._files = _content([local_store])
        for file, (chunks, *_) in self._files.items():
            self._revisions[file][chunks[0].revision] = {chunk.text for chunk in chunks}

    def finish(self, file):
        self.finished = self.finished | {file: list(self._revisions[file])[-1]}

    def judge_search(self, chunks, files, finished, mode):
        """Yields each fault of a search for all passages of `files`, with `finished` as it was before."""
        for file in files:
            own, revisions = [chunk for chunk in chunks if chunk.file == file], self._revisions[file]
            shown, texts = {chunk.revision for chunk in own}, Counter(chunk.text for chunk in own)
            if len(texts) < len(own):
                yield TWICE, file
            if len(shown) > 1:
                yield MIXED, file
            elif file in finished:
                revision = shown.pop() if shown else finished[file]
                if revision not in list(revisions)[list(revisions).index(finished[file]) :]:
                    yield STALE, file
                    continue
                due = revisions[revision]
                if mode == "vector":  # a new passage gets its vector after it is stored
                    due = due & revisions[finished[file]]
                if lacking := due - texts.keys():
                    yield MISSED, f"{len(lacking)} of {len(due)} in {file}"

    def judge_store(self, cluster):
        """The shards are counted too, since the store hides chunks that are not current."""
        expected = sum(len(chunks) for chunks, *_ in self._files.values())
        for count in cluster.copies(cluster.index):
            if count != expected:
                yield UNEVEN, f"{count} for {expected}"
        held = _content(cluster.urls)
        for file in sorted(held | self._files):
            if held.get(file) != self._files.get(file):
                yield UNLIKE, file


def _content(locations):
    with closing(open_store(locations, create=False)) as store:
        documents = [read_whole(store, record) for record in store.records()]
    return {
        each.record.file: (
            each.chunks,
            {ordinal: (key, vector.tobytes()) for ordinal, (key, vector) in each.vectors.items()},
            each.record.vector_count,
            each.document,
        )
        for each in documents
    }
