"""What a run shows on standard error: each problem as it happens, and a summary."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from chunkwright import Observer, Outcome, Report
from chunkwright.app.terminal import counted, one_line, say


class ProblemLog(Observer):
    def finished(self, outcome: Outcome) -> None:
        if outcome.status != "ok":
            kept = " (its last good chunks stay, marked stale)" if outcome.stale else ""
            say(one_line(f"{outcome.status}: {outcome.path}: {outcome.cause}{kept}"))


@contextmanager
def watching(verb: str, *, bars: bool = True) -> Iterator[Observer]:
    """Rich is imported only for a terminal: a script that converts one file should not wait for it."""
    if bars and sys.stderr.isatty():
        from chunkwright.app.bars import progress_bars

        with progress_bars(verb) as observer:
            yield observer
    else:
        yield ProblemLog()


def summary(report: Report) -> str:
    actions = Counter(outcome.action for outcome in report.outcomes if outcome.action != "none")
    problems = Counter(outcome.status for outcome in report.problems)
    parts = [f"{count:,} {word}" for word, count in (*actions.items(), *problems.items())]
    if report.skipped:
        parts.append(f"{report.skipped:,} skipped (hidden, or of an unknown kind)")
    chunks = sum(outcome.chunk_count for outcome in report.outcomes)
    return f"Files: {', '.join(parts) or 'none found'}." + (f" {counted(chunks, 'chunk')}." if chunks else "")
