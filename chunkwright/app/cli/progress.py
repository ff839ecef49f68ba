"""What a run shows on standard error: each problem as it happens, and a summary at its end."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import NoReturn

from chunkwright import Observer, Outcome, Report
from chunkwright.app.terminal import counted, one_line, say

EXIT_PROBLEMS = 1


class ProblemLog(Observer):
    def notice(self, message: str) -> None:
        say(one_line(message))

    def finished(self, outcome: Outcome) -> None:
        if outcome.status not in ("ok", "skipped"):
            kept = " (its last good chunks stay, marked stale)" if outcome.stale else ""
            say(one_line(": ".join(filter(None, (outcome.status, outcome.path, outcome.cause))) + kept))


@contextmanager
def watching(verb: str, *, bars: bool = True) -> Iterator[Observer]:
    """Rich is imported only for a terminal: a script that converts one file should not wait for it."""
    if bars and sys.stderr.isatty():
        from chunkwright.app.cli.bars import progress_bars

        with progress_bars(verb, ProblemLog()) as observer:
            yield observer
    else:
        yield ProblemLog()


def summary(report: Report) -> str:
    actions, failures = Counter(map(attrgetter("action"), report.outcomes)), report.problems
    del actions["none"]
    problems = Counter(outcome.status for outcome in failures)
    parts = [f"{count:,} {word}" for word, count in (*actions.items(), *problems.items())]
    if skipped := report.skipped + sum(outcome.status == "skipped" for outcome in report.outcomes):
        parts.append(f"{skipped:,} skipped (hidden, excluded or of an unknown kind)")
    chunks = sum(map(attrgetter("chunk_count"), report.outcomes))
    sentences = [f"Files: {', '.join(parts) or 'none found'}."]
    if chunks:
        sentences.append(f"{counted(chunks, 'chunk')}.")
    if copies := len(list(filter(attrgetter("copy_of"), report.outcomes))):
        sentences.append(f"{copies:,} moved or copied, and so not parsed.")
    if hiding := sum(map(attrgetter("hidden_cells"), report.outcomes)):
        sentences.append(
            f"{counted(hiding, 'file')} had hidden rows, columns or sheets, which were left out."
        )
    if fatal := sum(outcome.fatal for outcome in failures):
        sentences.append(f"{fatal:,} hung or crashed a worker; --retry-failed tries again.")
    return " ".join(sentences)


def finish(report: Report) -> NoReturn:
    say(summary(report))
    sys.exit(0 if report.ok else EXIT_PROBLEMS)
