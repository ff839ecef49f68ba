"""Who does what next: the state that the pool's threads share."""

from dataclasses import dataclass, field
from itertools import count
from queue import SimpleQueue
from threading import Condition, Event
from time import monotonic
from typing import Any, NamedTuple

from chunkwright.workers.jobs import Failure
from chunkwright.workers.messages import Offered

# Only this many results pile up for each worker, behind a slow file or a slow caller.
LOOK_AHEAD = 16
# Long enough that asking costs little beside quick pages. Slow ones, as under OCR, go one at a time.
LONGEST_SPAN = 4
SLOW = 0.2  # seconds an item

_offer_numbers = count()  # over all runs, since a worker remembers the last offer that it helped with


class Progress(NamedTuple):
    job: Any
    done: int
    total: int


class Finished(NamedTuple):
    place: int
    result: object


@dataclass(slots=True, eq=False)
class Offer:
    number: int
    job: Any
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
        self.closed = Event()
        self._changed = Condition()

    def begin_first(self) -> None:
        """Before any thread starts: a worker that is already running has taken the first job."""
        self._begun = self._called = self._joined = 1

    def await_need(self) -> bool:
        """Whether to start another process. One spare starts at once, to be ready for the first offer."""

        def needed() -> bool:
            starting = self._called - self._joined
            return self._called <= self._job_count or starting < sum(o.unclaimed for o in self._offers)

        with self._changed:
            self._changed.wait_for(lambda: self.closed.is_set() or needed())
            self._called += 1
            return not self.closed.is_set()

    def joined(self) -> None:
        with self._changed:
            self._joined += 1

    def await_work(self) -> bool:
        """False when the run is over."""
        with self._changed:
            self._changed.wait_for(
                lambda: self.closed.is_set() or self._may_begin() or any(o.unclaimed for o in self._offers)
            )
            return not self.closed.is_set()

    def take(self) -> int | tuple[Offer, range] | None:
        """A job to own, else items to help with, or None where another worker came first."""
        with self._changed:
            if self.closed.is_set():
                return None
            if self._may_begin():
                self._begun += 1
                return self._begun - 1
            return next(((offer, self.claim(offer)) for offer in self._offers if offer.unclaimed), None)

    def _may_begin(self) -> bool:
        return self._begun < min(self._job_count, self._delivered + LOOK_AHEAD * self._workers)

    def post(self, job: object, offered: Offered) -> Offer:
        with self._changed:
            self._offers.append(Offer(next(_offer_numbers), job, *offered))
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
            self._changed.wait_for(
                lambda: self.closed.is_set() or offer.failure or offer.done == offer.claimed
            )
            return offer.failure or offer.results

    def delivered(self) -> None:
        with self._changed:
            self._delivered += 1
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self.closed.set()
            self._changed.notify_all()
