"""Ingests through a broker, during which clients search, and a node, a worker and the broker are killed."""

import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Lock

import chunkwright
from benchmarks import cluster_oracle
from benchmarks.generated import WORDS
from benchmarks.trials import Trial
from tests.cluster.rig import Command
from tests.servers.embeddings import embedding_server
from tests.servers.rabbitmq import running_rabbitmq

WORKERS = 2
CLIENTS = 3
KEPT_PASSAGES = 2  # of a file, from one revision to the next
NEW_PASSAGES = (2, 6)
FILES_A_SEARCH = (4, 4, 16)
# Modes, and what is added to the query. A quoted phrase splits a search into several requests.
SEARCHES = (("keyword", ""), ("vector", ""), ("hybrid", ""), ("hybrid", ' "Part 0"'))
DOWN_SECONDS = 5
ERRORS = "Searches that ended in an error"
OPTIONS = {"tokenizer": "chars", "max_tokens": 600, "ocr": "off"}  # a passage is one chunk


class Exercise(chunkwright.Observer):
    def __init__(self, cluster, scratch, model, seed):
        self.trial, self._oracle = Trial(), cluster_oracle.Oracle()
        self._cluster, self._scratch, self._model, self._dice = cluster, scratch, model, random.Random(seed)
        self._folder = scratch / "files"
        self._folder.mkdir()
        self._queue, self._done = [], 0  # the edited files in the order of their ingest, and how many ended
        self._workers, self._counting = [], Lock()

    def edit(self, added, replaced):
        dice, files = self._dice, sorted(self._folder.iterdir())
        edited = [self._folder / f"file{len(files) + number}.md" for number in range(added)]
        edited += dice.sample(files, replaced)
        for path in edited:
            count, kept = KEPT_PASSAGES + dice.randint(*NEW_PASSAGES), random.Random(path.name)
            texts = (
                " ".join((kept if n < KEPT_PASSAGES else dice).choices(WORDS, k=40)) for n in range(count)
            )
            sections = (f"## Part {n}\n\n{path.stem} {text}.\n\n" for n, text in enumerate(texts))
            path.write_text("".join(sections))
        self._queue, self._done = [p.name for p in sorted(edited, key=lambda p: -p.stat().st_size)], 0
        with chunkwright.Library(self._scratch / "local.db", model=self._model) as local:
            local.ingest(self._folder, jobs=1, **OPTIONS)
        self._oracle.learn(str(self._scratch / "local.db"))

    def ingest(self, broker):
        with self._library() as library:
            report = library.ingest(self._folder, broker=broker and broker.url, observer=self, **OPTIONS)
        self.trial.expect_none("Files that failed", report.problems)

    def finished(self, outcome):
        if (file := Path(outcome.path).name) in self._queue:
            self._oracle.finish(file)
            self._done += 1

    def notice(self, message):
        _tell(message)

    @contextmanager
    def working(self, broker):
        try:
            for _ in range(WORKERS):
                self._start_worker(broker)
            for worker in self._workers:
                worker.says("Serving")
            yield
        finally:
            for worker in self._workers:
                worker.kill()
                worker.wait()
            self.trial.expect_none("Tracebacks", [w.said for w in self._workers if "Traceback" in w.said])

    def ingest_under_fire(self, broker, *, of_manager):
        blows = [lambda: self._kill_node(of_manager), lambda: self._kill_worker(broker)]
        blows = self._dice.sample([*blows, lambda: self._restart("the broker", broker)], 3)
        with ThreadPoolExecutor(CLIENTS + len(blows)) as pool:
            ended = Event()
            jobs = [pool.submit(self._keep_searching, self._dice.random(), ended) for _ in range(CLIENTS)]
            for place, blow in enumerate(blows, 1):
                jobs.append(pool.submit(self._strike, blow, place / (len(blows) + 2), ended))
            try:
                self.ingest(broker)
                self._cluster.copies(self._cluster.index)  # the clients go on while the node recovers
            finally:
                ended.set()
            for job in jobs:
                job.result()
        self._count(self._oracle.judge_store(self._cluster))
        self.trial.counts["Files compared"] += len(self._oracle.finished)

    def plant_faults(self):
        """Damages the store behind its back, to show that each check can fail."""
        client, index = self._cluster.client, self._cluster.index
        files = sorted(self._oracle.finished)[:5]
        lost, doubled, mixed, stale, turned = (
            client.search(index=index, body={"query": {"term": {"file": file}}})["hits"]["hits"]
            for file in files
        )
        client.delete(index=index, id=lost[0]["_id"])
        for copy in "ab":
            client.index(index=index, id=copy, body=doubled[0]["_source"] | {"id": copy, "ordinal": 99})
        changes = [(hit, {"revision": "earlier"}) for hit in (mixed[0], *stale)]
        for hit, change in (*changes, (turned[0], {"vector": turned[1]["_source"]["vector"]})):
            client.index(index=index, id=hit["_id"], body=hit["_source"] | change)
        client.indices.refresh(index=index)
        with self._library() as library:
            found = [*self._search(library, files, "keyword"), *self._oracle.judge_store(self._cluster)]
            # A search would itself leave out the second revision, so the check is shown what is stored.
            stored = library.chunks(mixed[0]["_source"]["doc_id"])
            found += self._oracle.judge_search(stored, files[2:3], self._oracle.finished, "keyword")
        unnoticed = [kind for kind in cluster_oracle.FAULTS if kind not in dict(found)]
        unnoticed += [file for file in files if (cluster_oracle.UNLIKE, file) not in found]
        self.trial.expect_none("Planted faults that went unnoticed", unnoticed)

    def _keep_searching(self, seed, ended):
        dice = random.Random(seed)
        with self._library() as library:
            while not ended.is_set():
                # Around the files that the workers have in hand.
                count, (mode, quote) = dice.choice(FILES_A_SEARCH), dice.choice(SEARCHES)
                files = self._queue[max(0, self._done - count // 2) :][:count]
                try:
                    faults = dict(self._search(library, files, mode, quote))
                    self._count((kind, f"{what}, by {mode}{quote}") for kind, what in faults.items())
                    self._tally("Searches")
                except chunkwright.ChunkwrightError as error:
                    self._tally(ERRORS, str(error))

    def _search(self, library, files, mode, quote=""):
        finished, query = self._oracle.finished, " ".join(Path(file).stem for file in files) + quote
        most = len(files) * (KEPT_PASSAGES + max(NEW_PASSAGES))
        hits = library.search(query, mode=mode, k=2 * most, files=None if mode == "keyword" else files)
        chunks = [chunk for hit in hits for chunk in (hit.chunk, *hit.copies)]
        return self._oracle.judge_search(chunks, files, finished, mode)

    def _strike(self, blow, share, ended):
        while self._done < share * len(self._queue):
            if ended.wait(0.05):
                return
        blow()

    def _kill_node(self, of_manager):
        manager = self._cluster.manager()
        if of_manager:
            self._restart("the managing node", manager)
        else:
            self._restart("another node", next(n for n in self._cluster.nodes if n is not manager))

    def _kill_worker(self, broker):
        worker = next(worker for worker in self._workers if worker.poll() is None)
        worker.kill()
        self._landed("a worker")
        self._start_worker(broker)

    def _restart(self, name, server):
        server.kill()
        self._landed(name)
        server.start()

    def _landed(self, name):
        self._tally(f"Kills of {name}", f"after {self._done} of {len(self._queue)} files")
        self.trial.expect_none("Kills that came too late", [name] * (self._done == len(self._queue)))
        time.sleep(DOWN_SECONDS)

    def _start_worker(self, broker):
        stores = [part for url in self._cluster.urls for part in ("--store", url)]
        flags = ["--broker", broker.url, "--model", self._model, "--mount", self._folder, "--jobs", 1]
        log = self._scratch / f"worker{len(self._workers)}.log"
        self._workers.append(Command(["worker", *stores, *flags], None, log))

    def _library(self):
        return chunkwright.Library(self._cluster.urls, model=self._model)

    def _count(self, faults):
        for kind, what in faults:
            with self._counting:
                self.trial.expect_none(kind, [what])

    def _tally(self, name, detail=None):
        with self._counting:
            self.trial.counts[name] += 1
        if detail:
            _tell(f"{name}: {detail}")


def check_faults(cluster, scratch, rounds, files, seed):
    with embedding_server() as embeddings, running_rabbitmq() as broker:
        exercise = Exercise(cluster, scratch, embeddings.model, seed)
        exercise.trial.counts.update(dict.fromkeys([*cluster_oracle.FAULTS, ERRORS], 0))
        added, replaced = files // 4, files - files // 4
        with exercise.working(broker):
            exercise.edit(replaced, 0)
            exercise.ingest(None)
            for number in range(rounds):
                exercise.edit(added, replaced)
                exercise.ingest_under_fire(broker, of_manager=number % 2 == 0)
        exercise.plant_faults()
    return exercise.trial


def _tell(message):
    print(time.strftime("%X"), message, file=sys.stderr, flush=True)
