"""Every letter of a generated document is a different character, so each can be traced to its chunk."""

import re
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from chunkwright.model.account import block_characters
from chunkwright.model.blocks import Block, Box, Cell, Table
from chunkwright.model.chunk import Chunk
from tests.chunking.making import chunked, chunks_of
from tests.chunking.measuring import embedded_text

FIRST_LETTER = 0x20000
COUNTERS = [
    len,
    lambda text: len(text.encode()) // 3 + 2,  # with special tokens
    lambda text: len(text) + len(re.findall(r"\S\n\S", text)) * 4,  # joins cost more than their parts
    lambda text: len(text.split()),
]
seeded = settings(derandomize=True, deadline=None, max_examples=150)


def letters(text):
    return [character for character in text if ord(character) >= FIRST_LETTER]


@st.composite
def documents(draw):
    random, codes, pages = draw(st.randoms(use_true_random=True)), count(FIRST_LETTER), count(1)

    def text(*lengths):
        gaps = random.choice([[""], [" "], ["", "", "，", "。"], [" ", " ", ". ", "\n", "|"]])
        words = "".join(chr(next(codes)) + random.choice(gaps) for _ in range(random.choice(lengths))).strip()
        return f"<del>{words}</del>" if words and random.random() < 0.1 else words

    def table():
        height, width, cells, taken = random.choice([1, 2, 12]), random.choice([1, 3, 9]), [], set()
        for row, column in ((r, c) for r in range(height) for c in range(width)):
            if (row, column) not in taken and random.random() < 0.9:
                down = min(random.choice([1] * 12 + [3]), height - row)
                across = 2 if random.random() < 0.08 and (row, column + 1) not in taken else 1
                taken |= {(row + r, column + c) for r in range(down) for c in range(across)}
                cells.append(Cell(row, column, text(0, 1, 2, 2, 3, 3, 3, 5, 90), down, across))
        return Table(tuple(cells), random.choice([0, 1, 1, 2]))

    def block(kind):
        boxes = (Box(next(pages), 0, 0, 1, 1),)
        if kind == "table":
            return Block(kind, text(0, 4, 90), table=table(), boxes=boxes)
        if kind == "image":
            return Block(kind, text(0, 0, 5), image=f"p{boxes[0].page}/1", boxes=boxes)
        if kind == "article":
            return Block("paragraph", "第五条　" + text(5, 200), boxes=boxes)
        if kind == "heading":
            return Block(
                kind, random.choice(["", "", "第一条 ", "一、"]) + text(2, 80), random.randint(1, 3), boxes
            )
        return Block(kind, text(0, 1, 20, 300), boxes=boxes)

    kinds = ["heading", "heading", "paragraph", "article", "footnote", "caption", "figure", "table", "image"]
    return [block(kind) for kind in draw(st.lists(st.sampled_from(kinds), max_size=10))]


cases = given(
    documents(), st.sampled_from(COUNTERS), st.sampled_from([40, 100, 400]), st.sampled_from([0, 12, 39])
)


@seeded
@cases
def test_no_chunk_is_empty_or_over_budget(blocks, counter, budget, overlap):
    for chunk in chunks_of(*blocks, title="t" * 50, count_tokens=counter, max_tokens=budget, overlap=overlap):
        assert chunk.text.strip()
        assert counter(chunk.embedding_text) == chunk.tokens <= budget
        assert chunk.embedding_text == embedded_text(chunk, count_tokens=counter, max_tokens=budget)
        assert Chunk.from_json(chunk.to_json()).trim == chunk.trim


@seeded
@cases
def test_nothing_is_lost_and_every_letter_cites_its_page(blocks, counter, budget, overlap):
    chunks = chunks_of(*blocks, count_tokens=counter, max_tokens=budget, overlap=overlap)
    page_of = {
        letter: block.boxes[0].page
        for block in blocks
        for text in (block.text, *(cell.text for cell in (block.table.cells if block.table else ())))
        for letter in letters(text)
    }
    assert {letter for chunk in chunks for letter in letters(chunk.text + "".join(chunk.section))} == set(
        page_of
    )
    assert all(page_of[letter] in chunk.pages for chunk in chunks for letter in letters(chunk.text))
    if chunks:
        assert {image for chunk in chunks for image in chunk.images} == {b.image for b in blocks if b.image}


@seeded
@given(documents(), st.sampled_from(COUNTERS), st.sampled_from([40, 400]))
def test_without_overlap_prose_comes_once_and_in_order(blocks, counter, budget):
    chunks = chunks_of(
        *(block for block in blocks if not block.table), count_tokens=counter, max_tokens=budget
    )
    found = letters("".join(chunk.text for chunk in chunks))
    notes = {letter for block in blocks if block.kind == "footnote" for letter in letters(block.text)}
    assert len(found) == len(set(found))
    assert [letter for letter in found if letter not in notes] == sorted(set(found) - notes)
    assert [chunk.ordinal for chunk in chunks] == list(range(len(chunks)))


@seeded
@given(st.randoms(use_true_random=True), st.sampled_from([60, 400]))
def test_section_and_text_together_name_the_headings_over_every_line(random, budget):
    blocks, above, truth = [], [], {}
    for number in range(30):
        boxes = (Box(number + 1, 0, 0, 1, 1),)
        if random.random() < 0.5:
            level = random.randint(1, min(4, len(above) + 1))
            blocks.append(Block("heading", f"H{number}", level, boxes))
            truth[blocks[-1].text], above = above[: level - 1], [*above[: level - 1], blocks[-1].text]
        else:
            ends = random.randint(1, len(above)) if above and random.random() < 0.2 else 0
            above = above[: ends - 1] if ends else above
            text = f"p{number}" + " w" * random.choice([0, 1, 15])
            blocks.append(Block("paragraph", text, boxes=boxes, ends_level=ends))
            truth[text] = above
    for chunk in chunks_of(*blocks, max_tokens=budget):
        path = list(chunk.section)
        for line in chunk.text.split("\n"):
            assert truth[line][: len(chunk.section)] == list(chunk.section)
            if line.startswith("H"):
                assert path[: len(truth[line])] == truth[line]
                path = [*truth[line], line]
            else:
                # A heading whose section ends with nothing in it is a line of its parent's text.
                is_under_empty = path[: len(truth[line])] == truth[line] and not any(
                    text.startswith("p") and path[len(truth[line])] in over
                    for text, over in truth.items()
                    if path != truth[line]
                )
                assert path == truth[line] or is_under_empty
                path = truth[line]
                assert int(line.split()[0][1:]) + 1 in chunk.pages


@seeded
@cases
def test_the_account_counts_each_character_once(blocks, counter, budget, overlap):
    account = chunked(*blocks, count_tokens=counter, max_tokens=budget, overlap=overlap).account
    assert account.in_chunks == sum(map(block_characters, blocks))
