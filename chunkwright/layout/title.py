"""The lines that say which document this is: who, what, and for which period."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from chunkwright.layout.headings import title_among
from chunkwright.layout.parts import PageLayout, PagePart
from chunkwright.layout.text import LINE_END_HYPHEN, ends_sentence
from chunkwright.model.blocks import INLINE_MARK
from chunkwright.model.han import latin_length
from chunkwright.model.numbering import heading_label
from chunkwright.outline.titles import is_generic_title
from chunkwright.outline.wording import CONTINUED, is_title_like, letters, without_note_mark

LONGEST_JOINED = 130  # characters, of which a Han character counts as three; every chunk pays for them
SHORTEST_PROSE = 120  # characters likewise
MOST_ON_COVER = 300  # of prose
SHORTEST_STATED = 6  # letters
SMALLEST_LINE = 0.55  # of the main line's size
SAME_SIZE = 0.04
RUNS_ON = 0.4  # of the pages, since left and right ones may differ
IMPRINT_PAGES = 4
FOOT = 0.45  # of the page's height, below the largest line
NEAR = 2.5  # ems between two lines of one title

_FORM = re.compile(r"FORM [\dA-Z]{1,2}-[\dA-Z]{1,2}(?:/A)?\b", re.I)
_REGISTRANT = re.compile(r"\(\s*Exact name of registrant", re.I)
_PERIOD = re.compile(r"(?:(?:year|period) ended|event reported\)):? (\w+ \d+, ?\d{4})", re.I)
_SUBJECT = re.compile(r"(?:SUBJECT|Subject|RE|Re|主题|事由)[:：]\s*")
_STANDARD = re.compile(
    r"(?:[A-Z]{2,3}\d{0,2}(?:/[A-Z]{1,5})?|T/[A-Z]+) ?\d[\d.]* ?[-—–－:] ?(?:19|20)\d\d", re.ASCII
)
_STOCK_CODE = re.compile(r"[(（]\d{5,6}(?:\.[A-Z]{2})?[)）]")
_ISSUER = re.compile(
    rf".{{2,30}}(?:公司|集团|银行|{_STOCK_CODE.pattern})"
    r"|.{2,50}\b(?i:inc|incorporated|corp|corporation|ltd|limited|llc|plc)\.?"
)
# What stands large on a cover and names no document: a class of standards, a date, an address.
_ASIDE = re.compile(
    r".*(?:国家|行业|地方|团体)标准|中华人民共和国.*(?:标准|局|部|委员会)|.*(?:发布|实施)|.*(?:www\.|https?:|@).*|(?:证券|股票|公司)(?:代码|简称).*"
    r"|[\d\W年月日〇○一二三四五六七八九十]+|(?:[^:]+: )?[A-Z][a-z]+\.? \d\d?, \d{4}"
)
_ISSUERS_PAPER = re.compile(
    r".{2,}(?:公司|集团|银行).*(?:报告|报表|文件|说明书|公告|章程|手册).*"
    r"|(?=.*\b(?:inc|corp|corporation|company|group|ltd|limited|llc|plc)\b)"
    r".*\b(?:report|statements?|prospectus|manual|handbook|form \d\S+)\b.*",
    re.I,
)
_NOTICE = re.compile(r"©|copyright|\bsee\b|\bplease\b|integral part|请|版权|组成部分", re.I)
_HOLDER = re.compile(r"(?:©|Copyright|版权)[\W\dc]*\d{4}\W*([^\d.]+)")
_NAMES = re.compile(
    r"(?:[Bb]y )?(?!.*(?:Manual|Guide|Report|Edition))(?:(?:[A-Z][\w.’-]*,?|and|the|&|de|v[ao]n)(?: |$)){2,}"
)
_SIGNED = re.compile(r"^[Bb]y |(?<!\S)[A-Z]\. [A-Z]\w| (?:Team|Developers|Contributors)$")
_WORD = re.compile(r"\w+")
_NUMBERED = re.compile(r"\d{1,2}(?:[.．]\d+)*[.．、](?!\d)|\d{1,2}(?:[.．]\d+)+|[①-⑳]|[(（]\d+[)）]")
_BARE_NUMBER = re.compile(r"\d{1,2} ")
_DIGITS = re.compile(r"\d+")


def find_title(pages: Sequence[PageLayout], stated: str, author: str = "") -> str:
    """Empty where none is shown. The stated one is often a template's, so the page must show it too."""
    if not pages:
        return ""
    parts = _lines(pages[0])
    if filing := _filing(parts):
        return filing
    shown, is_cover = _shown(pages[0], pages, author), _is_cover(parts)
    if _is_sound(stated, pages) and not (is_cover and letters(stated) in letters(shown)):
        return " ".join(stated.split())
    is_past_front = any(part.typography.entry for part in parts)  # it opens with its contents
    if not (shown or is_past_front) and is_cover and pages[1:] and _is_cover(_lines(pages[1])):
        shown = _shown(pages[1], pages, author)  # behind a picture or a notice
    running = _running_lines(pages)
    if shown and is_cover:
        return next((line for line in running if _completes(line, shown, parts)), shown)
    return shown or _subject(parts) or next(filter(_names_document, running), "")


def _running_lines(pages: Sequence[PageLayout]) -> list[str]:
    """Headers and footers, the commonest first."""
    counts = Counter(
        CONTINUED.sub("", " ".join(aside.text.split()))
        for page in pages
        for aside in page.set_aside
        if aside.reason in ("header", "footer") and latin_length(aside.text) <= LONGEST_JOINED
    )
    return [line for line, count in counts.most_common() if count >= RUNS_ON * len(pages)]


def _names_document(line: str) -> bool:
    """Not a chapter, a journal or a slogan, beside which the file's name says more."""
    return bool(_STANDARD.fullmatch(line) or _ISSUERS_PAPER.fullmatch(line)) and not _NOTICE.search(line)


def _completes(line: str, shown: str, cover: Sequence[PagePart]) -> bool:
    """A cover may set a few words of its title far larger than the rest."""
    words = set(_WORD.findall(line.casefold()))
    on_cover = {word for part in cover for word in _WORD.findall(part.text.casefold())}
    return set(_WORD.findall(shown.casefold())) < words <= on_cover


def demote_cover_lines(pages: Sequence[PageLayout], title: str) -> None:
    """A cover's date, version and issuer are set large, but head nothing."""
    after = next((part for page in pages[1:] for part in page.parts if part.kind != "image"), None)
    if not (title and after and after.ends_level == 1 and _is_cover(pages[0].parts)):
        return
    parts = pages[0].parts
    for part, following in zip_longest(parts, parts[1:]):
        heads_text = following and (
            following.table or (following.kind != "heading" and ends_sentence(following.text))
        )
        if part.kind == "heading" and not (heads_text or _names_section(_text(part))):
            is_title = letters(part.text) in letters(title)
            part.kind, part.level = ("heading", 1) if is_title else ("paragraph", 0)


def _is_sound(stated: str, pages: Sequence[PageLayout]) -> bool:
    own, parts = letters(stated), pages[0].parts
    if len(own) < SHORTEST_STATED or own not in letters("".join(part.text for part in parts)):
        return False
    headings = (part for part in parts if part.kind == "heading" and letters(part.text) == own)
    return not (_names_section(stated) or any(_is_one_of_several(each, pages[0], pages) for each in headings))


def _filing(parts: Sequence[PagePart]) -> str:
    """The cover of a filing with the SEC is a form, on which size says nothing."""
    texts = [_text(part) for part in parts]
    form = next(filter(None, map(_FORM.match, texts)), None)
    for before, text in pairwise(texts):
        if form and (label := _REGISTRANT.search(text)):
            period = _PERIOD.search(" ".join(texts))
            name = f"{text[: label.start()].strip() or before} {form[0]}"
            return f"{name}, {period[1]}" if period else name
    return ""


def _subject(parts: Sequence[PagePart]) -> str:
    """Of a memorandum or a letter."""
    for part, following in pairwise(parts):
        if label := _SUBJECT.match(text := _text(part)):
            subject = text[label.end() :] or _text(following)
            return subject if latin_length(subject) <= LONGEST_JOINED else ""
    return ""


def _shown(page: PageLayout, pages: Sequence[PageLayout], author: str) -> str:
    parts = _without_bylines(_lines(page), pages, author)
    eligible = [part for part in parts if not _is_aside(part)]
    main = title_among([part for part in eligible if part.role == "Title"]) or title_among(eligible)
    if main and _names_section(_text(main)):
        main = title_among([part for part in parts[: parts.index(main)] if not _is_aside(part)])
    if not main or _names_section(_text(main)) or _is_one_of_several(main, page, pages):
        return ""
    above = (part for part in parts if part.bottom <= main.top and part.x0 < main.x1 and main.x0 < part.x1)
    if not _is_cover(list(above)):
        return ""
    chosen = [main]
    for part in _companions(main, parts):
        joined = " ".join(map(_text, chosen))
        if latin_length(joined + part.text) < LONGEST_JOINED and letters(part.text) not in letters(joined):
            chosen.append(part)
    lines = [_text(part) for part in sorted(chosen, key=parts.index)]
    margins = (aside.text for aside in page.set_aside if aside.reason == "header")
    numbers = (text for text in (*margins, *map(_text, parts)) if _STANDARD.fullmatch(text))
    title = " ".join((next(numbers, "") if _is_cover(parts) else "", *lines)).strip()
    return "" if title.endswith((":", "：")) else title


def _without_bylines(parts: list[PagePart], pages: Sequence[PageLayout], author: str) -> list[PagePart]:
    """Under the largest line: those whom the properties or the imprint credit, plain names, and the foot."""
    largest = max(parts, key=lambda part: part.typography.size, default=None)
    imprint = [part for page in pages[1:IMPRINT_PAGES] for part in page.parts]
    credited = {letters(author), *(letters(name) for part in imprint for name in _HOLDER.findall(part.text))}
    for title, line in pairwise(imprint):
        if largest and title.text == largest.text and title.kind == "heading" != line.kind:
            credited.add(letters(line.text))

    def is_byline(part: PagePart, following: PagePart | None) -> bool:
        text = _text(part)
        if not largest or part.top <= largest.top or _same_size(part, largest) or _ISSUER.fullmatch(text):
            return False
        is_signed = _SIGNED.search(text) or (following and "@" in following.text)
        is_at_foot = part.top - largest.bottom > FOOT * pages[0].height
        is_credited = letters(text) in credited or (", " in author and text.startswith(author.split(", ")[0]))
        return is_credited or is_at_foot or bool(is_signed and _NAMES.fullmatch(text))

    return [part for part, following in zip_longest(parts, parts[1:]) if not is_byline(part, following)]


def _companions(main: PagePart, parts: list[PagePart]) -> list[PagePart]:
    """The lines that may complete the main one, the likeliest first."""
    size, at, is_cover = main.typography.size, parts.index(main), _is_cover(parts)
    needs_more = bool(_ISSUER.fullmatch(_text(main))) or main.text.endswith((":", "："))

    def belongs(part: PagePart) -> bool:
        text = _text(part)
        if part is main or _is_aside(part) or _names_section(text) or not is_title_like(text.rstrip(".")):
            return False
        if _ISSUER.fullmatch(text):
            return not needs_more and (is_cover or part.top < main.top or bool(_STOCK_CODE.search(text)))
        is_translation = text.isascii() != main.text.isascii() and not _DIGITS.search(text)
        if part.kind != "heading" or part.typography.size < SMALLEST_LINE * size or is_translation:
            return False
        is_next = parts[at + 1 : at + 2] == [part] and part.top - main.bottom < NEAR * size
        is_phrase = (" " in text or not text.isascii()) and text[-1] not in ":："
        return (is_cover and is_phrase) or (is_next and (needs_more or _same_size(part, main)))

    return sorted(
        filter(belongs, parts), key=lambda part: (-round(part.typography.size), abs(part.top - main.top))
    )


def _is_one_of_several(heading: PagePart, page: PageLayout, pages: Sequence[PageLayout]) -> bool:
    """The first of a run of invoices, or of chapters."""
    if number := _BARE_NUMBER.match(heading.text):
        following = (f"{int(number[0]) + 1} ", f"{int(number[0])}.1")
        if any(p.kind == "heading" and p.text.startswith(following) for each in pages for p in each.parts):
            return True
    own = letters(heading.text)
    alike = [
        letters(part.text)
        for each in pages
        for part in each.parts
        if part.kind == "heading"
        and _same_size(part, heading)
        and part.typography.style == heading.typography.style
        and (each is not page or part.top - heading.bottom > NEAR * heading.typography.size)
        and min(abs(part.x0 - heading.x0), abs(part.x0 + part.x1 - heading.x0 - heading.x1))
        < part.typography.size
        and not _names_section(_text(part))
    ]
    others = [text for text in alike if text != own]
    is_numbered_run = any(_DIGITS.sub("", text) == _DIGITS.sub("", own) for text in others)
    is_cover = _is_cover(_lines(page)) and not any(part.table for part in page.parts)
    return is_numbered_run or (len(others) > 1 and not is_cover)


def _names_section(text: str) -> bool:
    is_numbered = _NUMBERED.match(text) or (heading_label(text) and not text[0].isdigit())
    return bool(is_numbered or CONTINUED.search(text)) or is_generic_title(text)


def _is_cover(parts: Sequence[PagePart]) -> bool:
    lengths = (latin_length(part.text) for part in parts if part.kind != "heading")
    return sum(length for length in lengths if length >= SHORTEST_PROSE) <= MOST_ON_COVER


def _is_aside(part: PagePart) -> bool:
    text = _text(part)
    return bool(
        _STANDARD.fullmatch(text) or _ASIDE.fullmatch(text.replace(" ", "")) or _ASIDE.fullmatch(text)
    )


def _same_size(one: PagePart, other: PagePart) -> bool:
    return abs(one.typography.size - other.typography.size) <= SAME_SIZE * other.typography.size


def _lines(page: PageLayout) -> list[PagePart]:
    return [part for part in page.parts if not part.table and letters(part.text)]


def _text(part: PagePart) -> str:
    return " ".join(INLINE_MARK.sub("", without_note_mark(part.text)).replace(LINE_END_HYPHEN, "").split())
