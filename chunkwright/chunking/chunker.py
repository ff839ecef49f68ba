"""From a document to its chunk records."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, groupby
from typing import NamedTuple, get_args

from chunkwright.chunking.budget import Budget, TokenCounter
from chunkwright.chunking.comments import comment_sections
from chunkwright.chunking.crumbs import PlacedDraft, without_crumbs
from chunkwright.chunking.footnotes import with_footnotes_placed
from chunkwright.chunking.identity import chunk_ids, name_title, revision_of, with_table_ids
from chunkwright.chunking.images import caption_images, place_images
from chunkwright.chunking.packing import DraftChunk
from chunkwright.chunking.prose import prose_drafts
from chunkwright.chunking.sections import PositionedBlock, Section, is_bare_image, split_sections
from chunkwright.chunking.strategies import SplitText, flow_drafts
from chunkwright.chunking.table_captions import introduce_tables
from chunkwright.chunking.table_notes import notes_under
from chunkwright.chunking.table_units import inherit_units
from chunkwright.chunking.tables import table_drafts
from chunkwright.model.account import Account, characters_by_reason, count_characters
from chunkwright.model.blocks import Block, ColumnLayout
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import Document
from chunkwright.model.options import ChunkOptions
from chunkwright.model.sharing import Share, alone
from chunkwright.outline.titles import is_generic_title

_LAYOUTS: tuple[ColumnLayout, ...] = get_args(ColumnLayout)
# Paragraphs and table cells enough to be worth sending to another process.
_BATCH_SIZE = 200


class Chunked(NamedTuple):
    chunks: list[Chunk]
    account: Account


def chunk_document(
    document: Document,
    options: ChunkOptions,
    count_tokens: TokenCounter,
    share: Share = alone,
    split_text: SplitText | None = None,
) -> Chunked:
    origin, max_tokens, overlap = document.origin, options.max_tokens, options.overlap
    title = own_title(document)
    budgets = cache(partial(Budget, title, count_tokens=count_tokens, max_tokens=max_tokens))
    blocks: Sequence[Block] = document.blocks
    if options.strategy == "structure":
        blocks = with_footnotes_placed(blocks)
        blocks = inherit_units(introduce_tables(caption_images(blocks)), document.set_aside)
        sections = split_sections(blocks, title)
        cut = partial(_cut_sections, title, count_tokens, max_tokens, overlap)
        by_section = list(zip(sections, chain(*share(cut, _batches(sections))), strict=True))
        drafts = [(section, draft) for section, own in by_section for draft in own]
        passages = without_crumbs(_placed(sections, drafts), budgets)
        headings = [heading for section, own in by_section if own for heading in section.new_headings]
    else:  # these have the headings in their text
        sections, headings = split_sections(blocks, title), []
        passages = _placed(sections, list(flow_drafts(blocks, sections, options, budgets, split_text)))
    set_aside = [aside for aside in document.set_aside if aside.reason != "comment" or not aside.text]
    if remarks := [aside for aside in document.set_aside if aside.reason == "comment" and aside.text]:
        for section in comment_sections(remarks, blocks, sections):
            parts = prose_drafts(section.blocks, budgets(section.path), overlap, "comment")
            passages += (PlacedDraft(section.steps, part) for part in parts)
    in_chunks = count_characters(*headings) + sum(each.draft.characters for each in passages)
    ids = chunk_ids(origin.doc_id, ((each.path, each.draft.pages, each.draft.text) for each in passages))
    revision = revision_of(origin, title or name_title(origin), ids, [each.draft.tokens for each in passages])
    chunks = [
        Chunk(
            id=ids[ordinal],
            doc_id=origin.doc_id,
            revision=revision,
            ordinal=ordinal,
            source=origin.source,
            file=origin.file,
            title=title or name_title(origin),
            kind=draft.kind,
            text=draft.text,
            section=tuple(step.name for step in steps),
            pages=draft.pages,
            anchor=_anchor(draft),
            boxes=draft.boxes,
            layout=max((block.layout for _, block in draft.blocks), key=_LAYOUTS.index),
            images=images,
            table=draft.table,
            ocr=min((block.ocr for _, block in draft.blocks if block.ocr is not None), default=None),
            tokens=draft.tokens,
            file_type=document.file_type,
            file_size=origin.file_size,
            modified=origin.modified,
            meta=origin.meta,
            author=" ".join(document.author.split()),
            trim=budgets(tuple(step.name for step in steps)).trim._replace(grid=draft.table is not None),
        )
        for ordinal, (steps, draft, images) in enumerate(passages)
    ]
    account = Account(document.characters_read, in_chunks, characters_by_reason(set_aside))
    return Chunked(with_table_ids(chunks, (each.draft.table_position for each in passages)), account)


def own_title(document: Document) -> str:
    """Empty where only the file's name can tell which document it is."""
    found = "" if is_generic_title(document.title) else document.title
    return " ".join((document.origin.title or found).split())


def _placed(sections: Sequence[Section], drafts: Sequence[tuple[Section, DraftChunk]]) -> list[PlacedDraft]:
    placed = zip(drafts, place_images(sections, drafts), strict=True)
    return [PlacedDraft(own.steps, draft, images) for (own, draft), images in placed]


def _batches(sections: Sequence[Section]) -> list[list[Section]]:
    batches: list[list[Section]] = []
    size = _BATCH_SIZE
    for section in sections:
        if size >= _BATCH_SIZE:
            batches.append([])
            size = 0
        batches[-1].append(section)
        size += sum(len(block.table.cells) if block.table else 1 for _, block in section.blocks)
    return batches


def _cut_sections(
    title: str, count_tokens: TokenCounter, max_tokens: int, overlap: int, sections: Sequence[Section]
) -> list[list[DraftChunk]]:
    return [
        list(_drafts(section.blocks, Budget(title, section.path, count_tokens, max_tokens), overlap))
        for section in sections
    ]


def _drafts(blocks: Sequence[PositionedBlock], budget: Budget, overlap: int) -> Iterator[DraftChunk]:
    readable = (positioned for positioned in blocks if not is_bare_image(positioned.block))
    above = None
    for stand_alone, members in groupby(
        readable, key=lambda positioned: positioned.block.kind in ("table", "image")
    ):
        run = list(members)
        if not stand_alone:
            notes = notes_under(above, run)
            yield from (replace(draft, is_note=True) for draft in prose_drafts(notes, budget, overlap))
            del run[: len(notes)]
            # Empty headings stay apart from the text before them, since they belong with what follows.
            for _, alike in groupby(run, key=lambda positioned: positioned.block.kind == "heading"):
                yield from prose_drafts(list(alike), budget, overlap)
            continue
        above = run[-1].block
        for positioned in run:
            if positioned.block.kind == "table":
                yield from table_drafts(positioned, budget)
            else:
                yield from prose_drafts([positioned], budget, overlap, kind="image")


def _anchor(draft: DraftChunk) -> str | None:
    anchors = [block.anchor for _, block in draft.blocks if block.anchor]
    if not anchors:
        return None
    first, last = anchors[0], anchors[-1]
    if first == last:
        return first
    noun, _, number = last.rpartition(" ")
    own_noun, _, start = first.rpartition(" ")
    if own_noun != noun:
        return f"{first} – {last}"
    return f"{noun} {start.partition('–')[0]}–{number.rpartition('–')[2]}".lstrip()  # either may be a range
