"""Unnumbered headings in one size, tags, exhibits and floating tables."""

from dataclasses import replace

import pytest

from chunkwright.chunking.sections import split_sections
from chunkwright.layout.content import Tagged, TextStyle
from chunkwright.layout.document import assemble
from chunkwright.layout.geometry import Rect
from chunkwright.layout.page import lay_out_page
from tests.layout.typeset import BOLD, REGULAR, Sheet, measure, prose, read, texts

NAMES = ["Dams", "Earth banks", "Stone walls", "Weirs and sluices", "Timber gates", "Locks"]
LEVELS = [1, 2, 2, 1, 2, 1]


def plain(sheet, baseline, name, x=60, size=11, style=BOLD):
    return sheet.line(x, baseline, name, size, style)


def ruled(sheet, baseline, name):
    plain(sheet, baseline, name)
    sheet.rules.append(Rect(60, baseline + 4, 540, baseline + 4))


def underlined(sheet, baseline, name, **type):
    sheet.rules.append(Rect(60, baseline + 1.5, plain(sheet, baseline, name, **type), baseline + 1.5))


def banded(sheet, baseline, name):
    plain(sheet, baseline, name)
    sheet.shade(58, baseline - 12, 540, baseline + 5)


def set_as(**type):
    return lambda sheet, baseline, name: plain(sheet, baseline, name, **type)


def centred(sheet, baseline, name):
    plain(sheet, baseline, name, x=300 - measure(name, 11) / 2)


def levels(outer, inner, *, space=0, tags=(), names=NAMES, bare=()):
    sheet, baseline, tagged = Sheet(), 110, []
    for at, (name, level) in enumerate(zip(names, LEVELS, strict=True)):
        baseline += 8 + space * (level == 1)
        (outer if level == 1 else inner)(sheet, baseline, name)
        if tags and tags[at]:
            tagged.append(Tagged(50, baseline - 12, 550, baseline + 4, f"H{tags[at]}"))
        baseline = baseline + 14 if at in bare else sheet.paragraph(60, baseline + 22, prose(at, 50))
    document = assemble([lay_out_page(replace(sheet.content(), tags=tagged))])
    assert [block.text for block in document.blocks if block.level] == names
    return [block.level for block in document.blocks if block.level]


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        (ruled, plain),
        (ruled, underlined),
        (banded, plain),
        (centred, plain),
        (plain, set_as(x=84)),
        (set_as(style=BOLD._replace(color=0x2040A0)), plain),
        (plain, set_as(style=BOLD._replace(color=0x707070))),
        (set_as(style=TextStyle("Sans-Bold", bold=True)), plain),
        (plain, lambda *line: underlined(*line, size=10, style=REGULAR)),
    ],
)
def test_any_sign_that_a_reader_has_parts_the_levels(outer, inner):
    assert levels(outer, inner) == LEVELS


def test_so_does_the_space_above():
    assert levels(plain, plain, space=20) == LEVELS


def test_headings_that_cannot_be_told_apart_are_siblings():
    assert levels(plain, plain) == [1] * 6
    names = ["DAMS AND DYKES", "NOTES", "STONE WALLS", "FAQ", "TIMBER GATES", "OLD LOCKS"]
    assert levels(plain, plain, names=names) == [1] * 6


def test_a_heading_directly_over_its_like_is_the_parent_of_that_one_alone():
    assert levels(plain, plain, bare=(0, 3)) == [1, 2, 1, 1, 2, 1]


def test_tags_part_headings_that_look_alike():
    assert levels(plain, plain, tags=LEVELS) == LEVELS


@pytest.mark.parametrize("outer", [ruled, set_as(size=15)])
@pytest.mark.parametrize(
    "tags", [[1] * 6, [2, 1, 1, 2, 1, 2], [0, 2, 2, 0, 2, 0], [1, 0, 0, 1, 0, 1], [1, 2, 1, 1, 2, 1]]
)
def test_careless_tags_do_not_overrule_the_page(outer, tags):
    assert levels(outer, plain, tags=tags) == LEVELS


def test_a_sentence_tagged_as_a_heading_is_none():
    sheet = Sheet()
    sheet.line(60, 200, "The gauge rose after rain.")
    sheet.paragraph(60, 230, prose(1))
    content = replace(sheet.content(), tags=[Tagged(50, 190, 550, 204, "H2")])
    assert not texts(assemble([lay_out_page(content)]), "heading")


def page(*lines):
    """Short lines are headings."""
    sheet, baseline = Sheet(), 110
    for line in lines:
        if len(line) < 30:
            plain(sheet, baseline := baseline + 10, line, size=13)
            baseline += 22
        else:
            baseline = sheet.paragraph(60, baseline, line)
    return sheet


def paths(document, wanted):
    sections = split_sections(document.blocks, "")
    return [section.path for section in sections if any(wanted(each.block) for each in section.blocks)]


def test_exhibits_do_not_fall_under_the_signatures():
    exhibits = [Sheet(), Sheet()]
    for seed, sheet, label in zip((3, 4), exhibits, ["Exhibit 21.1", "Exhibit 23.1"], strict=True):
        sheet.paragraph(60, 150, prose(seed))
        sheet.line(480, 95, label, 10, BOLD)
    document = read(page("Business", prose(1), "Signatures", prose(2)), *exhibits)
    found = paths(document, lambda block: block.text in (prose(3), prose(4)))
    assert found == [("Exhibit 21.1",), ("Exhibit 23.1",)]


@pytest.mark.parametrize(
    ("last", "section"),
    [("", "Flow"), (" Table 1 bears on this too.", "Costs"), (" The figures are as follows:", "Costs")],
)
def test_a_table_at_the_top_of_a_page_belongs_to_the_section_that_cites_it(last, section):
    first = page("Flow", f"{prose(1)} Table 1 has the figures.", "Costs", prose(2) + last)
    second = Sheet()
    second.line(60, 120, "Table 1. Flow by month")
    second.grid([60, 200, 340], [130, 150, 170, 190])
    for row, cells in enumerate([("Month", "Flow"), ("May", "41"), ("June", "37")]):
        for x, cell in zip((65, 205), cells, strict=True):
            second.line(x, 144 + 20 * row, cell)
    second.line(60, 202, "Measured at the lower gauge.", 8)
    second.paragraph(60, 250, prose(3))
    assert paths(read(first, second), lambda block: block.table or "Measured" in block.text) == [(section,)]


def test_a_chapters_number_beside_its_title_joins_it():
    sheet = page("Banks", prose(1))
    sheet.line(60, 420, "7", 60, BOLD)
    sheet.line(100, 420, "Old Locks", 20, BOLD)
    sheet.paragraph(60, 460, prose(2))
    assert "7 Old Locks" in texts(read(sheet), "heading")


def test_a_clause_keeps_a_number_whose_stop_overlaps_its_last_digit():
    sheet = Sheet()
    for at in range(1, 4):
        sheet.line(60, 200 + 16 * at, "5.")
        sheet.words[-1] = sheet.words[-1]._replace(x1=77)
        sheet.line(68, 200 + 16 * at, str(at), spaced=False)
        sheet.words[-1] = sheet.words[-1]._replace(x1=78)
        sheet.line(87, 199 + 16 * at, "各队应当把沙袋运到镇边的低堤。")
    assert texts(read(sheet)) == [f"5.{at} 各队应当把沙袋运到镇边的低堤。" for at in range(1, 4)]


def test_a_heading_may_open_in_lower_case():
    assert levels(plain, plain, names=[*NAMES[:3], "pumpctl and its options", *NAMES[4:]]) == [1] * 6
