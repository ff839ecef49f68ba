"""Syncs again whenever the files change. It polls, since a network share sends no notice of changes."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from chunkwright.model.cancelling import pause
from chunkwright.model.errors import ChunkwrightError, UsageError
from chunkwright.model.report import Outcome, Report

IDLE_SHARE = 4  # it rests at least this many times as long as a look takes, to spare a slow share
# A sync after this long also takes up what failed for a passing reason.
LONGEST_REST = 600

Run = Callable[..., Report]
Options = dict[str, Any]


def watch(look: Callable[[], object], sync: Run, options: Options, interval: float) -> Iterator[Report]:
    """`look` gives something else once the files have changed.

    Only the first sync raises an error. Later ones report theirs, and are tried again.
    """
    return _watching(look, *_runs(sync, options, interval), interval)


def repeat(sync: Run, options: Options, interval: float) -> Iterator[Report]:
    """As `watch`, for a site, where only a sync can tell whether anything has changed."""
    return _repeating(*_runs(sync, options, interval), interval)


def _runs(sync: Run, options: Options, interval: float) -> tuple[Run, Run]:
    """The first, and the later ones."""
    if options.get("dry_run"):
        raise UsageError("--watch and --dry-run cannot be given together.")
    if not 0 < interval < math.inf:
        raise UsageError("--interval must be above 0.")
    return partial(sync, **options), partial(sync, **options | {"retry_failed": False, "observer": None})


def _watching(look: Callable[[], object], first: Run, later: Run, interval: float) -> Iterator[Report]:
    # Each look comes before its sync, so a change during the sync shows in the next.
    synced = look()
    yield first()
    last_sync, rest, failures = time.monotonic(), interval, 0
    while True:
        pause(min(LONGEST_REST / 10, 2**failures) + rest if failures else rest)
        began = time.monotonic()
        try:
            state = look()
            rest = max(interval, IDLE_SHARE * (time.monotonic() - began))
            if state == synced and began - last_sync < LONGEST_REST:
                continue
            report = later()
        except ChunkwrightError as error:
            synced, failures = None, min(failures + 1, 10)
            yield Report([Outcome.failure("", str(error))])
        else:
            synced, failures, last_sync = state, 0, time.monotonic()
            yield report


def _repeating(first: Run, later: Run, interval: float) -> Iterator[Report]:
    yield first()
    while True:
        pause(interval)
        try:
            report = later()
        except ChunkwrightError as error:
            report = Report([Outcome.failure("", str(error))])
        yield report
