"""What each part of a table says when it is read alone."""

from dataclasses import replace

import pytest

from chunkwright.chunking import relabelled
from chunkwright.model.account import block_characters
from chunkwright.model.blocks import Block, Box, Cell, Table
from tests.chunking.making import ORIGIN, chunked, chunks_of, heading, paragraph
from tests.chunking.test_tables import body, table


def items(name, count=14):
    return [[f"{name} {n}", f"{n},100", f"{n},200"] for n in range(1, count + 1)]


HEADER = ["Item", "2024", "2023"]
LONG = [HEADER, *items("item", 30)]


def rows_of(chunk):
    return [[c.text for c in chunk.table.cells if c.row == row] for row in range(chunk.table.row_count)]


def above(chunks, label):
    """The first cells of the rows over this one, in its part."""
    (labels,) = (labels for c in chunks if label in (labels := [row[0] for row in rows_of(c)]))
    return labels[: labels.index(label)]


def balanced(*blocks, **settings):
    chunks, account = chunked(*blocks, **settings)
    assert account.in_chunks == sum(map(block_characters, blocks))
    return chunks


def test_a_long_caption_is_given_once_and_its_start_unit_and_period_in_every_part():
    caption = "Table 2. Fees" + " by harbour and by berth" * 6 + " for fiscal 2024 ($ in millions)"
    whole, *parts = balanced(table(LONG, caption), max_tokens=300)
    assert (whole.text, whole.table_id) == (caption, None)
    assert len(parts) > 2
    for part in parts:
        assert part.text.startswith("Table 2. Fees by harbour")
        assert "…\n$ in millions; fiscal 2024\n\n| Item" in part.text


@pytest.mark.parametrize(
    ("before", "lead_in"),
    [
        ("Fees rose. ", "U.S. Navy fees were as follows:"),
        ("Fees rose. ", "The following table shows them."),
        ("费用上升。", "各项费用见下表。"),
        ("", "第五条 收费标准如下："),
    ],
)
def test_a_lead_in_stays_in_its_paragraph_and_is_repeated_in_every_part(before, lead_in):
    parts = balanced(paragraph(before + lead_in), table(LONG))
    assert parts[0].text.startswith(f"{before}{lead_in}\n\n|")
    assert len(parts) > 1 and all(part.text.startswith(f"{lead_in}\n\n|") for part in parts[1:])


@pytest.mark.parametrize(
    "text", ["Fees rose.", "Fees were as follows: high. Then they fell.", "□适用 √不适用"]
)
def test_what_does_not_lead_in_is_not_repeated(text):
    assert chunks_of(paragraph(text), table(LONG))[-1].text.startswith("| Item")


def test_lines_that_only_lead_in_are_no_chunk_and_their_page_is_cited():
    lines = ["前五名客户", "√适用 □不适用", "单位：万元"]
    blocks = [paragraph(line, boxes=(Box(1, 0, 9 * n, 9, 9 * n + 8),)) for n, line in enumerate(lines)]
    (chunk,) = balanced(heading("客户"), *blocks, table(LONG[:3], page_of=lambda row: 2))
    assert chunk.text.startswith("\n".join(lines) + "\n\n|")
    assert (chunk.section, chunk.pages) == (("客户",), (1, 2))


@pytest.mark.parametrize(
    "second",
    [["Item", "2022", "2021"], ["", "Budget", "Actual"], ["", "2021", "2022"], ["Item", "Due", "Paid"]],
)
def test_a_header_in_mid_table_governs_the_rows_under_it(second):
    chunks = balanced(table([HEADER, *items("new"), second, *items("old")]))
    assert len(chunks) > 3
    for header, *rows in map(rows_of, chunks):
        assert {row[0].split()[0] for row in rows} == ({"new"} if header == HEADER else {"old"})
        assert header in (HEADER, second)


@pytest.mark.parametrize("header_rows", [0, 1])
def test_a_title_across_the_table_and_the_names_under_it_are_a_header(header_rows):
    names = ["股东名称", "股东性质", "持股比例", "持股数量"]
    rows = [["股东总数", "310", "优先股股东", "0"], [], names]
    rows += ([f"股东{n}", "法人", f"{n}%", f"{n},000"] for n in range(20))
    cells = sorted([*table(rows).table.cells, Cell(1, 0, "前十名股东", column_span=4)])
    first, *parts = balanced(Block("table", table=Table(tuple(cells), header_rows)))
    assert rows_of(first) == rows[:1]
    assert len(parts) > 1 and all(rows_of(part)[:2] == [["前十名股东"], names] for part in parts)


def test_years_directly_under_the_header_are_repeated_with_it():
    header = [["Income", "", ""], ["", "2024", "2025E"]]
    assert all(rows_of(part)[:2] == header for part in balanced(table([*header, *items("fee", 30)])))


@pytest.mark.parametrize("row", [["Rating", "Good", "Poor"], ["Built", "1998", "2003"], ["", "N/A", "Nil"]])
def test_a_row_of_words_or_years_is_no_header(row):
    chunks = chunks_of(table([HEADER, *items("new"), row, *items("old")]))
    assert all(rows_of(chunk)[0] == HEADER for chunk in chunks)


@pytest.mark.parametrize("max_tokens", range(150, 260, 10))
def test_bands_govern_until_their_total_and_end_no_part(max_tokens):
    def band(label):
        return [label, "", ""]

    rows = [HEADER, band("Assets"), band("Current:"), *items("cash"), ["Total current", "1", "2"]]
    rows += [*items("land"), band("Debts"), *items("loan")]
    chunks = balanced(table(rows), max_tokens=max_tokens)
    assert above(chunks, "cash 14")[:3] == ["Item", "Assets", "Current:"]
    assert "Assets" in above(chunks, "land 14") and "Current:" not in above(chunks, "land 14")
    assert above(chunks, "loan 14")[:2] == ["Item", "Debts"]
    assert all(rows_of(chunk)[-1][1] for chunk in chunks)


def test_a_band_ends_at_its_net_amount():
    rows = [HEADER, ["Plant", "", ""], *items("pump", 2), ["Net plant", "1", "2"], *items("loan", 30)]
    assert "Plant" not in above(chunks_of(table(rows)), "loan 30")


def test_movements_stand_under_their_opening_balance():
    rows = [HEADER, ["Balance at 1 May 2022", "1", "2"], *items("gain"), ["Balance at 1 May 2023", "3", "4"]]
    rows += [["Other income:", "", ""], *items("sale", 30)]
    labels = above(balanced(table(rows)), "sale 30")
    assert labels[1] == "Balance at 1 May 2023" and "Other income:" not in labels


def test_a_blank_item_of_a_statement_is_no_band():
    rows = [["项目", "期末", "期初"], ["流动资产：", "", ""], ["拆出资金", "", ""], *items("存货", 30)]
    labels = above(chunks_of(table(rows)), "存货 30")
    assert labels[:2] == ["项目", "流动资产："] and "拆出资金" not in labels


def test_a_wide_table_is_cut_into_groups_of_columns_with_several_labelled_rows():
    rows = [["No", "Port", *(f"h{c:02}" for c in range(24))]]
    rows += ([str(r), f"port{r}", *(f"{r}.{c:02}" for c in range(24))] for r in range(1, 7))
    found = []
    for header, *own in map(rows_of, balanced(table(rows), max_tokens=280)):
        assert len(own) == 6 and header[:2] == ["No", "Port"]
        found += ((row[1], *pair) for row in own for pair in zip(header[2:], row[2:], strict=True))
    assert sorted(found) == [(f"port{r}", f"h{c:02}", f"{r}.{c:02}") for r in range(1, 7) for c in range(24)]


def test_empty_columns_give_way_so_that_rows_stay_whole():
    cells = [Cell(0, c, f"heading {c:02}") for c in range(16)]
    cells += (Cell(r, c, f"{r}.{c:02}") for r in range(1, 16) for c in (0, r))
    chunks = balanced(Block("table", table=Table(tuple(cells))))
    for chunk in chunks:
        names = rows_of(chunk)[0]
        assert all(names[cell.column][-2:] == cell.text[-2:] for cell in body(chunk))
    assert len(chunks) == 2 and sum(len(body(chunk)) for chunk in chunks) == 30


def test_markup_does_not_count_against_the_budget():
    (chunk,) = chunks_of(table([list("abcdefgh")] * 10))
    assert chunk.tokens < 200 < len(chunk.text)


def test_parts_share_an_id_that_follows_the_document_and_not_its_other_text():
    blocks = (paragraph("Fees rose. " * 6), table(LONG), table(LONG))
    prose, *parts = chunks = chunks_of(*blocks)
    ids, half = [part.table_id for part in parts], len(parts) // 2
    assert prose.table_id is None and None not in ids and ids[0] != ids[-1]
    assert ids == [ids[0]] * half + [ids[-1]] * half
    assert [chunk.table_id for chunk in chunks_of(*blocks[1:])] == ids
    elsewhere = replace(ORIGIN, doc_id="other")
    assert relabelled(chunks, elsewhere, "T") == chunks_of(*blocks, origin=elsewhere)


def test_a_long_nested_table_repeats_its_own_header_and_its_rows_label():
    inner = "\n".join(["Berth | Fee", *(f"berth {n} | {n},100" for n in range(40))])
    chunks = balanced(table([["Quay", "Fees"], ["North", f"As agreed.\n{inner}"]]))
    assert len(chunks) > 2
    assert all(rows_of(chunk)[1][0] == "North" and chunk.text.count("Berth \\| Fee") == 1 for chunk in chunks)
