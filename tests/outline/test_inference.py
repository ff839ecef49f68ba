"""Documents are given as lines. Each `#` sets a heading a step larger, and `**` ends a bold lead."""

import random

import pytest

from chunkwright.outline import Candidate, Look, infer_outline
from chunkwright.outline.series import numberings

TEXT = "The crews moved sand to the low bank near the town, and the gauge fell again by dusk."
HAN_TEXT = "连续降雨之后河水上涨，各队应当把沙袋运到镇边的低堤，并在天黑之前报告水位。"


def candidate(line, page):
    steps, text = len(line) - len(line.lstrip("#")), line.lstrip("# ")
    lead = text.index("**") if "**" in text else 0
    look = Look(8 + 2 * steps, bold=True) if steps else Look(10)
    return Candidate(text.replace("**", ""), look, is_heading=bool(steps), lead=lead, page=page)


def inferred(*pages, **evidence):
    candidates = [candidate(line, number) for number, lines in enumerate(pages, 1) for line in lines]
    for name, depths in evidence.items():
        for each in candidates:
            setattr(each, name, depths.get(each.text, 0))
    infer_outline(candidates)
    return candidates


def outline(*pages, **evidence):
    return [f"{each.level} {each.wording}" for each in inferred(*pages, **evidence) if each.level]


def with_text(*headings, text=TEXT):
    return [line for heading in headings for line in (heading, text)]


def test_a_series_goes_on_past_one_that_is_numbered_and_set_alike():
    names = ["一、审计报告", "一、审计意见", "二、审计基础", "三、关键事项", "二、财务报表", "三、公司情况"]
    found = outline(with_text(*(f"# {name}" for name in names), text=HAN_TEXT))
    assert found == [f"{level} {name}" for level, name in zip([1, 2, 2, 2, 1, 1], names, strict=True)]


def test_the_documents_own_order_of_numbers_outweighs_the_usual_one():
    names = ["1、收入", "（一）确认", "（二）计量", "2、成本", "（一）归集", "（二）结转", "3、税项"]
    found = outline(with_text(*(f"# {name}" for name in names), text=HAN_TEXT))
    assert [line[0] for line in found] == list("1221221")


def test_items_are_numbered_on_through_parts():
    first = ["# PART I", *with_text("# Item 1. Business", "# Item 1A. Risks")]
    second = [
        "# PART II",
        *with_text("# Item 2. Results", "## Balance Sheets", "# Item 3. Controls", "# Signatures"),
    ]
    assert [line[0] for line in outline(first, second)] == list("12212321")


def test_one_large_line_is_not_the_parent_of_all_that_follows():
    pages = [with_text(f"## {name}") for name in ("Dams", "Weirs", "Locks", "Banks", "Gauges")]
    pages[1] += with_text("#### Flow by Month")
    assert outline(*pages) == ["1 Dams", "1 Weirs", "2 Flow by Month", "1 Locks", "1 Banks", "1 Gauges"]


def test_a_missed_heading_is_found_by_its_series():
    assert outline(with_text("# 1. Dams", "2. Weirs", "# 3. Locks")) == [
        "1 1. Dams",
        "1 2. Weirs",
        "1 3. Locks",
    ]


def test_a_member_without_a_title_still_ends_the_one_before():
    lines = [*with_text("# 1. Dams", "# 2. Weirs"), f"3. {TEXT} {TEXT}", *with_text("# 4. Banks")]
    assert [line.strip() for line in outline(lines)] == ["1 1. Dams", "1 2. Weirs", "1 3.", "1 4. Banks"]


def test_numbered_lines_in_the_bodys_type_head_the_text_between_them_and_a_list_does_not():
    assert outline(with_text("a. Dams", "b. Weirs")) == ["1 a. Dams", "1 b. Weirs"]
    assert not any(each.is_heading for each in inferred(with_text("a. Dams", "b. Weirs")))
    assert outline([TEXT, "a. Dams", "b. Weirs", "c. Locks", TEXT]) == []


def test_a_list_does_not_continue_the_headings_around_it():
    lines = ["# 1. Dams", TEXT, "# 2. Weirs", f"1. {TEXT}", f"2. {TEXT}", f"3. {TEXT}", "# 3. Locks", TEXT]
    assert outline(lines) == ["1 1. Dams", "1 2. Weirs", "1 3. Locks"]


def test_run_in_headings_stand_under_the_others_and_notes_are_none():
    lines = ["# Method", f"Sites.** {TEXT} {TEXT}", f"Note:** {TEXT} {TEXT}", f"Gauges.** {TEXT} {TEXT}"]
    assert outline(lines) == ["1 Method", "2 Sites.", "2 Gauges."]


def test_a_continued_heading_begins_no_section_unless_another_came_between():
    lines = with_text("# 一、堤防", "# 一、堤防（续）", "# 二、水闸", "# 一、堤防（续）", text=HAN_TEXT)
    assert outline(lines) == ["1 一、堤防", "1 二、水闸", "1 一、堤防（续）"]


def test_prefaces_and_references_stand_beside_numbered_chapters():
    names = [
        "## Abstract",
        "## 1 Dams",
        "# 1.1 Earth",
        "## 2 Weirs",
        "# Sluices",
        "## References",
        "## A Data",
        "## B Maps",
    ]
    assert [line[0] for line in outline(with_text(*names))] == list("11212111")


@pytest.mark.parametrize("evidence", ["stated", "listed"])
def test_partial_bookmarks_or_contents_name_the_top_headings(evidence):
    lines = with_text("# Dams", "# Earth", "# Stone", "# Weirs", "# Timber")
    assert [line[0] for line in outline(lines, **{evidence: {"Dams": 1, "Weirs": 1}})] == list("12212")


def test_flat_bookmarks_do_not_flatten_a_numbered_outline():
    names = ["1 Dams", "1.1 Earth", "1.2 Stone", "2 Weirs"]
    found = outline(with_text(*(f"# {name}" for name in names)), stated=dict.fromkeys(names, 1))
    assert [line[0] for line in found] == list("1221")


def test_a_cover_and_the_contents_head_nothing():
    pages = [
        ["#### Office of Waterways"],
        ["### Contents", "Dams 3"],
        [TEXT],
        with_text("## Dams"),
        with_text("## Weirs"),
    ]
    ends = [each.text for each in inferred(*pages) if each.ends_level == 1]
    assert ends == ["Contents", TEXT]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Item 7A. Risks", [7.1]),
        ("5. 3. 1 终端", [1]),
        ("I. Dams", [9, 1]),
        ("(iv) dams", [4]),
        ("附录 B 数据", [2]),
        ("Part Two", [2]),
        ("3.5 % of the flow", []),
        ("Note that it rose", []),
        ("a dam", []),
    ],
)
def test_numbers_are_read_in_every_way_that_they_can_be(text, numbers):
    assert [numbering.value for numbering in numberings(text)] == numbers


SCHEMES = [
    ["第{h}章 总则", "第{h}节 范围", "{h}、堤防", "（{h}）巡查", "{n}、水位"],
    ["Chapter {n} Dams", "{path} Earth dams", "{path} Their cores", "({a}) Clay"],
    ["{r}. Dams", "{A}. Earth dams", "{n}. Their cores", "{a}. Clay"],
]


@pytest.mark.parametrize("seed", range(60))
def test_a_numbered_tree_in_one_type_is_recovered(seed):
    rng, scheme = random.Random(seed), SCHEMES[seed % len(SCHEMES)]

    def grow(path):
        for n in range(1, rng.randint(2, 4) + 1):
            forms = {"n": n, "h": "一二三四"[n - 1], "a": "abcd"[n - 1], "A": "ABCD"[n - 1]}
            forms |= {"r": ["I", "II", "III", "IV"][n - 1], "path": ".".join(map(str, [*path, n]))}
            yield len(path) + 1, scheme[len(path)].format(**forms)
            if len(path) + 1 < len(scheme) and rng.random() < 0.5:
                yield from grow([*path, n])

    tree = list(grow([]))
    lines = [line for _, name in tree for line in (f"# {name}", TEXT)]
    assert outline(lines) == [f"{level} {name}" for level, name in tree]


@pytest.mark.parametrize("seed", range(60))
def test_no_level_is_skipped_whatever_the_lines(seed):
    rng = random.Random(seed)
    labels = ["", "", "1. ", "2. ", "3. ", "1.1 ", "一、", "二、", "(a) ", "(b) ", "Part I ", "Item 2. "]
    names = ["Dams", "Contents", "References", "Dams (continued)", TEXT, f"Sites.** {TEXT * 2}"]
    pages = [
        ["#" * rng.randint(0, 3) + rng.choice(labels) + rng.choice(names) for _ in range(8)] for _ in range(6)
    ]
    depth = 0
    for each in inferred(*pages):
        depth = min(depth, each.ends_level - 1) if each.ends_level else depth
        assert each.level <= depth + 1 and (each.level or not each.is_heading)
        depth = each.level or depth


def levels(*lines):
    return [each.level for each in inferred(lines) if each.level]


def test_a_heading_whose_number_was_not_read_fills_the_gap_in_its_series():
    lines = ("## 一、水位", HAN_TEXT, "## 堤防", HAN_TEXT, "## 三、物资", HAN_TEXT, "## 四、值班", HAN_TEXT)
    assert levels(*lines) == [1, 1, 1, 1]


def test_a_roman_numeral_misread_with_small_ells_keeps_its_value():
    assert [(each.scheme, each.value) for each in numberings("Ill. Gauges")] == [("I", 3)]


def test_a_size_that_a_series_does_not_keep_to_is_no_evidence():
    sections = ("### a. Pumps", TEXT, "## b. Sand", TEXT, "### c. Boats", TEXT)
    assert levels("## I. Gauges", TEXT, "## II. Stores", TEXT, *sections) == [1, 1, 2, 2, 2]


def test_pieces_that_each_take_a_new_page_stand_side_by_side():
    pages = [with_text("# AUDIT REPORT", "# Opinion"), with_text("# AUDIT REPORT", "# Basis")]
    pages += [with_text("# Balance Sheet"), ["# Notes", *with_text("# 1. Policies", "# 2. Debt")]]
    pages += [with_text("# SIGNATURES"), with_text("# Subsidiaries")]
    candidates = [candidate(line, number) for number, lines in enumerate(pages, 2) for line in lines]
    for each in candidates:
        each.look = each.look._replace(capitals=each.text.isupper())
        each.is_heading &= each.text != "Notes"
        each.after_break = each.text == pages[each.page - 2][0].lstrip("# ")
    infer_outline(candidates)
    assert [each.level for each in candidates if each.level] == [1, 2, 1, 2, 1, 1, 2, 2, 1, 1]


def test_a_larger_heading_that_opens_a_page_is_under_no_smaller_one():
    pages = [with_text(f"## {name}") for name in ("Dams", "Weirs", "Locks", "Banks")]
    assert outline(*pages, with_text("### Report of the Board"))[-1] == "1 Report of the Board"


def test_a_title_page_before_the_contents_heads_nothing_after_it():
    pages = [
        ["#### Waterways"],
        ["### Read it online"],
        [TEXT * 9],
        ["## Contents"],
        with_text(*["## Dams"] * 9),
    ]
    assert TEXT * 9 in [each.text for each in inferred(*pages) if each.ends_level == 1]


def test_minor_numbers_nest_as_the_document_uses_them():
    names = [
        "(1) 分类",
        "a. 资产",
        "b. 负债",
        "(2) 减值",
        "a. 确认",
        "b. 计量",
        "c. 核销",
        "d. 转回",
        "e. 披露",
    ]
    found = outline(with_text(*(f"# {name}" for name in names), text=HAN_TEXT))
    assert [line[0] for line in found] == list("122122222")


def test_references_in_smaller_type_are_not_part_of_the_last_chapter():
    found = outline(with_text("## 1 Dams", "## 2 Weirs", "# References", "# About the Editor"))
    assert found[2] == "1 References"


def test_a_warning_heads_only_the_block_after_it():
    found = inferred(
        [*with_text("# 1.1 Dams", "## WARNING !"), "The gates are oiled.", *with_text("# 1.2 Weirs")]
    )
    assert [(each.level, each.ends_level) for each in found[2:5]] == [(2, 0), (0, 0), (0, 2)]


def test_a_long_bold_sentence_heads_a_section_where_shorter_ones_do():
    lines = with_text(
        *(f"# The {name} may fail." for name in ("dam", "weir", "lock")), f"# {TEXT} {TEXT} {TEXT}"
    )
    candidates = [candidate(line, 1) for line in lines]
    candidates[-2].is_heading = False
    infer_outline(candidates)
    assert [each.level for each in candidates[::2]] == [1, 1, 1, 1]


def test_bookmarks_do_not_lift_a_series_out_of_the_one_that_it_interrupts():
    names = ["一、审计报告", "一、审计意见", "二、审计基础", "二、财务报表"]
    found = outline(
        with_text(*(f"# {name}" for name in names), text=HAN_TEXT), stated=dict.fromkeys(names, 1)
    )
    assert [line[0] for line in found] == list("1221")
