"""Worker processes, each steered by a thread of the parent.

A worker owns one job from start to end. Where the job has many independent items, such as pages, the
owner offers them and works through them from the front. A worker with no job to begin helps, a few
items at a time. So many small files travel nowhere, and one long file uses every worker.

A multiprocessing pool cannot tell which job killed it, and either runs the caller's script again or
forks its threads.
"""

from collections.abc import Callable, Iterator, Sequence
from threading import Thread
from typing import Any

from chunkwright.model.sharing import Share
from chunkwright.pipeline.pool.board import Board, Finished, Offer, Progress
from chunkwright.pipeline.pool.messages import Help, More, Offered, Own, Prepare
from chunkwright.pipeline.pool.process import WorkerProcess
from chunkwright.pipeline.workers import Failure, Job, Limits, Result


def run_in_pool(
    function: Callable[[Job, Share], Result],
    jobs: Sequence[Job],
    workers: int,
    limits: Limits,
    prepare: Callable[[], object],
    on_pages: Callable[[Job, int, int], object],
) -> Iterator[Result | Failure]:
    if not jobs:
        return
    board = Board(len(jobs), workers)
    crew = [WorkerProcess(limits) for _ in range(workers)]

    def steer(worker: WorkerProcess) -> None:
        try:
            if board.await_need():
                worker.ask(Prepare(prepare))
                board.joined()
            while (task := board.take()) is not None:
                if isinstance(task, int):
                    board.finish(task, _own(worker, board, task, Own(function, jobs[task])))
                else:
                    _help(worker, board, *task)
        except BaseException as error:
            board.events.put(error)

    threads = [Thread(target=steer, args=(worker,), daemon=True) for worker in crew]
    try:
        for thread in threads:
            thread.start()
        yield from _in_order(board, jobs, on_pages)
    finally:
        board.close()
        for worker in crew:
            worker.dismiss()
        for thread, worker in zip(threads, crew, strict=True):
            if thread.ident:
                thread.join()
            worker.reap()


def _own(worker: WorkerProcess, board: Board, job: int, order: Own) -> object:
    message = worker.ask(order)
    while isinstance(message, Offered):
        offer = board.post(job, message)
        message = More()
        while isinstance(message, More) and (span := board.claim(offer)):
            message = worker.ask(span)
            board.complete(offer, span, [] if isinstance(message, More) else message)
        helped = board.withdraw(offer)
        if isinstance(message, More):
            message = worker.ask(helped)
    return message


def _help(worker: WorkerProcess, board: Board, offer: Offer, span: range) -> None:
    items = offer.items[span.start : span.stop]
    board.complete(offer, span, worker.ask(Help(offer.number, offer.function, items)))


def _in_order(
    board: Board, jobs: Sequence[Job], on_pages: Callable[[Job, int, int], object]
) -> Iterator[Any]:
    finished: dict[int, object] = {}
    for job in range(len(jobs)):
        while job not in finished:
            match board.events.get():
                case Progress(index, done, total):
                    on_pages(jobs[index], done, total)
                case Finished(index, result):
                    finished[index] = result
                case BaseException() as error:
                    raise error
        board.delivered()
        yield finished.pop(job)
