"""A job's end: its result, or the failure that costs only that job."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from chunkwright.model.errors import EmptyError, ReadError, UsageError

Job = TypeVar("Job")
Result = TypeVar("Result")


class Failure(NamedTuple):
    cause: str
    fatal: bool = False  # the job hung, crashed or outgrew its worker
    empty: bool = False  # its file is sound, and has nothing to read


def attempt(function: Callable[..., Result], *arguments: object) -> Result | Failure:
    try:
        return function(*arguments)
    except UsageError:
        raise
    except MemoryError:
        return Failure("too large: reading it ran out of memory", fatal=True)
    except (ReadError, OSError) as error:
        return Failure(str(error), empty=isinstance(error, EmptyError))
    except Exception as error:  # a fault in a parser must not cost the other files
        return Failure(f"unexpected {type(error).__name__}: {error}")
