"""Starts Scrapy, and carries messages between the crawl and the parent."""

import asyncio
import logging
import os
import pickle
import shutil
import sys
import traceback
from collections.abc import AsyncIterator
from contextlib import suppress
from threading import Thread
from typing import Any, NoReturn

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerRunner

from chunkwright.model.errors import ChunkwrightError
from chunkwright.sources.site.fetching.downloads import Downloads, scrapy_settings
from chunkwright.sources.site.fetching.walking import Walker
from chunkwright.sources.site.messages import Again, Idle, Orders, Released, Visit
from chunkwright.workers.subprocesses import reply_stream

# No request begins while this much waits for the parent.
MAX_WAITING_VISITS, MAX_WAITING_BYTES = 600, 200_000_000


class Parent:
    def __init__(self) -> None:
        self._replies = reply_stream()
        self.orders: Orders = pickle.load(sys.stdin.buffer)
        self.requests: asyncio.Queue[Again] = asyncio.Queue()
        self._visits = self._bytes = 0
        self._released = asyncio.Event()

    def listen(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                loop.call_soon_threadsafe(self._obey, pickle.load(sys.stdin.buffer))
        loop.call_soon_threadsafe(self._orphaned)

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
            self._orphaned()

    def _obey(self, message: Released | Again) -> None:
        if isinstance(message, Again):
            self.requests.put_nowait(message)
        else:
            self._visits -= message.visits
            self._bytes -= message.size
            self._released.set()

    def _orphaned(self) -> NoReturn:
        shutil.rmtree(self.orders.spool, ignore_errors=True)
        os._exit(1)


class SiteSpider(Spider):
    name = "chunkwright"
    parent: Parent

    async def start(self) -> AsyncIterator[Any]:
        """It never ends of itself, and gives Scrapy's scheduler nothing: the frontier does that job."""
        parent = self.parent
        try:
            walker = Walker(parent.orders, Downloads(self.crawler, parent.orders), parent.tell, parent.room)
            await walker.crawl()
            while True:
                parent.tell(Idle(walker.limits_met()))
                await walker.again((await parent.requests.get()).urls)
        except* Exception as errors:  # such as a full disk
            cause = traceback.format_exception_only(errors.exceptions[0])[-1].strip()
            parent.tell(ChunkwrightError(f"Fetching stopped, and the next crawl resumes: {cause}"))
        return
        yield


def serve() -> None:
    logging.disable()  # every fault reaches the parent as a cause
    with suppress(EOFError):
        asyncio.run(_run(Parent()))


async def _run(parent: Parent) -> None:
    Thread(target=parent.listen, args=(asyncio.get_running_loop(),), daemon=True).start()
    try:
        await AsyncCrawlerRunner(scrapy_settings(parent.orders.bounds)).crawl(SiteSpider, parent=parent)
    except Exception as error:
        parent.tell(ChunkwrightError(f"Scrapy cannot start: {error}"))
    os._exit(1)  # the listener holds the input, for which an ordinary exit would wait
