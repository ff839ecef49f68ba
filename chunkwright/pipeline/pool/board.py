"""Who does what next: the state that the pool's threads share."""

from dataclasses import dataclass, field
from itertools import count
from queue import SimpleQueue
from threading import Condition
from time import monotonic
from typing import NamedTuple

from chunkwright.pipeline.pool.messages import Offered
from chunkwright.pipeline.workers import Failure

# Results come in order, so a slow file lets only this many finished ones pile up for each worker.
LOOK_AHEAD = 16
# Long enough that asking costs little beside quick pages. Slow ones, as under OCR, go one at a time.
LONGEST_SPAN = 4
SLOW = 0.2  # seconds an item


class Progress(NamedTuple):
    job: int
    done: int
    total: int


class Finished(NamedTuple):
    job: int
    result: object


@dataclass(slots=True, eq=False)
class Offer:
    number: int
    job: int
    function: bytes
    items: list[bytes]
    pages: bool
    claimed: int = 0
    done: int = 0
    results: dict[int, bytes] = field(default_factory=dict)  # of the items that helpers did
    failure: Failure | None = None
    posted: float = field(default_factory=monotonic)

    @property
    def unclaimed(self) -> int:
        return 0 if self.failure else len(self.items) - self.claimed


class Board:
    def __init__(self, job_count: int, workers: int) -> None:
        self.events: SimpleQueue[Progress | Finished | BaseException] = SimpleQueue()
        self._job_count, self._workers = job_count, workers
        self._begun = self._delivered = 0
        self._called = self._joined = 0
        self._offers: list[Offer] = []
        self._offer_numbers = count()
        self._closed = False
        self._changed = Condition()

    def await_need(self) -> bool:
        """Whether to start another process. One spare starts at once, to be ready for the first offer."""

        def needed() -> bool:
            starting = self._called - self._joined
            return self._called <= self._job_count or starting < sum(o.unclaimed for o in self._offers)

        with self._changed:
            self._changed.wait_for(lambda: self._closed or needed())
            self._called += 1
            return not self._closed

    def joined(self) -> None:
        with self._changed:
            self._joined += 1

    def take(self) -> int | tuple[Offer, range] | None:
        """A job to own, else items to help with, or None when the run is over."""
        with self._changed:
            while not self._closed:
                if self._begun < min(self._job_count, self._delivered + LOOK_AHEAD * self._workers):
                    self._begun += 1
                    return self._begun - 1
                for offer in self._offers:
                    if span := self.claim(offer):
                        return offer, span
                self._changed.wait()
            return None

    def post(self, job: int, offered: Offered) -> Offer:
        with self._changed:
            self._offers.append(Offer(next(self._offer_numbers), job, *offered))
            self._changed.notify_all()
            return self._offers[-1]

    def claim(self, offer: Offer) -> range:
        """Spans shrink toward the end, so that the workers finish together."""
        with self._changed:
            quick = monotonic() - offer.posted < SLOW * offer.done / self._workers
            length = min(
                offer.unclaimed, LONGEST_SPAN if quick else 1, 1 + offer.unclaimed // (4 * self._workers)
            )
            offer.claimed += length
            return range(offer.claimed - length, offer.claimed)

    def complete(self, offer: Offer, span: range, reply: list[bytes] | Failure) -> None:
        with self._changed:
            offer.done += len(span)
            if isinstance(reply, Failure):
                offer.failure = offer.failure or reply
            else:
                offer.results.update(zip(span, reply, strict=False))
            if offer.pages and not offer.failure:
                self.events.put(Progress(offer.job, offer.done, len(offer.items)))
            if not offer.unclaimed:
                self._changed.notify_all()

    def withdraw(self, offer: Offer) -> dict[int, bytes] | Failure:
        """Waits for the helpers that are still at work."""
        with self._changed:
            self._offers.remove(offer)
            self._changed.wait_for(lambda: self._closed or offer.failure or offer.done == offer.claimed)
            return offer.failure or offer.results

    def finish(self, job: int, result: object) -> None:
        self.events.put(Finished(job, result))

    def delivered(self) -> None:
        with self._changed:
            self._delivered += 1
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
