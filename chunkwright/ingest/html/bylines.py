"""The author and date that a page shows beside its title, or under its text."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from typing import NamedTuple

from chunkwright.model.blocks import Block
from chunkwright.model.han import HAN_RANGE

_LONGEST = 160
_LINES_BEFORE, _LINES_AFTER, _LAST_LINES = 3, 6, 3
_MOST_CELLS = 24  # of the grid of metadata above a government notice
_LONGEST_NAME = 60
_LINES_OF_A_LISTING = 30

_LABELS = {
    "author": "(?:文章|本文)?作者|撰稿人?|撰文|供稿人|Authors?",
    "poster": "[发發][布佈表][者人]|"
    "[发發][布佈文](?:单位|單位|部门|机构|机关)|供稿(?:单位|部门)?|录入者?|Publisher",
    "source": "(?:信息|文章|稿件|新闻|資料)?[来來]源|Source",
    "published": "(?:[发發][布佈表稿]|添加|录入|创建|公告|張貼)(?:[时時][间間]|日期)|"
    "Published|Posted|Date published",
    "updated": "(?:最后)?(?:更新|修改)(?:[时時][间間]|日期)|(?:Last )?(?:updated|modified)",
    "dated": f"(?<![{HAN_RANGE}])(?:[时時][间間]|日期)|^Date",
    "other": "责任编辑|编辑|审核人?|摄影|"
    "(?:浏览|瀏覽|点击|點閱|阅读|访问)(?:次[数數]|[量数])?|字[体号]|Views",
}
_LABEL = re.compile("|".join(rf"(?P<{name}>{words})\s*[:：]" for name, words in _LABELS.items()), re.I)
_VERB = re.compile(
    r"(?:^\W*|(?<=[,|·] )|^This entry was )(?:(?P<published>(?:posted|published|submitted|created|written)\b"
    r"|发[布表]于)|(?P<updated>(?:last )?(?:updated|modified)\b))"
    r"(?: in [^.]+?(?= on ))?(?: by .+?(?= on ))?(?: on)? ?",
    re.IGNORECASE,
)
_BY = re.compile(
    r"(?:(?:^\W*(?:[Pp]osted|Published|Submitted|Created|Written|This entry was posted)\b|^\W*\w+ \d).*? by "
    r"(?P<any>.+?)|^\W*By (?P<capitals>(?:[A-Z][\w.'’-]*+ ?|and ){1,7}?))"
    r"(?= on | in |,| ?[|·•—]| - |\.?$)"
)
_NAME_END = re.compile(r"[|｜【\[）)]|\s\S+[:：]|\s*(?:19|20)\d\d[-/.年]")
_NOBODY = re.compile(
    r"佚名|未知|不详|匿名|[暂]?无|本站(?:原创|编辑)?|原创|unknown|anonymous|null", re.IGNORECASE
)
_PADDED = re.compile(rf"^([{HAN_RANGE}])\s+([{HAN_RANGE}])$")  # to be as wide as three characters
_PROSE = re.compile(r"[。！？]|，.*，|[，：:]$|[a-z]{2}\. [A-Z].*\.$")
_OF_AN_EVENT = re.compile(r"(?:地\s*[点點]|主讲人?|报告人|Venue|Location|Place|Where|Speaker|^Time)\s*[:：]")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTHS)})[a-z]{{,6}})\.?"
_DAY = r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:(?P<iso>T)|,? at |,? ?)(?P<hour>\d\d?)[:：](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    # Elsewhere than in ISO 8601, "-11:00" is when an event ends.
    r"(?: ?(?P<zone>Z\b|(?(iso)[-+]|\+)\d\d:?\d\d|-\d{4}))?)?"
)
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE)
    for form in (
        rf"{_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?{_DAY}(?: ?日)?",
        rf"{_WEEKDAY}{_MONTH} {_DAY},? {_YEAR}",
        rf"{_WEEKDAY}{_DAY} {_MONTH},? {_YEAR}",
    )
]


class Byline(NamedTuple):
    author: str
    poster: str  # who put it up, which counts where no author is named
    source: str
    date: str


def read_byline(
    blocks: Sequence[Block], title_at: int, is_written: Callable[[str], bool], settled: Callable[[str], str]
) -> Byline:
    """`title_at` is the title's block, or -1. `is_written` tells the lines known to be the author's text."""
    after = list(takewhile(lambda block: not _is_text(block), blocks[title_at + 1 :][:_LINES_AFTER]))
    before = blocks[max(title_at - _LINES_BEFORE, 0) : max(title_at, 0)]
    lines = [_line(block) for block in after]
    is_event = any(map(_OF_AN_EVENT.search, lines))
    found: dict[str, str] = {}
    is_listing = is_list_of_notices(blocks)
    for number, line in enumerate(lines):
        fields = dict(_fields(settled(line)))
        stands_first = title_at >= 0 and all(dict(_fields(settled(earlier))) for earlier in lines[:number])
        # A date with no label, or a vague one, may be that of the event that the notice is about.
        if len(fields) < 2 and (is_event or not stands_first or is_written(line)):
            fields.pop("dated", None)
        if stands_first or not is_listing:
            found = fields | found
    for block in () if is_listing else (*before, *blocks[-_LAST_LINES:]):
        if not _is_text(block) and block.kind != "list_item" and _opens_with_label(line := _line(block)):
            fields = dict(_fields(settled(line)))
            # A lone 作者 under the text may be that of a book.
            if len(fields) > 1 or "author" not in fields or line.startswith(("（", "(")):
                found = {name: value for name, value in fields.items() if name != "dated"} | found
    date = found.get("published") or found.get("dated") or found.get("updated", "")
    return Byline(found.get("author", ""), found.get("poster", ""), found.get("source", ""), date)


def is_byline(block: Block) -> bool:
    """Beyond doubt, so that the line above can be taken for the title."""
    fields = {} if not _opens_with_label(block.text) or _is_text(block) else dict(_fields(block.text))
    return "published" in fields or ("dated" in fields and len(fields) > 1)


def is_list_of_notices(blocks: Sequence[Block]) -> bool:
    return sum(map(is_byline, blocks[:_LINES_OF_A_LISTING])) > 2


def real_name(name: str) -> str:
    name = _PADDED.sub(r"\1\2", name.strip(" \u3000,，;；/-·"))
    return "" if len(name) > _LONGEST_NAME or _NOBODY.fullmatch(name) else name


def _opens_with_label(line: str) -> bool:
    opening = line.lstrip("（(【[• ")
    return bool(_LABEL.match(opening) or _VERB.match(opening))


def _is_text(block: Block) -> bool:
    if block.table:
        return len(block.table.cells) > _MOST_CELLS
    text = block.text
    if len(text) > _LONGEST or "。" in text:
        return True
    return bool(_PROSE.search(text)) and ("，" in text or not _LABEL.search(text))


def _line(block: Block) -> str:
    if not block.table:
        return " ".join(block.text.split())
    cells = (" ".join(cell.text.split()) for cell in block.table.cells)
    line = " | ".join(f"{cell}：" if _LABEL.fullmatch(f"{cell}：") else cell for cell in cells)
    line = re.sub(r"([:：]) \|", r"\1", line)
    # In a table of data, a column's name is followed by the next one's, and not by its value.
    return line if "published" in dict(_fields(line)) else ""


def _fields(line: str) -> Iterator[tuple[str, str]]:
    labels = list(_LABEL.finditer(line))
    for label, end in zip(labels, [*(later.start() for later in labels[1:]), len(line)], strict=False):
        name, value = label.lastgroup or "", line[label.end() : end].strip()
        if name in ("published", "updated", "dated"):
            if date := leading_date(value)[0]:
                yield name, date
        elif label.start() == 0 or not line[label.start() - 1].isalpha() or len(labels) > 1:
            yield (name, value) if (value := real_name(_NAME_END.split(value)[0])) else ("other", "")
    for verb in _VERB.finditer(line):
        if date := leading_date(line[verb.end() :])[0]:
            yield verb.lastgroup or "", date
    if by := _BY.search(line):
        yield "author", real_name(by["any"] or by["capitals"])
    rest = line[by.end() :].removeprefix(" on ") if by and by["capitals"] else line
    date, rest = leading_date(rest.lstrip("•|·,[（( "))
    if date and (labels or by or not any(map(str.isalnum, rest))):
        yield "dated", date


def leading_date(text: str) -> tuple[str, str]:
    """The date that `text` opens with, in UTC, or else nothing; and the rest of the text.

    A time without a zone is taken to be in UTC, as `--since` takes it, and so stays on its day.
    A date such as 03/05/2024 is read only once `date_settler` has written it in order.
    """
    match = next(filter(None, (form.match(text) for form in _FORMS)), None)
    if not match:
        return "", text
    month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"][:3].lower()) + 1
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    try:
        zone = datetime.strptime(match["zone"].upper(), "%z").tzinfo if match["zone"] else UTC
        moment = datetime(int(match["year"]), month, int(match["day"]), hour, minute, second, tzinfo=zone)
    except ValueError:
        return "", text
    return moment.astimezone(UTC).isoformat(), text[match.end() :]
