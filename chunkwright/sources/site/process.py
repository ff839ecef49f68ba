"""The process that a crawl runs in, and the command's end of it.

There it neither waits for the command's parsing, writing and embedding, nor holds them up.
"""

import asyncio
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import IO, Any, NamedTuple

from chunkwright.model.errors import ChunkwrightError
from chunkwright.sources.site.state import CrawlPlan, Visit
from chunkwright.workers.subprocesses import Subprocess, reply_stream

# No request begins while this much waits for the command.
MAX_WAITING_VISITS, MAX_WAITING_BYTES = 600, 200_000_000
# A batch ends at whichever comes first.
MAX_VISITS, MAX_SECONDS = 200, 1.0
_ENDED = "The fetching process ended unexpectedly. What was stored is kept, and the next crawl resumes."


class Released(NamedTuple):
    """These visits have been dealt with, so there is room for more."""

    visits: int
    size: int


class Refetch(NamedTuple):
    """Fetch these in full, and follow nothing."""

    urls: list[str]


class Idle(NamedTuple):
    """There is nothing left to fetch."""

    limits_met: list[str]


class CrawlProcess:
    """It ends with this one, however that ends, and its spool is then deleted."""

    def __init__(self, plan: CrawlPlan) -> None:
        self.limits_met: list[str] = []
        self._messages: SimpleQueue[Visit | Idle | ChunkwrightError] = SimpleQueue()
        self._child = Subprocess.python(f"{__name__}:serve", {}, scratch=plan.spool)
        self._process = self._child.process
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()
        self._send(plan)

    def batches(self, meanwhile: Callable[[], bool]) -> Iterator[list[Visit]]:
        """Until nothing is left to fetch. A batch's files are deleted when the next is asked for.

        `meanwhile` is called while there is nothing to do, for as long as it returns True.
        """
        idle = False
        while not idle:
            while self._messages.empty() and meanwhile():
                pass
            batch, idle = self._gather()
            yield batch
            for file in (Path(visit.path) for visit in batch if visit.path):
                file.unlink()
                if file.parent.name.isdigit():  # made so that the file could have its own name
                    file.parent.rmdir()
            self._send(Released(len(batch), sum(visit.size for visit in batch)))

    def refetch(self, urls: list[str]) -> Iterator[list[Visit]]:
        self._send(Refetch(urls))
        return self.batches(lambda: False)

    def close(self) -> None:
        self._child.kill()
        self._listener.join()
        self._child.close()

    def _gather(self) -> tuple[list[Visit], bool]:
        batch: list[Visit] = []
        due = None
        with suppress(Empty):
            while len(batch) < MAX_VISITS:
                message = self._messages.get(timeout=due and max(0, due - monotonic()))
                if isinstance(message, ChunkwrightError):
                    raise message
                if isinstance(message, Idle):
                    self.limits_met = message.limits_met
                    return batch, True
                batch.append(message)
                due = due or monotonic() + MAX_SECONDS
        return batch, False

    def _listen(self) -> None:
        assert self._process.stdout
        for message in _received(self._process.stdout):
            self._messages.put(message)
        self._messages.put(ChunkwrightError(_ENDED))

    def _send(self, message: CrawlPlan | Released | Refetch) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the listener tells of its end
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()


class _Command:
    """The command, as the crawl's process sees it."""

    def __init__(self) -> None:
        self.refetches: asyncio.Queue[Refetch] = asyncio.Queue()
        self._replies = reply_stream()
        self._visits = self._bytes = 0
        self._released = asyncio.Event()

    def listen(self, messages: Iterator[Released | Refetch], loop: asyncio.AbstractEventLoop) -> None:
        for message in messages:
            loop.call_soon_threadsafe(self._obey, message)
        os._exit(1)

    async def room(self) -> None:
        while self._visits >= MAX_WAITING_VISITS or self._bytes >= MAX_WAITING_BYTES:
            self._released.clear()
            await self._released.wait()

    def tell(self, message: Visit | Idle | ChunkwrightError) -> None:
        if isinstance(message, Visit):
            self._visits += 1
            self._bytes += message.size
        try:
            self._replies.write(pickle.dumps(message))
            self._replies.flush()
        except BrokenPipeError:
            os._exit(1)

    def _obey(self, message: Released | Refetch) -> None:
        if isinstance(message, Refetch):
            self.refetches.put_nowait(message)
        else:
            self._visits -= message.visits
            self._bytes -= message.size
            self._released.set()


def serve() -> None:
    messages = _received(sys.stdin.buffer)
    if plan := next(messages, None):
        asyncio.run(_crawl(plan, messages))


async def _crawl(plan: CrawlPlan, messages: Iterator[Released | Refetch]) -> None:
    command = _Command()
    Thread(target=command.listen, args=(messages, asyncio.get_running_loop()), daemon=True).start()
    try:
        from chunkwright.sources.site.crawler import Crawler  # the command has no use for its libraries

        crawler = Crawler(plan, command.tell, command.room)
        await crawler.crawl()
        while True:
            command.tell(Idle(crawler.limits_met()))
            await crawler.refetch((await command.refetches.get()).urls)
    except* Exception as errors:  # such as a full disk
        cause = traceback.format_exception_only(errors.exceptions[0])[-1].strip()
        command.tell(ChunkwrightError(f"Fetching stopped, and the next crawl resumes: {cause}"))
    os._exit(1)  # the listener holds the input, for which an ordinary exit would wait


def _received(stream: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)
