"""Mistakes in setting up an adapter, caught before any work is done."""

from collections.abc import Callable, Iterable, Mapping
from inspect import signature

from chunkwright import UsageError
from chunkwright.model.where import Where
from chunkwright.model.where_syntax import WhereGiven, read_where


def reusable(value: object) -> object:
    """A generator would be spent by the first search, and pydantic takes no set for a sequence."""
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else value


def reusable_where(where: WhereGiven | Where | None) -> Where | None:
    return None if where is None else read_where(where)


def check_options(options: Mapping[str, object], function: Callable[..., object]) -> None:
    """The options are to be passed on as keyword arguments, but for `sink`, which is the adapters' own."""
    parameters = signature(function).parameters.values()
    known = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY and each.name != "sink"]
    if unknown := sorted(set(options) - set(known)):
        raise UsageError(f"There is no option {unknown[0]!r}. There are: {', '.join(known)}.")
