"""Hits, chunks and a store's status, laid out for a person. Only `Text` reaches Rich, never markup."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from chunkwright import Chunk, Hit, StoreStatus, cite
from chunkwright.app.terminal import counted, one_line, printable


def show_hits(hits: Sequence[Hit]) -> None:
    for rank, hit in enumerate(hits, 1):
        notes = [hit.chunk.kind, f"score {hit.score:.3f}"]
        if hit.stale:
            notes.append("stale: the file has changed, and cannot be read now")
        _show_passage(rank, hit.chunk, notes, hit.why.terms)


def show_chunks(chunks: Sequence[Chunk]) -> None:
    for number, chunk in enumerate(chunks, 1):
        notes = [chunk.kind, counted(chunk.tokens, "token"), chunk.layout]
        if chunk.images:
            notes.append(f"images {' '.join(chunk.images)}")
        _show_passage(number, chunk, notes)


def show_status(status: StoreStatus) -> None:
    totals = status.totals()
    rows = {
        "Documents": f"{totals['documents']:,} ({totals['partial']:,} partial, {totals['failed']:,} failed)",
        "Pages": f"{totals['pages']:,}",
        "Chunks": f"{totals['chunks']:,} ({totals['chunks'] - totals['vectors']:,} without vectors)",
        "Sources": ", ".join(dict.fromkeys(record.source for record in status.documents)) or "none",
    }
    if settings := status.settings:
        rows["Model"] = settings.model + (
            f" ({settings.dimensions} dimensions)" if settings.dimensions else ""
        )
        rows["Tokenizer"] = settings.tokenizer
        rows["Budget"] = f"{settings.max_tokens} tokens, with an overlap of {settings.overlap}"
    _print(*(Text.assemble((f"{label:11}", "bold"), one_line(value)) for label, value in rows.items()))
    for record in status.problems:
        label = record.status + (", stale" if record.stale else "")
        style = "red" if record.status == "failed" else "yellow"
        _print(Text.assemble((f"{label}: ", style), one_line(f"{record.path}: {record.cause}")))


def _show_passage(number: int, chunk: Chunk, notes: Sequence[str], terms: Sequence[str] = ()) -> None:
    body = Text("\n".join(f"   {line}".rstrip() for line in printable(chunk.text).split("\n")))
    if terms:
        body.highlight_words(sorted(terms, key=len, reverse=True), "bold yellow")
    heading = Text(f"{number}. {one_line(cite(chunk))}", "bold cyan")
    _print(heading, Text(f"   {one_line(' · '.join(notes))}", "dim"), body, Text())


def _print(*lines: Text) -> None:
    # The terminal wraps long lines itself, so that a passage that is copied or piped stays whole.
    Console(soft_wrap=True).print(*lines, sep="\n")
