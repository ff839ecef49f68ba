"""One long task at a time, on a thread of its own, so that it outlasts the request that began it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from threading import Event, Lock, Thread

from fastapi import HTTPException
from pydantic import BaseModel

from chunkwright import ChunkwrightError, Question
from chunkwright.app.terminal import printable
from chunkwright.model.cancelling import Cancelled, checkpoint, run_until


class Underway(BaseModel):
    task: str
    stage: str = ""
    done: int = 0
    total: int = 0


class Background:
    def __init__(self) -> None:
        self.running: Underway | None = None
        self.problem: str | None = None  # why the last task failed
        self._lock, self._closing = Lock(), Event()

    def start(self, task: str, work: Callable[[], None]) -> None:
        if not self._lock.acquire(blocking=False):
            raise HTTPException(409, "An evaluation or a tuning is under way. Wait until it ends.")
        self.running, self.problem = Underway(task=task), None
        Thread(target=self._run, args=[work]).start()

    def progress(self, questions: Sequence[Question], stage: str) -> Iterator[Question]:
        for done, question in enumerate(questions):
            checkpoint()
            assert self.running
            self.running = Underway(task=self.running.task, stage=stage, done=done, total=len(questions))
            yield question

    def close(self) -> None:
        """Stops the task and waits for it, since the store is closed next."""
        self._closing.set()
        self._lock.acquire()

    def _run(self, work: Callable[[], None]) -> None:
        try:
            with suppress(Cancelled):
                run_until(self._closing, work)
        except (ChunkwrightError, OSError) as error:
            self.problem = printable(str(error))
        except Exception:
            self.problem = "It failed unexpectedly. The server's log has the cause."
            raise
        finally:
            self.running = None
            self._lock.release()
