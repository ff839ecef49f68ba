"""Numbering series: which numbered lines continue which, however many others stand between them."""

import re
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from chunkwright.model.han import HAN_NUMERALS, HAN_RANGE
from chunkwright.model.numbering import Rank, han_number, heading_label, label_numbers, roman_number
from chunkwright.outline.candidates import Candidate
from chunkwright.outline.wording import BARE_LABEL, is_title_like, letters

# What it costs to take a line for the next of a series.
OTHER_LOOK, OTHER_SHAPE, OTHER_STOP, EACH_MISSING = 1.6, 1.2, 0.7, 1.3
DEAREST = 3.0
LONGEST_STEP = 1 + int(DEAREST / EACH_MISSING)
MOST_OPEN = 200
ROMAN_RANK, CAPITAL_RANK = Rank.HAN_ITEM, Rank.HAN_SUBITEM
MINOR_RANK = Rank.DECIMAL + 6  # under any depth of 1.2.3

_NAMED_RANKS = {
    **dict.fromkeys(("appendix", "annex", "attachment", "附录", "附錄", "附件"), Rank.CHAPTER),
    **dict.fromkeys(("unit", "module", "lesson"), Rank.CHAPTER),
    "item": Rank.SECTION,
    "note": Rank.ARTICLE,
}
_NAMED = re.compile(
    rf"((?i:{'|'.join(_NAMED_RANKS)})) ?(\d{{1,2}}|[IVX]{{2,4}}|[A-Z]|[{HAN_NUMERALS}]{{1,3}})([A-Ca-c])?"
    r"(?:[.:：、]?$|\s*[.:：、–—-]\s*(?![\d\s])|\s+(?![a-z\s])|(?=[^\x00-\x7f]))"
)
_DOTTED = re.compile(
    rf"([A-Z]|\d{{1,2}})((?:[.．] ?(?:1\d|\d?)\d){{1,5}})[.．、]?(?:\s+(?![\d%])|(?=[{HAN_RANGE}])|$)"
)
_ITEM = re.compile(
    r"([(（]?)(\d{1,3}|[IVX]{2,5}|[ivx]{2,5}|[A-Za-z])([)）][.、]?|[.．、](?!\w\.)| )\s*(?![\d.])"
)
_MISREAD_ROMAN = re.compile(r"[IVX][IVXl]{0,3}l[IVX]?\. ")  # OCR reads III as Ill
# Spares most lines the patterns of every kind of label.
MAY_BE_NUMBERED = re.compile(rf"\s*[A-Za-z\d(（第附①-⑳〇零两百千{HAN_NUMERALS}]")
_CIRCLED = re.compile("[①-⑳](?![①-⑳])")


class Numbering(NamedTuple):
    scheme: str  # such as "一、", "(a)" or "1.1"
    rank: int  # by convention, a smaller one encloses a greater
    value: float  # 7A is a little over 7
    length: int  # of the label, in characters
    prefix: tuple[int, ...] = ()  # 3.2 of 3.2.1
    stop: str = ""


@dataclass(slots=True, eq=False)
class NumberedSeries:
    """Its members are given by their places in the document."""

    members: list[int] = field(default_factory=list)
    numberings: list[Numbering] = field(default_factory=list)


class _OpenSeries:
    """Those that may still go on, by the number that each has reached, and from the least recent."""

    def __init__(self) -> None:
        self._in_order: OrderedDict[NumberedSeries, list[NumberedSeries]] = OrderedDict()
        self._by_number: dict[tuple[object, ...], list[NumberedSeries]] = defaultdict(list)

    def before(self, numbering: Numbering) -> Iterator[NumberedSeries]:
        for step in range(LONGEST_STEP + 1):
            yield from self._by_number.get(
                (numbering.scheme, numbering.prefix, int(numbering.value) - step), ()
            )

    def add(self, series: NumberedSeries) -> None:
        last = series.numberings[-1]
        self._in_order[series] = alike = self._by_number[last.scheme, last.prefix, int(last.value)]
        alike.append(series)
        if len(self._in_order) > MOST_OPEN:
            self.remove(next(iter(self._in_order)))

    def after(self, series: NumberedSeries) -> list[NumberedSeries]:
        return list(takewhile(lambda later: later is not series, reversed(self._in_order)))

    def remove(self, series: NumberedSeries) -> None:
        self._in_order.pop(series).remove(series)


def find_series(candidates: Sequence[Candidate]) -> list[NumberedSeries]:
    found: list[NumberedSeries] = []
    still_open = _OpenSeries()
    for at, candidate in enumerate(candidates):
        if not (candidate.is_prose and (readings := list(numberings(candidate.text)))):
            continue
        choices = [
            (
                _cost(candidates[series.members[-1]], series.numberings[-1], candidate, reading),
                reading,
                series,
            )
            for reading in readings
            for series in still_open.before(reading)
        ]
        first = min(readings, key=lambda reading: reading.value)
        cost, numbering, series = min(
            choices,
            key=lambda choice: (choice[0], -choice[2].members[-1]),
            default=(DEAREST, first, NumberedSeries()),
        )
        if cost >= DEAREST or (cost > 0 and first.value == 1):
            found.append(series := NumberedSeries())
            numbering = first
        else:
            for inner in still_open.after(series) if candidate.is_heading else ():
                if not _outlasts(
                    inner.numberings[-1], numbering
                ):  # what began under the one before has ended
                    still_open.remove(inner)
            still_open.remove(series)
        series.members.append(at)
        series.numberings.append(numbering)
        still_open.add(series)
    return found


def _outlasts(inner: Numbering, outer: Numbering) -> bool:
    """Items are numbered on from one part to the next, and so are chapters."""
    return inner.rank <= Rank.ARTICLE and inner.scheme != outer.scheme


def _cost(last: Candidate, before: Numbering, candidate: Candidate, numbering: Numbering) -> float:
    if numbering.value <= before.value:
        return DEAREST
    return (
        OTHER_LOOK * (last.look[:2] != candidate.look[:2])
        + OTHER_SHAPE * (_shape(last) != _shape(candidate))
        + OTHER_STOP * (before.stop != numbering.stop)
        + EACH_MISSING * max(0, int(numbering.value) - int(before.value) - 1)
    )


def _shape(candidate: Candidate) -> bool:
    return candidate.is_heading or is_title_like(candidate.text)


def is_labelled_by(title: str, label: str) -> bool:
    """Whether two headings in a row are one, as "Chapter 2" and a title with no number of its own are."""
    return bool(BARE_LABEL.fullmatch(label)) and all(n.stop == " " for n in numberings(title))


def wordings(text: str) -> list[str]:
    """With its number and without, since the contents, the bookmarks or the page may leave that out."""
    numbering = next(numberings(text), None)
    return list(filter(None, [letters(text), letters(text[numbering.length :]) if numbering else ""]))


def numberings(text: str) -> Iterator[Numbering]:
    """Each way to read the number that `text` opens with: `I.` may be a letter or a numeral."""
    if not MAY_BE_NUMBERED.match(text):
        return
    if misread := _MISREAD_ROMAN.match(text):
        text = misread[0].replace("l", "I") + text[misread.end() :]
    label = heading_label(text)
    if named := _NAMED.match(text):
        word, number, letter = named.groups()
        extra = (ord(letter.lower()) - ord("a") + 1) / 10 if letter else 0
        for value in _values(number):
            yield Numbering(word.lower(), _NAMED_RANKS[word.lower()], value + extra, named.end())
    elif label and label.rank != Rank.DECIMAL and (label.rank < Rank.DECIMAL or label.text[0].isalpha()):
        number, length = label.text.rpartition(" ")[2], len(text) - len(label.rest)
        *prefix, last = label_numbers(label) or [0]
        for value in _values(number) if number.isascii() and number.isalpha() else [last]:
            yield Numbering(f"rank {label.rank}", label.rank, value, length, tuple(prefix))
    elif dotted := _DOTTED.match(text):
        *prefix, last = _values(dotted[1])[0], *map(int, re.findall(r"\d+", dotted[2]))
        if prefix[1:] or last:
            yield Numbering(
                "1" + ".1" * len(prefix), Rank.DECIMAL + len(prefix), last, dotted.end(), (*prefix,)
            )
        else:  # 2.0 stands over 2.1
            yield Numbering("1", Rank.DECIMAL, prefix[0], dotted.end(), stop=".0")
    elif item := _ITEM.match(text):
        yield from _item_numberings(item, text[item.end() :])
    elif _CIRCLED.match(text):
        yield Numbering("①", MINOR_RANK + 4, ord(text[0]) - ord("①") + 1, 1)


def _item_numberings(item: re.Match[str], rest: str) -> Iterator[Numbering]:
    opening, number, stop = item.groups()
    brackets = bool(opening) + (stop[0] in ")）")
    if (opening and brackets < 2) or (
        stop == " " and (number.islower() or not rest[:1].isalpha() or rest[0].islower())
    ):
        return
    kinds: list[tuple[str, int, int]] = [("1", Rank.DECIMAL, int(number))] if number.isdigit() else []
    if number.isalpha() and len(number) == 1:
        kinds.append(
            ("A", CAPITAL_RANK, _values(number)[0])
            if number.isupper()
            else ("a", MINOR_RANK, _values(number)[0])
        )
    if value := roman_number(number.upper()):
        kinds.append(("I", ROMAN_RANK, value) if number.isupper() else ("i", MINOR_RANK + 2, value))
    for kind, rank, value in kinds:
        rank = max(rank, MINOR_RANK) + 1 if brackets else rank
        yield Numbering(kind + ")" * brackets, rank, value, item.end(), stop=stop.replace("．", "."))


_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def _values(number: str) -> list[int]:
    if number.isdigit():
        return [int(number)]
    if number.lower() in _WORDS:
        return [_WORDS.index(number.lower()) + 1]
    if not number.isascii():
        return [han_number(number)]
    letter = [ord(number.upper()) - ord("A") + 1] if len(number) == 1 else []
    return [*letter, value] if (value := roman_number(number)) else letter
