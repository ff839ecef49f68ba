"""Gives a public function its keywords, from the options' declarations."""

from collections.abc import Callable, Sequence
from inspect import Parameter, signature
from pathlib import Path
from typing import Any, TypeVar

from chunkwright.model.declaration import Declared, Request
from chunkwright.model.errors import UsageError
from chunkwright.model.options import ONE_TITLE, RunOptions
from chunkwright.model.paths import PathLike
from chunkwright.workers.runner import Workers

Function = TypeVar("Function", bound=Callable[..., Any])


def takes(options: Declared) -> Callable[[Function], Function]:
    """`help` and `inspect.signature` show these in place of `**options`. None leaves one as it is."""

    def describe(function: Function) -> Function:
        own = signature(function)
        plain = [each for each in own.parameters.values() if each.kind is not Parameter.VAR_KEYWORD]
        keywords = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in options]
        function.__signature__ = own.replace(parameters=plain + keywords)  # type: ignore[attr-defined]
        return function

    return describe


def check_title(request: Request, paths: Sequence[PathLike]) -> None:
    if request.given.get("title") and (len(paths) != 1 or Path(paths[0]).expanduser().is_dir()):
        raise UsageError(ONE_TITLE)


def local_workers(request: Request) -> Workers:
    """One job runs in this process, unless the caller asks for a limit."""
    return Workers(
        request.of(RunOptions), in_process=request.given.keys().isdisjoint(("timeout", "max_memory"))
    )
