from chunkwright.chunking.comments import comment_sections
from chunkwright.chunking.sections import split_sections
from chunkwright.model.blocks import Block, Box, SetAside


def test_a_comment_takes_the_section_of_its_box_or_its_sheet():
    blocks = [
        Block("heading", "Scope", 1),
        Block("paragraph", "All work.", boxes=(Box(1, 50, 50, 500, 90),), anchor="sheet A, rows 1–2"),
        Block("heading", "Fees", 1),
        Block("paragraph", "Ten a day.", boxes=(Box(1, 50, 300, 500, 340),), anchor="sheet B, rows 1–9"),
    ]
    comments = [
        SetAside("comment", "In the margin", box=Box(1, 520, 310, 540, 330)),
        SetAside("comment", "On a cell", anchor="sheet A, cell B2"),
        SetAside("comment", "On an empty page", box=Box(2, 0, 0, 9, 9)),
    ]
    sections = comment_sections(comments, blocks, split_sections(blocks, ""))
    assert [section.path for section in sections] == [("Fees",), ("Scope",), ()]
