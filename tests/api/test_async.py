import asyncio
import inspect
import threading

import pytest

from chunkwright import AsyncLibrary, Library, NotFoundError, Observer, UsageError
from tests.files import QUICK, write_text

CHARS = {"tokenizer": "chars", "jobs": 1}


class HeldEmbedder:
    """Holds each call that embeds the word "held" until it is let go."""

    def __init__(self):
        self.entered, self.go_on, self.texts = threading.Event(), threading.Event(), []

    def embed_documents(self, texts):
        if any("held" in text for text in texts):
            self.texts += texts
            self.entered.set()
            assert self.go_on.wait(60)
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        return [1.0, len(text) % 7, text.count("e")]


async def cancelled_once(event, call):
    task = asyncio.create_task(call)
    assert await asyncio.to_thread(event.wait, 60)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


def test_it_mirrors_every_call():
    def calls(kind):
        return {name: getattr(kind, name) for name in dir(kind) if not name.startswith("_")}

    def parameters(function):
        return list(inspect.signature(function).parameters)

    ours, theirs = calls(AsyncLibrary), calls(Library)
    assert {n: parameters(f) for n, f in ours.items()} == {n: parameters(f) for n, f in theirs.items()}
    assert parameters(AsyncLibrary) == parameters(Library)
    assert [name for name, call in ours.items() if not inspect.iscoroutinefunction(call)] == [
        "scoped",
        "watch",
        "watch_sites",
    ]


def test_it_gives_a_library_s_results_errors_and_scopes(store_location, tmp_path):
    async def scenario():
        async with AsyncLibrary(store_location, data=tmp_path / "data") as library:
            await library.add(b"Gulls nest here.", name="0.txt", id="0", meta={"tenant": "b"}, **QUICK)
            view = library.scoped({"tenant": "a"})
            adding = (view.add(f"Gulls {n}.".encode(), name="a.txt", id=str(n), **QUICK) for n in (1, 2))
            await asyncio.gather(*adding)
            await view.close()
            hits = await view.search("gulls", mode="keyword")
            assert hits == library.library.search("gulls", mode="keyword", where={"tenant": "a"})
            assert {hit.chunk.doc_id for hit in hits} == {"1", "2"}
            with pytest.raises(NotFoundError):
                await view.read("0")
            with pytest.raises(UsageError, match="whole store"):
                await view.ingest(tmp_path)

    asyncio.run(scenario())


def test_a_cancelled_ingest_stops_and_the_next_one_finishes_it(tmp_path):
    embedder = HeldEmbedder()
    sections = "".join(
        f"# Part {n}\n\nThe held gull number {n} {'sits on the pier ' * 4}.\n\n" for n in range(300)
    )
    path = write_text(tmp_path / "docs" / "gulls.md", sections)

    async def scenario():
        async with AsyncLibrary(tmp_path / "store.db", embedder=embedder) as library:
            await library.add(b"An old gull.", name="old.txt", **CHARS)
            await cancelled_once(embedder.entered, library.ingest(path, **CHARS))
            assert await library.search("gull")  # the loop and the reads go on meanwhile
            embedder.go_on.set()
            await library.close()
            assert len(embedder.texts) < 300
            assert [each.file for each in await library.documents()] == ["old.txt"]
            assert (await library.ingest(path, **CHARS)).ok
            assert (await library.status()).totals()["vectors"] == 301

    asyncio.run(scenario())


def test_an_add_that_is_cancelled_before_its_write_changes_nothing(tmp_path):
    parsed, go_on = threading.Event(), threading.Event()

    class Holding(Observer):
        def timed(self, path, stage, seconds):
            parsed.set()
            assert go_on.wait(60)

    async def scenario():
        async with AsyncLibrary(tmp_path / "store.db") as library:
            await library.add(b"Old words.", name="a.txt", id="a", **QUICK)
            await cancelled_once(
                parsed, library.add(b"New.", name="a.txt", id="a", observer=Holding(), **QUICK)
            )
            later = asyncio.create_task(library.update_meta("a", {"year": 2025}))
            assert not (await asyncio.wait([later], timeout=0.1))[0]
            go_on.set()
            await later
            assert [chunk.text for chunk in await library.chunks("a")] == ["Old words."]

    asyncio.run(scenario())


def test_a_watch_yields_reports_and_ends_when_cancelled(tmp_path):
    write_text(tmp_path / "docs" / "a.txt", "Apples.")
    synced = threading.Event()

    async def follow(library):
        async for report in library.watch(tmp_path / "docs", interval=3600, **QUICK):
            assert [outcome.action for outcome in report.outcomes] == ["added"]
            threading.Timer(0.1, synced.set).start()

    async def scenario():
        async with AsyncLibrary(tmp_path / "store.db") as library:
            await cancelled_once(synced, follow(library))

    asyncio.run(scenario())  # closing would otherwise wait out the hour
