"""The command's end of the fetching process."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic

from chunkwright.model.errors import ChunkwrightError
from chunkwright.sources.site.messages import Again, Idle, Orders, Released, Visit
from chunkwright.workers.subprocesses import Subprocess

# A batch ends at whichever comes first.
MAX_VISITS, MAX_SECONDS = 200, 1.0
_ENDED = "The fetching process ended unexpectedly. What was stored is kept, and the next crawl resumes."


class Fetcher:
    """The process ends when its input does, and so with this one, however that ends."""

    def __init__(self, orders: Orders) -> None:
        self.limits_met: list[str] = []
        self._messages: SimpleQueue[Visit | Idle | ChunkwrightError] = SimpleQueue()
        ca_file = orders.bounds.site_ca_file
        trust = {"SSL_CERT_FILE": ca_file} if ca_file else {}
        serve = "chunkwright.sources.site.fetching.serving:serve"
        self._child = Subprocess.python(serve, trust, scratch=orders.spool)
        self._process = self._child.process
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()
        self._send(orders)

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

    def again(self, urls: list[str]) -> Iterator[list[Visit]]:
        self._send(Again(urls))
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
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(self._process.stdout))
        self._messages.put(ChunkwrightError(_ENDED))

    def _send(self, message: Orders | Released | Again) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the listener tells of its end
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()
