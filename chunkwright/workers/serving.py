"""The inside of a worker process."""

import os
import pickle
import sys
from collections.abc import Callable, Sequence
from typing import Any

from chunkwright.model.errors import ReadError, UsageError
from chunkwright.workers.jobs import Failure, Result, attempt
from chunkwright.workers.messages import Help, More, Offered, Own, Prepare
from chunkwright.workers.subprocesses import reply_stream


def serve() -> None:
    worker = _Worker()
    message = worker.receive()
    while True:
        try:
            reply = attempt(worker.obey, message)
        except UsageError as error:
            reply = error
        message = worker.exchange(reply)


class _Worker:
    def __init__(self) -> None:
        self._replies = reply_stream()
        self._helped: dict[int, Callable[[Any], object]] = {}  # the latest offer's function, kept open

    def obey(self, message: Prepare | Own | Help) -> object:
        if isinstance(message, Help):
            if message.offer not in self._helped:
                self._stop_helping()
                self._helped[message.offer] = pickle.loads(message.function)
            function = self._helped[message.offer]
            return [pickle.dumps(function(pickle.loads(item))) for item in message.items]
        self._stop_helping()
        if isinstance(message, Own):
            return message.function(message.job, self._share)
        message.function(message.job)
        return None

    def _share(
        self, function: Callable[[Any], Result], items: Sequence[Any], *, pages: bool = False
    ) -> list[Result]:
        if len(items) < 2:
            return [function(item) for item in items]
        own: dict[int, Result] = {}
        answer = self.exchange(Offered(pickle.dumps(function), list(map(pickle.dumps, items)), pages))
        while isinstance(answer, range):
            own.update((index, function(items[index])) for index in answer)
            answer = self.exchange(More())
        if isinstance(answer, Failure):
            raise ReadError(answer.cause)
        return [own[i] if i in own else pickle.loads(answer.pop(i)) for i in range(len(items))]

    def _stop_helping(self) -> None:
        if self._helped and (close := getattr(self._helped.popitem()[1], "close", None)):
            close()

    def exchange(self, reply: object) -> Any:
        try:
            pickle.dump(reply, self._replies)
            self._replies.flush()
        except BrokenPipeError:
            os._exit(0)
        return self.receive()

    def receive(self) -> Any:
        """The process ends when its parent does, however that ends."""
        try:
            return pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):  # the second where it was killed in mid-message
            os._exit(0)
