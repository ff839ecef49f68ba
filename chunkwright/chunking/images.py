"""An image with words is a chunk. One without is a placeholder on the chunk beside it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from chunkwright.chunking.packing import DraftChunk
from chunkwright.chunking.sections import Section, is_bare_image
from chunkwright.model.blocks import Block


def caption_images(blocks: Sequence[Block]) -> list[Block]:
    """Each image takes in the caption that follows it."""
    runs: list[list[Block]] = []
    for block in blocks:
        if block.kind == "caption" and runs and runs[-1][0].kind == "image":
            runs[-1].append(block)
        else:
            runs.append([block])
    return [_as_one(run) if len(run) > 1 else run[0] for run in runs]


def _as_one(blocks: Sequence[Block]) -> Block:
    text = "\n".join(block.text for block in blocks).strip()
    boxes = tuple(box for block in blocks for box in block.boxes)
    return replace(blocks[0], text=text, boxes=boxes, box_starts=())


def place_images(
    sections: Sequence[Section], drafts: Sequence[tuple[Section, DraftChunk]]
) -> list[tuple[str, ...]]:
    """For each draft, its placeholders. A neighbour on the image's page wins, then one in its section."""
    images = [[block.image for _, block in draft.blocks if block.image] for _, draft in drafts]
    starts = [draft.blocks[0].position for _, draft in drafts]
    for section in sections:
        for position, block in section.blocks:
            if not (block.image and is_bare_image(block)):
                continue
            after = bisect_right(starts, position)
            pages = {box.page for box in block.boxes}
            _, _, nearest = min(
                (pages.isdisjoint(drafts[i][1].pages), drafts[i][0] is not section, i)
                for i in (after - 1, after)
                if 0 <= i < len(drafts)
            )
            images[nearest].append(block.image)
    return [tuple(placeholders) for placeholders in images]
