"""How a stage offers independent pieces of one document's work to idle processes."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Share(Protocol):
    def __call__(
        self, function: Callable[[Item], Result], items: Sequence[Item], *, pages: bool = False
    ) -> list[Result]:
        """The results in order. All three kinds of value must pickle. `pages` count as progress.

        A helper keeps its copy of `function` between items, and calls its `close`, if any, at the end.
        """


def alone(function: Callable[[Item], Result], items: Sequence[Item], *, pages: bool = False) -> list[Result]:
    return [function(item) for item in items]
