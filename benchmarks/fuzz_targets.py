"""What must hold for any input to our own parsers. Each target draws its input from a fuzzer's bytes."""

import itertools
import json
import re
from contextlib import suppress

from lxml import etree

import chunkwright
from chunkwright.ingest import numerals
from chunkwright.ingest.docx.numbering import Lists, NoteMarks
from chunkwright.ingest.docx.styles import WordStyles
from chunkwright.ingest.office.number_formats import has_own_color, shown_number, shown_text
from chunkwright.ingest.office.package import W
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.page_ranges import checked_pages, chosen_pages
from chunkwright.model.where_syntax import read_where
from chunkwright.search.locating.wording import Wording

USUAL_TEXT, LONGEST_TEXT = 250, 10_000  # characters; long texts are slow, and so are drawn seldom
LONGEST_SHOWN = 100_000  # of a label or a cell, so that a small file cannot swell without bound

FORMATS = (
    *numerals._SERIES, *numerals._CYCLES, *numerals._ALPHABETS, *numerals._PATTERNS, *numerals._DIGITS,
    *numerals._BANKERS, *numerals._HAN_FORMATS,
    "decimal", "bullet", "none", "ordinal", "upperRoman", "lowerRoman", "cardinalText", "ordinalText",
    "001, 002",
)  # fmt: skip
LABELS = ("%1", "%2", "%3", "%9", "第", "条", "☐", "²", "٣", "9999", "eachPage", "eachSect", *FORMATS)
CODES = (
    *"0#?.,%/@;ymdhse", "General", "G/通用格式", "#,##0", "0.00", "E+00", "e-0", "# ?/?", "?/8",
    "yyyy", "mmm", "aaa", "AM/PM", "a/p", "上午/下午", "[h]", "[mm]", "[s]", "ss.000", "[Red]", "[红色]",
    "[<0]", "[>=100]", "[DBNum1]", "[DBNum2]", "[$-804]", "[$€-407]", "[$-F800]dddd", '"元"', '""',
    "_)", "* ", "²", "٣", "İ", "ſ",
)  # fmt: skip
VALUES = (
    "a", "A", "", "合同", True, False, 0, 1, 1.0, -1, -1.5, 0.1, 10, 2**53 + 1, 2.0**53, -(10**308), 5e-324,
    "1", "2024-05-06", "2024-05-06T08:00+08:00", "2024-05-06 00:00:00.000001", "0001-01-01T00:00+23:59",
)  # fmt: skip
NAMES = ("x", "y", "$$x", "$file", "$source", "$doc_id", "$and", "$or", "$not")
OPERATORS = ("any", "gt", "gte", "lt", "lte")
JSON = ("{", "}", "[", "]", ":", ",", "null", "NaN", "1e999", *map(json.dumps, (*NAMES, *OPERATORS, *VALUES)))
PASSAGES = (
    "The river rose 5.5% in 2023, and the spillway's cost was $1,200.",
    "本公司2023年商誉减值为三十万元。什么是“三期”？",
    'Use a 5" pipe AND NOT a café-style fitting (see §3).',
    "河川の水位 강물 수위 ระดับน้ำ 醫療費",
)
WORDS = (
    *" ".join(PASSAGES).split(), *'""“”＂ *^-+…', "商誉", "吗", "的", "NEAR(", "OR", "text:",
    "ﬁ", "İ", "ß", "㍿", "\u0301", "\u200b", "\u00ad", "²", "<del>", "</del>", "<sup>", "</sup>",
    "<br>", "&amp;", "| --- |", "<td>", "𠀀",
)  # fmt: skip


def pick(dice, choices):
    return choices[dice.ConsumeIntInRange(0, len(choices) - 1)]


def text(dice, pieces, *, is_xml=False):
    """The syntax's own pieces among any characters, some repeated many times."""
    drawn, longest = [], LONGEST_TEXT if dice.ConsumeIntInRange(0, 63) == 1 else USUAL_TEXT
    for _ in range(dice.ConsumeIntInRange(0, 24)):
        way = dice.ConsumeIntInRange(0, 15)
        if way < 10:
            drawn.append(pick(dice, pieces))
        elif way < 15:
            drawn.append(chr(dice.ConsumeIntInRange(0, 0x7F if way < 14 else 0x2FFFF)))
        elif drawn:
            drawn[-1] = (drawn[-1] * 2 ** dice.ConsumeIntInRange(1, 13))[:longest]
    joined = "".join(drawn)[:longest]
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", "", joined) if is_xml else joined


def numbering(dice, _library):
    def small():
        return str(dice.ConsumeIntInRange(0, 2))

    def add(parent, name, **attributes):
        return etree.SubElement(parent, W + name, {W + key: value for key, value in attributes.items()})

    def state(parent, *names):
        for name in names:
            if way := dice.ConsumeIntInRange(0, 3):
                usual = pick(dice, FORMATS) if name == "numFmt" else str(dice.ConsumeUInt(way))
                add(parent, name, val=text(dice, LABELS, is_xml=True) if way == 3 else usual)

    def add_level(parent):
        level = add(parent, "lvl", ilvl=small())
        add(level, "lvlText", val=text(dice, LABELS, is_xml=True))
        state(level, "numFmt", "start", "lvlRestart", "isLgl", "pStyle")

    root, body = etree.Element("numbering"), etree.Element("body")
    for name in map(str, range(dice.ConsumeIntInRange(1, 3))):
        definition, instance = add(root, "abstractNum", abstractNumId=name), add(root, "num", numId=name)
        add(instance, "abstractNumId", val=small())
        for _ in range(dice.ConsumeIntInRange(1, 3)):
            add_level(definition)
        state(definition, "numStyleLink")
        state(override := add(instance, "lvlOverride", ilvl=small()), "startOverride")
        if dice.ConsumeBool():
            add_level(override)
    for _ in range(dice.ConsumeIntInRange(0, 2)):
        state(add(add(add(body, "pPr"), "sectPr"), "footnotePr"), "numFmt", "numStart", "numRestart")
    lists, marks = Lists(root, WordStyles(None)), NoteMarks(body)
    for paragraph in (*body, *[None] * dice.ConsumeIntInRange(1, 12)):
        lists.depth_of_style(small(), small())
        assert len(lists.next_label(small(), int(small()))) <= LONGEST_SHOWN
        assert len(marks.next_mark(etree.Element(W + "footnoteReference"))) <= LONGEST_SHOWN
        marks.end_paragraph(paragraph)


def number_formats(dice, _library):
    code = text(dice, CODES, is_xml=True)
    value = (
        dice.ConsumeFloat() if dice.ConsumeBool() else dice.ConsumeInt(3) / 10 ** dice.ConsumeIntInRange(0, 6)
    )
    has_own_color(value, code)
    assert len(shown_number(value, code, dice.ConsumeBool())) <= LONGEST_SHOWN
    assert len(shown_text("some words of a cell", code)) <= LONGEST_SHOWN


def filters(dice, library):
    def value():
        way = dice.ConsumeIntInRange(0, 7)
        if way < 4:
            return plain()
        if way < 6:
            return dice.ConsumeFloat() if way == 4 else dice.ConsumeInt(9)
        return text(dice, [*map(str, VALUES), "0.md"]) if way == 6 else several(plain)

    def plain():
        return pick(dice, VALUES)

    def several(draw):
        return [draw() for _ in range(dice.ConsumeIntInRange(0, 3))]

    def entry():
        name = pick(dice, [*NAMES, None]) or text(dice, NAMES)
        if name in ("$and", "$or", "$not"):
            return name, where() if name == "$not" else several(where) * pick(dice, [1, 1, 1, 33])
        if dice.ConsumeBool():
            return name, value()
        return name, dict(several(lambda: (pick(dice, OPERATORS), value())))

    def where():
        return dict([entry(), *several(entry)]) if next(nested) < 14 else {}

    nested = itertools.count()
    given = where() if dice.ConsumeBool() else text(dice, JSON)
    try:
        tree = read_where(given)
    except UsageError:
        return
    chunks = library.sample(100, seed=0)
    passing = {chunk.doc_id for chunk in chunks if tree is None or tree.passes(chunk)}
    assert {document.doc_id for document in library.documents(given)} == passing
    assert {hit.chunk.doc_id for hit in library.search("common", k=100, where=given)} == passing


def queries(dice, library):
    query, way = text(dice, WORDS), dice.ConsumeIntInRange(0, 3)
    options = ({}, {"mode": "keyword"}, {"sort": "newest"}, {"require": [text(dice, WORDS)]})[way]
    try:
        hits = library.search(query, k=3, **options)
    except UsageError as error:
        assert re.search("quoted phrases|cannot be required", str(error))
        return
    assert len({hit.chunk.id for hit in hits}) == len(hits) <= 3
    json.dumps([hit.to_json() for hit in hits], allow_nan=False, ensure_ascii=False).encode()


def quotes(dice, library):
    quote = text(dice, WORDS)
    wording = Wording(quote)
    assert len(wording.firm) == len(wording.starts) and wording.starts == sorted(wording.starts)
    if wording.firm:
        start = dice.ConsumeIntInRange(0, len(wording.firm) - 1)
        first, last = wording.whole(start, start + 1)
        assert 0 <= first <= start < last <= len(wording.firm)
        wording.excerpt(first, last)
    with suppress(UsageError):
        library.check_quote(quote)


def page_ranges(dice, _library):
    given, count = text(dice, (*"0123456789,-– ，１", "all")), dice.ConsumeIntInRange(1, 300)
    with suppress(UsageError, ReadError):
        pages = chosen_pages(given, count)
        assert pages and pages == sorted(set(pages) & set(range(1, count + 1)))
        assert pages == chosen_pages(checked_pages(given), count)


def small_library(path):
    """A document for each value, where `x` is that value and `y` a list with it."""
    library = chunkwright.Library(path)
    for at, value in enumerate(VALUES):
        meta = {"x": value, "y": [value, VALUES[at - 7]], **({"$x": value} if at % 2 else {})}
        library.add(
            f"common {at}. {PASSAGES[at % len(PASSAGES)]}".encode(),
            name=f"{at}.md",
            meta=meta,
            vectors=False,
            tokenizer="chars",
        )
    return library


TARGETS = {each.__name__: each for each in (number_formats, numbering, filters, queries, quotes, page_ranges)}
