"""A text as the characters that a quote must repeat, and what may differ between and around them."""

import re
import unicodedata
from bisect import bisect_right
from functools import cache, cached_property

from chunkwright.chunking.splitter import MarkedText
from chunkwright.model.blocks import INLINE_MARK
from chunkwright.model.han import CJK_LETTER_RANGE, HAN_CHARACTER, HAN_NUMERALS

LETTER = rf"[^\W\d_{CJK_LETTER_RANGE}]"
ELLIPSIS = r"\.(?:\s{0,2}\.){2,}|[…⋯]+"
CELL_EDGE = r"\|(?: ?:?-{3,}:? ?\|)*|</?(?:table|tr|td|th)(?: (?:row|col)span=\"[0-9]+\")*>"

_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿ", "0123456789+-()n", strict=True))
_LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True))
_FORM = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf\U0001d400-\U0001d7ffℎ]")  # ligatures, radicals, italics
_ENTITIES = {"&amp;": "&", "&lt;": "<"}
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_TOKEN = re.compile(
    rf"(?P<plain>[0-9A-Za-z\u4e00-\u9fff]+)|(?P<mark></?(?:del|su[bp])>|\^)"
    # An apostrophe belongs to its word, unlike a quotation mark.
    rf"|(?P<apostrophe>(?<={LETTER})'(?={LETTER}))"
    rf"|(?P<between>(?<={LETTER})\s*[-—]+\s*(?={LETTER})"
    rf"|[\s'\"{_INVISIBLE}•●◦▪‣➢\uf0b7\uf0a7\uf0d8]+|<br>|{CELL_EDGE}|{ELLIPSIS}|\\(?=[!-/:-@\[-`{{-~]))"
    r"|(?P<dash>[-—]+(?=-\d)|[-—]+)|&amp;|&lt;|.[\u0300-\u036f]*",
    re.DOTALL,
)
_NOT_PLAIN = re.compile(
    rf"{INLINE_MARK.pattern}|{CELL_EDGE}|<br>|&amp;|&lt;|[^0-9A-Za-z\u4e00-\u9fff+%,()<&|]+|[<&]"
)
_CELL_EDGE = re.compile(CELL_EDGE)
_NUMBER = r"\d+(?:[.,:/]\d+|(?<!\d{4}) \d{3}(?![\d,.]\d|\d))*"
_AMOUNT = rf"[$¥€£]? ?{_NUMBER}(?: ?[%‰]| ?[万亿]+|[千百]| (?:thousand|[mb]illion|trillion)\b)?"
_SIGN = r"(?:[-+±<>≤≥~]|(?<=[^\n|] )[-+] |[±<≤≥] |(?<![^\W\d_\u3400-\u9fff]|—)—)"
_POWER = r"<sup>[-+]?\d+</sup>|\^[-+]?\d+|[⁰¹²³⁴-⁻]+"
# What says something else once its start or its end is cut off. These may overlap.
_WHOLES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:{LETTER}|\d)(?:{LETTER}|[\d\u0300-\u036f\u00ad]|-(?={LETTER}|\d)|'(?!s\b)(?={LETTER}))*",
        rf"(?:{_SIGN}(?=\S))?(?:(?<![\w.)])\.(?=\d))?(?! ){_AMOUNT}(?:[-—~]{_AMOUNT}|{_POWER})*",
        rf"[$¥€£]?\( ?{_AMOUNT} ?\)(?: ?%)?",  # a loss, as accounts write it
        rf"(?<!{LETTER}){LETTER}{{1,2}}(?:{_POWER})",  # a unit
        rf"(?:百分之|负)?[{HAN_NUMERALS}零〇两百千万亿]+",
    )
]
# A raised mark that can be no exponent: by its form, after punctuation, or after a word unless it is 2 or 3.
_NOTE_NUMBERS = r"\d{1,3}(?:[-,] ?\d{1,3})*"
_NOTE_MARK = re.compile(
    rf"<sup>(?:\[{_NOTE_NUMBERS}\]|[*†‡①-⑳]+)</sup>"
    rf"|(?:(?<=\D[.,;:])|(?<=\d{{4}}[.,;:])|(?<=[。、!?%\"]))<sup>{_NOTE_NUMBERS}</sup>"
    rf"|(?:(?<={LETTER}{{4}})|(?<=[{CJK_LETTER_RANGE}])(?<![{HAN_NUMERALS}]))<sup>(?![23]<){_NOTE_NUMBERS}</sup>"
)
_DENYING = "不未非无無勿没沒负負"  # each turns round the Han character after it
_WHOLES_REACH = 60  # characters
# With a space after them these are words, and without it they often turn the next one round.
_PREFIX_WORD = re.compile(rf"(?<!{LETTER})(?:a|in|no|not|now)$", re.IGNORECASE)
_IN_FIGURES = "0123456789.,+-"


@cache
def _narrow_forms() -> dict[int, str]:
    forms = (*range(0xFE50, 0xFE6C), *range(0xFF01, 0xFF5F), *range(0xFFE0, 0xFFE7))
    narrow = {code: unicodedata.normalize("NFKC", chr(code)) for code in forms}
    alike = {
        "'": "‘’‚‛`´ʼ",
        '"': "“”„‟«»‹›「」『』〝〞",
        "-": "‐‑‒–−",
        "—": "―",
        " ": "\u00a0\u2009\u202f\u3000",
    }
    narrow |= {ord(form): usual for usual, written in alike.items() for form in written}
    return {code: usual for code, usual in narrow.items() if len(usual) == 1} | {
        ord("μ"): "µ",
        ord("〜"): "~",
    }


def narrowed(text: str) -> str:
    """One width, one hyphen and straight quotation marks. One character for one, so that places hold."""
    return text.translate(_narrow_forms())


def rough(text: str) -> str:
    """Only the plainest of the firm characters, found several times as fast."""
    return _NOT_PLAIN.sub("", unicodedata.normalize("NFKC", text))


class Wording:
    """`firm` has the characters that count, and `starts` has where in `text` each of them stands.

    Struck words are no part of what a text says, so they are passed over unless `with_struck` is given.
    """

    def __init__(self, text: str, *, with_struck: bool = False, with_notes: bool = True) -> None:
        self.text, self.narrow, self._with_struck = text, narrowed(text), with_struck
        if not with_notes:
            self.narrow = _NOTE_MARK.sub(lambda mark: " " * len(mark[0]), self.narrow)
        self.starts: list[int] = []
        self.raised: set[int] = set()
        self.lowered: set[int] = set()
        self.struck: set[int] = set()
        self._ends: dict[int, int] = {}  # of what is written with several characters
        self._wholes: dict[int, tuple[int, int]] = {}  # by a cut through them
        firm: list[str] = []
        is_raised = is_lowered = is_struck = False
        for token in _TOKEN.finditer(self.narrow):
            kind, written, at = token.lastgroup, token[0], len(self.starts)
            if kind == "mark":
                is_struck = written == "<del>" if "del" in written else is_struck
                is_raised = written == "<sup>" if "sup" in written else is_raised
                is_lowered = written == "<sub>" if "sub" in written else is_lowered
                self.raised.update([at] * (written == "^"))
            elif kind != "between" and (with_struck or not is_struck):
                firm.append(written if kind == "plain" else "-" if kind == "dash" else _usual(written))
                if kind == "plain":
                    self.starts += range(*token.span())
                else:
                    self.starts += [token.start()] * len(firm[-1])
                    self._ends[token.start()] = token.end()
                if is_raised or written in _RAISED:
                    self.raised.update(range(at, len(self.starts)))
                if is_lowered or written in _LOWERED:
                    self.lowered.update(range(at, len(self.starts)))
                if is_struck:
                    self.struck.update(range(at, len(self.starts)))
        self.firm = "".join(firm)

    @cached_property
    def without_notes(self) -> "Wording | None":
        """With its footnote marks passed over, if it has any."""
        if "<sup>" in self.narrow and _NOTE_MARK.search(self.narrow):
            return Wording(self.text, with_struck=self._with_struck, with_notes=False)
        return None

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Of these firm characters, in the text."""
        last = self.starts[end - 1]
        return self.starts[start], self._ends.get(last, last + 1)

    def excerpt(self, start: int, end: int) -> str:
        """As it is written, with its inline marks closed, and a bar between cells."""
        text = MarkedText(self.text).excerpt(*self.span(start, end)).lstrip()
        return re.sub(
            r"</t[dh]>(?:<t[dh][^>]*>|</tr>(\n)<tr><t[dh][^>]*>)", lambda edge: edge[1] or " | ", text
        )

    def gap(self, at: int) -> str:
        """What was passed over before this firm character."""
        return self.narrow[self.span(at - 1, at)[1] : self.starts[at]]

    def whole(self, start: int, end: int) -> tuple[int, int]:
        """These firm characters, with the rest of any word or number that they begin or end within."""
        for cut in {start, end} - self._wholes.keys():
            self._wholes[cut] = self._around(cut)
        is_denied = 0 < start < len(self.firm) and self.firm[start - 1] in _DENYING and not self.gap(start)
        is_denied = is_denied and HAN_CHARACTER.match(self.firm[start]) is not None
        return min(self._wholes[start][0], start - is_denied), self._wholes[end][1]

    def _around(self, cut: int) -> tuple[int, int]:
        if not 0 < cut < len(self.firm):
            return cut, cut
        before, after = self.starts[cut - 1], self.starts[cut]
        reach = (max(0, before - _WHOLES_REACH), after + _WHOLES_REACH)
        wholes = [
            found.span()
            for pattern in _WHOLES
            for found in pattern.finditer(self._unlisted, *reach)
            if found.start() <= before and after < found.end()
        ]
        if not wholes:
            return cut, cut
        starts, ends = zip(*wholes, strict=True)
        return bisect_right(self.starts, min(starts) - 1), bisect_right(self.starts, max(ends) - 1)

    @cached_property
    def _unlisted(self) -> str:
        """Chinese punctuation parts numbers that its narrow form would join, and a tag holds no sign."""
        text = narrowed(re.sub("，(?![0-9０-９]{3}(?![0-9０-９]))|：", "、", self.text))
        return re.sub(rf"{CELL_EDGE}|<br>|</?del>", lambda tag: "|" * len(tag[0]), text)


def _usual(written: str) -> str:
    if usual := _ENTITIES.get(written) or _RAISED.get(written) or _LOWERED.get(written):
        return usual
    is_form = _FORM.match(written)
    return "." if written == "。" else unicodedata.normalize("NFKC" if is_form else "NFC", written)


def first_misreading(quote: Wording, source: Wording, at: int) -> int | None:
    """The source has the quote's firm characters from `at`. The first that still reads otherwise, if any."""
    for own in range(len(quote.firm)):
        if (own in quote.struck) != (at + own in source.struck):
            return own
        if own and not _joined_alike(quote, own, source, at + own):
            return own
    return None


def _joined_alike(quote: Wording, own: int, source: Wording, at: int) -> bool:
    before, after, sides = source.firm[at - 1], source.firm[at], ((quote, own), (source, at))
    if before.isdigit() and (after.isdigit() or after in "+-"):
        rises = {place in each.raised and place - 1 not in each.raised for each, place in sides}
        steps = {(place in each.lowered) != (place - 1 in each.lowered) for each, place in sides}
        if len(rises) > 1:
            return False
        if True in steps and after.isdigit():  # a space may stand for the step, as in "log2 8"
            return steps == {True} or bool(_visible_gap(quote, own))
    gaps = [_visible_gap(each, place) for each, place in sides]
    if gaps[0] == gaps[1]:
        return True
    if any(_is_minus(*side) for side in sides) and not all("-" in gap or "—" in gap for gap in gaps):
        return False
    if before.isdigit() and {gap[:1] for gap in gaps} == {"'", '"'}:  # feet or inches, unless one was opened
        return any(mark in quote.narrow[: quote.starts[own - 1]] for mark in "'\"")
    if all(gaps):
        return True
    if after.isdigit() and before in "-." and not _CELL_EDGE.search(max(gaps)):
        if before == "." and gaps[0]:  # a stray space, since the source has one number
            return True
        if before == "-" and gaps[1] and _is_punctuation(source, at - 1):
            return False
    spaced, place = sides[0] if gaps[0] else sides[1]
    return not _parts_something(spaced, place, max(gaps))


def _visible_gap(wording: Wording, at: int) -> str:
    if wording.starts[at] - wording.starts[at - 1] == 1:
        return " " * (wording.text[wording.starts[at - 1]] == "。")
    gap = re.sub(rf"[{_INVISIBLE}\\]|</?(?:del|sub)>|<sup>|\^", "", wording.gap(at))
    return gap or " " * (at - 1 in wording.raised and at not in wording.raised)


def _is_punctuation(wording: Wording, at: int) -> bool:
    """A dash with a space after it may be a bullet or a nil, which must not pass for a minus."""
    start = wording.starts[at]
    is_in_range = at > 0 and wording.firm[at - 1].isdigit() and "\n" not in wording.gap(at)
    return wording.text[start] != "−" and not is_in_range and not wording.text[start - 1 : start].isalpha()


def _is_minus(wording: Wording, at: int) -> bool:
    """A stroke between letters that is no hyphen, as in "cost - tax", "x-y" and "AA- rated"."""
    if not re.fullmatch(r"\s*[-—]+\s*", gap := wording.gap(at)):
        return False
    start, end = wording.starts[at - 1], wording.starts[at]
    stand_alone = not (
        wording.narrow[start - 1 : start].isalpha() or wording.narrow[end + 1 : end + 2].isalpha()
    )
    is_grade = gap == "- " and wording.firm[at - 1].isupper() and wording.firm[at].islower()
    return gap[0] != "-" or stand_alone or is_grade


def _parts_something(wording: Wording, at: int, gap: str) -> bool:
    """Whether the text would say something else with this gap closed."""
    before, after = wording.firm[at - 1], wording.firm[at]
    if before.isalpha():
        is_word = _PREFIX_WORD.search(
            wording.narrow, max(0, wording.starts[at - 1] - 4), wording.starts[at - 1] + 1
        )
        return bool(is_word) and gap.isspace() and after.islower() and not wording.firm.startswith("the", at)
    if before in _IN_FIGURES and after in _IN_FIGURES and _CELL_EDGE.search(gap):
        return True
    head, tail = wording.firm[max(0, at - 2) : at], wording.firm[at : at + 5]
    return bool(re.search(r"\d \d|\d\. \d|\d \.\d|\d, \d{3}(?!\d)|\d ,\d{3}(?!\d)", f"{head} {tail}"))
