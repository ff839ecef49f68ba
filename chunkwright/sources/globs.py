"""`--include` and `--exclude`: patterns as in `.gitignore`, but blind to case."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from chunkwright.model.errors import UsageError

Patterns = Sequence[str]
Matcher = Callable[[str], bool]


class Globs(NamedTuple):
    """Paths are relative to the folder that the user named."""

    included: Matcher | None
    excluded: Matcher | None

    def prunes(self, folder: str) -> bool:
        return self.excluded is not None and self.excluded(folder + os.sep)

    def admits(self, file: str) -> bool:
        wanted = self.included is None or self.included(file)
        return wanted and not (self.excluded and self.excluded(file))


EVERYTHING = Globs(None, None)


def make_globs(include: Patterns, exclude: Patterns) -> Globs:
    return Globs(_matcher(include), _matcher(exclude)) if include or exclude else EVERYTHING


def _matcher(patterns: Patterns) -> Matcher | None:
    if not patterns:
        return None
    from pathspec import GitIgnoreSpec

    lines = [pattern.lower().removeprefix("./") for pattern in patterns]
    try:
        spec = GitIgnoreSpec.from_lines(f"\\{line}" if line.startswith("#") else line for line in lines)
    except ValueError as error:
        raise UsageError(f"A pattern cannot be used: {error}") from error
    return lambda path: spec.match_file(path.lower())
