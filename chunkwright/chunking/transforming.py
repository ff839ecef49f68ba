"""The caller's `transform`, applied so that what it removes from a chunk's text is gone from all of it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cache, partial
from pathlib import PurePosixPath
from typing import NamedTuple

from chunkwright.chunking.budget import Budget, TokenCounter
from chunkwright.chunking.chunker import Chunked, own_title
from chunkwright.chunking.edits import edited_table, edited_whole, removals, shared_start, trial
from chunkwright.chunking.identity import name_title, relabelled
from chunkwright.chunking.rebuilding import REMOVED, Kept, rebuilt_document
from chunkwright.chunking.seams import Seams
from chunkwright.chunking.secrets import with_whole_secrets
from chunkwright.chunking.sections import PositionedBlock
from chunkwright.chunking.splitter import MarkedText, fitting_end
from chunkwright.chunking.tables import table_drafts
from chunkwright.chunking.whole_table import around_table, tables_by_id
from chunkwright.model.account import Account, count_characters
from chunkwright.model.blocks import Block, Table
from chunkwright.model.chunk import Chunk, digest
from chunkwright.model.document import Document, InnerFile
from chunkwright.model.errors import ReadError
from chunkwright.model.han import latin_length
from chunkwright.model.markdown import table_markdown
from chunkwright.model.options import OWN_STRATEGY, ChunkOptions, checked_meta
from chunkwright.model.parts import Transform
from chunkwright.model.trim import without_grid

_EDITABLE = ("text", "table", "title", "section", "author", "anchor", "meta")
_RECOMPUTED = ("id", "revision", "tokens", "trim")
_FIXED = [each.name for each in fields(Chunk) if each.name not in _EDITABLE + _RECOMPUTED]
_LEAST_SECRET = 4  # letters; anything shorter is not sought in headings
_COUNTED_PLACE = re.compile(r"[a-z]+ [\d–]+")  # an anchor with none of the document's words


class Transformed(NamedTuple):
    chunks: list[Chunk]
    account: Account
    document: Document  # holds nothing that the chunks do not


class _Edit(NamedTuple):
    before: Chunk
    after: Chunk | None
    repeated: int  # characters at the start of `before` that the chunk before it gave


def transformed(
    document: Document, cut: Chunked, transform: Transform, options: ChunkOptions, count_tokens: TokenCounter
) -> Transformed:
    ask = partial(_ask, transform)
    seams = Seams(document, cut.chunks, overlapping=bool(options.overlap) or options.strategy == OWN_STRATEGY)
    edits = list(_edits(with_whole_secrets(cut.chunks, seams, ask), seams, ask))
    labels, origin = _Labels(edits, ask), document.origin
    # A title that the caller gave, or the file's name, is not the document's text.
    given = name_title(origin) if not own_title(document) else " ".join(origin.title.split())
    kept = [
        Kept(labels.cleaned(edit.before, after, given), _still_repeated(edit, after), _gap(last, edit, seams))
        for last, edit in zip((None, *edits), edits, strict=False)
        if (after := edit.after)
    ]
    first = kept[0].chunk.title if kept else ""
    document = replace(document, title="" if first == given else first)
    title, name = own_title(document), name_title(origin)
    budgets = cache(partial(Budget, count_tokens=count_tokens, max_tokens=options.max_tokens))
    parts = [
        part
        for chunk, *_ in kept
        for part in _fitted(
            replace(chunk, title=chunk.title if title else name),
            budgets(title and chunk.title, chunk.section),
        )
    ]
    removed = min(sum(map(_removed_characters, edits)), cut.account.in_chunks)
    account = cut.account + Account(0, -removed, {REMOVED: removed})
    rebuilt = rebuilt_document(document, kept, _whole_tables(document, edits), removed)
    carrier = next((edit.before for edit in edits if edit.after), None)
    if edits:  # an attached message is named by its subject. An archive's names are those of files.
        rebuilt = replace(rebuilt, inner=tuple(labels.renamed(carrier, file) for file in document.inner))
    return Transformed(_named(parts, document), account, rebuilt)


def _ask(transform: Transform, chunk: Chunk) -> Chunk | None:
    answer = transform(replace(chunk, meta=dict(chunk.meta)))
    if answer is None:
        return None
    if not isinstance(answer, Chunk):
        raise ReadError(f"transform: it must return a Chunk or None, not {type(answer).__name__}")
    if any(getattr(answer, name) != getattr(chunk, name) for name in _FIXED):
        raise ReadError(f"transform: it may change only a chunk's {', '.join(_EDITABLE)}")
    labels = (answer.title, answer.author, answer.anchor or "", *answer.section)
    if isinstance(answer.section, str) or not all(isinstance(each, str) for each in (answer.text, *labels)):
        raise ReadError(
            "transform: a chunk's text and title must stay text, and its section a tuple of texts"
        )
    return answer


def _edits(chunks: Sequence[Chunk], seams: Seams, ask: Transform) -> Iterator[_Edit]:
    """A chunk repeats the end of the one before only if the transform left that end alone."""
    last_text = last_answer = ""
    for chunk in chunks:
        text, repeated = chunk.text, 0 if chunk.table else seams.overlap(last_text, chunk.text)
        if not last_answer.endswith(text[:repeated]):
            chunk, repeated = replace(chunk, text=text[repeated:].lstrip()), 0
        answer = ask(chunk) if chunk.text else None
        after = _consistent(chunk, answer) if answer and answer.text.strip() else None
        last_text, last_answer = text, after.text if after else ""
        yield _Edit(chunk, after, repeated)


def _consistent(before: Chunk, after: Chunk) -> Chunk:
    """A table stands in a chunk twice, as cells and as text. An edit of either is made to both."""
    if after.meta != before.meta:
        after = replace(after, meta=checked_meta(after.meta))
    if not (before.table and after.table):
        return replace(after, table=None)
    shown = edited_table(before.table, before.text, after.text)
    if after.table == before.table:
        return replace(after, table=shown)
    if shown == before.table:
        return replace(after, text=after.text.replace(table_markdown(shown), table_markdown(after.table)))
    if table_markdown(after.table) in after.text or (shown and list(shown.cells) == list(after.table.cells)):
        return after
    raise ReadError("transform: it edited a table's text and its cells differently. Edit only the text")


def _still_repeated(edit: _Edit, after: Chunk) -> int:
    return edit.repeated if after.text.startswith(edit.before.text[: edit.repeated]) else 0


def _gap(last: _Edit | None, edit: _Edit, seams: Seams) -> str | None:
    if not (last and last.after) or edit.repeated or {last.before.kind, edit.before.kind} != {"text"}:
        return None
    return seams.gap(last.before.text, edit.before.text)


class _Labels:
    """Most transforms edit only `text`, so each title, heading and name is put to them as text too."""

    def __init__(self, edits: Sequence[_Edit], ask: Transform) -> None:
        self._ask, self._known = ask, {"": ""}
        self._secrets = {
            secret: removal.replacement
            for before, after, _ in edits
            for removal in (removals(before.text, after.text) if after else ())
            if latin_length(secret := before.text[removal.start : removal.end]) >= _LEAST_SECRET
        }
        self._answers = {before.id: after.text for before, after, _ in edits if after}

    def cleaned(self, before: Chunk, after: Chunk, given_title: str) -> Chunk:
        clean: Callable[[str], str] = partial(self._cleaned, before)
        anchor = after.anchor or ""
        return replace(
            after,
            title=after.title if after.title == given_title else clean(after.title),
            section=tuple(filter(None, map(clean, after.section))),
            author=clean(after.author),
            anchor=anchor if _COUNTED_PLACE.fullmatch(anchor) else clean(anchor) or None,
        )

    def renamed(self, carrier: Chunk | None, file: InnerFile) -> InnerFile:
        stem = file.name.removesuffix(suffix := PurePosixPath(file.name).suffix)
        return replace(file, name=((carrier and self._cleaned(carrier, stem)) or "attachment") + suffix)

    def _cleaned(self, carrier: Chunk, label: str) -> str:
        if label not in self._known:
            left = self._as_text(carrier, label)
            for secret in sorted(filter(left.__contains__, self._secrets), key=len, reverse=True):
                left = left.replace(secret, self._secrets[secret])
            self._known[label] = left if left == label else " ".join(left.split())
        return self._known[label]

    def _as_text(self, carrier: Chunk, label: str) -> str:
        """Above the text of a chunk that was kept, or a transform that drops short chunks would drop it."""
        if (answer := self._ask(trial(carrier, f"{label}\n{carrier.text}"))) is None:
            return ""
        above, alone = answer.text, self._answers[carrier.id]
        if above.count(label) > alone.count(label):
            return label
        shared = shared_start(above[::-1], alone[::-1])
        above, alone = above[: len(above) - shared], alone[: len(alone) - shared]
        return above[shared_start(above, alone) :].partition("\n")[0].strip()


def _fitted(chunk: Chunk, budget: Budget) -> Iterator[Chunk]:
    """One that has outgrown the budget is cut again."""
    tokens = budget.tokens(without_grid(chunk.text) if chunk.table else chunk.text)
    if tokens <= budget.max_tokens:
        yield replace(chunk, tokens=tokens, trim=budget.trim._replace(grid=bool(chunk.table)))
        return
    if chunk.table:
        above, below = around_table(chunk)
        for draft in table_drafts(PositionedBlock(0, Block("table", above, table=chunk.table)), budget):
            trim = budget.trim._replace(grid=bool(draft.table))
            yield replace(chunk, text=draft.text, table=draft.table, tokens=draft.tokens, trim=trim)
        yield from _fitted(replace(chunk, text=below, table=None), budget) if below else ()
        return
    marked, start = MarkedText(chunk.text), 0
    while chunk.text[start:].strip():

        def count(end: int, start: int = start) -> int:
            return budget.tokens(marked.excerpt(start, end))

        end = fitting_end(chunk.text, start, len(chunk.text), count, budget.max_tokens, sentences=True)
        if text := marked.excerpt(start, end):
            yield replace(chunk, text=text, tokens=count(end), trim=budget.trim)
        start = end


def _whole_tables(document: Document, edits: Sequence[_Edit]) -> dict[str, Table | None]:
    parts = defaultdict(list)
    for before, after, _ in edits:
        parts[before.table_id].append((before.table, after.table if after else None))
    tables = tables_by_id([edit.before for edit in edits], document)
    return {table_id: edited_whole(table, parts[table_id]) for table_id, (_, table) in tables.items()}


def _removed_characters(edit: _Edit) -> int:
    before, after = (
        "" if chunk is None else without_grid(chunk.text) if edit.before.table else chunk.text
        for chunk in (edit.before, edit.after)
    )
    gone = removals(before, after)
    return count_characters(*(before[max(start, edit.repeated) : end] for start, end, _ in gone))


def _named(chunks: Sequence[Chunk], document: Document) -> list[Chunk]:
    """Ids come from the new text, since one made from the old would let a secret be guessed."""
    named = relabelled(chunks, document.origin, "")
    labels = [(chunk.title, chunk.meta, chunk.author, chunk.anchor) for chunk in chunks]
    revision = digest([chunk.revision for chunk in named[:1]], labels)
    return [
        replace(new, ordinal=ordinal, revision=revision, title=old.title, meta=old.meta)
        for ordinal, (old, new) in enumerate(zip(chunks, named, strict=True))
    ]
