"""Hits, chunks, a store's status and scores, laid out for a person. Rich gets `Text`, never markup."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from chunkwright import Account, Chunk, Comparison, Evaluation, Hit, StoreStatus, Sweep, cite
from chunkwright.app.terminal import counted, one_line, printable

PENDING_LISTED = 10  # after --no-vectors, every document is pending
_HEADINGS = ("Recall", "nDCG@10", "MRR@10")
_WORSE_SHOWN = 10
_COPIES_SHOWN = 3


def show_hits(hits: Sequence[Hit]) -> None:
    for rank, hit in enumerate(hits, 1):
        notes = [hit.chunk.kind, f"score {hit.score:.3f}"]
        ranks = {"keyword": hit.why.keyword_rank, "vector": hit.why.vector_rank}
        notes += [f"{mode} rank {place}" for mode, place in ranks.items() if place]
        if hit.why.fields:
            notes.append(f"words in {' + '.join(hit.why.fields)}")
        if hit.stale:
            notes.append("stale: the file has changed, and cannot be read now")
        if hit.copies:
            more = f" and {len(hit.copies) - _COPIES_SHOWN:,} more" if hit.copies[_COPIES_SHOWN:] else ""
            notes.append(f"also in {'; '.join(map(cite, hit.copies[:_COPIES_SHOWN]))}{more}")
        _show_passage(rank, hit.chunk, notes, hit.why.terms)


def show_chunks(picks: Sequence[tuple[Chunk, Sequence[str]]]) -> None:
    for number, (chunk, reasons) in enumerate(picks, 1):
        notes = [chunk.kind, counted(chunk.tokens, "token"), chunk.layout]
        if chunk.ocr is not None:
            notes.append(f"OCR {chunk.ocr:.2f}")
        if chunk.images:
            notes.append(f"images {' '.join(chunk.images)}")
        if reasons:
            notes.append(f"doubtful: {', '.join(reasons)}")
        _show_passage(number, chunk, notes)


def show_status(status: StoreStatus) -> None:
    totals = status.totals()
    rows = {
        "Documents": f"{totals['documents']:,} ({totals['partial']:,} partial, {totals['failed']:,} failed)",
        "Pages": f"{totals['pages']:,} ({totals['recognised']:,} read by OCR)",
        "Chunks": f"{totals['chunks']:,} ({totals['pending']:,} without vectors)",
        "Characters": _account_line(status.account),
        "Sources": ", ".join(dict.fromkeys(record.source for record in status.documents)) or "none",
    }
    if settings := status.settings:
        rows["Model"] = settings.model + (
            f" ({settings.dimensions} dimensions)" if settings.dimensions else ""
        )
        rows["Tokenizer"] = settings.tokenizer
        rows["Tables"] = settings.tables
        rows["Comments"] = "searchable" if settings.comments else "set aside"
        rows["Budget"] = f"{settings.max_tokens} tokens, with an overlap of {settings.overlap}"
    if status.tuned_on:
        rows["Tuned on"] = counted(len(status.tuned_on), "question")
    _print(*(Text.assemble((f"{label:11}", "bold"), one_line(value)) for label, value in rows.items()))
    for record in status.documents:
        reasons = Counter(
            page.reason for page in record.page_decisions if page.recognised or page.is_unchecked
        )
        if line := "; ".join(f"{counted(count, 'page')}: {reason}" for reason, count in reasons.items()):
            _print(Text.assemble(("OCR: ", "cyan"), one_line(f"{record.path}: {line}")))
    _show_pending(status)
    for record in status.problems:
        label = record.status + (", stale" if record.stale else "")
        style = "red" if record.status == "failed" else "yellow"
        _print(Text.assemble((f"{label}: ", style), one_line(f"{record.path}: {record.cause}")))
    for record in status.documents:
        if record.account.unaccounted:
            line = one_line(f"{record.path}: {_account_line(record.account)}")
            _print(Text.assemble(("unbalanced: ", "yellow"), line))


def _show_pending(status: StoreStatus) -> None:
    pending = status.pending
    lines = [
        f"{each.path}: {each.chunk_count - each.vector_count:,} of {counted(each.chunk_count, 'chunk')}"
        for each in pending[:PENDING_LISTED]
    ]
    if len(pending) > PENDING_LISTED:
        lines.append(f"and {counted(len(pending) - PENDING_LISTED, 'other document')}")
    for line in lines:
        _print(Text.assemble(("vectors pending: ", "cyan"), one_line(line)))


def _account_line(account: Account) -> str:
    reasons = sorted(account.set_aside.items(), key=lambda item: -item[1])
    set_aside = sum(account.set_aside.values())
    line = f"{account.read:,} read: {account.in_chunks:,} in chunks, {set_aside:,} set aside"
    if reasons:
        line += f" ({', '.join(f'{reason} {count:,}' for reason, count in reasons)})"
    if account.unaccounted:
        line += f", {abs(account.unaccounted):,} {'lost' if account.unaccounted > 0 else 'extra'}"
    return line


def _show_passage(number: int, chunk: Chunk, notes: Sequence[str], terms: Sequence[str] = ()) -> None:
    body = Text("\n".join(f"   {line}".rstrip() for line in printable(chunk.text).split("\n")))
    if terms:
        body.highlight_words(sorted(terms, key=len, reverse=True), "bold yellow")
    heading = Text(f"{number}. {one_line(cite(chunk))}", "bold cyan")
    _print(heading, Text(f"   {one_line(' · '.join(notes))}", "dim"), body, Text())


def _print(*lines: Text) -> None:
    # The terminal wraps long lines itself, so that a passage that is copied or piped stays whole.
    Console(soft_wrap=True).print(*lines, sep="\n")


def show_scores(result: Evaluation | Comparison) -> None:
    if isinstance(result, Evaluation):
        _show_evaluation(result)
        return
    _show_evaluation(result.evaluation)
    if result.baseline is not result.evaluation:
        _line()
        _show_evaluation(result.baseline, "Baseline ")
    _show_changes(result)


def _show_evaluation(evaluation: Evaluation, role: str = "") -> None:
    count = counted(len(evaluation.main.answers), "question")
    if by_model := sum(answer.question.model_labelled for answer in evaluation.main.answers):
        count += f" ({by_model:,} model-labelled)"
    _line(f"{role}{evaluation.name}: {count}, with 95% confidence intervals", "bold cyan")
    rows = [
        [
            mode,
            *(f"{mean:.3f} ({low:.2f}-{high:.2f})" for mean, low, high in run.scores.values()),
            *(f"{time:.1f}" for time in run.latency_ms.values()),
        ]
        for mode, run in evaluation.runs.items()
    ]
    _show_table(["Mode", *_HEADINGS, "Median ms", "p95 ms"], rows)


def _show_changes(comparison: Comparison) -> None:
    _line()
    _line("Change from the baseline", "bold cyan")
    rows = [
        [
            " against ".join(dict.fromkeys([mode, contrast.baseline_mode]))
            if heading == _HEADINGS[0]
            else "",
            heading,
            f"{change.mean:+.3f} ({change.low:+.3f} to {change.high:+.3f})",
            contrast.verdict(name),
        ]
        for mode, contrast in comparison.contrasts.items()
        for heading, (name, change) in zip(_HEADINGS, contrast.differences.items(), strict=True)
    ]
    _show_table(["Mode", "Metric", "Change", "Verdict"], rows)
    main = comparison.main
    _line()
    better = counted(len(main.better), "question")
    _line(f"In {main.mode} search, {better} got better and {len(main.worse):,} got worse", "bold cyan")
    for before, after in main.worse[:_WORSE_SHOWN]:
        _line(f"{after.question.id}: {after.question.query}")
        scores = zip(_HEADINGS, before.scores.values(), after.scores.values(), strict=True)
        _line("   " + ", ".join(f"{name} {old:.2f} to {new:.2f}" for name, old, new in scores), "dim")
    if rest := main.worse[_WORSE_SHOWN:]:
        _line(f"{len(rest):,} more got worse. --json lists them all.")


def show_sweep(sweep: Sweep) -> None:
    count = counted(len(sweep.baseline.run.answers), "question")
    _line(f"{count}, with 95% confidence intervals for each row alone", "bold cyan")
    rows = [sweep.cells(row) for row in (sweep.baseline, *sweep.rows)]
    _show_table(list(rows[0]), [list(row.values()) for row in rows])
    _line()
    _line(sweep.conclusion)
    if sweep.winner:
        _line("To apply it:")
        _line(sweep.winner.command, "bold")


def _show_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Rich's tables would cut the numbers short in a narrow terminal or a CI log."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        _line("  ".join(map(str.ljust, row, widths)).rstrip(), "bold" if row is header else "")


def _line(line: str = "", style: str = "") -> None:
    _print(Text(one_line(line), style))
