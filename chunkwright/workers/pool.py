"""Worker processes, each steered by a thread of the parent.

A worker owns one job from start to end. Where the job has many independent items, such as pages, the
owner offers them and works through them from the front. A worker with no job to begin helps, a few
items at a time. So many small files travel nowhere, and one long file uses every worker.

A multiprocessing pool cannot tell which job killed it, and either runs the caller's script again or
forks its threads.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty
from threading import Event, Thread
from time import monotonic
from typing import Any

from chunkwright.model.cancelling import checkpoint
from chunkwright.model.options import RunOptions
from chunkwright.model.sharing import Share
from chunkwright.workers.board import Board, Finished, Offer, Progress
from chunkwright.workers.jobs import Failure, Job, Result
from chunkwright.workers.messages import Help, More, Offered, Own, Prepare
from chunkwright.workers.process import Crash, WorkerProcess

LONGEST_WAIT = 0.5  # seconds for which a caller with nothing to do is left waiting
STAYING = 2  # between runs: one for a small job, and the spare that every run starts


class Pool:
    def __init__(self, workers: int, limits: RunOptions) -> None:
        self._crew = [WorkerProcess(limits) for _ in range(workers)]
        self._parent = os.getpid()

    def close(self) -> None:
        if os.getpid() == self._parent:  # a fork must leave them to their parent
            for worker in self._crew:
                worker.dismiss()

    def rest(self) -> None:
        for place, worker in enumerate(sorted(self._crew, key=lambda worker: -worker.tasks)):
            worker.rest(stay=place < STAYING)

    def run(
        self,
        function: Callable[[Job, Share], Result],
        jobs: Sequence[Job],
        ordered: bool,
        prepare: Callable[[Job], object],
        on_pages: Callable[[Job, int, int], object],
        meanwhile: Callable[[], bool],
    ) -> Iterator[tuple[int, Result | Failure]]:
        board, first = Board(len(jobs), len(self._crew)), jobs[0]

        def carry_out(worker: WorkerProcess, task: int | tuple[Offer, range] | None) -> None:
            """Gives up the worker's turn before it reports, so that the caller's next run finds it free."""
            finished = None
            try:
                if isinstance(task, int):
                    order = Own(function, jobs[task] if task else first)
                    finished = Finished(task, _twice(partial(_own, worker, board, order)))
                elif task:
                    _help(worker, board, *task)
            finally:
                worker.turn.release()
            if finished:
                board.events.put(finished)

        def steer(worker: WorkerProcess, leads: bool) -> None:
            try:
                if leads:
                    carry_out(worker, 0)
                elif board.await_need():
                    with worker.turn:
                        # It outlasts the run, so that a spare which is still starting serves the next.
                        worker.ask(Prepare(prepare, first), Event())
                    board.joined()
                while board.await_work():
                    worker.turn.acquire()
                    carry_out(worker, board.take())
            except BaseException as error:
                board.events.put(error)

        try:
            crew = sorted(self._crew, key=lambda worker: (worker.turn.locked(), -worker.tasks))
            # A worker that has loaded what jobs need takes the first, which may be the only one.
            if led := crew[0].tasks > 0 and crew[0].turn.acquire(blocking=False):
                board.begin_first()
            for worker in crew:
                Thread(target=steer, args=(worker, led and worker is crew[0]), daemon=True).start()
            waiting: dict[int, Any] = {}
            for due in range(len(jobs)):
                while not (due in waiting if ordered else waiting):
                    waiting.update([_next_result(board, on_pages, meanwhile)])
                board.delivered()
                yield (due, waiting.pop(due)) if ordered else waiting.popitem()
        finally:
            board.close()
            for worker in self._crew:
                worker.interrupt(board.closed)


def _next_result(
    board: Board, on_pages: Callable[[Any, int, int], object], meanwhile: Callable[[], bool]
) -> Finished:
    rest_until = 0.0
    while True:
        checkpoint()
        if board.events.empty() and monotonic() >= rest_until and not meanwhile():
            rest_until = monotonic() + LONGEST_WAIT
        with suppress(Empty):
            match board.events.get(timeout=max(0, rest_until - monotonic())):
                case Progress(job, done, total):
                    on_pages(job, done, total)
                case Finished() as finished:
                    return finished
                case error:
                    raise error


def _twice(work: Callable[[], Any]) -> Any:
    """A stray kill must not cost a good file."""
    result = work()
    if isinstance(result, Crash):
        result = work()
    return Failure(*result) if isinstance(result, Crash) else result


def _own(worker: WorkerProcess, board: Board, order: Own) -> object:
    message = worker.ask(order, board.closed)
    while isinstance(message, Offered):
        offer = board.post(order.job, message)
        message = More()
        while isinstance(message, More) and (span := board.claim(offer)):
            message = worker.ask(span, board.closed)
            board.complete(offer, span, [] if isinstance(message, More) else message)
        helped = board.withdraw(offer)
        if isinstance(message, More):
            message = worker.ask(helped, board.closed)
            if isinstance(message, Failure) and isinstance(helped, Failure):
                return helped  # the owner heard the cause, but not whether it was fatal
    return message


def _help(worker: WorkerProcess, board: Board, offer: Offer, span: range) -> None:
    order = Help(offer.number, offer.function, offer.items[span.start : span.stop])
    board.complete(offer, span, _twice(partial(worker.ask, order, board.closed)))
