import itertools
import random
import re
from dataclasses import replace

import pytest
from reportlab.pdfgen.canvas import Canvas

import chunkwright
from chunkwright import UsageError
from chunkwright.search.locating import locate
from chunkwright.search.locating.matching import Quote
from chunkwright.store.protocol import Filters
from tests.files import write_text
from tests.store.samples import put

PLAIN = {"tokenizer": "chars", "ocr": "off", "vectors": False}


def holds(source, quote):
    wanted = Quote(quote)
    wording = wanted.read(source)
    return any(wanted.matches(wording)) or any(wanted.matches(wording.without_notes or wording))


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("Refund the deposit within thirty days.", "refund  the\ndeposit with in thirty"),
        ("Refund the deposit now.", "the de-\nposit"),
        ("Refund the deposit now.", "the de\u00adposit"),
        ("a well-known first offer", "well known ﬁrst"),
        ("the rent—and the fee", "rent -- and the fee"),
        ("He said “it isn’t due” twice.", "\"said 'it isn't due' twice\""),
        ("the year “2024” ended", "year '2024' ended"),
        ("净利润同比-64.9%，主要因（汇率）。", "净利 润同比 －６４．９％, 主要因(汇率)."),
        ("营收同比−64.9%", "同比 - 64.9 %"),
        ("于2023年12月31日，共100，2024年增加", "2024 年增加"),
        ("fell 64.9% in 3 - 5 days", "fell 64. 9% in 3-5 days"),
        ("it is – above all – cheap", "– above all –"),
        ("on May 5, 2024 at noon", "May 5,2024"),
        ("an area of 10<sup>2</sup> m<sup>2</sup> here", "10² m2 here"),
        ("an area of 10<sup>2</sup> here", "of 10^2 here"),
        ("Sales grew.<sup>3</sup> Costs fell.", "Sales grew."),
        ("| Rent | 1,200 | (64.9)% |\n| --- | --- |", "Rent 1,200 (64.9)%"),
        ("| Rent | 120 | 300 |", "Rent | 120"),
        ("| Rent | - | 300 |", "300"),
        ('<tr><td rowspan="2">R&amp;D</td><td>12<br>units</td></tr>', "| R&D | 12 units |"),
        ("Pay within <del>thirty</del> sixty days.", "within sixty days"),
        ("Pay within <del>thirty</del> sixty days.", "within <del>thirty</del> sixty"),
        ("The tenant shall, on leaving the flat, return the keys.", "the tenant shall [...] Return the keys"),
        ("出租人应当在三十日内，一次性退还押金。", "……出租人应当……退还押金……"),
        ("Wait… it is due.", "Wait... it is due"),
        ("Bring:\n• a key\n• a card", "Bring: a key a card"),
        ("the landlord's agent", "the landlord"),
        ("Pay the rent, and the fee; then go.", "“Pay the rent.”"),
        ("Pay the rent within 12 days.", "the rent within 12,"),
        ("出租人应当退还押金，并支付利息。", "应当退还押金。"),
        ("Sales grew.<sup>3</sup> Costs<sup>14</sup> fell.", "Sales grew. Costs fell."),
        ("销量上升<sup>[2]</sup>，成本下降。", "销量上升，成本下降"),
    ],
)
def test_what_is_forgiven(source, quote):
    assert holds(source, quote)


@pytest.mark.parametrize(
    ("source", "quotes"),
    [
        (
            "同比-64.9%，",
            ["同比+64.9%", "同比64.9%", "64.9%", "同比(64.9)%", "同比-649%", "同比-64", "同比-64.9"],
        ),
        ("fell by - 64.9% then", ["64.9% then", "by … 64.9%"]),
        ("a change of (64.9)% and $(12)", ["of 64.9%", "64.9", "of -64.9%", "12", "of (64.9)"]),
        ("a loss of -$5 million", ["$5 million", "5 million", "loss of -$5"]),
        ("up 15% or 1.5% or .5%", ["5%", "up 1", "or 1.", "up 1.", "or 1,"]),
        ("a 5 inch<sup>2</sup> or 2<sup>8</sup> part", ["5 inch or", "or 2 part"]),
        ("costs $5.<sup>99</sup> for 3 cm<sup>4</sup> here", ["costs $5. for", "3 cm here"]),
        ("it is illegal, non-binding and can't end", ["legal", "binding", "and can", "and cant", "It Is"]),
        ("a fine of 100,000 yuan", ["of 100", "of 100,", "000 yuan", "of 100, 000", "of 100.000"]),
        ("some 1 000 people", ["some 10 00 people", "some 1000", "some 1", "000 people"]),
        ("about 10<sup>2</sup> or 10<sup>-3</sup>", ["about 102", "about 10", "about 10 2", "or 10-3"]),
        ("about 102 of 5 m<sup>2</sup>", ["about 10²", "about 10<sup>2</sup>", "of 5 m"]),
        ("Results:\n- 5% growth, and — 1,200", ["-5% growth", "and -1,200"]),
        ("It ended in 2023. 5 left", ["2023.5 left"]),
        ("Care . . . . . . . . 57\nUse . . . . . . . . 67", ["Care . . . . . . . . 67", "Care…………67"]),
        ("in 3-5 days", ["in 35 days", "in 3 5 days", "5 days", "in 3", "in 3…5 days", "in 3–-5 days"]),
        ("| Rent | - | 5 | 12 | 34 |", ["Rent -5", "5 1234", "Rent 5"]),
        (
            "软件应当在三十日内交付100万元，不得转让",
            ["軟件应当", "十日内交付", "交付100", "得转让", "万元，…转让"],
        ),
        ("Pay within <del>thirty</del> sixty days.", ["within thirty", "thirty", "within <del>sixty</del>"]),
        ("It shall not be paid.", ["shall be paid", "shall … be paid", "be paid … It shall"]),
        ("It is not at all due.", ["is ... due"]),
        ("It is, as we have said before, not due.", ["is ... due"]),
        ("a notable and atypical case", ["not able", "a typical case"]),
        ("rated AA- since May, cost - tax", ["rated AA since", "cost tax"]),
        ('a 5" pipe', ["a 5' pipe"]),
        ("First this. " + "Much more. " * 200 + "Then that.", ["First this … Then that"]),
    ],
)
def test_what_is_never_forgiven(source, quotes):
    assert holds(source, source)
    assert [quote for quote in quotes if holds(source, quote)] == []


def sentences(count, seed=0):
    words = "pump valve gauge river tank meter seal pipe flow level check clean open close".split()  # noqa: SIM905
    generator = random.Random(seed)
    return [f"{' '.join(generator.choices(words, k=7)).capitalize()} {n + 100}." for n in range(count)]


@pytest.mark.parametrize(("strategy", "overlap"), [("structure", 0), ("structure", 20), ("fixed", 20)])
def test_any_stretch_is_found_over_any_boundaries_and_none_with_a_word_dropped(
    library, tmp_path, strategy, overlap
):
    lines = sentences(36)
    items = [f"({n}) {line}" for n, line in enumerate(lines[20:30], 1)]
    paragraphs = [" ".join(lines[:20]), "Do these:", *items, "## Later work", " ".join(lines[30:])]
    file = write_text(tmp_path / "a.md", "\n\n".join(["# Guide", "## Pumps", *paragraphs]))
    library.ingest(file, max_tokens=64, strategy=strategy, overlap=overlap, **PLAIN)
    words, generator, most = " ".join(paragraphs).replace("## ", "").split(), random.Random(1), 0
    for _ in range(40):
        start = generator.randrange(len(words) - 30)
        stretch = words[start : start + generator.choice([12, 30, 120])]
        place = library.locate(" ".join(stretch))
        assert place and place.text.split() == stretch
        most = max(most, len(place.chunks))
        del stretch[
            next(at for at in range(4, 9) if stretch[at].isalpha() and stretch[at - 1] != stretch[at])
        ]
        assert library.locate(" ".join(stretch)) is None
    assert most > 2


@pytest.mark.parametrize("columns", [3, 24], ids=["cut between rows", "cut between columns"])
def test_rows_are_found_however_their_table_was_cut(library, tmp_path, columns):
    rows = [
        [f"Depot {row}", *(f"{row + 1},{column + 100}" for column in range(columns))] for row in range(14)
    ]
    lines = [["Place", *(f"Week {n}" for n in range(columns))], ["---"] * (columns + 1), *rows]
    file = write_text(tmp_path / "a.md", "\n".join(f"| {' | '.join(line)} |" for line in lines))
    library.ingest(file, max_tokens=100, **PLAIN)
    assert library.documents()[0].chunk_count > 1
    for row, following in itertools.pairwise(rows):
        assert library.locate(" ".join(row)).text == " | ".join(row)
        assert library.locate(" ".join([row[0], *following[1:]])) is None
        assert columns > 3 or library.locate(" ".join(row + following))


def test_boxes_are_those_of_the_quoted_lines_and_cells(library, tmp_path, monkeypatch):
    canvas, lines = Canvas(str(tmp_path / "a.pdf"), (600, 800)), sentences(12)
    lines = [f"{line[:-1].lower()} and then" for line in lines]
    for number, line in enumerate(lines):
        text = canvas.beginText(60, 700 - 14 * number)
        text.setHorizScale(100 * 400 / canvas.stringWidth(line))
        text.textLine(line)
        canvas.drawText(text)
    canvas.showPage()
    canvas.grid([60, 200, 340, 480], [700, 680, 660, 640, 620])
    for row, cells in enumerate(
        [("Site", "Low", "High"), ("Weir", 12, 19), ("Lock", 12, 19), ("Mill", 7, 8)]
    ):
        for column, cell in enumerate(cells):
            canvas.drawString(65 + 140 * column, 686 - 20 * row, str(cell))
    canvas.save()
    library.ingest(tmp_path / "a.pdf", **PLAIN)

    def lines_of(quote, first, pitch):
        return [round((box.bottom - first) / pitch) for box in library.locate(quote).boxes]

    assert lines_of(f"103 and then {lines[4]}", 102, 14) == [3, 4]
    assert lines_of(f"{lines[2]} … {lines[7]}", 102, 14) == [2, 7]
    assert lines_of("Lock 12", 118, 20) == [2, 2]
    assert library.locate("Lock 12").citation.endswith("p. 2")
    monkeypatch.setattr(type(library._store.open()), "document", lambda *_: None)
    place = library.locate(lines[4])
    assert (place.boxes, place.pages) == (place.chunk.boxes, (1,))


def test_every_store_finds_a_quote_within_the_filters(store):
    put(store, "a.pdf", ["Notice is given. The deposit is", "refunded in 30 days.", "同比-64.9%"])
    put(
        store,
        "b.pdf",
        [f"It rose {n}.5% in a year." for n in range(60)] + ["So, in all, it has now come to 5%."],
    )
    assert [c.ordinal for c in locate(store, "deposit is refunded", Filters()).chunks] == [0, 1]
    assert locate(store, "deposit is refunded", Filters(files=("b.pdf",))) is None
    assert locate(store, "deposit is refunded", Filters(files=())) is None
    assert locate(store, "同比 -64.9%", Filters()) and not locate(store, "同比+64.9%", Filters())
    assert locate(store, "in a", Filters())


def test_neither_a_place_nor_the_nearest_passage_comes_from_outside_a_filter_or_view(library):
    for tenant, days in (("a", "thirty"), ("b", "sixty")):
        text = f"Refund the deposit within {days} days."
        library.add(text.encode(), name="lease.txt", id=tenant, meta={"tenant": tenant}, **PLAIN)
    quote, where = "the deposit within sixty days", {"tenant": "a"}
    assert library.locate(quote).chunk.doc_id == "b"
    for check in (library.check_quote(quote, where=where), library.scoped(where).check_quote(quote)):
        assert (check.place, check.nearest.chunk.doc_id, check.difference.stored) == (None, "a", "thirty")
    assert library.scoped(where).locate(quote, where={"tenant": "b"}) is None


def test_what_a_transform_took_out_is_neither_found_nor_shown(library):
    def redacted(chunk):
        return replace(chunk, text=chunk.text.replace("4417", "[number]"))

    library.add(b"The code of the side door is 4417 until May.", name="a.txt", transform=redacted, **PLAIN)
    check = library.check_quote("the side door is 4417 until May")
    assert not check and check.nearest.text == "the side door is [number] until May"


def test_the_one_true_place_is_found_among_many_with_the_same_words(library, tmp_path):
    sections = [f"## Part {n}\n\nThe margin was -5% then." for n in range(80)]
    last = f"## Last\n\n{' '.join(sentences(9))} The margin was 5% then."
    library.ingest(write_text(tmp_path / "a.md", "\n\n".join([*sections, last])), max_tokens=400, **PLAIN)
    assert library.locate("margin was 5% then").chunk.section == ("Last",)


@pytest.mark.parametrize(
    ("quote", "quoted", "stored"),
    [
        ("净利润同比+64.9%，主要因汇率", "+64.9%", "-64.9%"),
        ("the deposit within sixty days of leaving", "sixty", "thirty"),
        ("The landlord shall keep the deposit", "shall keep", "shall not keep"),
        ("The landlord shall … keep the deposit", "…", "not"),
        ("lord shall not keep", "lord", "landlord"),
        ("The landlord shall not keep … the harbour ferry", "the harbour ferry", ""),
        (" ".join(sentences(40)).replace("131", "313"), "313", "131"),
    ],
    ids=range(7),
)
def test_a_false_quote_gets_the_nearest_passage_and_its_first_difference(
    library, tmp_path, quote, quoted, stored
):
    text = "The landlord shall not keep the deposit within thirty days of leaving."
    text += "\n\n净利润同比-64.9%，主要因汇率。"
    library.ingest(write_text(tmp_path / "a.txt", f"{text}\n\n{' '.join(sentences(40))}"), **PLAIN)
    check = library.check_quote(quote)
    assert not check and check.place is None
    assert (check.difference.quoted, check.difference.stored) == (quoted, stored)
    assert quote[check.difference.start :].startswith(quoted) and stored in check.nearest.text
    assert library.check_quote("Zebras graze in the evening") == chunkwright.QuoteCheck()


@pytest.mark.parametrize(
    ("quote", "message"),
    [("", "empty"), (" “…” ", "empty"), ("%", "empty"), ("a " * 5001, "at most 10,000"), (None, "is text")],
    ids=range(5),
)
def test_an_unusable_quote_is_refused(library, tmp_path, quote, message):
    library.ingest(write_text(tmp_path / "a.txt", "Some words."), **PLAIN)
    with pytest.raises(UsageError, match=re.escape(message)):
        library.locate(quote)


@pytest.mark.parametrize(
    ("text", "cut", "true", "false"),
    [
        ("The rent rose by 15% over the year.", "5%", "rose by 15% over", ["5% over the year", "rose by 1"]),
        ("It is illegal to sublet the flat.", "legal", "is illegal to sublet", ["legal to sublet"]),
        ("承租人不得转让房屋。", "得", "不得转让", ["得转让房屋"]),
        ("| Item | Sum |\n| --- | --- |\n| Rent | 150 |", "50", "Rent 150", ["50", "Rent 1"]),
    ],
)
@pytest.mark.parametrize("transform", [None, lambda chunk: chunk], ids=["as read", "transformed"])
def test_a_cut_within_a_word_or_number_is_not_its_edge(library, text, cut, true, false, transform):
    def splitter(whole):
        return [whole[: whole.index(cut)], whole[whole.index(cut) :]]

    assert (
        library.add(text.encode(), name="a.md", strategy=splitter, transform=transform, **PLAIN).chunk_count
        == 2
    )
    assert len(library.locate(true).chunks) == 2
    assert [quote for quote in false if library.locate(quote)] == []


def test_a_footnote_mark_may_be_dropped_and_a_stop_added(library):
    library.add(b"<p>Sales grew.<sup>3</sup> Costs fell, a little.</p>", name="a.html", **PLAIN)
    assert library.locate("Sales grew. Costs fell.").text == "Sales grew.<sup>3</sup> Costs fell"


def test_a_quote_runs_on_past_the_term_that_a_chunk_repeats(library, tmp_path):
    canvas, lines = Canvas(str(tmp_path / "a.pdf")), sentences(12)
    canvas.drawString(72, 760, "lift(height)")
    for row, line in enumerate(lines):
        canvas.drawString(100, 740 - 30 * row, line)
    canvas.save()
    chunks = library.chunks(library.add(tmp_path / "a.pdf", **PLAIN).doc_id)
    assert len(chunks) > 1 and all(chunk.text.startswith("lift(height)\n") for chunk in chunks)
    assert len(library.locate(" ".join(lines)).chunks) == len(chunks)
